/* Labels, interned like Syms and with the same caveat on their ids. A repository is named by its
 * canonical name, which is empty for the main one. */
#ifndef THYME_BASE_LABEL_H
#define THYME_BASE_LABEL_H

#include "base/diag.h"

typedef struct {
    Sym repo, path;
} PackageId;

/* The zero Label is no label. */
typedef struct {
    uint32_t id;
} Label;

#define NO_LABEL ((Label){0})

Label label_make(PackageId package, Sym name);
PackageId label_package(Label label);
Sym label_name(Label label);
uint32_t label_hash(Label label);    /* the same in every run */
int label_compare(Label a, Label b); /* by repository, package and name */

static inline bool label_equal(Label a, Label b)
{
    return a.id == b.id;
}

static inline bool package_id_equal(PackageId a, PackageId b)
{
    return sym_equal(a.repo, b.repo) && sym_equal(a.path, b.path);
}

/* "//pkg:name" or "@@repo//pkg:name", ending in NUL and kept for the life of the process. */
Str label_str(Label label);

static inline const char *label_cstr(Label label)
{
    return label_str(label).ptr;
}

/* Where the package lies under the execution root: "pkg" or "external/repo/pkg". */
Str package_exec_path(Arena *arena, PackageId package);
Str label_exec_path(Arena *arena, Label label);

/* A label as written, before its repository is looked up. The parts point into the text. */
typedef struct {
    enum { LABEL_REPO_NONE, LABEL_REPO_APPARENT, LABEL_REPO_CANONICAL } repo_form; /* "", @, @@ */
    bool has_package; /* false for ":name" and "name" */
    Str repo, package, name;
} LabelParts;

/* Splits and checks the text. The error has no place. */
MUST_USE bool label_split(Str text, LabelParts *out, Diag *err);
MUST_USE bool label_check_name(Str name, Diag *err);
MUST_USE bool label_check_package(Str path, Diag *err);

/* For labels in Thyme's own code: absolute, valid, and with a canonical repository name. */
Label label_from_literal(const char *text);
#define LABEL(literal) INTERNED_ONCE(Label, label_from_literal("" literal))

#endif
