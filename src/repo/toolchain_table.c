#include "repo/toolchain_table.h"

#include "os/machine.h"

/* Whether the type is declared in that package of @bazel_tools. */
static bool is_tools_type(Label type, const char *package)
{
    PackageId id = label_package(type);
    return str_is(sym_str(id.repo), "bazel_tools") && str_is(sym_str(id.path), package);
}

static bool lacks_nothing(UNUSED const Registration *self, UNUSED Label type)
{
    return false;
}

static bool lacks_cc(UNUSED const Registration *self, Label type)
{
    return is_tools_type(type, "tools/cpp") || is_tools_type(type, "tools/sh");
}

static bool lacks_cc_and_python(const Registration *self, Label type)
{
    return lacks_cc(self, type) || is_tools_type(type, "tools/python");
}

/* rules_python also registers toolchains for uv, which only its real code can make. */
static bool lacks_all_but_python(const Registration *self, Label type)
{
    return str_starts_with(self->pattern, STR("@uv//")) ? lacks_cc_and_python(self, type)
                                                        : lacks_cc(self, type);
}

/* Apple's C++ toolchains exist only where Xcode does. */
static bool lacks_cc_without_xcode(const Registration *self, Label type)
{
    return strcmp(os_name(), "osx") != 0 && lacks_cc_and_python(self, type);
}

static const struct {
    const char *rule_set;
    LacksType test;
} table[] = {
    {"apple_support", lacks_cc_without_xcode},
    {"aspect_bazel_lib", lacks_cc_and_python},
    {"bazel_lib", lacks_cc_and_python},
    {"bazel_skylib", lacks_cc_and_python},
    {"buildifier_prebuilt", lacks_cc_and_python},
    {"io_bazel_rules_go", lacks_cc_and_python},
    {"io_bazel_rules_kotlin", lacks_cc_and_python},
    {"protobuf", lacks_cc_and_python},
    {"rules_android", lacks_cc_and_python},
    {"rules_bison", lacks_cc_and_python},
    {"rules_flex", lacks_cc_and_python},
    {"rules_foreign_cc", lacks_cc_and_python},
    {"rules_go", lacks_cc_and_python},
    {"rules_java", lacks_cc_and_python},
    {"rules_kotlin", lacks_cc_and_python},
    {"rules_m4", lacks_cc_and_python},
    {"rules_nodejs", lacks_cc_and_python},
    {"rules_perl", lacks_cc_and_python},
    {"rules_pkg", lacks_cc_and_python},
    {"rules_proto", lacks_cc_and_python},
    {"rules_python", lacks_all_but_python},
    {"rules_ruby", lacks_cc_and_python},
    {"rules_rust", lacks_cc_and_python},
    {"rules_scala", lacks_cc_and_python},
    {"rules_shell", lacks_cc_and_python},
    {"rules_swift", lacks_cc_and_python},
    {"toolchains_protoc", lacks_cc_and_python},
};

LacksType toolchain_table_test(Str rule_set)
{
    for (size_t i = 0; i < ARRAY_LEN(table); i++)
        if (str_is(rule_set, table[i].rule_set))
            return table[i].test;
    return lacks_nothing;
}
