#include "tools/wheel/state.h"

#include "base/fs.h"
#include "base/path.h"
#include "plan/expand.h"
#include "tools/audit/audit.h"

#include <stdlib.h>

enum { MAX_COMPRESSION = 9 };

Wheel *wheel_new(const WheelProject *project, const Options *options, Str folder,
                 Findings *findings, Diag *err)
{
    Wheel *wheel = ARENA_NEW(arena_forever(), Wheel);
    *wheel = (Wheel){arena_forever(), *project, project->helper.layout, options, findings, folder};
    int64_t level = options_int(options, FLAG_WHEEL_COMPRESSION);
    if (level < 0 || level > MAX_COMPRESSION) {
        diag_usage(err, "bad-flag-value", options_loc(options, FLAG_WHEEL_COMPRESSION),
                   "--wheel_compression takes 0 to %d, not %lld", MAX_COMPRESSION,
                   (long long)level);
        return NULL;
    }
    return stage_read_flags(wheel, err) ? wheel : NULL;
}

static bool prepare_repair(Wheel *wheel, Diag *err)
{
    if (!options_bool(wheel->options, FLAG_REPAIR) || options_bool(wheel->options, FLAG_EDITABLE))
        return true;
    bool is_windows = str_is(wheel->python.os, "windows");
    Str name = is_windows ? STR("delvewheel") : STR("auditwheel");
    wheel->repair_program = helper_find_program(&wheel->project.helper, name);
    if (wheel->repair_program.len) {
        portability_find_library_dirs(wheel);
        return true;
    }
    diag_set(err, "repair-tool-missing", options_loc(wheel->options, FLAG_REPAIR),
             "--repair runs %s, which is not on PATH", name.ptr);
    err->exit_code = EXIT_ENVIRONMENT;
    return diag_fix(err, "pip install %s%s", name.ptr, is_windows ? "" : " patchelf");
}

/* A py_wheel has done all the work, and its output would only be packed once more. */
static bool refuse_wheel_rules(const Wheel *wheel, Diag *err)
{
    const Plan *plan = wheel->plan;
    IdSpan requested = plan_requested(plan);
    if (requested.count != 1)
        return true;
    const PlanTarget *target = plan_target(plan, requested.items[0]);
    StrList files = {0};
    plan_flatten_strings(wheel->arena, plan, target->files, &files);
    if (files.count != 1 || !str_is(path_extension(files.items[0]), "whl"))
        return true;
    const char *label = plan_str(plan, target->label).ptr;
    diag_usage(err, "target-is-a-wheel", NO_LOC, "%s is a wheel already", label);
    return diag_fix(err, "run `thyme build %s`, and `thyme audit` on its output", label);
}

bool wheel_check_plan(Wheel *wheel, const Plan *plan, Diag *err)
{
    wheel->plan = plan;
    wheel->exec_root = layout_exec_root(wheel->arena, wheel->layout,
                                        plan_str(plan, plan_info(plan)->workspace_name));
    if (!refuse_wheel_rules(wheel, err) || !target_choose(wheel, err) ||
        !prepare_repair(wheel, err))
        return false;
    if (!options_bool(wheel->options, FLAG_EDITABLE))
        portability_check_flags(wheel);
    return true;
}

static int compare_members(const void *a, const void *b)
{
    return str_compare((*(Member *const *)a)->path, (*(Member *const *)b)->path);
}

/* The rows are the fields of archive.Member. */
static json_t *describe_members(const Wheel *wheel)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < wheel->members.count; i++) {
        const Member *member = wheel->members.items[i];
        json_int_t at = member->run_path.len ? (json_int_t)member->binary->run_path_offset : 0;
        json_array_append_new(rows, json_pack("[oobbIo]", json_text(member->path),
                                              json_text(member->source), member->is_executable,
                                              member->is_source, at, json_text(member->run_path)));
    }
    return rows;
}

static bool pack(Wheel *wheel, Str scratch, Str *path, Diag *err)
{
    Str tag = tags_choose(wheel);
    bool is_editable = options_bool(wheel->options, FLAG_EDITABLE);
    json_t *request = wheel_project_request(&wheel->project, "pack");
    json_object_update_new(
        request, json_pack("{so so ss sI so so}", "members", describe_members(wheel), "tag",
                           json_text(tag), "generator", "thyme " THYME_VERSION, "level",
                           (json_int_t)options_int(wheel->options, FLAG_WHEEL_COMPRESSION),
                           "folder", json_text(scratch), "editable",
                           json_text(is_editable ? wheel->python.abi_tag : STR(""))));
    if (wheel->repair_program.len && !str_ends_with(tag, STR("-any")))
        json_object_set_new(request, "repair",
                            json_pack("{so so so so}", "program", json_text(wheel->repair_program),
                                      "platform_tag", json_text(wheel->platform_tag), "left_out",
                                      json_texts(wheel->left_out), "library_dirs",
                                      json_texts(wheel->library_dirs)));
    json_t *answer = helper_ask(&wheel->project.helper, request, err);
    if (!answer)
        return false;
    *path = answer_text(answer, "wheel");
    json_decref(answer);
    return true;
}

/* The user has said that the libraries which --exclude names come from elsewhere. */
static bool audit(Wheel *wheel, Str path, Diag *err)
{
    StrList silences = {0};
    for (size_t i = 0; i < wheel->left_out.count; i++)
        vec_push(wheel->arena, &silences,
                 str_concat(wheel->arena, STR("library-missing:"), wheel->left_out.items[i]));
    return findings_silence(wheel->findings, silences, err) &&
           audit_wheel(path, wheel->findings, err);
}

static bool write_through(Wheel *wheel, Str scratch, WheelResult *out, Diag *err)
{
    Str packed;
    if (!libraries_connect(wheel, scratch, err))
        return false;
    qsort((void *)wheel->members.items, wheel->members.count, sizeof(Member *), compare_members);
    for (size_t i = 0; i < wheel->members.count; i++)
        vec_push(wheel->arena, &out->files, wheel->members.items[i]->path);
    if (!pack(wheel, scratch, &packed, err) || !audit(wheel, packed, err))
        return false;
    if (findings_count(wheel->findings, SEVERITY_ERROR))
        return true;
    out->path = path_join(wheel->arena, wheel->folder, path_basename(packed));
    OsError error = os_rename(packed.ptr, out->path.ptr);
    return !error || fs_fail(err, "write", out->path, error);
}

/* A wheel gets its place only once it is whole and has passed, so `pip install dist/...` never
 * meets half of one. The scratch folder's name is the output base's, whose lock is held. */
bool wheel_write(Wheel *wheel, WheelResult *out, Diag *err)
{
    Fingerprint base = fingerprint_of(wheel->layout->output_base);
    Str scratch =
        str_format(wheel->arena, STR_FMT "/.thyme-%08x", STR_ARG(wheel->folder), (unsigned)base.lo);
    *out = (WheelResult){0};
    if (!fs_remove(scratch, err) || !stage_files(wheel, err) || !fs_make_dirs(scratch, err))
        return false;
    out->unstaged = wheel->unstaged;
    bool ok = write_through(wheel, scratch, out, err);
    Diag leftover;
    return fs_remove(scratch, ok ? err : &leftover) && ok;
}
