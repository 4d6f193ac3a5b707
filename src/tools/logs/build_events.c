/* --build_event_json_file: the events of Bazel's build_event_stream.proto that tell of the command,
 * its targets, outputs, failed actions and tests. Each but the first is announced as the child of
 * an earlier one. As in any JSON form of a message, 64-bit numbers are strings. */
#include "base/path.h"
#include "exec/site.h"
#include "options/effective.h"
#include "os/machine.h"
#include "plan/expand.h"
#include "tools/logs/build_log.h"

#include <ctype.h>

typedef struct {
    const BuildLog *log;
    Arena *arena;
    Str root;
    json_t *events;
    json_t *announced; /* the ids that the first event names */
    size_t set_count;
} Stream;

static json_t *number_json(int64_t number)
{
    return json_sprintf("%lld", (long long)number);
}

static json_t *time_json(int64_t steady_ns)
{
    return number_json((os_wall_ns() - os_steady_ns() + steady_ns) / 1000000);
}

/* Takes the references. `parent` is the list of children that announces it. */
static json_t *add_event(Stream *stream, json_t *parent, json_t *id, const char *kind,
                         json_t *payload)
{
    json_t *event = json_pack("{soso}", "id", id, kind, payload);
    if (parent)
        json_array_append(parent, id);
    json_array_append_new(stream->events, event);
    return event;
}

static json_t *children_of(json_t *event)
{
    json_object_set_new(event, "children", json_array());
    return json_object_get(event, "children");
}

static json_t *file_uri(const Stream *stream, Str absolute)
{
    Buf uri = {.arena = stream->arena};
    buf_add(&uri, absolute.ptr[0] == '/' ? STR("file://") : STR("file:///"));
    for (size_t i = 0; i < absolute.len; i++) {
        uint8_t c = (uint8_t)absolute.ptr[i];
        if (c < 0x80 && (isalnum(c) || strchr("/-._~:+@", c)))
            buf_add_char(&uri, (char)c);
        else
            buf_format(&uri, "%%%02X", c);
    }
    return json_text(buf_str(&uri));
}

static json_t *file_json(const Stream *stream, Str name, Str absolute)
{
    return json_pack("{soso}", "name", json_text(name), "uri", file_uri(stream, absolute));
}

static json_t *outputs_json(const Stream *stream, SetId set)
{
    const Plan *plan = stream->log->plan;
    U32List files = {0};
    plan_flatten(stream->arena, plan, set, &files);
    json_t *list = json_array();
    for (size_t i = 0; i < files.count; i++) {
        Str path = plan_file_path(plan, files.items[i]), part;
        size_t root_len = plan_file(plan, files.items[i])->root_len;
        json_t *file = file_json(stream, str_skip(path, root_len),
                                 path_join(stream->arena, stream->root, path));
        StrList prefix = {0};
        for (Str rest = str_prefix(path, root_len); str_next(&rest, '/', &part);)
            vec_push(stream->arena, &prefix, part);
        if (prefix.count)
            json_object_set_new(file, "pathPrefix", json_texts(prefix));
        json_array_append_new(list, file);
    }
    return list;
}

static json_t *target_id(const Stream *stream, const char *kind, const PlanTarget *target)
{
    const Plan *plan = stream->log->plan;
    return json_pack("{s{sos{so}}}", kind, "label", json_text(plan_str(plan, target->label)),
                     "configuration", "id", json_text(plan_str(plan, target->config)));
}

static const char *status_name(TestStatus status)
{
    static const char *const names[] = {"PASSED",  "FLAKY",           "FAILED",
                                        "TIMEOUT", "FAILED_TO_BUILD", "NO_STATUS"};
    return names[status];
}

static void add_attempt(Stream *stream, json_t *parent, const PlanTarget *target,
                        const TestAttempt *attempt)
{
    Str stem = attempt->log;
    str_drop_suffix(&stem, STR("log"));
    json_t *id = target_id(stream, "testResult", target);
    json_object_update_new(json_object_get(id, "testResult"),
                           json_pack("{sisisi}", "run", attempt->run + 1, "shard",
                                     attempt->shard + 1, "attempt", attempt->attempt + 1));
    json_t *files =
        json_pack("[oo]", file_json(stream, STR("test.log"), attempt->log),
                  file_json(stream, STR("test.xml"), str_concat(stream->arena, stem, STR("xml"))));
    if (attempt->coverage.len)
        json_array_append_new(files, file_json(stream, STR("test.lcov"), attempt->coverage));
    add_event(stream, parent, id, "testResult",
              json_pack("{sosososssb}", "testActionOutput", files, "testAttemptDurationMillis",
                        number_json(attempt->duration_ms), "testAttemptDuration",
                        json_sprintf("%.3fs", attempt->duration_ms / 1e3), "status",
                        status_name(attempt->status), "cachedLocally", attempt->cached));
}

