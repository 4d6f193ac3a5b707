#include "analysis/target.h"

#include "analysis/analysis.h"
#include "analysis/config_edit.h"
#include "analysis/failure.h"
#include "analysis/job.h"
#include "analysis/state.h"
#include "load/load.h"

static bool is_unconfigured(const Target *target)
{
    return target->kind == TARGET_SOURCE_FILE || target->kind == TARGET_PACKAGE_GROUP;
}

NodeKey target_key_of(const Target *target, const Config *config)
{
    return (NodeKey){&target_node, target->label, is_unconfigured(target) ? 0 : config_id(config),
                     0};
}

bool target_has_transition(const Target *rule)
{
    const RuleDef *def = rule->rule_class->native;
    return def ? def->transition && def->transition->applies(rule)
               : rule->rule_class->transition != NULL;
}

NodeKey target_key_settled(const Target *rule, const Config *config)
{
    NodeKey key = target_key(rule->label, config);
    key.extra = target_has_transition(rule) ? TARGET_SETTLED : 0;
    return key;
}

Configured *configured_blank(const Target *target, const Config *config)
{
    Configured *blank = heap_new(heap_frozen(), &configured_type, sizeof *blank);
    blank->label = blank->written_label = target->label;
    blank->target = target;
    blank->config = config;
    blank->files = depset_empty(ORDER_DEFAULT);
    return blank;
}

Configured *configured_copy(const Configured *original)
{
    Configured *copy = heap_new(heap_frozen(), &configured_type, sizeof *copy);
    Object header = copy->header;
    *copy = *original;
    copy->header = header;
    return copy;
}

static const void *finish_output_file(Task *task, NodeKey key, void *state, Diag *err)
{
    const Target *file = state;
    NodeKey rule_key = target_key(file->generator->label, config_by_id(key.config));
    const Configured *rule = graph_get(task, rule_key, err);
    if (!rule) {
        failure_record(task, key, rule_key, err);
        return NULL;
    }
    if (!rule->incompatible)
        return configured_output_file(file, rule);
    Configured *skipped = configured_blank(file, rule->config);
    skipped->incompatible = rule->incompatible;
    return skipped;
}

/* protobuf's own macros, and many of users, name the compiler without --proto_compiler. */
static bool is_replaced_by_prebuilt_protoc(Task *task, NodeKey key)
{
    if (!key.config || !options_string(task_options(task), FLAG_PREBUILT_PROTOC).len ||
        !config_is_exec(config_by_id(key.config)))
        return false;
    static const char *const compilers[] = {"//:protoc",
                                            "//src/google/protobuf/compiler:protoc_minimal"};
    for (size_t i = 0; i < ARRAY_LEN(compilers); i++) {
        Str name = str_from(compilers[i]);
        Label label;
        if (str_ends_with(label_str(key.label), name))
            return load_parse_label(task,
                                    str_concat(task_arena(task), STR("@com_google_protobuf"), name),
                                    (PackageId){.repo = SYM("bazel_tools")}, &label, &(Diag){0}) &&
                   label_equal(label, key.label);
    }
    return false;
}

static NodeKey prebuilt_protoc_key(NodeKey key)
{
    return target_key(LABEL("@@bazel_tools//tools/proto:prebuilt_protoc"),
                      config_by_id(key.config));
}

static const void *finish_prebuilt_protoc(Task *task, NodeKey key, UNUSED void *state, Diag *err)
{
    const Configured *prebuilt = graph_get(task, prebuilt_protoc_key(key), err);
    if (!prebuilt) {
        failure_record(task, key, prebuilt_protoc_key(key), err);
        return NULL;
    }
    Configured *copy = configured_copy(prebuilt);
    copy->written_label = key.label;
    return copy;
}

static const void *compute_target(Task *task, NodeKey key, Diag *err)
{
    const Target *target = load_target(task, key.label, err);
    if (!target)
        return NULL;
    if (is_unconfigured(target) && key.config)
        return graph_get(task, target_key_of(target, NULL), err);

    atomic_fetch_add_explicit(&task_analysis(task)->target_count, 1, memory_order_relaxed);
    if (is_replaced_by_prebuilt_protoc(task, key)) {
        graph_await(task, prebuilt_protoc_key(key));
        return graph_continue(task, finish_prebuilt_protoc, NULL);
    }
    switch (target->kind) {
    case TARGET_SOURCE_FILE:
        return configured_source_file(target);
    case TARGET_PACKAGE_GROUP:
        return configured_blank(target, NULL);
    case TARGET_OUTPUT_FILE:
        graph_await(task, target_key(target->generator->label, config_by_id(key.config)));
        return graph_continue(task, finish_output_file, (void *)target);
    default:
        return job_run_rule(task, key, target, err);
    }
}

static void describe_target(NodeKey key, Buf *out)
{
    buf_add(out, label_str(key.label));
}

const NodeKind target_node = {compute_target, describe_target};

const Configured *analysis_get(Task *task, Label label, const Config *config, Diag *err)
{
    return graph_get(task, target_key(label, config), err);
}

size_t analysis_target_count(const Task *task)
{
    return atomic_load_explicit(&task_analysis(task)->target_count, memory_order_relaxed);
}
