/* The facts of a Python installation that building, tagging and importing extensions depend on.
 * One that runs here is asked. One for another system is known by its files. */
#ifndef THYME_PROBE_PYTHON_H
#define THYME_PROBE_PYTHON_H

#include "base/diag.h"

/* Paths are absolute, with `/`. One that does not apply, or that is not there, is empty. */
typedef struct {
    Str executable;
    bool runs_here;
    Str implementation; /* "cpython", "pypy" */
    int major, minor, micro;
    Str os, cpu; /* as @platforms spells them: "windows", "aarch64" */

    Str python_tag;   /* "cp313" */
    Str abi_tag;      /* "cp313t" */
    Str platform_tag; /* "linux_x86_64", "win_amd64": what it is, not all that it accepts */
    StrList suffixes; /* of the extensions that it imports, most specific first */
    Str glibc;        /* "2.36", if it runs here on glibc */

    Str prefix;
    Str include_dir;    /* holds Python.h */
    Str lib_dir;        /* holds libpython, or on Windows the import libraries */
    Str import_library; /* on Windows, what an extension must link: PREFIX/libs/python311.lib */
    StrList site_dirs;  /* where its packages are installed */
} PythonFacts;

/* Whether `request` is a version, "3" or "3.12" or "3.12.1", rather than a name or a path. */
bool python_is_version(Str request);

/* The program or folder that a user means by `request`, or empty if there is none. A request is
 * nothing (python3, else python), a version, a program's name, or an absolute path. Names are
 * looked up in `search_path`, a list such as PATH. */
Str python_find(Arena *arena, Str request, Str search_path);

/* `path` is absolute: an interpreter, a virtual environment or the prefix of an installation. */
MUST_USE bool python_probe(Arena *arena, Str path, PythonFacts *out, Diag *err);

/* The tags and suffixes of an ordinary CPython that is not at hand. It has no paths. */
PythonFacts python_assume(Arena *arena, int major, int minor, Str os, Str cpu);

#endif
