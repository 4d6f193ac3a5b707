#include "analysis/cpu.h"

#include "analysis/analysis.h"
#include "analysis/config_name.h"
#include "analysis/providers.h"
#include "os/machine.h"

/* Bazel's names. `follows` is false for the systems that Thyme has no toolchain for. */
static const struct {
    const char *os, *cpu, *name;
    bool follows;
} names[] = {
    {"linux", "x86_64", "k8", true},
    {"linux", "aarch64", "aarch64", true},
    {"linux", "x86_32", "piii"},
    {"windows", "x86_64", "x64_windows", true},
    {"windows", "aarch64", "arm64_windows"},
    {"osx", "x86_64", "darwin_x86_64"},
    {"osx", "aarch64", "darwin_arm64"},
};

Str host_cpu_name(void)
{
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (strcmp(os_name(), names[i].os) == 0 && strcmp(os_cpu_name(), names[i].cpu) == 0)
            return str_from(names[i].name);
    }
    return str_from(os_cpu_name());
}

static bool has(const Configured *platform, const char *setting, const char *value)
{
    ArenaMark scratch = scratch_begin(NULL);
    Label label =
        label_from_literal(str_format(scratch.arena, "@@platforms//%s:%s", setting, value).ptr);
    arena_release(scratch);
    return platform_has_constraint(platform, label);
}

bool platform_is_windows(const Configured *platform)
{
    return platform && platform_has_constraint(platform, LABEL("@@platforms//os:windows"));
}

static Str name_of_platform(Task *task, const Config *config)
{
    if (str_is(config_string(config, FLAG_PLATFORMS), DEFAULT_HOST_PLATFORM))
        return host_cpu_name();
    Diag ignored = {0};
    const Configured *platform =
        analysis_get(task, config_label(config, FLAG_PLATFORMS), config, &ignored);
    if (!platform || !value_is_set(configured_provider(platform, &platform_info_provider)))
        return host_cpu_name();
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (names[i].follows && has(platform, "os", names[i].os) &&
            has(platform, "cpu", names[i].cpu))
            return str_from(names[i].name);
    }
    return host_cpu_name();
}

bool cpu_follow_platform(Task *task, ConfigDraft *draft, Diag *err)
{
    /* A platform is a target, so reading it takes a configuration. */
    const Config *provisional = config_intern(task, draft, err);
    if (provisional)
        draft_set_flag(draft, FLAG_CPU, name_of_platform(task, provisional));
    return provisional != NULL;
}

bool cpu_follow_transition(Task *task, const Config *before, ConfigDraft *draft, Diag *err)
{
    if (options_given(task_options(task), FLAG_CPU) ||
        str_list_has(draft->flags[FLAG_PLATFORMS], config_string(before, FLAG_PLATFORMS)) ||
        !str_equal(config_string(before, FLAG_CPU), name_of_platform(task, before)))
        return true;
    return cpu_follow_platform(task, draft, err);
}
