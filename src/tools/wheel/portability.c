/* What the plan's commands tell about where a wheel will run, before any of them has. */
#include "tools/wheel/state.h"

#include "base/fs.h"
#include "base/path.h"
#include "options/effective.h"
#include "plan/expand.h"
#include "probe/run.h"
#include "tools/audit/manylinux.h"

enum { LINK_TIMEOUT_S = 120 };

/* Functions that nearly every extension calls, and that glibc has given new versions. */
static const char glibc_user[] =
    "void pthread_create(void), dlopen(void), stat(void), fcntl64(void), pow(void), memcpy(void);\n"
    "void (*calls[])(void) = {pthread_create, dlopen, stat, fcntl64, pow, memcpy};\n";

static StrList command_of(Arena *arena, const Plan *plan, ActionId id, const char *mnemonic_end)
{
    const PlanAction *action = plan_action(plan, id);
    PlanCommand command = {0};
    Diag late; /* shows if the action runs */
    if (action->kind != ACTION_SPAWN || action->flags & ACTION_FOR_TOOL ||
        !str_ends_with(plan_str(plan, action->mnemonic), str_from(mnemonic_end)) ||
        !plan_expand(arena, plan, id, &(ExpandOptions){.inline_params = true}, &command, &late))
        return (StrList){0};
    return command.argv;
}

static bool is_native_flag(Str word)
{
    return str_is(word, "-march=native") || str_is(word, "-mcpu=native");
}

static bool is_optimizing_flag(Str word)
{
    return (str_drop_prefix(&word, STR("-O")) || str_drop_prefix(&word, STR("/O"))) &&
           word.len <= 4 && !str_is(word, "0") && !str_is(word, "d");
}

static void report_native_flag(Wheel *wheel, const PlanTarget *owner, Str word)
{
    const Plan *plan = wheel->plan;
    OptionUses uses = options_expansion(wheel->options)->uses;
    const OptionUse *use = NULL;
    for (size_t i = 0; i < uses.count; i++) {
        if (str_find(uses.items[i].value, word) != STR_NPOS &&
            !str_starts_with(uses.items[i].name, STR("host_")))
            use = &uses.items[i];
    }
    Loc loc =
        use ? use->loc
            : (Loc){sym_intern(plan_str(plan, owner->build_file)), owner->line, owner->column};
    Finding *finding = finding_add(
        wheel->findings, FINDING_NATIVE_CPU_FLAG, loc, word,
        STR_FMT " compiles %s for this machine's processor, so the wheel may crash on another",
        STR_ARG(word), plan_str(plan, owner->label).ptr);
    if (use)
        config_chain_note(use->config, &finding->diag);
    diag_fix(&finding->diag, "name the oldest processor to support instead, such as %s",
             str_is(wheel->python.cpu, "aarch64") ? "-march=armv8.2-a" : "-march=x86-64-v3");
}

void portability_check_flags(Wheel *wheel)
{
    const Plan *plan = wheel->plan;
    bool compiles = false, optimizes = false, is_native = false;
    for (ActionId id = 1; id < plan_action_count(plan) && !(is_native && optimizes); id++) {
        ArenaMark scratch = scratch_begin(wheel->arena);
        StrList argv = command_of(scratch.arena, plan, id, "Compile");
        compiles |= argv.count && plan_action(plan, id)->depfile;
        for (size_t i = 0; i < argv.count; i++) {
            optimizes |= is_optimizing_flag(argv.items[i]);
            if (is_native || !is_native_flag(argv.items[i]))
                continue;
            is_native = true;
            report_native_flag(wheel, plan_target(plan, plan_action(plan, id)->owner),
                               str_copy(wheel->arena, argv.items[i]));
        }
        arena_release(scratch);
    }
    if (compiles && !optimizes && !options_given(wheel->options, FLAG_COMPILATION_MODE))
        diag_fix(&finding_add(wheel->findings, FINDING_UNOPTIMIZED_WHEEL, NO_LOC, STR("fastbuild"),
                              "the wheel's native code is compiled without optimization")
                      ->diag,
                 "pass -c opt, or -c fastbuild if that is meant");
}

