/* A folder of links as it ought to be: the execution root, a runfiles tree or a sandbox.
 *
 * Syncing compares it with the disk and changes only what differs. Reading a link costs a tenth of
 * making one, so reuse is cheap; and since nothing is remembered, it does not matter what an action
 * or a kill has left there. */
#ifndef THYME_EXEC_FOREST_H
#define THYME_EXEC_FOREST_H

#include "base/diag.h"
#include "base/map.h"

typedef enum {
    FOREST_DIR,     /* holds the entries below it, and nothing else */
    FOREST_OWN_DIR, /* holds whatever it does */
    FOREST_LINK,
    FOREST_EMPTY_FILE,
} ForestKind;

typedef struct {
    Str path, target; /* end in NUL */
    ForestKind kind;
    uint32_t first_child, next_sibling; /* 0 for none */
    bool present;                       /* forest_sync's own */
} ForestNode;

/* Start with `{.arena = arena}`. */
typedef struct {
    Arena *arena;
    VEC(ForestNode) nodes; /* the root first, and each folder before what it holds */
    StrMap by_path;
    bool is_loose; /* links may be private, and locked files left out: see os/link.h */
    size_t made;   /* entries that syncing has had to make */
} Forest;

/* Adds the folders above `path` too. A link replaces what was added at its path before, and what
 * lies below a link is left out. `target` is for a link, and must end in NUL. */
void forest_add(Forest *forest, Str path, ForestKind kind, Str target);

bool forest_has(const Forest *forest, Str path);

/* Appends the indices of the nodes that forest_sync makes, each folder before what it holds. */
void forest_walk(const Forest *forest, U32List *nodes);

MUST_USE bool forest_sync(Forest *forest, Str root, Diag *err);

/* Starts from nothing if syncing fails, as when a command has made a folder read-only. */
MUST_USE bool forest_sync_or_remake(Forest *forest, Str root, Diag *err);

#endif