static void add_test(Stream *stream, json_t *parent, const TestResult *test)
{
    const PlanTarget *target = plan_target(stream->log->plan, test->target);
    json_t *passed = json_array(), *failed = json_array();
    int64_t total_ms = 0;
    int cached = 0;
    for (size_t i = 0; i < test->attempts.count; i++) {
        const TestAttempt *attempt = &test->attempts.items[i];
        add_attempt(stream, parent, target, attempt);
        json_array_append_new(attempt->status == TEST_PASSED ? passed : failed,
                              json_pack("{so}", "uri", file_uri(stream, attempt->log)));
        total_ms += attempt->duration_ms;
        cached += attempt->cached;
    }
    add_event(stream, parent, target_id(stream, "testSummary", target), "testSummary",
              json_pack("{sssisisisisososo}", "overallStatus", status_name(test->status),
                        "totalRunCount", (int)test->attempts.count, "runCount", test->run_count,
                        "shardCount", test->shard_count, "totalNumCached", cached,
                        "totalRunDurationMillis", number_json(total_ms), "passed", passed, "failed",
                        failed));
}

static void add_completion(Stream *stream, json_t *parent, size_t position, const TestResult *test)
{
    const Plan *plan = stream->log->plan;
    const PlanTarget *target = plan_target(plan, plan_requested(plan).items[position]);
    json_t *id = target_id(stream, "targetCompleted", target);
    if (!stream->log->result || target->flags & TARGET_SKIPPED) {
        add_event(stream, parent, id, "aborted",
                  json_pack("{ss}", "reason", stream->log->result ? "SKIPPED" : "NO_BUILD"));
        return;
    }
    json_t *payload = json_object();
    if (stream->log->result->built && stream->log->result->built[position]) {
        json_t *set = json_pack("{so}", "id", number_json((int64_t)stream->set_count++));
        add_event(stream, stream->announced, json_pack("{sO}", "namedSet", set), "namedSetOfFiles",
                  json_pack("{so}", "files", outputs_json(stream, target->files)));
        json_object_update_new(payload, json_pack("{sbs[{sss[o]}]}", "success", true, "outputGroup",
                                                  "name", "default", "fileSets", set));
    }
    json_t *event = add_event(stream, parent, id, "completed", payload);
    if (test)
        add_test(stream, children_of(event), test);
}

static void add_target(Stream *stream, json_t *parent, size_t position, const TestResult *test)
{
    const Plan *plan = stream->log->plan;
    const PlanTarget *target = plan_target(plan, plan_requested(plan).items[position]);
    json_t *id =
        json_pack("{s{so}}", "targetConfigured", "label", json_text(plan_str(plan, target->label)));
    if (target->flags & TARGET_FAILED) {
        add_event(stream, parent, id, "aborted", json_pack("{ss}", "reason", "ANALYSIS_FAILURE"));
        return;
    }
    StrList tags = {0};
    plan_flatten_strings(stream->arena, plan, target->tags, &tags);
    Str kind = plan_str(plan, target->kind);
    json_t *payload =
        json_pack("{soso}", "targetKind",
                  json_sprintf("%s%s", kind.ptr, str_ends_with(kind, STR(" file")) ? "" : " rule"),
                  "tag", json_texts(tags));
    if (target->flags & TARGET_TEST) {
        char *size =
            (char *)str_cstr(stream->arena, str_copy(stream->arena, plan_str(plan, target->size)));
        for (char *c = size; *c; c++)
            *c = (char)toupper((uint8_t)*c);
        json_object_set_new(payload, "testSize", json_string(size));
    }
    add_completion(stream, children_of(add_event(stream, parent, id, "configured", payload)),
                   position, test);
}

static void add_targets(Stream *stream)
{
    const BuildLog *log = stream->log;
    json_t *id = json_pack("{s{so}}", "pattern", "pattern", json_texts(log->patterns));
    if (!log->plan) {
        add_event(stream, stream->announced, id, "aborted",
                  json_pack("{ss}", "reason", "ANALYSIS_FAILURE"));
        return;
    }
    json_t *targets =
        children_of(add_event(stream, stream->announced, id, "expanded", json_object()));
    IdSpan requested = plan_requested(log->plan);
    size_t next_test = 0;
    for (size_t i = 0; i < requested.count; i++) {
        bool is_tested = log->result && next_test < log->result->tests.count &&
                         log->result->tests.items[next_test].target == requested.items[i];
        if (!plan_target(log->plan, requested.items[i])->aspect)
            add_target(stream, targets, i,
                       is_tested ? &log->result->tests.items[next_test++] : NULL);
    }
}

/* The exit code is the build's, as in Bazel, and not the command's. */
static void add_failed_actions(Stream *stream)
{
    for (size_t i = 0; i < stream->log->runs.count; i++) {
        const LoggedRun *run = &stream->log->runs.items[i];
        if (run->exit_code && !run->is_test)
            add_event(stream, stream->announced,
                      json_pack("{s{soso}}", "actionCompleted", "primaryOutput",
                                json_text(run->output), "label", json_text(run->target)),
                      "action",
                      json_pack("{sisoso}", "exitCode", EXIT_BUILD_FAILED, "label",
                                json_text(run->target), "type", json_text(run->mnemonic)));
    }
}

