#include "tools/audit/manylinux.h"

#include "probe/release.h"

enum { CXXABI, GCC, GLIBCXX, LIBATOMIC, ZLIB, FAMILY_COUNT };
enum { FIRST_POLICY_WITH_EXPAT = 12 };

static const char *const families[FAMILY_COUNT] = {"CXXABI", "GCC", "GLIBCXX", "LIBATOMIC", "ZLIB"};

/* The newest version of each family on x86-64. Machines that came later lack the first rows, and
 * have some versions one row sooner. */
static const struct {
    unsigned glibc_minor;
    const char *newest[FAMILY_COUNT];
} policies[] = {
    {5, {"1.3.1", "4.2.0", "3.4.8", "0", "0"}},
    {12, {"1.3.3", "4.3.0", "3.4.13", "0", "1.2.2.4"}},
    {17, {"1.3.7", "4.8.0", "3.4.19", "0", "1.2.5.2"}},
    {24, {"1.3.10", "4.8.0", "3.4.22", "1.2", "1.2.5.2"}},
    {26, {"1.3.10", "4.8.0", "3.4.22", "1.2", "1.2.5.2"}},
    {27, {"1.3.11", "7.0.0", "3.4.24", "1.2", "1.2.9"}},
    {28, {"1.3.11", "7.0.0", "3.4.24", "1.2", "1.2.9"}},
    {31, {"1.3.12", "7.0.0", "3.4.28", "1.2", "1.2.9"}},
    {34, {"1.3.13", "11.0", "3.4.29", "1.2", "1.2.9"}},
    {35, {"1.3.13", "12.0.0", "3.4.30", "1.2", "1.2.9"}},
    {36, {"1.3.13", "12.0.0", "3.4.30", "1.2", "1.2.9"}},
    {37, {"1.3.13", "12.0.0", "3.4.30", "1.2", "1.2.12"}},
    {38, {"1.3.13", "12.0.0", "3.4.30", "1.2", "1.2.12"}},
    {39, {"1.3.15", "14.0.0", "3.4.33", "1.2", "1.2.12"}},
};

/* Versions that the table does not place. A NULL machine is any; "!" is any but x86-64. */
static const struct {
    const char *version, *machine;
    unsigned glibc_minor;
} exceptions[] = {
    {"GLIBC_ABI_DT_RELR", NULL, 36}, {"GLIBC_PRIVATE", NULL, MANYLINUX_NONE},
    {"CXXABI_TM_1", NULL, 17},       {"CXXABI_FLOAT128", NULL, 24},
    {"GLIBC_2.18", "aarch64", 17},   {"GCC_4.4.0", "i686", 12},
    {"GCC_4.5.0", "i686", 12},       {"LIBATOMIC_1.0", "!", 17},
    {"CXXABI_1.3.11", "!", 26},      {"GCC_7.0.0", "!", 26},
    {"GLIBCXX_3.4.23", "!", 26},     {"GLIBCXX_3.4.24", "!", 26},
};

static unsigned first_policy(Str machine)
{
    return str_is(machine, "x86_64") || str_is(machine, "i686") ? 5
           : str_is(machine, "riscv64")                         ? 31
           : str_is(machine, "loongarch64")                     ? 36
                                                                : 17;
}

bool manylinux_parse_tag(Str tag, unsigned *glibc_minor, Str *machine)
{
    Str number;
    int64_t value;
    bool is_numbered = str_drop_prefix(&tag, STR("manylinux_2_"));
    if (!is_numbered && !str_drop_prefix(&tag, STR("manylinux")))
        return false;
    str_cut(tag, '_', &number, machine);
    if (!str_to_int(number, &value))
        return false;
    if (!is_numbered)
        value = value == 1 ? 5 : value == 2010 ? 12 : value == 2014 ? 17 : 0;
    *glibc_minor = (unsigned)value;
    return value > 0 && value < MANYLINUX_NONE;
}

/* Past the table each release of glibc is a policy. */
static unsigned policy_for_glibc(Release release)
{
    for (size_t i = 0; i < ARRAY_LEN(policies); i++) {
        if (policies[i].glibc_minor >= release.part[1])
            return policies[i].glibc_minor;
    }
    return MIN(release.part[1], MANYLINUX_NONE);
}

unsigned manylinux_for_version(Str version, Str machine)
{
    for (size_t i = 0; i < ARRAY_LEN(exceptions); i++) {
        const char *only = exceptions[i].machine;
        if (str_is(version, exceptions[i].version) &&
            (!only || (only[0] == '!' ? !str_is(machine, "x86_64") : str_is(machine, only))))
            return exceptions[i].glibc_minor;
    }
    Str family, rest;
    str_cut(version, '_', &family, &rest);
    /* GLIBCXX_LDBL_3.4.21 came with GLIBCXX_3.4.21. */
    size_t last = str_rfind_char(version, '_');
    Release release = release_parse(str_skip(version, last == STR_NPOS ? 0 : last + 1));
    if (str_is(family, "GLIBC"))
        return release.count > 1 ? policy_for_glibc(release) : MANYLINUX_NONE;
    for (size_t f = 0; f < FAMILY_COUNT; f++) {
        if (!str_is(family, families[f]))
            continue;
        for (size_t i = 0; release.count > 0 && i < ARRAY_LEN(policies); i++) {
            if (release_compare(release, release_parse(str_from(policies[i].newest[f]))) <= 0)
                return policies[i].glibc_minor;
        }
        return MANYLINUX_NONE;
    }
    return 0;
}

unsigned manylinux_lowest(const Binary *binary, BinaryVersion *cause)
{
    unsigned lowest = first_policy(binary->machine);
    if (str_list_has(binary->needed, STR("libexpat.so.1")))
        lowest = MAX(lowest, FIRST_POLICY_WITH_EXPAT);
    BinaryVersion decisive = {0};
    for (size_t i = 0; i < binary->needed_versions.count; i++) {
        BinaryVersion needed = binary->needed_versions.items[i];
        /* A copy of libstdc++ or zlib under a name of its own comes with the wheel. */
        unsigned policy = manylinux_provides(needed.library)
                              ? manylinux_for_version(needed.version, binary->machine)
                              : 0;
        if (policy > lowest) {
            lowest = policy;
            decisive = needed;
        }
    }
    if (cause)
        *cause = decisive;
    return lowest;
}
