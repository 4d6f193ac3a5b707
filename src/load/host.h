/* For other kinds of Starlark file than BUILD and .bzl, such as WORKSPACE: their load statements,
 * their tables of attributes, and the package that they define.
 *
 * `native` serves such a host through loader_add_native. A name that packages have too, such as
 * `existing_rules`, keeps its meaning in a package and has the added one everywhere else. */
#ifndef THYME_LOAD_HOST_H
#define THYME_LOAD_HOST_H

#include "load/load.h"
#include "load/package.h"

/* How the labels in a file or a call are read. */
typedef struct LabelReader {
    PackageId base;

    /* Stands in for RepoHooks.resolve, unless it is NULL. */
    bool (*resolve)(void *context, Str apparent, Sym *canonical, Diag *err);
    void *context;
} LabelReader;

/* The error has no place. */
MUST_USE bool label_read(Task *task, const LabelReader *reader, Str text, Label *out, Diag *err);

/* Loads what the program's load statements name, and runs it; the Eval's host data starts with a
 * HostBase. The caller sets `file->label`, and `file->fingerprint` to that of its text; both
 * `fingerprint` and `loads` then grow by each load. `file` becomes the module_host, so it must
 * last as long as the process. `out` is as in eval_program. */
MUST_USE bool load_run_program(Eval *ev, const Program *program, const LabelReader *reader,
                               BzlFile *file, const Module **out);

/* A global of .bzl files, such as `Label`, for another kind of file's Scope. Unset if absent. */
Value load_bzl_global(const Task *task, Str name);

typedef VEC(Attr) AttrList;

/* Appends the entries of an `attrs` argument, a dict from name to attr.*() or None, in
 * arena_forever(). A name that the list has already is an error. */
MUST_USE bool attrs_from_dict(Eval *ev, Value dict, AttrList *attrs);

size_t attr_list_find(AttrList attrs, Sym name); /* or NO_ATTR */

/* An attribute with its type's own default. */
Attr attr_make(Sym name, AttrType type, uint32_t flags);

/* Checks a call against a table: no positional argument, no unknown name, no missing mandatory
 * one, no select(), and each value of its type. `out` gets one frozen value for each attribute, as
 * rule_attr describes them, or VALUE_UNSET for one that was left out or None.
 * `callee` is for messages: "http_archive". */
MUST_USE bool attrs_bind(Eval *ev, Str callee, AttrList attrs, const CallArgs *args,
                         const LabelReader *reader, Value *out);

/* A call of bind(). */
typedef struct {
    Sym name;
    Label actual;
    Loc loc;
} ExternalBinding;

/* Makes a package that has no folder, such as //external, with a public alias for each binding. Of
 * two with one name the later wins. */
const Package *load_alias_package(Task *task, Sym path, const ExternalBinding *bindings,
                                  size_t count, Diag *err);

#endif
