/* One run of Thyme: its options, its workspace and its output base. */
#ifndef THYME_CLI_INVOCATION_H
#define THYME_CLI_INVOCATION_H

#include "base/layout.h"
#include "cli/watch_list.h"
#include "options/parse.h"
#include "os/file.h"

#define INVOCATION_LOCK_NAME "thyme.lock" /* in the output base */

typedef struct {
    Str program; /* "thyme", or "bazel" through a link */
    const Options *options;
    StrList arguments;  /* the words after the command that are not flags */
    OptionsInput input; /* that the options were read from */
    int64_t started_ns;

    /* `workspace` is empty outside one. invocation_lay_out sets all after `working_dir`. */
    Layout layout;

    WatchList *watched; /* to fill, in a build that --watch has started; else NULL */

    OsFile lock;
    bool is_locked;
} Invocation;

/* Finds the workspace and reads the options. Writes nothing. */
MUST_USE bool invocation_begin(Invocation *inv, Str program, StrList words, Diag *err);

/* Reads the options again, with `flags` after the rc files' and before the command line's. */
MUST_USE bool invocation_add_defaults(Invocation *inv, StrList flags, Diag *err);

/* Chooses the output base, and makes its folder. Fails outside a workspace. */
MUST_USE bool invocation_lay_out(Invocation *inv, Diag *err);

/* Takes the output base's lock, unless it is held already, and waits for it if the options allow.
 * From here on, Ctrl-C only sets os_interrupted. */
MUST_USE bool invocation_lock(Invocation *inv, Diag *err);
void invocation_unlock(Invocation *inv);

/* A path that the user typed, made absolute from the working directory. */
Str invocation_path(const Invocation *inv, Str typed);

#endif
