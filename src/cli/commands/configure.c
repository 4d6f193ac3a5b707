#include "tools/configure/configure.h"

#include "base/fs.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/findings_io.h"
#include "cli/remote_options.h"
#include "os/machine.h"

enum { MAX_ANSWER = 64 };

typedef enum { TEXT, SWITCH, FOLDERS, PROGRAM } ValueKind;

/* The variables that have a flag, or whose value is a path. */
static const struct {
    const char *name;
    ValueKind kind;
    FlagId flag; /* FLAG_COUNT for none */
} settings[] = {
    {"PYTHON_BIN_PATH", PROGRAM, FLAG_PYTHON},
    {"PYTHON_LIB_PATH", FOLDERS, FLAG_COUNT},
    {"CC", PROGRAM, FLAG_CONFIGURE_CC},
    {"CLANG_COMPILER_PATH", PROGRAM, FLAG_COUNT},
    {"CC_OPT_FLAGS", TEXT, FLAG_OPT_FLAGS},
    {"TF_HEADER_DIR", FOLDERS, FLAG_COUNT},
    {"TF_SHARED_LIBRARY_DIR", FOLDERS, FLAG_COUNT},
    {"TF_NEED_CUDA", SWITCH, FLAG_CUDA},
    {"CUDA_TOOLKIT_PATH", FOLDERS, FLAG_CUDA_PATH},
    {"TF_CUDA_PATHS", FOLDERS, FLAG_CUDA_SEARCH_PATHS},
    {"TF_CUDA_VERSION", TEXT, FLAG_CUDA_VERSION},
    {"TF_CUDA_COMPUTE_CAPABILITIES", TEXT, FLAG_CUDA_CAPABILITIES},
    {"GCC_HOST_COMPILER_PATH", PROGRAM, FLAG_CUDA_HOST_COMPILER},
    {"CLANG_CUDA_COMPILER_PATH", PROGRAM, FLAG_COUNT},
    {"CUDNN_INSTALL_PATH", FOLDERS, FLAG_CUDNN_PATH},
    {"TF_CUDNN_VERSION", TEXT, FLAG_CUDNN_VERSION},
    {"NCCL_INSTALL_PATH", FOLDERS, FLAG_NCCL_PATH},
    {"NCCL_HDR_PATH", FOLDERS, FLAG_NCCL_HEADER_PATH},
    {"TF_NCCL_VERSION", TEXT, FLAG_NCCL_VERSION},
    {"TF_NEED_TENSORRT", SWITCH, FLAG_TENSORRT},
    {"TENSORRT_INSTALL_PATH", FOLDERS, FLAG_TENSORRT_PATH},
    {"TF_TENSORRT_VERSION", TEXT, FLAG_TENSORRT_VERSION},
};

static Str with_slashes(Str path)
{
    bool on_windows = str_is(str_from(os_name()), "windows");
    return on_windows ? str_replace(arena_forever(), path, STR("\\"), STR("/")) : path;
}

static Str absolute_folders(const Invocation *inv, Str value)
{
    Str whole = invocation_path(inv, value);
    if (fs_kind(whole) == OS_KIND_DIR)
        return whole;
    StrList dirs = {0};
    for (Str dir; str_next(&value, ',', &dir);)
        vec_push(arena_forever(), &dirs, invocation_path(inv, dir));
    return str_join(arena_forever(), dirs, STR(","));
}

static void add_setting(const Invocation *inv, size_t index, Variables *variables)
{
    Arena *arena = arena_forever();
    FlagId flag = settings[index].flag;
    ValueKind kind = settings[index].kind;
    Variable variable = {str_from(settings[index].name)};
    variable.value = variables_value(variables, settings[index].name);
    if (flag != FLAG_COUNT && options_given(inv->options, flag)) {
        variable.value = options_string(inv->options, flag);
        variable.flag = str_format(arena, "--%s", flag_info(flag)->name);
        variable.loc = options_loc(inv->options, flag);
        if (kind == SWITCH && str_is(variable.value, "auto"))
            variable.value = STR("");
    }
    if (kind == FOLDERS && variable.value.len)
        variable.value = absolute_folders(inv, with_slashes(variable.value));
    else if (kind == PROGRAM && str_find_char(with_slashes(variable.value), '/') != STR_NPOS)
        variable.value = invocation_path(inv, with_slashes(variable.value));
    vec_push(arena, variables, variable);
}

static bool gather_variables(const Invocation *inv, Variables *out, Diag *err)
{
    *out = variables_of_environment(arena_forever());
    for (size_t i = 0; i < inv->arguments.count; i++) {
        Variable variable = {0};
        if (!str_cut(inv->arguments.items[i], '=', &variable.name, &variable.value)) {
            diag_usage(err, "bad-arguments", NO_LOC, "'configure' takes NAME=VALUE, and not '%s'",
                       inv->arguments.items[i].ptr);
            return diag_fix(err, "run 'thyme help configure' for its flags");
        }
        vec_push(arena_forever(), out, variable);
    }
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        add_setting(inv, i, out);
    return true;
}

/* Empty at the end of the input. */
static Str read_answer(char text[MAX_ANSWER])
{
    size_t len = 0, got;
    for (char c; !os_read(os_stdin(), &c, 1, &got) && got && c != '\n';) {
        if (len < MAX_ANSWER)
            text[len++] = c;
    }
    return str_trim((Str){text, len});
}

static size_t choose(Str question, StrList answers)
{
    Buf prompt = {.arena = arena_forever()};
    buf_format(&prompt, STR_FMT "\n", STR_ARG(question));
    for (size_t i = 0; i < answers.count; i++)
        buf_format(&prompt, "  %zu. " STR_FMT "\n", i + 1, STR_ARG(answers.items[i]));
    buf_add(&prompt, STR("Type a number, or only Enter for the first.\n"));
    for (;;) {
        console_print(TEXT_STDERR, buf_str(&prompt));
        char text[MAX_ANSWER];
        Str answer = read_answer(text);
        int64_t number = 1;
        if ((!answer.len || str_to_int(answer, &number)) && number >= 1 &&
            number <= (int64_t)answers.count)
            return (size_t)number - 1;
    }
}

ExitCode command_configure(Invocation *inv)
{
    const Options *options = inv->options;
    bool as_json = options_bool(options, FLAG_JSON);
    ConfigureRequest request = {&inv->layout, options};
    Findings findings;
    Diag err;
    if (!gather_variables(inv, &request.variables, &err) ||
        !remote_options_read(inv, &request.remote, &err) ||
        !findings_begin(&findings, options, &err))
        return console_fail(&err);
    if (options_string(options, FLAG_RC_FILE).len)
        request.rc_file = invocation_path(inv, options_string(options, FLAG_RC_FILE));
    if (!as_json && os_terminal_columns(os_stdin()) && os_terminal_columns(os_stderr()))
        request.choose = choose;

    Configuration result;
    configure_run(&request, &result, &findings);
    if (as_json)
        return findings_print(&findings, options, configuration_json(&result));

    Buf table = {.arena = arena_forever()};
    configuration_table(&result, &table);
    console_print(TEXT_ANSWER, buf_str(&table));
    ExitCode code = findings_print(&findings, options, NULL);
    if (!result.was_written)
        report(SEVERITY_INFO, NULL, NO_LOC, "Nothing was written.");
    else
        report(SEVERITY_INFO, NULL, NO_LOC, "Wrote %s", result.rc_file.ptr);
    for (size_t i = 0; i < result.also_written.count; i++)
        report(SEVERITY_INFO, NULL, NO_LOC, "Wrote %s", result.also_written.items[i].ptr);
    return code;
}
