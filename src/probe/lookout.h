/* How a search of this machine reads variables, and tells its caller what it looked at. A caller
 * that keeps the result can so notice when it no longer holds. */
#ifndef THYME_PROBE_LOOKOUT_H
#define THYME_PROBE_LOOKOUT_H

#include "base/fs.h"

typedef enum { LOOK_KIND, LOOK_LISTING, LOOK_PROGRAM } Look;

typedef struct {
    Arena *arena; /* of all results */
    void *context;
    Str (*variable)(void *context, Str name);             /* empty if it is unset */
    void (*will_look)(void *context, Look how, Str path); /* may be NULL */
} Lookout;

Str lookout_variable(const Lookout *lookout, const char *name);

/* A path as Windows users write it, perhaps in quotes, with `/` and none at its end. */
Str lookout_clean_path(const Lookout *lookout, Str path);

/* Joins a variable's folder and `below`, which may be empty. Empty if the variable is unset. */
Str lookout_path(const Lookout *lookout, const char *variable, const char *below);

/* False for an empty path. */
bool lookout_is(const Lookout *lookout, Str path, OsKind kind);

/* The names in a folder, if there is one, with the highest version first. */
StrList lookout_versions(const Lookout *lookout, Str dir);

/* What a program prints. Empty if it is not there or fails. */
Str lookout_ask(const Lookout *lookout, Str program, const char *const *arguments);

#endif
