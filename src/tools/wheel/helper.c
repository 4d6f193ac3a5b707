#include "tools/wheel/helper.h"

#include "base/embedded.h"
#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "os/machine.h"
#include "probe/python.h"
#include "probe/run.h"

#define LIBRARIES "pyproject-metadata packaging tomli"

extern const EmbeddedFile python_files[];
extern const size_t python_file_count;

static Str text_of(const json_t *value)
{
    return str_copy(arena_forever(), (Str){json_string_value(value), json_string_length(value)});
}

Str answer_text(const json_t *answer, const char *key)
{
    return text_of(json_object_get(answer, key));
}

StrList answer_texts(const json_t *answer, const char *key)
{
    StrList texts = {0};
    const json_t *item;
    for (size_t i = 0; (item = json_array_get(json_object_get(answer, key), i)); i++)
        vec_push(arena_forever(), &texts, text_of(item));
    return texts;
}

static Str program_dir(void)
{
    char path[OS_PATH_MAX];
    return os_program_path(path) ? STR("")
                                 : str_copy(arena_forever(), path_dirname(str_from(path)));
}

/* The folder is named for the code, since Python knows a stale .pyc only by size and second. */
static bool write_code(const Helper *helper, Str *dir, Diag *err)
{
    Arena *arena = arena_forever();
    Fingerprint id = {0};
    for (size_t i = 0; i < python_file_count; i++)
        id = fingerprint_add_str(id, python_files[i].text);
    *dir = str_format(arena, STR_FMT "/python/%s", STR_ARG(helper->layout->state),
                      hex_encode(arena, &id, sizeof id).ptr);
    for (size_t i = 0; i < python_file_count; i++) {
        Str path = path_join(arena, *dir, python_files[i].path), text;
        Diag absent;
        if (!(fs_read(arena, path, &text, &absent) && str_equal(text, python_files[i].text)) &&
            !fs_write(path, python_files[i].text, 0644, err))
            return false;
    }
    return true;
}

static void add_candidate(StrList *candidates, Str python)
{
    if (python.len && !str_list_has(*candidates, python))
        vec_push(arena_forever(), candidates, python);
}

/* pip puts Thyme beside the Python that it also gives the libraries to. */
static StrList list_candidates(const Helper *helper)
{
    Arena *arena = arena_forever();
    StrList candidates = {0};
    Str chosen = helper->python.len ? helper->python : str_from(os_getenv("THYME_METADATA_PYTHON"));
    add_candidate(&candidates, chosen);
    if (chosen.len)
        return candidates;
    add_candidate(&candidates, python_find(arena, STR(""), program_dir()));
    add_candidate(&candidates, helper->preferred);
    add_candidate(&candidates, python_find(arena, STR(""), str_from(os_getenv("PATH"))));
    return candidates;
}

/* The libraries may come with the program: in a build folder, or where CMake installs them. */
static StrList make_command(Str python, Str code, Str request)
{
    static const char *const places[] = {"thyme-python", "../share/thyme/python"};
    Arena *arena = arena_forever();
    StrList argv = {0};
    vec_push(arena, &argv, python);
    vec_push(arena, &argv, path_join(arena, code, STR("run_step.py")));
    vec_push(arena, &argv, request);
    for (size_t i = 0; i < ARRAY_LEN(places); i++) {
        Str dir = path_normalize(arena, path_join(arena, program_dir(), str_from(places[i])));
        if (fs_kind(dir) == OS_KIND_DIR)
            vec_push(arena, &argv, dir);
    }
    return argv;
}

static Str last_line(Str text)
{
    text = str_trim(text);
    return str_skip(text, str_rfind_char(text, '\n') + 1);
}

static json_t *read_answer(const ProbeOutput *output, Str python, Diag *err)
{
    Str line = last_line(output->out);
    json_t *answer = output->code ? NULL : json_loadb(line.ptr, line.len, 0, NULL);
    if (!answer) {
        diag_set(err, "python-step-failed", NO_LOC, STR_FMT " exited with %d, and gave no answer",
                 STR_ARG(python), output->code);
        diag_note(err, NO_LOC, STR_FMT, STR_ARG(str_trim(output->err)));
        return NULL;
    }
    const json_t *fault = json_object_get(answer, "fault");
    if (!fault)
        return answer;
    Loc loc = {sym_intern(answer_text(fault, "file")),
               (uint32_t)json_integer_value(json_object_get(fault, "line"))};
    diag_set(err, answer_text(fault, "name").ptr, loc, "%s", answer_text(fault, "message").ptr);
    if (answer_text(fault, "fix").len)
        diag_fix(err, "%s", answer_text(fault, "fix").ptr);
    json_decref(answer);
    return NULL;
}

static json_t *ask_each(Helper *helper, Str code, Str request, Diag *err)
{
    Arena *arena = arena_forever();
    StrList candidates = list_candidates(helper);
    Diag unfit;
    diag_set(&unfit, "no-metadata-python", NO_LOC,
             "a wheel's metadata is read by Python 3.10 or later with pyproject-metadata and "
             "packaging, and there is no such Python");
    for (size_t i = 0; i < candidates.count; i++) {
        Str python = candidates.items[i];
        ProbeOutput output;
        if (!probe_run(arena, make_command(python, code, request), 0, &output, err)) {
            if (err->exit_code == EXIT_INTERRUPTED)
                return NULL;
            diag_note(&unfit, NO_LOC, STR_FMT, STR_ARG(err->message));
        } else if (str_find(output.out, STR("ready")) == STR_NPOS) {
            diag_note(&unfit, NO_LOC, STR_FMT ": " STR_FMT, STR_ARG(python),
                      STR_ARG(last_line(output.err)));
        } else {
            helper->python = python;
            return read_answer(&output, python, err);
        }
    }
    Buf pip = {.arena = arena};
    shell_quote(&pip, candidates.count ? vec_last(&candidates) : STR("python3"));
    buf_add(&pip, STR(" -m pip install --upgrade --target "));
    shell_quote(&pip, path_join(arena, program_dir(), STR("thyme-python")));
    diag_fix(&unfit, "name such a Python in THYME_METADATA_PYTHON, or run\n      %s " LIBRARIES,
             buf_str(&pip).ptr);
    *err = unfit;
    err->exit_code = EXIT_ENVIRONMENT;
    return NULL;
}

json_t *helper_ask(Helper *helper, json_t *request, Diag *err)
{
    Buf text = {0};
    Str code, path = path_join(arena_forever(), helper->layout->state, STR("python/request.json"));
    bool ok = json_append(&text, request, JSON_COMPACT, err) && write_code(helper, &code, err) &&
              fs_write(path, buf_str(&text), 0644, err);
    buf_free(&text);
    return ok ? ask_each(helper, code, path, err) : NULL;
}

Str helper_find_program(const Helper *helper, Str name)
{
    Str found = fs_which(arena_forever(), name, path_dirname(helper->python));
    return found.len ? found : fs_which(arena_forever(), name, str_from(os_getenv("PATH")));
}
