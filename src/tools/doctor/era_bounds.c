/* The version of Bazel that Thyme acts as, and the `bazel` on PATH, against the bounds that the
 * workspace states. */
#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "era/bounds.h"
#include "era/infer.h"
#include "era/version.h"
#include "os/machine.h"
#include "os/traits.h"
#include "probe/release.h"
#include "probe/run.h"
#include "tools/doctor/fixes.h"

enum { TIMEOUT_S = 60 };

static void note_bound(Finding *f, const EraBounds *bounds, const EraBound *broken)
{
    const char *side = broken == &bounds->lower ? (broken->is_exclusive ? "above" : "at least")
                                                : (broken->is_exclusive ? "below" : "at most");
    diag_note(&f->diag, broken->loc, "the workspace needs %s " STR_FMT, side,
              STR_ARG(broken->text));
}

static void check_chosen(Exam *exam, const EraBounds *bounds)
{
    const Era *era = options_era(exam->options);
    const EraBound *broken = era_broken_bound(bounds, era);
    if (!broken)
        return;
    Str version = era_version(exam->arena, era);
    Finding *f =
        finding_add(exam->findings, FINDING_ERA_OUT_OF_BOUNDS, era->chosen_at, version,
                    "Thyme acts as Bazel %s (" STR_FMT "), which is too %s for this workspace",
                    version.ptr, STR_ARG(era->reason), broken == &bounds->lower ? "old" : "new");
    note_bound(f, bounds, broken);

    Era fitting = {0};
    Diag ignored;
    if (!era_infer(exam->layout->workspace, &fitting, &ignored) ||
        era_broken_bound(bounds, &fitting)) {
        diag_fix(&f->diag, "mend the bounds: no version meets them all");
        return;
    }
    Str wanted = era_version(exam->arena, &fitting), line = finding_source_line(era->chosen_at);
    const OptionUse *flag = exam_find_use(exam, (FlagId[]){FLAG_ERA, FLAG_COUNT},
                                          options_string(exam->options, FLAG_ERA));
    size_t sign = str_find_char(line, '=');
    if (flag) {
        fix_change_use(f, "", flag, wanted);
    } else if (!finding_paste_edit(f, "", era->chosen_at, str_trim(str_skip(line, sign + 1)),
                                   wanted)) {
        diag_fix(&f->diag, "unset the variable, or run");
        finding_paste(f, NO_LOC, "export USE_BAZEL_VERSION=%s", wanted.ptr);
    }
}

/* Thyme under that name follows the workspace, and so does Bazelisk, which might download. */
static bool follows_the_workspace(const char *real_path)
{
    OsMapping file;
    if (os_map(real_path, &file) != OS_OK)
        return true;
    Str bytes = {file.bytes, file.size};
    bool follows = str_find(bytes, STR("USE_BAZEL_VERSION")) != STR_NPOS &&
                   (str_find(bytes, STR("bazelisk")) != STR_NPOS);
    os_unmap(&file);
    return follows;
}

static bool ask_version(Arena *arena, Str program, const char *arguments, const char *label,
                        Era *out)
{
    StrList argv = {0};
    vec_push(arena, &argv, program);
    for (Str rest = str_from(arguments), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);
    ProbeOutput output;
    Diag ignored;
    if (!probe_run(arena, argv, TIMEOUT_S, &output, &ignored) || output.code)
        return false;
    for (Str line; str_next(&output.out, '\n', &line);) {
        if (!str_drop_prefix(&line, str_from(label)))
            continue;
        Release release = release_take(&line);
        return era_parse_numbers(release_text(arena, release), out);
    }
    return false;
}

/* A copy finds the plugins only beside the original. */
static void offer_thyme(Arena *arena, Finding *f, Str own)
{
    if (!os_traits.shell) {
        Str dir = str_replace(arena, path_dirname(own), STR("/"), STR("\\"));
        diag_fix(&f->diag, "let `bazel` be Thyme, which follows each workspace. In cmd.exe, run");
        finding_paste(f, NO_LOC,
                      "copy /y \"%s\\" STR_FMT "\" \"%s\\bazel.exe\"&& set \"PATH=%s;%%PATH%%\"",
                      dir.ptr, STR_ARG(path_basename(own)), dir.ptr, dir.ptr);
        return;
    }
    Buf command = {.arena = arena};
    buf_add(&command, STR("mkdir -p ~/.thyme/bin && ln -sf "));
    shell_quote(&command, own);
    diag_fix(&f->diag, "let `bazel` be Thyme, which follows each workspace:");
    finding_paste(f, NO_LOC, "%s ~/.thyme/bin/bazel && export PATH=~/.thyme/bin:$PATH",
                  buf_str(&command).ptr);
}

static void check_installed(Exam *exam, const EraBounds *bounds)
{
    Str program = fs_which(exam->arena, STR("bazel"), str_from(os_getenv("PATH")));
    char real[OS_PATH_MAX], own[OS_PATH_MAX];
    Era installed = {0};
    /* The oldest releases have no --version, and take seconds to answer the other way. */
    if (!program.len || os_real_path(program.ptr, real) || os_program_path(own) ||
        follows_the_workspace(real) ||
        !(ask_version(exam->arena, program, "--version", "bazel ", &installed) ||
          ask_version(exam->arena, program, "--batch --bazelrc=/dev/null version",
                      "Build label: ", &installed)))
        return;
    const EraBound *broken = era_broken_bound(bounds, &installed);
    if (!broken)
        return;
    Finding *f = finding_add(exam->findings, FINDING_INSTALLED_BAZEL, NO_LOC, program,
                             "%s is Bazel %s, which is too %s for this workspace", program.ptr,
                             era_version(exam->arena, &installed).ptr,
                             broken == &bounds->lower ? "old" : "new");
    note_bound(f, bounds, broken);
    diag_note(&f->diag, NO_LOC, "Thyme does not run it, but the project's scripts may");
    offer_thyme(exam->arena, f, str_from(own));
}

void doctor_era_bounds(Exam *exam)
{
    EraBounds bounds;
    Diag ignored;
    if (!era_read_bounds(exam->layout->workspace, &bounds, &ignored) ||
        (!bounds.lower.text.len && !bounds.upper.text.len))
        return;
    check_chosen(exam, &bounds);
    check_installed(exam, &bounds);
}
