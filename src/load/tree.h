/* A repository's folders: which are packages, which are ignored, and where links loop. */
#ifndef THYME_LOAD_TREE_H
#define THYME_LOAD_TREE_H

#include "load/package.h"

/* One root of a repository. With an overlay, a repository has two. */
typedef struct {
    Sym repo;
    Str root;
    StrList ignored;       /* folders, from .bazelignore */
    StrList ignored_globs; /* from REPO.bazel */
    StrList features;      /* from REPO.bazel, like the defaults */
    Value defaults[COMMON_COUNT];
} Tree;

/* The tree that holds the file or package at `path`. Paths here are relative to its root. */
const Tree *tree_for(Task *task, Sym repo, Str path, Diag *err);

bool tree_ignores(const Tree *tree, Str path);

/* "BUILD.bazel" or "BUILD", or empty if the folder is no package. */
Str tree_build_file(Task *task, const Tree *tree, Str path);

/* The same, but says why there is none. The error has no place. */
MUST_USE bool tree_need_package(Task *task, const Tree *tree, Sym path, Str *build_file, Diag *err);

/* Refuses a label whose name reaches into a subpackage. The error has no place. */
MUST_USE bool tree_check_boundary(Task *task, const Tree *tree, Label label, Diag *err);

/* For errors: the entry of the absolute folder `dir` that `name` may be a typo of, or empty. */
Str tree_nearest_entry(Task *task, Str dir, Str name);

/* A step of a walk down a tree. */
typedef struct Folder {
    struct Folder *parent;
    Str path;
    Str absolute;
    Str real; /* found when a link needs it */
    bool is_link;
} Folder;

Folder folder_at(Arena *arena, const Tree *tree, Str path);
Folder folder_child(Arena *arena, Folder *parent, DirEntry entry);

/* What the entry is or leads to. */
OsKind folder_entry_kind(Task *task, Arena *arena, const Folder *folder, DirEntry entry);

/* Fails if the folder is a link back to where the walk has been. The error has no place. */
MUST_USE bool folder_check_loop(Task *task, Arena *arena, Folder *folder, Diag *err);

#endif
