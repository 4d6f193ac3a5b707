/* Flags that the chosen compiler does not take. GCC, Clang and clang-cl are asked, with an empty
 * source. Microsoft's compiler needs its environment to start, so a table speaks for it. */
#include "base/fs.h"
#include "base/path.h"
#include "probe/run.h"
#include "tools/doctor/dialects.h"
#include "tools/doctor/fixes.h"

#include <ctype.h>

enum { TIMEOUT_S = 60, MOST_ROUNDS = 8 };

/* The compiles of one compiler for one language, and the flags that any of them has. */
typedef struct {
    Compile like;
    StrList flags;
    StrMap first_users; /* from a flag to its first ActionId, or 0 if only the options have it */
} Group;

typedef VEC(Group) Groups;

static bool has(Str text, const char *part)
{
    return str_find(text, str_from(part)) != STR_NPOS;
}

static bool is_value_of(Str previous)
{
    return str_starts_with(previous, STR("-X")) || str_is(previous, "-mllvm") ||
           str_is(previous, "-I") || str_is(previous, "-B") || str_is(previous, "-c") ||
           str_is(previous, "-o") || str_is(previous, "--sysroot") ||
           (str_starts_with(previous, STR("-i")) && !has(previous, "/"));
}

/* Flags that name files would need the execution root, and no compiler minds a macro. */
static bool is_worth_asking(Str word, bool is_msvc_style)
{
    if (word.len < 2 || str_find_char(str_skip(word, 1), '/') != STR_NPOS)
        return false;
    if (word.ptr[0] == '/')
        return is_msvc_style ? has(word, "/arch") : fs_kind(word) == OS_KIND_ABSENT;
    return word.ptr[0] == '-' && strchr("mfWOgsp", word.ptr[1]) && !str_is(word, "-mllvm") &&
           !str_starts_with(word, STR("-frandom-seed")) &&
           !str_starts_with(word, STR("-save-temps")) && !str_starts_with(word, STR("-fdump")) &&
           !str_starts_with(word, STR("-fplugin"));
}

static void add_flag(Exam *exam, Group *group, Str word, ActionId action)
{
    if (str_map_find(&group->first_users, word) ||
        !is_worth_asking(word, group->like.is_msvc_style))
        return;
    word = str_copy(exam->arena, word);
    str_map_put(exam->arena, &group->first_users, word, NULL)->number = action;
    vec_push(exam->arena, &group->flags, word);
}

static Group *group_of(Exam *exam, Groups *groups, const Compile *compile)
{
    for (size_t i = 0; i < groups->count; i++) {
        const Compile *like = &groups->items[i].like;
        if (like->is_cxx == compile->is_cxx && str_equal(like->compiler, compile->compiler))
            return &groups->items[i];
    }
    vec_push(exam->arena, groups, (Group){*compile});
    return &vec_last(groups);
}

static Groups groups_of_plan(Exam *exam)
{
    Groups groups = {0};
    for (size_t i = 0; i < exam->actions.count; i++) {
        const Compile *compile = exam_compile(exam, exam->actions.items[i]);
        if (!compile || compile->is_for_gpu ||
            (!compile->is_cxx && !str_ends_with(compile->source, STR(".c"))))
            continue;
        Group *group = group_of(exam, &groups, compile);
        ArenaMark scratch = scratch_begin(exam->arena);
        StrList argv = exam_command(scratch.arena, exam, compile->action);
        for (size_t k = 1; k < argv.count; k++) {
            if (!is_value_of(argv.items[k - 1]))
                add_flag(exam, group, argv.items[k], compile->action);
        }
        arena_release(scratch);
    }
    return groups;
}

/* With no plan, the compiler is known only if the options name Microsoft's, which need not be
 * installed, or if nothing chooses another than the machine's. Otherwise this is empty. */
static Str compiler_of_options(const Exam *exam)
{
    StrList platforms = options_list(exam->options, FLAG_PLATFORMS);
    if (str_is(options_string(exam->options, FLAG_COMPILER), "msvc-cl") ||
        (platforms.count && str_ends_with(platforms.items[0], STR("msvc"))))
        return STR("cl");
    static const FlagId choosing[] = {FLAG_PLATFORMS, FLAG_CPU, FLAG_COMPILER, FLAG_CROSSTOOL_TOP,
                                      FLAG_EXTRA_TOOLCHAINS};
    for (size_t i = 0; i < ARRAY_LEN(choosing); i++) {
        if (options_given(exam->options, choosing[i]))
            return STR("");
    }
    Str named = variables_value(&exam->variables, "CC");
    return named.len || str_is(exam_target_os(exam), "windows") ? named : STR("gcc");
}

