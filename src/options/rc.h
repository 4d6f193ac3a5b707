/* Rc files, read into lines of words with their imports in place. No flag is looked at here, so a
 * line that the command does not use cannot fail it. All is kept for the life of the process.
 *
 * Words split as in Bazel, not as in a shell: a backslash escapes within either kind of quotes, `#`
 * ends the line even within a word, an empty word is dropped, and nothing is expanded. */
#ifndef THYME_OPTIONS_RC_H
#define THYME_OPTIONS_RC_H

#include "base/map.h"
#include "era/era.h"

enum { RC_MAX_IMPORT_DEPTH = 64, RC_MAX_FILES = 1000 };

typedef struct {
    Str text;
    Loc loc; /* no place on the command line */
} RcWord;

typedef VEC(RcWord) RcWords;

typedef struct {
    RcWord section; /* "build", or "build:CONFIG" */
    RcWords words;  /* the rest */
} RcLine;

typedef VEC(const RcLine *) RcLines;

/* Set the first three, and zero the rest. */
typedef struct {
    Str workspace;   /* for %workspace%; may be empty */
    Str working_dir; /* for relative paths */
    const Era *era;  /* as far as it is known before the files are read; may be NULL */
    RcLines lines;
    StrMap sections; /* to RcLines */
    StrList roots;   /* real paths of the files given to rc_read */
    size_t file_count;
    StrList imports;            /* each path that an import names, whether or not it exists */
    bool imports_may_be_absent; /* as before `configure` has written them */
} Rc;

/* Adds a file's lines, unless that file has been added before. */
MUST_USE bool rc_read(Rc *rc, Str path, bool optional, Diag *err);

/* The words of one line, with no place. */
RcWords rc_split(Str line);

RcLines rc_section(const Rc *rc, Str section);

#endif
