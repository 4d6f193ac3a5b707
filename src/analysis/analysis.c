#include "analysis/analysis.h"

#include "analysis/aspect.h"
#include "analysis/failure.h"
#include "analysis/instrumentation.h"
#include "analysis/providers.h"
#include "analysis/rule/api.h"
#include "analysis/rule/emit.h"
#include "analysis/rule/output_groups.h"
#include "analysis/selection.h"
#include "analysis/state.h"
#include "analysis/suites.h"
#include "analysis/target.h"
#include "analysis/toolchains.h"
#include "base/shell.h"
#include "load/label_value.h"

/* How many requested targets are queued ahead of the one being written to the plan. A target that
 * has started holds memory until its dependencies finish, so they must not all start at once. */
enum { LOOKAHEAD = 256 };

typedef struct {
    Task *task;
    Arena *arena;
    const Options *options;
    const AnalysisRequest *request;
    const Config *config;
    AspectPath aspects;

    PlanWriter *writer;
    Emitter *emitter;
    FailureReport failures;
    bool has_failed;
} Planner;

void analysis_install(Task *root, Loader *loader)
{
    task_set_context(root, CONTEXT_ANALYSIS, ARENA_NEW(arena_forever(), Analysis));
    providers_install(loader);
    rule_api_install(loader);
}

static void report_failure(Planner *planner, NodeKey key, const Diag *why)
{
    planner->has_failed = true;
    failure_report(&planner->failures, planner->task, key, why);
}

/* For a fault that belongs to no node. */
static void report_error(Planner *planner, const Diag *why)
{
    report_failure(planner, (NodeKey){0}, why);
}

/* ---- --aspects ---- */

/* "a/b.bzl" is "//a:b.bzl". */
static Str as_label(Arena *arena, Str file)
{
    size_t slash = str_rfind_char(file, '/');
    if (slash == STR_NPOS || file.ptr[0] == '/' || file.ptr[0] == '@' ||
        str_find_char(file, ':') != STR_NPOS)
        return file;
    return str_format(arena, "//" STR_FMT ":" STR_FMT, STR_ARG(str_prefix(file, slash)),
                      STR_ARG(str_skip(file, slash + 1)));
}

static const Aspect *load_aspect(Planner *planner, Str text, Diag *err)
{
    size_t percent = str_rfind_char(text, '%');
    if (percent == STR_NPOS) {
        diag_set(err, "bad-flag-value", NO_LOC, "an aspect is named as FILE.bzl%%NAME");
        return NULL;
    }
    Label label;
    Str name_of_file = as_label(planner->arena, str_prefix(text, percent));
    if (!load_parse_label(planner->task, name_of_file, (PackageId){0}, &label, err))
        return NULL;
    const BzlFile *file = load_bzl(planner->task, label, err);
    if (!file)
        return NULL;

    Str wanted = str_skip(text, percent + 1);
    StrList names = {0};
    Sym name;
    Value value;
    for (size_t at = 0; module_next(file->module, &at, &name, &value);) {
        const Aspect *aspect = value_as(value, &aspect_type);
        if (aspect && str_equal(sym_str(name), wanted))
            return aspect;
        if (aspect)
            vec_push(planner->arena, &names, sym_str(name));
    }
    diag_set(err, "unknown-aspect", NO_LOC, "%s defines no aspect '" STR_FMT "'", label_cstr(label),
             STR_ARG(wanted));
    diag_suggest_nearest(err, wanted, names);
    return NULL;
}

static bool check_parameters_used(Planner *planner, StrList parameters, Diag *err)
{
    StrList known = {0};
    for (size_t i = 0; i < planner->aspects.count; i++) {
        const Aspect *aspect = planner->aspects.items[i].aspect;
        for (size_t j = 0; j < aspect->attr_count; j++)
            vec_push(planner->arena, &known, sym_str(aspect->attrs[j].name));
    }
    for (size_t i = 0; planner->aspects.count && i < parameters.count; i++) {
        Str name, value;
        str_cut(parameters.items[i], '=', &name, &value);
        if (str_list_has(known, name))
            continue;
        diag_set(err, "bad-aspect-parameter",
                 options_loc(planner->options, FLAG_ASPECTS_PARAMETERS),
                 "no aspect of --aspects has the parameter '" STR_FMT "'", STR_ARG(name));
        return diag_suggest_nearest(err, name, known);
    }
    return true;
}