static void add_group_of_options(Exam *exam, Groups *groups)
{
    Str compiler = compiler_of_options(exam);
    if (!compiler.len)
        return;
    Group *group = group_of(
        exam, groups,
        &(Compile){.compiler = compiler, .is_cxx = true, .is_msvc_style = str_is(compiler, "cl")});
    static const FlagId lists[] = {FLAG_COPT, FLAG_CXXOPT};
    for (size_t i = 0; i < ARRAY_LEN(lists); i++) {
        StrList words = options_list(exam->options, lists[i]);
        for (size_t k = 0; k < words.count; k++) {
            if (k == 0 || !is_value_of(words.items[k - 1]))
                add_flag(exam, group, words.items[k], 0);
        }
    }
}

static void fix_in_build_file(const Exam *exam, Finding *f, Str flag, Str other, bool is_msvc_style)
{
    Str ours = is_msvc_style ? other : flag, theirs = is_msvc_style ? flag : other;
    const char *form = "\"";
    if (!is_msvc_style && !str_starts_with(flag, STR("/"))) {
        diag_fix(&f->diag, "take it out of the target's copts, or use another compiler");
        return;
    }
    diag_fix(&f->diag, "take it out of the target's copts, and add to them");
    bool is_mingw = !is_msvc_style && str_is(exam_target_os(exam), "windows");
    finding_paste(f, NO_LOC,
                  "select({\"%s\": [%s" STR_FMT "%s], "
                  "\"//conditions:default\": [%s" STR_FMT "%s]})",
                  is_mingw ? "@rules_cc//cc/compiler:msvc-cl" : "@platforms//os:windows",
                  ours.len ? form : "", STR_ARG(ours), ours.len ? form : "", theirs.len ? form : "",
                  STR_ARG(theirs), theirs.len ? form : "");
}

static void report_flag(Exam *exam, const Group *group, Str flag, Str complaint, bool stops)
{
    static const FlagId target[] = {FLAG_COPT, FLAG_CXXOPT, FLAG_CONLYOPT, FLAG_COUNT};
    static const FlagId host[] = {FLAG_HOST_COPT, FLAG_HOST_CXXOPT, FLAG_HOST_CONLYOPT, FLAG_COUNT};
    ActionId action = (ActionId)str_map_find(&group->first_users, flag)->number;
    bool is_for_tool = action && exam_compile(exam, action)->is_for_tool;
    const OptionUse *use = exam_find_use(exam, is_for_tool ? host : target, flag);
    Str other = group->like.is_msvc_style ? dialect_for_msvc(exam->arena, flag)
                                          : dialect_for_gcc(exam->arena, flag);
    Finding *f = finding_add(
        exam->findings, FINDING_COMPILER_FLAG, use ? use->loc : exam_owner_loc(exam, action), flag,
        STR_FMT " does not take %s", STR_ARG(path_basename(group->like.compiler)), flag.ptr);
    diag_note(&f->diag, NO_LOC, STR_FMT, STR_ARG(complaint));
    if (other.len)
        diag_note(&f->diag, NO_LOC, "Its word for that is " STR_FMT, STR_ARG(other));
    if (!stops &&
        (!other.len || str_starts_with(flag, STR("-g")) || str_starts_with(flag, STR("-W"))))
        f->severity = SEVERITY_WARNING;
    if (use) {
        fix_change_use(f, "keep it under a config for other compilers, and ", use, other);
        return;
    }
    diag_note(&f->diag, NO_LOC, "It is in the command of " STR_FMT,
              STR_ARG(exam_owner_label(exam, action)));
    fix_in_build_file(exam, f, flag, other, group->like.is_msvc_style);
}

static bool is_complaint(Str line)
{
    return has(line, "unrecognized") || has(line, "unknown") || has(line, "bad value") ||
           has(line, "unsupported") || has(line, "invalid value") || has(line, "no option") ||
           has(line, "o such file") || has(line, "input file not found");
}

