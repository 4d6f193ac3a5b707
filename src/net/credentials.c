#include "net/credentials.h"

#include "base/fs.h"
#include "base/json.h"
#include "base/path.h"
#include "net/url.h"
#include "os/machine.h"
#include "os/process.h"

#include <ctype.h>
#include <stdatomic.h>

enum { MOST_COMPLAINT_BYTES = 500 };

bool header_list_add(Arena *arena, StrList *headers, Str name, Str value)
{
    char *lower = arena_alloc(arena, name.len + 1);
    for (size_t i = 0; i < name.len; i++) {
        lower[i] = (char)tolower((uint8_t)name.ptr[i]);
        if (!isalnum((uint8_t)lower[i]) && (!lower[i] || !strchr("-_.", lower[i])))
            return false;
    }
    for (size_t i = 0; i < value.len; i++)
        if (iscntrl((uint8_t)value.ptr[i]))
            return false;
    vec_push(arena, headers, (Str){lower, name.len});
    vec_push(arena, headers, str_copy(arena, str_trim(value)));
    return name.len > 0;
}

/* 0 for no match. An exact name beats any pattern, and a longer pattern a shorter one. */
static size_t rank_pattern(Str pattern, Str host)
{
    if (str_equal(pattern, host))
        return SIZE_MAX;
    bool matches = str_drop_prefix(&pattern, STR("*.")) && str_drop_suffix(&host, pattern) &&
                   (!host.len || str_ends_with(host, STR(".")));
    return matches ? 1 + pattern.len : 0;
}

static Str choose_program(Arena *arena, const CredentialHelpers *helpers, Str host)
{
    Str best = {0};
    size_t best_rank = 1;
    for (size_t i = 0; i < helpers->rules.count; i++) {
        Str pattern, program;
        bool has_pattern = str_cut(helpers->rules.items[i], '=', &pattern, &program);
        size_t rank = has_pattern ? rank_pattern(pattern, host) : 1;
        if (rank >= best_rank) {
            best = has_pattern ? program : pattern;
            best_rank = rank;
        }
    }
    return str_replace(arena, best, STR("%workspace%"), helpers->workspace);
}

static OsError run(const OsCommand *command, uint32_t timeout_ms, OsExit *end)
{
    OsProcess *process;
    OsError error = os_spawn(command, &process);
    if (error)
        return error;
    error = os_wait(process, timeout_ms, end);
    if (error == OS_TIMEOUT) {
        os_kill_tree(process);
        os_wait(process, OS_FOREVER, end);
    }
    os_process_free(process);
    return error;
}

/* Only the user may look into `dir`. */
static bool ask(Arena *arena, const CredentialHelpers *helpers, Str program, Str url, Str dir,
                Str *answer, Diag *err)
{
    Str input = path_join(arena, dir, STR("in")), output = path_join(arena, dir, STR("out")),
        complaints = path_join(arena, dir, STR("err")), complaint;
    Buf request = {.arena = arena};
    if (!json_append(&request, json_pack("{so}", "uri", json_text(url)), 0, err) ||
        !fs_write(input, buf_str(&request), 0600, err))
        return false;
    OsCommand command = {(const char *[]){program.ptr, "get", NULL},
                         os_environment(),
                         str_cstr(arena, helpers->workspace),
                         OS_NO_FILE,
                         OS_NO_FILE,
                         input.ptr};
    OsExit end = {0};
    OsError error = os_set_mode(OS_CWD, dir.ptr, 0700);
    if (!error && !(error = os_open(OS_CWD, output.ptr, OS_OPEN_WRITE, &command.out)) &&
        !(error = os_open(OS_CWD, complaints.ptr, OS_OPEN_WRITE, &command.err)))
        error = run(&command, helpers->timeout_ms, &end);
    os_close(command.out);
    os_close(command.err);
    if (error)
        return fs_fail(err, "run the credential helper", program, error);
    if (end.code == 0)
        return fs_read(arena, output, answer, err);
    return fs_read(arena, complaints, &complaint, err) &&
           diag_set(
               err, "credential-helper-failed", NO_LOC,
               "the credential helper '%s' failed with exit code %d: " STR_FMT, program.ptr,
               end.code,
               STR_ARG(str_trim(str_prefix(complaint, MIN(complaint.len, MOST_COMPLAINT_BYTES)))));
}

static bool read_headers(Arena *arena, Str answer, StrList *headers)
{
    json_t *root = json_loadb(answer.ptr, answer.len, 0, NULL), *values, *value;
    json_t *given = json_object_get(root, "headers");
    bool ok = json_is_object(root) && (!given || json_is_object(given));
    const char *name;
    size_t index;
    json_object_foreach(given, name, values)
    {
        ok = ok && json_is_array(values);
        json_array_foreach(values, index, value)
        {
            ok =
                ok && json_is_string(value) &&
                header_list_add(arena, headers, str_from(name), str_from(json_string_value(value)));
        }
    }
    json_decref(root);
    return ok;
}

bool credentials_get(Arena *arena, const CredentialHelpers *helpers, Str url, StrList *headers,
                     Diag *err)
{
    static atomic_uint serial;
    Str program = choose_program(arena, helpers, url_split(url).host), answer;
    if (!program.len)
        return true;
    Str dir = str_format(arena, STR_FMT "/credentials-%u", STR_ARG(helpers->scratch), serial++);
    Diag ignored;
    bool ok = ask(arena, helpers, program, url, dir, &answer, err);
    (void)!fs_remove(dir, &ignored);
    return ok && (read_headers(arena, answer, headers) ||
                  diag_set(err, "credential-helper-failed", NO_LOC,
                           "the credential helper '%s' did not answer with "
                           "{\"headers\": {\"NAME\": [\"VALUE\"]}}",
                           program.ptr));
}