/* Headers are left out, as they are often credentials. */
static void add_options(Stream *stream)
{
    const Options *options = stream->log->options;
    const OptionUses *uses = &options_expansion(options)->uses;
    json_t *words = json_array(), *startup = json_array(), *metadata = json_object();
    for (size_t i = 0; i < uses->count; i++)
        if (!str_ends_with(uses->items[i].name, STR("_header")))
            json_array_append_new(uses->items[i].commands == IN_STARTUP ? startup : words,
                                  json_text(option_use_word(stream->arena, &uses->items[i])));
    add_event(stream, stream->announced, json_pack("{s{}}", "optionsParsed"), "optionsParsed",
              json_pack("{soso}", "startupOptions", startup, "cmdLine", words));
    StrList pairs = options_list(options, FLAG_BUILD_METADATA);
    for (size_t i = 0; i < pairs.count; i++) {
        Str name, value;
        str_cut(pairs.items[i], '=', &name, &value);
        json_object_setn_new_nocheck(metadata, name.ptr, name.len, json_text(value));
    }
    add_event(stream, stream->announced, json_pack("{s{}}", "buildMetadata"), "buildMetadata",
              json_pack("{so}", "metadata", metadata));
}

static const char *exit_name(ExitCode code)
{
    static const char *const names[] = {
        [EXIT_OK] = "SUCCESS",
        [EXIT_BUILD_FAILED] = "BUILD_FAILURE",
        [EXIT_USAGE] = "COMMAND_LINE_ERROR",
        [EXIT_TESTS_FAILED] = "TESTS_FAILED",
        [EXIT_NO_TESTS] = "NO_TESTS_FOUND",
        [EXIT_INTERRUPTED] = "INTERRUPTED",
        [EXIT_REMOTE_FAILED] = "REMOTE_ERROR",
        [EXIT_ENVIRONMENT] = "LOCAL_ENVIRONMENTAL_ERROR",
        [EXIT_EXTERNAL_DEPS] = "EXTERNAL_DEPS_ERROR",
    };
    return (size_t)code < ARRAY_LEN(names) && names[code] ? names[code] : "BUILD_FAILURE";
}

static json_t *metrics_json(const BuildLog *log)
{
    json_t *runners = json_array();
    int64_t total = 0;
    for (Runner runner = 0; log->result && runner < RUNNER_COUNT; runner++) {
        total += (int64_t)log->result->ran[runner];
        if (log->result->ran[runner])
            json_array_append_new(runners, json_pack("{sssi}", "name", runner_name(runner), "count",
                                                     (int)log->result->ran[runner]));
    }
    return json_pack("{s{soso}s{soso}}", "actionSummary", "actionsExecuted", number_json(total),
                     "runnerCount", runners, "timingMetrics", "wallTimeInMs",
                     number_json((os_steady_ns() - log->started_ns) / 1000000),
                     "analysisPhaseTimeInMs",
                     number_json((log->analysed_ns - log->started_ns) / 1000000));
}

static void add_end(Stream *stream, ExitCode code)
{
    json_t *finished =
        add_event(stream, stream->announced, json_pack("{s{}}", "buildFinished"), "finished",
                  json_pack("{sbsos{sssi}}", "overallSuccess", code == EXIT_OK, "finishTimeMillis",
                            time_json(os_steady_ns()), "exitCode", "name", exit_name(code), "code",
                            (int)code));
    json_t *last = add_event(stream, children_of(finished), json_pack("{s{}}", "buildMetrics"),
                             "buildMetrics", metrics_json(stream->log));
    json_object_set_new(last, "lastMessage", json_true());
}

bool build_events_write(const BuildLog *log, ExitCode code, Buf *out, Diag *err)
{
    Arena arena = {0};
    Stream stream = {log, &arena, .events = json_array()};
    if (log->plan)
        stream.root = layout_exec_root(&arena, log->layout,
                                       plan_str(log->plan, plan_info(log->plan)->workspace_name));
    json_t *started = json_pack("{sosososssoso}", "uuid", json_text(log->uuid), "startTimeMillis",
                                time_json(log->started_ns), "buildToolVersion",
                                json_text(era_version(&arena, options_era(log->options))),
                                "command", options_command(log->options), "workingDirectory",
                                json_text(log->layout->working_dir), "workspaceDirectory",
                                json_text(log->layout->workspace));
    stream.announced =
        children_of(add_event(&stream, NULL, json_pack("{s{}}", "started"), "started", started));
    add_options(&stream);
    add_targets(&stream);
    add_failed_actions(&stream);
    add_end(&stream, code);

    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(stream.events); i++)
        ok = json_append(out, json_incref(json_array_get(stream.events, i)), JSON_COMPACT, err);
    json_decref(stream.events);
    arena_free(&arena);
    return ok;
}