/* A folder of stubs serves only the linker: its libraries must never be copied. */
void portability_find_library_dirs(Wheel *wheel)
{
    for (ActionId id = 1; id < plan_action_count(wheel->plan); id++) {
        ArenaMark scratch = scratch_begin(wheel->arena);
        StrList argv = command_of(scratch.arena, wheel->plan, id, "CppLink");
        for (size_t i = 0; i < argv.count; i++) {
            Str dir = argv.items[i];
            if (str_drop_prefix(&dir, STR("-L")) && path_is_absolute(dir) &&
                !str_is(path_basename(dir), "stubs") && !str_list_has(wheel->library_dirs, dir))
                vec_push(wheel->arena, &wheel->library_dirs, str_copy(wheel->arena, dir));
        }
        arena_release(scratch);
    }
}

/* The plan's own linker, with its sysroot. Empty if there is none that can run before the build. */
static StrList find_linker(const Wheel *wheel)
{
    StrList linker = {0};
    for (ActionId id = 1; id < plan_action_count(wheel->plan) && !linker.count; id++) {
        StrList argv = command_of(wheel->arena, wheel->plan, id, "CppLink");
        for (size_t i = 0; i < argv.count; i++) {
            Str word = argv.items[i];
            if (i && !str_drop_prefix(&word, STR("--sysroot=")))
                continue;
            if (!path_is_absolute(word))
                return (StrList){0};
            vec_push(wheel->arena, &linker, argv.items[i]);
        }
    }
    return linker;
}

/* Leaves `out` empty if the linker is not one that takes such a command. */
static bool link_glibc_user(const Wheel *wheel, StrList argv, Str dir, Binary *out, Diag *err)
{
    Arena *arena = wheel->arena;
    Str source = path_join(arena, dir, STR("user.c")),
        library = path_join(arena, dir, STR("user.so"));
    for (Str rest = STR("-shared -fPIC -fno-builtin -w -xc"), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);
    vec_push(arena, &argv, source);
    for (Str rest = STR("-lpthread -ldl -lm -o"), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);
    vec_push(arena, &argv, library);
    ProbeOutput output;
    return fs_write(source, str_from(glibc_user), 0644, err) &&
           probe_run(arena, argv, LINK_TIMEOUT_S, &output, err) &&
           (output.code || binary_read(arena, library, out, err));
}

bool portability_check_glibc(Wheel *wheel, Diag *err)
{
    StrList linker = find_linker(wheel);
    Str dir = path_join(wheel->arena, wheel->layout->state, STR("glibc-probe")), machine;
    Binary user = {0};
    unsigned wanted;
    if (!linker.count || !manylinux_parse_tag(wheel->platform_tag, &wanted, &machine))
        return true;
    if (!link_glibc_user(wheel, linker, dir, &user, err) || !fs_remove(dir, err))
        return false;
    BinaryVersion cause;
    unsigned lowest = user.format == BINARY_ELF ? manylinux_lowest(&user, &cause) : 0;
    if (lowest <= wanted)
        return true;
    Finding *finding = finding_add(
        wheel->findings, FINDING_MANYLINUX_OUT_OF_REACH,
        options_loc(wheel->options, FLAG_PLATFORM_TAG), wheel->platform_tag,
        STR_FMT " promises to run on glibc 2.%u, but this machine's libraries are newer",
        STR_ARG(wheel->platform_tag), wanted);
    for (size_t i = 0; i < user.undefined.count; i++) {
        const BinarySymbol *symbol = &user.undefined.items[i];
        if (str_equal(symbol->version, cause.version))
            diag_note(&finding->diag, NO_LOC, STR_FMT " links " STR_FMT " as " STR_FMT,
                      STR_ARG(linker.items[0]), STR_ARG(symbol->name), STR_ARG(symbol->version));
    }
    diag_fix(&finding->diag, "build in a manylinux_2_%u image, or pass", wanted);
    finding_paste(finding, NO_LOC, "--platform_tag=manylinux_2_%u", lowest);
    return true;
}
