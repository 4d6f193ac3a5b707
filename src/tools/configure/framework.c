/* The step for a custom op: the installed TensorFlow's headers, library and C++ ABI. */
#include "base/fs.h"
#include "base/path.h"
#include "probe/run.h"
#include "tools/configure/setup.h"

enum { TIMEOUT_S = 300 };

/* Importing it prints other lines too. -c would let a folder of the workspace pass for it. */
static const char question[] =
    "import sys\n"
    "sys.path = [folder for folder in sys.path if folder]\n"
    "import tensorflow as tf\n"
    "flags = tf.sysconfig.get_compile_flags() + tf.sysconfig.get_link_flags()\n"
    "for word in ['-V' + tf.__version__] + flags:\n"
    "    print('answer ' + word)\n";

typedef struct {
    Str version, header_dir, library_dir, library, abi, standard;
} Framework;

static void take_word(Arena *arena, Str word, Framework *out)
{
    if (str_drop_prefix(&word, STR("-V")))
        out->version = word;
    else if (str_drop_prefix(&word, STR("-I")))
        out->header_dir = out->header_dir.len ? out->header_dir : word;
    else if (str_drop_prefix(&word, STR("-L")))
        out->library_dir = word;
    else if (str_drop_prefix(&word, STR("-l:")))
        out->library = word;
    else if (str_drop_prefix(&word, STR("-l")))
        out->library = str_format(arena, "lib" STR_FMT ".so", STR_ARG(word));
    else if (str_drop_prefix(&word, STR("-D_GLIBCXX_USE_CXX11_ABI=")))
        out->abi = word;
    else if (str_drop_prefix(&word, STR("--std=")) || str_drop_prefix(&word, STR("-std=")))
        out->standard = word;
}

static bool ask(Setup *setup, Framework *out, Diag *err)
{
    Str python = setup->python.executable;
    if (!python.len)
        return diag_set(err, "framework-not-found", NO_LOC, "there is no Python to ask");
    Str argv[] = {python, STR("-c"), str_from(question)};
    ProbeOutput output;
    if (!probe_run(setup->arena, (StrList){argv, ARRAY_LEN(argv)}, TIMEOUT_S, &output, err))
        return false;
    if (output.code) {
        Str said = str_trim(output.err);
        diag_set(err, "framework-not-found", NO_LOC, STR_FMT " cannot import tensorflow",
                 STR_ARG(python));
        diag_note(err, NO_LOC, STR_FMT, STR_ARG(str_skip(said, str_rfind_char(said, '\n') + 1)));
        return diag_fix(err, "install the TensorFlow that the op is for, or set PYTHON_BIN_PATH to "
                             "a Python that has it");
    }
    for (Str line; str_next(&output.out, '\n', &line);) {
        str_drop_suffix(&line, STR("\r"));
        if (str_drop_prefix(&line, STR("answer ")))
            take_word(setup->arena, line, out);
    }
    /* On Windows it names no library, and ops link against that of its extension. */
    if (!out->library.len && setup_on_windows()) {
        out->header_dir = str_replace(setup->arena, out->header_dir, STR("\\"), STR("/"));
        out->library_dir = path_join(setup->arena, path_dirname(out->header_dir), STR("python"));
        out->library = STR("_pywrap_tensorflow_internal.lib");
    }
    return true;
}

static void prefer_given(const Setup *setup, Framework *framework)
{
    const struct {
        const char *name;
        Str *value;
    } fields[] = {
        {"TF_HEADER_DIR", &framework->header_dir},
        {"TF_SHARED_LIBRARY_DIR", &framework->library_dir},
        {"TF_SHARED_LIBRARY_NAME", &framework->library},
        {"TF_CXX11_ABI_FLAG", &framework->abi},
        {"TF_CPLUSPLUS_VER", &framework->standard},
    };
    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        if (variable_find(setup->variables, fields[i].name))
            *fields[i].value = variables_value(setup->variables, fields[i].name);
    }
}

static bool find_framework(Setup *setup, Framework *out, Diag *err)
{
    prefer_given(setup, out);
    if (!out->header_dir.len || !out->library_dir.len || !out->library.len) {
        *out = (Framework){0};
        if (!ask(setup, out, err))
            return false;
        prefer_given(setup, out);
    }
    Str library = path_join(setup->arena, out->library_dir, out->library);
    bool has_headers = fs_kind(out->header_dir) == OS_KIND_DIR;
    if (has_headers && fs_kind(library) == OS_KIND_FILE)
        return true;
    Str missing = has_headers ? library : out->header_dir;
    diag_set(err, "framework-not-found", NO_LOC, "TensorFlow's %s '" STR_FMT "' is not there",
             has_headers ? "library" : "folder of headers", STR_ARG(missing));
    return diag_fix(err, "install TensorFlow again, or set TF_HEADER_DIR, TF_SHARED_LIBRARY_DIR "
                         "and TF_SHARED_LIBRARY_NAME");
}

void configure_framework(Setup *setup)
{
    const Options *options = setup->request->options;
    bool is_read = project_mentions(setup->project.framework_rule, "TF_HEADER_DIR") ||
                   project_mentions(setup->project.script, "TF_HEADER_DIR");
    if (!(options_given(options, FLAG_CUSTOM_OP) ? options_bool(options, FLAG_CUSTOM_OP) : is_read))
        return;
    Arena *arena = setup->arena;
    Found *row = setup_row(setup, "TensorFlow");
    Framework framework = {0};
    Diag err;
    if (!find_framework(setup, &framework, &err)) {
        row->remark = STR("not found");
        setup_fail(setup, &err);
        return;
    }
    row->version = framework.version;
    setup_row_path(setup, row, framework.header_dir);
    setup_row_path(setup, row, path_join(arena, framework.library_dir, framework.library));
    setup_variable(setup, "TF_HEADER_DIR", framework.header_dir);
    setup_variable(setup, "TF_SHARED_LIBRARY_DIR", framework.library_dir);
    setup_variable(setup, "TF_SHARED_LIBRARY_NAME", framework.library);
    if (framework.abi.len) {
        row->remark = str_concat(arena, STR("_GLIBCXX_USE_CXX11_ABI="), framework.abi);
        setup_variable(setup, "TF_CXX11_ABI_FLAG", framework.abi);
        setup_flag(setup, "build", "cxxopt", str_concat(arena, STR("-D"), row->remark));
    }
    if (framework.standard.len) {
        setup_variable(setup, "TF_CPLUSPLUS_VER", framework.standard);
        setup_flag(setup, "build", "cxxopt", str_concat(arena, STR("-std="), framework.standard));
    }
}
