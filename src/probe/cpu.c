#include "probe/cpu.h"

#include "os/machine.h"
#include "probe/compiler.h"

/* Those that compilers use unasked, once a flag allows it. */
static const struct {
    const char *name, *macro;
} features[] = {
    {"sse3", "__SSE3__"},
    {"ssse3", "__SSSE3__"},
    {"sse4.1", "__SSE4_1__"},
    {"sse4.2", "__SSE4_2__"},
    {"sse4a", "__SSE4A__"},
    {"popcnt", "__POPCNT__"},
    {"avx", "__AVX__"},
    {"f16c", "__F16C__"},
    {"fma", "__FMA__"},
    {"fma4", "__FMA4__"},
    {"xop", "__XOP__"},
    {"bmi", "__BMI__"},
    {"bmi2", "__BMI2__"},
    {"avx2", "__AVX2__"},
    {"avxvnni", "__AVXVNNI__"},
    {"avx512f", "__AVX512F__"},
    {"avx512cd", "__AVX512CD__"},
    {"avx512er", "__AVX512ER__"},
    {"avx512bw", "__AVX512BW__"},
    {"avx512dq", "__AVX512DQ__"},
    {"avx512vl", "__AVX512VL__"},
    {"avx512vbmi", "__AVX512VBMI__"},
    {"avx512vnni", "__AVX512VNNI__"},
    {"avx512bf16", "__AVX512BF16__"},
    {"avx512fp16", "__AVX512FP16__"},
    {"amx-tile", "__AMX_TILE__"},
    {"lse", "__ARM_FEATURE_ATOMICS"},
    {"dotprod", "__ARM_FEATURE_DOTPROD"},
    {"i8mm", "__ARM_FEATURE_MATMUL_INT8"},
    {"sve", "__ARM_FEATURE_SVE"},
    {"sve2", "__ARM_FEATURE_SVE2"},
    {"vsx", "__VSX__"},
    {"power9-vector", "__POWER9_VECTOR__"},
    {"mma", "__MMA__"},
};

bool cpu_features_of_flags(Arena *arena, Str compiler, StrList flags, StrList *out, Diag *err)
{
    Str macros;
    if (!compiler_macros(arena, compiler, flags, &macros, err))
        return false;
    *out = (StrList){0};
    for (size_t i = 0; i < ARRAY_LEN(features); i++) {
        int64_t value;
        if (macro_number(macros, features[i].macro, &value) && value)
            vec_push(arena, out, str_from(features[i].name));
    }
    return true;
}

bool cpu_features_here(Arena *arena, Str compiler, StrList *out, Diag *err)
{
    Str native = str_from(cpu_native_flag());
    return cpu_features_of_flags(arena, compiler, (StrList){&native, 1}, out, err);
}

const char *cpu_native_flag(void)
{
    return str_starts_with(str_from(os_cpu_name()), STR("x86")) ? "-march=native" : "-mcpu=native";
}
