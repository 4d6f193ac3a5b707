/* The ways in which systems differ that the other layers must allow for. They ask by name, and
 * never which system this is. */
#ifndef THYME_OS_TRAITS_H
#define THYME_OS_TRAITS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool takes_backslashes; /* for `/` in a path; and "//server/share" is a root */
    bool ignores_case;      /* in the names of files and of variables */
    bool copies_files;      /* where it is asked to link them: see os/link.h */
    bool needs_short_paths; /* many of its programs fail on a path of 260 characters */
    size_t command_bytes;   /* of a command line that any program takes */

    /* These end in NULL. */
    const char *const *program_suffixes; /* of which a program's file has one, in search order */
    const char *const *temp_variables;   /* that tell a program where to put scratch files */

    const char *library_suffix;
    const char *shell;        /* the Bourne shell that every machine has, or NULL */
    const char *python;       /* the name of Python 3's program */
    const char *default_path; /* searched for a program when there is no PATH */
    const char *strict_path;  /* what Bazel gives actions that may not have the user's */
} OsTraits;

extern const OsTraits os_traits;

/* The user's folder for scratch files. */
const char *os_temp_dir(void);

#endif