static bool load_aspects(Planner *planner, Diag *err)
{
    StrList texts = options_list(planner->options, FLAG_ASPECTS);
    StrList parameters = options_list(planner->options, FLAG_ASPECTS_PARAMETERS);
    for (size_t i = 0; i < texts.count; i++) {
        const Aspect *aspect = load_aspect(planner, texts.items[i], err);
        if (aspect &&
            aspect_path_add_with_texts(planner->arena, &planner->aspects, aspect, parameters, err))
            continue;
        diag_locate(err, options_loc(planner->options, FLAG_ASPECTS));
        return diag_note(err, NO_LOC, "in --aspects=" STR_FMT, STR_ARG(texts.items[i]));
    }
    return check_parameters_used(planner, parameters, err);
}

/* ---- Requested targets ---- */

static void name_row(Planner *planner, PlanTarget *row, const Target *target)
{
    static const char *const kinds[] = {
        [TARGET_SOURCE_FILE] = "source file",
        [TARGET_OUTPUT_FILE] = "generated file",
        [TARGET_PACKAGE_GROUP] = "package group",
    };
    Str kind = target->kind == TARGET_RULE ? sym_str(target->rule_class->name)
                                           : str_from(kinds[target->kind]);
    row->label = plan_add_str(planner->writer, label_str(target->label));
    row->kind = plan_add_str(planner->writer, kind);
    row->build_file = plan_add_str(planner->writer, sym_str(target->loc.file));
    row->line = target->loc.line;
    row->column = target->loc.column;
}

/* For a target with nothing to build. */
static void request_bare(Planner *planner, Selected selected, uint32_t flags)
{
    const Target *target = selected.target;
    PlanTarget row = {.flags = flags | TARGET_REQUESTED | (selected.runs ? TARGET_RUN_TEST : 0)};
    if (target_is_test(target))
        row.flags |= TARGET_TEST;
    name_row(planner, &row, target);
    row.config = plan_add_str(planner->writer, config_name(planner->config));
    plan_add_requested(planner->writer, plan_add_target(planner->writer, &row));
}

/* Whatever --output_groups says, all that goes in a wheel is built. */
static StrList wanted_groups(Planner *planner)
{
    StrList groups = {0}, named = options_list(planner->options, FLAG_OUTPUT_GROUPS);
    if (planner->request->goal == GOAL_SOURCES) {
        vec_push(planner->arena, &groups, STR("compilation_prerequisites_INTERNAL_"));
    } else if (planner->request->goal == GOAL_WHEEL) {
        for (size_t i = 0; i < named.count; i++)
            vec_push(planner->arena, &groups, named.items[i]);
        vec_push(planner->arena, &groups, STR("+default"));
        vec_push(planner->arena, &groups, STR("+" HIDDEN_GROUP));
    }
    return groups.count ? groups : named;
}

static bool request_built(Planner *planner, Selected selected, const Configured *target, Diag *err)
{
    TargetId id;
    if (!emit_target(planner->emitter, target, &id, err))
        return false;
    SetId wanted = emit_wanted(planner->emitter, target, wanted_groups(planner));
    PlanPackage package = {0};
    if (planner->request->goal == GOAL_WHEEL)
        package = emit_package(planner->emitter, target);
    PlanTarget *row = plan_edit_target(planner->writer, id);
    row->package = package;
    if (target->target != selected.target) {
        /* As in Bazel, an alias of a test can be run, but is no test. */
        name_row(planner, row, selected.target);
        row->flags &= ~(uint32_t)TARGET_TEST;
    }
    row->wanted = wanted;
    row->flags |= TARGET_REQUESTED | (selected.runs ? TARGET_RUN_TEST : 0);
    plan_add_requested(planner->writer, id);
    return true;
}