/* What the compiler says against the flags, or nothing if it takes them. */
static Str ask(Exam *exam, const Group *group, StrList flags)
{
    Arena *arena = exam->arena;
    StrList argv = {0};
    vec_push(arena, &argv, exam_program(exam, group->like.compiler));
    for (size_t i = 0; i < flags.count; i++) {
        /* One target's -Werror must not judge another's flags. */
        if (!str_is(flags.items[i], "-Werror") &&
            !str_starts_with(flags.items[i], STR("-pedantic")))
            vec_push(arena, &argv, flags.items[i]);
    }
    const char *end = !group->like.is_msvc_style ? (group->like.is_cxx ? "-E -xc++ -" : "-E -xc -")
                      : group->like.is_cxx       ? "-Werror=unknown-argument /Zs /TP -"
                                                 : "-Werror=unknown-argument /Zs /TC -";
    for (Str rest = str_from(end), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);
    ProbeOutput output;
    Diag ignored;
    bool ran = argv.items[0].len && probe_run(arena, argv, TIMEOUT_S, &output, &ignored);
    return ran && (output.code || has(output.err, "input file not found")) ? output.err : STR("");
}

/* The line in which it refuses that flag, which it may name by its value alone. */
static Str complaint_about(Str said, Str flag)
{
    Str name, value;
    bool has_value = str_cut(flag, '=', &name, &value) && value.len > 0;
    for (Str line; str_next(&said, '\n', &line);) {
        if (is_complaint(line) && !has(line, "unknown warning option") &&
            (str_find(line, flag) != STR_NPOS || (has_value && str_find(line, value) != STR_NPOS)))
            return str_trim(line);
    }
    return STR("");
}

/* A compiler may stop at the first of several, so it is asked again without those that it named. */
static void ask_compiler(Exam *exam, const Group *group)
{
    StrList flags = group->flags;
    for (int round = 0; round < MOST_ROUNDS && flags.count > 0; round++) {
        Str said = ask(exam, group, flags);
        StrList others = {0};
        for (size_t i = 0; i < flags.count; i++) {
            Str flag = flags.items[i];
            if (complaint_about(said, flag).len == 0) {
                vec_push(exam->arena, &others, flag);
                continue;
            }
            Str complaint = complaint_about(ask(exam, group, (StrList){&flag, 1}), flag);
            if (complaint.len > 0)
                report_flag(exam, group, flag, complaint, !has(complaint, "ignored"));
        }
        if (others.count == flags.count)
            return;
        flags = others;
    }
}

static void judge_for_cl(Exam *exam, const Group *group)
{
    for (size_t i = 0; i < group->flags.count; i++) {
        MsvcVerdict verdict = dialect_cl_verdict(group->flags.items[i]);
        if (verdict != MSVC_TAKES)
            report_flag(exam, group, group->flags.items[i],
                        verdict == MSVC_STOPS ? STR("It stops with error D8021")
                                              : STR("It ignores the flag, with warning D9002"),
                        verdict == MSVC_STOPS);
    }
}

static void check_link_options(Exam *exam, const Compile *like)
{
    const OptionUses *uses = &options_expansion(exam->options)->uses;
    for (size_t i = 0; i < uses->count; i++) {
        const OptionUse *use = &uses->items[i];
        if (use->kind != USE_FLAG || use->id != FLAG_LINKOPT)
            continue;
        Str flag = use->value;
        bool is_msvcs = str_starts_with(flag, STR("/")) && flag.len > 2 &&
                        isupper((unsigned char)flag.ptr[1]) && is_worth_asking(flag, false);
        if (like->is_msvc_style ? !dialect_is_gcc_link_flag(flag) : !is_msvcs)
            continue;
        Finding *f = finding_add(exam->findings, FINDING_COMPILER_FLAG, use->loc, flag,
                                 "the linker of " STR_FMT " does not take " STR_FMT,
                                 STR_ARG(path_basename(like->compiler)), STR_ARG(flag));
        diag_note(&f->diag, NO_LOC,
                  like->is_msvc_style ? "That flag is GCC's, and is ignored"
                                      : "That flag is Microsoft's, and is taken for a file");
        if (like->is_msvc_style)
            f->severity = SEVERITY_WARNING;
        fix_change_use(f, "keep it under a config for other compilers, and ", use,
                       like->is_msvc_style ? dialect_for_msvc(exam->arena, flag)
                                           : dialect_for_gcc(exam->arena, flag));
    }
}

void doctor_compiler_flags(Exam *exam)
{
    Groups groups = groups_of_plan(exam);
    if (groups.count == 0 && exam->analysis_faults)
        add_group_of_options(exam, &groups);
    for (size_t i = 0; i < groups.count; i++) {
        const Group *group = &groups.items[i];
        if (group->like.is_msvc_style && !has(path_basename(group->like.compiler), "clang"))
            judge_for_cl(exam, group);
        else
            ask_compiler(exam, group);
        if (!group->like.is_for_tool)
            check_link_options(exam, &group->like);
    }
}
