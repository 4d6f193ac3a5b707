/* The Loader's insides, and how the files of this folder give it their Starlark names. */
#ifndef THYME_LOAD_LOADER_H
#define THYME_LOAD_LOADER_H

#include "load/host.h"
#include "os/thread.h"

#include <stdatomic.h>

struct Loader {
    const Options *options;
    const RepoHooks *hooks;
    Scope *bzl_scope, *build_scope, *repo_file_scope;
    StrMap native; /* to the bits of a Value */
    StrList native_names;
    StrMap native_eras;      /* the names that this era lacks, to the EraFeature that they need */
    IntMap deleted_packages; /* by package_key */
    Diag flag_error;         /* a fault in --deleted_packages, raised by the first package */
    atomic_size_t package_count;
};

static inline Loader *task_loader(const Task *task)
{
    return task_context(task, CONTEXT_LOAD);
}

static inline uint64_t package_key(PackageId id)
{
    return pair_key(id.repo.id, id.path.id);
}

/* "//path" or "@@repo//path". */
const char *package_id_cstr(Arena *arena, PackageId id);

Value loader_native(const Loader *loader, Str name); /* VALUE_UNSET if absent */

/* Makes it both native.NAME and a global of BUILD files. */
void loader_add_to_packages(Loader *loader, const char *name, Value value);
void loader_add_package_functions(Loader *loader, const Builtin *builtins);

/* Each of these defines the names that its file implements. */
void label_install(Task *root, Loader *loader);
void bzl_install(Loader *loader);
void select_install(Loader *loader);
void provider_install(Loader *loader);
void attr_install(Loader *loader);
void rule_function_install(Loader *loader);
void macro_install(Loader *loader);
void subrule_install(Loader *loader);
void aspect_install(Loader *loader);
void configuration_install(Loader *loader);
void declarations_install(Loader *loader);
void inquiries_install(Loader *loader);
void glob_install(Loader *loader);
void foreign_install(Loader *loader);
void legacy_install(Loader *loader);

/* The Source.realize of .bzl files, for loader_add_starlark_global. The context is a Task. */
bool deferred_realize(void *context, Value *value, Diag *err);

/* FileType([...]), and the list of extensions that one holds. */
extern const Type file_filter_type;
Value file_filter_extensions(Value filter);

/* The class of a rule of any kind. Leaves `out` NULL for another value. */
MUST_USE bool deferred_rule_class(Eval *ev, Value rule, const RuleClass **out);

/* The name of a built-in rule that is written in Starlark; NULL for any other value. */
const char *deferred_rule_name(Value value);

/* The Source.realize of the main repository's BUILD files, and likewise for `native`. In an era
 * that has no built-in rules for languages, it replaces such a rule by one that asks for its load.
 */
bool removed_realize(void *context, Value *value, Diag *err);

/* Whether it stands for a function or transition of a language that Thyme does not build. */
bool foreign_is_function(Value value);

#endif