static bool fail_incompatible(Planner *planner, const Target *target, const Incompatibility *why,
                              Diag *err)
{
    LabelChain chain = {0};
    if (target != why->target)
        vec_push(planner->arena, &chain, target->label);
    for (; why->dependency; why = why->dependency)
        vec_push(planner->arena, &chain, why->target->label);
    vec_push(planner->arena, &chain, why->target->label);

    size_t attr = why->target->rule_class->common[COMMON_TARGET_COMPATIBLE_WITH];
    diag_set(err, "incompatible-target", rule_attr_loc(planner->task, why->target, attr, NO_LABEL),
             "%s is incompatible with the target platform %s, which lacks " STR_FMT,
             label_cstr(target->label), label_cstr(why->platform), STR_ARG(why->missing));
    if (chain.count > 1)
        diag_note(err, NO_LOC, "Needed through: %s", chain_text(planner->arena, chain).ptr);
    return diag_fix(err, "choose another platform with --platforms, or pass "
                         "--skip_incompatible_explicit_targets");
}

static void warn_if_deprecated(Selected selected)
{
    const Target *target = selected.target;
    Value text = selected.is_explicit && target->kind == TARGET_RULE
                     ? rule_common_attr(target, COMMON_DEPRECATION)
                     : VALUE_UNSET;
    if (value_is_set(text) && value_truth(text))
        report(SEVERITY_WARNING, "deprecated", target->loc, "%s is deprecated: " STR_FMT,
               label_cstr(target->label), STR_ARG(string_str(text)));
}

static bool request_analysed(Planner *planner, Selected selected, const Configured *target,
                             Diag *err)
{
    warn_if_deprecated(selected);
    if (target->incompatible) {
        if (selected.is_explicit &&
            !options_bool(planner->options, FLAG_SKIP_INCOMPATIBLE_EXPLICIT_TARGETS))
            return fail_incompatible(planner, selected.target, target->incompatible, err);
        request_bare(planner, selected, TARGET_SKIPPED);
        return true;
    }
    if (target->target->kind != TARGET_PACKAGE_GROUP)
        return request_built(planner, selected, target, err);
    request_bare(planner, selected, 0);
    return true;
}

static NodeKey selected_key(const Planner *planner, Selected selected)
{
    return aspect_requested_view_key(selected.target, planner->config, planner->aspects);
}

/* This thread writes the plan, in the request's order, while the others analyse ahead of it. */
static void plan_targets(Planner *planner, const Selection *selection)
{
    size_t queued = 0;
    for (size_t i = 0; i < selection->targets.count && !planner->failures.must_stop; i++) {
        for (; queued < MIN(i + LOOKAHEAD, selection->targets.count); queued++)
            graph_request(planner->task, selected_key(planner, selection->targets.items[queued]));

        Selected selected = selection->targets.items[i];
        NodeKey key = selected_key(planner, selected);
        Diag err = {0};
        const Configured *target = graph_get(planner->task, key, &err);
        if (target && request_analysed(planner, selected, target, &err))
            continue;
        diag_locate(&err, selected.target->loc);
        report_failure(planner, key, &err);
        request_bare(planner, selected, TARGET_FAILED);
    }
}

/* ---- --run_under ---- */

static bool emit_run_under(Planner *planner, Str word, NodeKey *key, Diag *err)
{
    Label label;
    if (!load_parse_label(planner->task, word, (PackageId){0}, &label, err))
        return false;
    *key = target_key(label, planner->config);
    const Configured *target = graph_get(planner->task, *key, err);
    if (!target)
        return false;
    if (target->incompatible)
        return fail_incompatible(planner, target->target, target->incompatible, err);
    if (!target->executable)
        return diag_set(err, "not-executable", NO_LOC, "%s is not executable", label_cstr(label));

    TargetId id;
    if (!emit_target(planner->emitter, target, &id, err))
        return false;
    plan_edit_info(planner->writer)->run_under = id;
    SetId wanted = emit_wanted(planner->emitter, target, (StrList){0});
    PlanTarget *row = plan_edit_target(planner->writer, id);
    if (!(row->flags & TARGET_REQUESTED))
        row->wanted = wanted;
    return true;
}

static void plan_run_under(Planner *planner)
{
    Str command = str_trim(options_string(planner->options, FLAG_RUN_UNDER));
    StrList words = {0};
    NodeKey key = {0};
    Diag err = {0};
    if ((planner->request->goal != GOAL_TEST && planner->request->goal != GOAL_RUN) ||
        (!str_starts_with(command, STR("//")) && !str_starts_with(command, STR("@"))))
        return;
    if (shell_split(planner->arena, command, &words, &err) &&
        emit_run_under(planner, words.items[0], &key, &err))
        return;
    diag_locate(&err, options_loc(planner->options, FLAG_RUN_UNDER));
    diag_note(&err, NO_LOC, "in --run_under=" STR_FMT, STR_ARG(command));
    report_failure(planner, key, &err);
}

