/* What the files of the Python rules share. */
#ifndef THYME_RULES_PY_TARGET_H
#define THYME_RULES_PY_TARGET_H

#include "analysis/rule/context.h"
#include "rules/py_info.h"

#define PY_TOOLCHAIN_TYPE "@@bazel_tools//tools/python:toolchain_type"

enum {
    PY_SRCS,
    PY_DEPS,
    PY_DATA,
    PY_IMPORT_DIRS,
    PY_SRCS_VERSION,
    PY_PYI_SRCS,
    PY_PYI_DEPS,
    PY_LIBRARY_ATTR_COUNT,
    PY_MAIN = PY_LIBRARY_ATTR_COUNT,
    PY_LEGACY_CREATE_INIT,
    PY_PYTHON_VERSION,
    PY_DEFAULT_PYTHON_VERSION,
    PY_MAIN_MODULE,
    PY_INTERPRETER_ARGS,
    PY_STAMP,
    PY_LAUNCHER,
    PY_WINDOWS_LAUNCHER,
    PY_ZIPPER,
    PY_PYTHON_TOP,
    PY_BINARY_ATTR_COUNT
};

typedef struct {
    RuleContext *ctx;
    FileList srcs;
    Str workspace;
    Value fields[PY_FIELD_COUNT];
} PyTarget;

/* ---- python.c ---- */

/* Provides PyInfo. */
MUST_USE bool py_target_begin(PyTarget *py, RuleContext *ctx, Diag *err);

/* Adds the sources, the data and what the dependencies bring. */
void py_add_runfiles(const PyTarget *py, RunfilesBuilder *runfiles);

/* ---- py_runtime.c ---- */

/* How a program is started. Of `file`, `path` and `missing`, at most one is set; with none, the
 * launcher goes on with the interpreter that runs it. */
typedef struct {
    const File *file; /* an interpreter among the runfiles */
    Str path;         /* an absolute path, or a name to look up on PATH */
    Str missing;      /* why there is no interpreter, which matters only if the program runs */
    Str shebang;
    Str version;          /* as far as it is known */
    Value files;          /* a depset, or unset */
    Value coverage_files; /* of coverage.py: a depset, or unset */
    Value info;           /* the PyRuntimeInfo, or unset */
} PyRuntime;

Str py_default_major_version(const RuleContext *ctx); /* "PY2" or "PY3" */
MUST_USE bool py_runtime_find(RuleContext *ctx, PyRuntime *runtime, Diag *err);

/* ---- py_program.c ---- */

MUST_USE bool py_program_analyse(RuleContext *ctx, Diag *err);

/* ---- py_zip.c ---- */

bool py_builds_zip(const RuleContext *ctx);

/* Makes NAME.zip of `launcher` and `runfiles`, and offers it as the output group python_zip_file.
 * If the launcher is not ctx->executable, that is made from the archive, except for Windows. */
const File *py_zip_register(const PyTarget *py, const File *launcher, const Runfiles *runfiles,
                            Str shebang, Diag *err);

#endif
