/* Modules that the workspace's own build scripts import, and that the Python which runs them lacks.
 * Python 3.12 dropped distutils, and 3.13 pipes. */
#include "base/fs.h"
#include "base/path.h"
#include "base/shell.h"
#include "probe/run.h"
#include "tools/doctor/exam.h"

#define PYTHON_RULE "third_party/py/python_configure.bzl"
#define NVCC_WRAPPER "third_party/gpus/crosstool/clang/bin/crosstool_wrapper_driver_is_not_gcc.tpl"

enum { TIMEOUT_S = 60 };

/* The rule runs in analysis, with PYTHON_BIN_PATH. The wrapper runs for each compile of a CUDA
 * build, with the Python of its first line. */
static const struct {
    const char *module, *package, *script, *mention;
    enum { IN_ANALYSIS, IN_CUDA_COMPILES } when;
} imports[] = {
    {"distutils", "setuptools", PYTHON_RULE, "from distutils import", IN_ANALYSIS},
    {"numpy", "numpy", PYTHON_RULE, "import numpy", IN_ANALYSIS},
    {"pipes", "standard-pipes", NVCC_WRAPPER, "import pipes", IN_CUDA_COMPILES},
};

/* For Python 2 too. The current folder must not pass for a package. */
static const char question[] = "import sys\n"
                               "del sys.path[0]\n"
                               "print('%d.%d' % sys.version_info[:2])\n"
                               "try: __import__(sys.argv[1])\n"
                               "except ImportError: sys.exit(3)\n";

/* The workspace may be TensorFlow's kind, or depend on one. */
static bool find_mention(const Exam *exam, const char *script, const char *mention, Str *text,
                         Loc *loc)
{
    Str roots[] = {exam->layout->workspace,
                   path_join(exam->arena, exam->layout->external, STR("org_tensorflow"))};
    for (size_t i = 0; i < ARRAY_LEN(roots); i++) {
        Diag ignored;
        Str path = path_join(exam->arena, roots[i], str_from(script));
        if (!fs_read(exam->arena, path, text, &ignored))
            continue;
        *loc = (Loc){sym_intern(path)};
        for (Str rest = *text, line; str_next(&rest, '\n', &line);) {
            loc->line++;
            if (str_find(line, str_from(mention)) != STR_NPOS)
                return true;
        }
    }
    return false;
}

static Str python_of_rule(const Exam *exam, Str text)
{
    Str named = variables_value(&exam->variables, "PYTHON_BIN_PATH");
    Str python = exam_program(exam, named.len ? named : STR("python"));
    return named.len || str_find(text, STR("python3")) == STR_NPOS
               ? python
               : exam_program(exam, STR("python3"));
}

static Str python_of_script(const Exam *exam, Str text)
{
    Str line, rest;
    str_cut(text, '\n', &line, &rest);
    line = str_trim(line);
    str_drop_prefix(&line, STR("#!"));
    return exam_program(exam, str_skip(line, str_rfind_char(line, ' ') + 1));
}

/* Whether analysis stopped in that script. */
static bool has_failed(const Exam *exam, const char *script)
{
    for (size_t i = 0; exam->analysis_faults && i < exam->analysis_faults->list.count; i++) {
        const Diag *fault = &exam->analysis_faults->list.items[i]->diag;
        Note first = {fault->loc, .previous = fault->notes};
        for (const Note *note = &first; note; note = note->previous) {
            if (str_ends_with(sym_str(note->loc.file), str_from(script)))
                return true;
        }
    }
    return false;
}

static void report_no_python(Exam *exam, Loc script)
{
    script.line = 1;
    Finding *f =
        finding_add(exam->findings, FINDING_SCRIPT_PYTHON_MISSING, script, sym_str(script.file),
                    "each CUDA compile runs this script, and PATH has no Python by that name");
    diag_fix(&f->diag, "activate a virtual environment, or on Debian and Ubuntu run");
    finding_paste(f, NO_LOC, "sudo apt-get install python-is-python3");
}

void doctor_python_modules(Exam *exam)
{
    for (size_t i = 0; i < ARRAY_LEN(imports); i++) {
        bool in_analysis = imports[i].when == IN_ANALYSIS;
        bool applies =
            in_analysis
                ? has_failed(exam, imports[i].script)
                : exam->cuda && !str_is(variables_value(&exam->variables, "TF_CUDA_CLANG"), "1");
        Str text;
        Loc loc;
        if (!applies || !find_mention(exam, imports[i].script, imports[i].mention, &text, &loc))
            continue;
        Str python = in_analysis ? python_of_rule(exam, text) : python_of_script(exam, text);
        if (!python.len && !in_analysis && !str_is(exam_target_os(exam), "windows"))
            report_no_python(exam, loc);
        Str argv[] = {python, STR("-c"), str_from(question), str_from(imports[i].module)};
        ProbeOutput output;
        Diag ignored;
        if (!python.len ||
            !probe_run(exam->arena, (StrList){argv, ARRAY_LEN(argv)}, TIMEOUT_S, &output,
                       &ignored) ||
            output.code != 3)
            continue;
        Finding *f = finding_add(exam->findings, FINDING_PYTHON_MODULE_MISSING, loc, argv[3],
                                 "the build imports %s, which its Python lacks", imports[i].module);
        diag_note(&f->diag, NO_LOC, "That is " STR_FMT ", Python " STR_FMT, STR_ARG(python),
                  STR_ARG(str_trim(output.out)));
        Buf command = {.arena = exam->arena};
        shell_quote(&command, python);
        diag_fix(&f->diag, "%s, or run",
                 in_analysis ? "name another Python in PYTHON_BIN_PATH"
                             : "put another Python first on PATH");
        finding_paste(f, NO_LOC, "%s -m pip install %s", buf_str(&command).ptr, imports[i].package);
    }
}