/* ---- The target platform, and its Python ---- */

/* One that cannot be analysed is left for the targets that need it to report. */
static void plan_platform(Planner *planner)
{
    Diag fault = {0};
    const Configured *platform =
        graph_get(planner->task, target_platform_key(planner->config), &fault);
    if (!platform)
        return;
    Value constraints = platform_constraints(platform), setting, value;
    for (size_t at = 0; dict_next(constraints, &at, &setting, &value);) {
        Label setting_label, value_label;
        if (!value_as_label(setting, &setting_label) || !value_as_label(value, &value_label))
            continue;
        Str kind = sym_str(label_name(setting_label));
        if (!str_is(kind, "os") && !str_is(kind, "cpu"))
            continue;
        StrId name = plan_add_str(planner->writer, sym_str(label_name(value_label)));
        PlanInfo *info = plan_edit_info(planner->writer);
        *(str_is(kind, "os") ? &info->os : &info->cpu) = name;
    }
}

/* A wheel needs no toolchain, so a platform that has none is no fault. */
static void plan_python(Planner *planner)
{
    Label label;
    TargetId id;
    Diag fault = {0};
    if (!load_parse_label(planner->task, STR("@@bazel_tools//tools/python:current_interpreter"),
                          (PackageId){0}, &label, &fault))
        return;
    const Configured *target = graph_get(planner->task, target_key(label, planner->config), &fault);
    if (!target || target->incompatible || !emit_target(planner->emitter, target, &id, &fault))
        return;
    FileId file = emit_file(planner->emitter, files_single(target->files));
    plan_edit_info(planner->writer)->python = file;
}

/* ---- Coverage ---- */

static void plan_coverage_tools(Planner *planner)
{
    Diag err = {0};
    NodeKey key = target_key(LABEL("@@bazel_tools//tools/test:coverage_support"), planner->config);
    const Configured *tools = graph_get(planner->task, key, &err);
    if (!tools) {
        report_failure(planner, key, &err);
        return;
    }
    SetId files = emit_files(planner->emitter, tools->files);
    plan_edit_info(planner->writer)->coverage_tools = files;
}

/* ---- The whole ---- */

static bool plan_request(Planner *planner, Diag *err)
{
    Task *task = planner->task;
    Str workspace_name;
    if (!task_repo_hooks(task)->workspace_name(task, &workspace_name, err))
        return false;
    planner->config = analysis_top_config(task, err);
    if (!planner->config)
        return false;
    StrId name = plan_add_str(planner->writer, workspace_name);
    StrId config = plan_add_str(planner->writer, config_name(planner->config));
    plan_edit_info(planner->writer)->workspace_name = name;
    plan_edit_info(planner->writer)->config = config;

    Selection selection = {0};
    if (!load_aspects(planner, err) ||
        !selection_make(task, planner->arena, planner->request, &selection, err))
        return false;
    for (size_t i = 0; i < selection.errors.count; i++)
        report_error(planner, &selection.errors.items[i]);
    instrumentation_follow_tests(task, planner->arena, planner->config, &selection);
    plan_targets(planner, &selection);
    if (!planner->failures.must_stop && planner->request->goal == GOAL_TEST &&
        config_bool(planner->config, FLAG_COLLECT_CODE_COVERAGE))
        plan_coverage_tools(planner);
    if (!planner->failures.must_stop)
        plan_run_under(planner);
    if (!planner->failures.must_stop && selection.targets.count)
        plan_platform(planner);
    if (!planner->failures.must_stop && planner->request->goal == GOAL_WHEEL)
        plan_python(planner);
    return true;
}

bool analysis_plan(Task *root, const AnalysisRequest *request, PlanWriter *writer)
{
    Arena arena = {0};
    Planner planner = {
        .task = root,
        .arena = &arena,
        .options = task_options(root),
        .request = request,
        .writer = writer,
        .emitter = emitter_new(root, writer),
        .failures = {.arena = &arena, .keep_going = request->keep_going},
    };
    Diag err = {0};
    if (!plan_request(&planner, &err))
        report_error(&planner, &err);
    emitter_free(planner.emitter);
    arena_free(&arena);
    return !planner.has_failed;
}
