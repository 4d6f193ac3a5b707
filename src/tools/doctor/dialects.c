#include "tools/doctor/dialects.h"

#include <ctype.h>

/* The first row that fits is taken, from either side. */
static const struct {
    const char *gcc, *msvc;
} counterparts[] = {
    {"-mavx", "/arch:AVX"},
    {"-mavx2", "/arch:AVX2"},
    {"-mfma", "/arch:AVX2"},
    {"-march=haswell", "/arch:AVX2"},
    {"-march=x86-64-v3", "/arch:AVX2"},
    {"-mavx512f", "/arch:AVX512"},
    {"-march=skylake-avx512", "/arch:AVX512"},
    {"-march=x86-64-v4", "/arch:AVX512"},
    {"-std=c++14", "/std:c++14"},
    {"-std=c++17", "/std:c++17"},
    {"-std=c++1z", "/std:c++17"},
    {"-std=c++20", "/std:c++20"},
    {"-std=c++2a", "/std:c++20"},
    {"-std=c++23", "/std:c++latest"},
    {"-std=c11", "/std:c11"},
    {"-std=c17", "/std:c17"},
    {"-O0", "/Od"},
    {"-O2", "/O2"},
    {"-O3", "/O2"},
    {"-g", "/Z7"},
    {"-w", "/w"},
    {"-Wall", "/W3"},
    {"-Wextra", "/W4"},
    {"-Werror", "/WX"},
    {"-fexceptions", "/EHsc"},
    {"-frtti", "/GR"},
    {"-fno-rtti", "/GR-"},
    {"-ffast-math", "/fp:fast"},
    {"-fopenmp", "/openmp"},
    {"-flto", "/GL"},
    {"-ffunction-sections", "/Gy"},
    {"-fdata-sections", "/Gw"},
    {"-funsigned-char", "/J"},
    {"-Wl,--gc-sections", "/OPT:REF"},
};

/* A slip that is common enough to be in TensorFlow's own rc file. */
static Str with_colon(Arena *arena, Str flag)
{
    return str_drop_prefix(&flag, STR("/arch=")) ? str_concat(arena, STR("/arch:"), flag) : flag;
}

Str dialect_for_msvc(Arena *arena, Str gcc_flag)
{
    if (str_starts_with(gcc_flag, STR("/arch=")))
        return with_colon(arena, gcc_flag);
    Str standard = str_replace(arena, gcc_flag, STR("=gnu++"), STR("=c++"));
    for (size_t i = 0; i < ARRAY_LEN(counterparts); i++) {
        if (str_is(standard, counterparts[i].gcc))
            return str_from(counterparts[i].msvc);
    }
    /* Windows has these functions in its C runtime, or not at all. */
    bool is_posix = str_is(gcc_flag, "-lm") || str_is(gcc_flag, "-lpthread") ||
                    str_is(gcc_flag, "-ldl") || str_is(gcc_flag, "-lrt");
    return !is_posix && str_drop_prefix(&gcc_flag, STR("-l"))
               ? str_concat(arena, gcc_flag, STR(".lib"))
               : STR("");
}

Str dialect_for_gcc(Arena *arena, Str msvc_flag)
{
    msvc_flag = with_colon(arena, msvc_flag);
    for (size_t i = 0; i < ARRAY_LEN(counterparts); i++) {
        if (str_is(msvc_flag, counterparts[i].msvc))
            return str_from(counterparts[i].gcc);
    }
    bool is_shared = str_starts_with(msvc_flag, STR("/D")) && !str_is(msvc_flag, "/DEBUG");
    return is_shared ? str_concat(arena, STR("-"), str_skip(msvc_flag, 1)) : STR("");
}

MsvcVerdict dialect_cl_verdict(Str flag)
{
    if (str_starts_with_any(flag, "-fp: -fpcvt: -favor: -fsanitize=address -fsanitize=fuzzer "
                                  "-fsanitize-coverage -fno-sanitize- -guard: -Wv: -WX -WL") ||
        str_is(flag, "-Wall"))
        return MSVC_TAKES;
    /* Error D8021: it expects a number. */
    if (str_starts_with(flag, STR("-W")) && flag.len > 2 && !isdigit((unsigned char)flag.ptr[2]))
        return MSVC_STOPS;
    /* Warning D9002. */
    return str_starts_with_any(flag,
                               "-m -f -g -std= -stdlib= -pthread -pedantic -O0 -O3 -Ofast /arch=")
               ? MSVC_IGNORES
               : MSVC_TAKES;
}

bool dialect_is_gcc_link_flag(Str flag)
{
    return str_starts_with_any(flag, "-Wl, -pthread -static -rdynamic -fuse-ld= -fopenmp") ||
           (str_starts_with(flag, STR("-l")) && str_find_char(flag, ':') == STR_NPOS &&
            !str_starts_with_any(flag, "-ltcg -largeaddressaware -lld"));
}
