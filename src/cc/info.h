/* CcInfo and its parts: what a C++ target gives to those that depend on it. All are Starlark values
 * that Starlark reads by these names. A set or list that is unset is empty. */
#ifndef THYME_CC_INFO_H
#define THYME_CC_INFO_H

#include "analysis/configured.h"
#include "cc/support/record.h"

typedef struct {
    Object header;
    Value headers; /* a depset of files; the next six are depsets of strings */
    Value quote_includes, includes, system_includes, framework_includes, external_includes;
    Value defines;
    Value validation_artifacts; /* a depset: the results of header checks that a build must pass */
    Value local_defines; /* these and the lists of files below are not passed on by a merge */
    Value direct_public_headers, direct_private_headers, direct_textual_headers;
} CompilationContext;

/* One library in each form that there is of it. */
typedef struct {
    Object header;
    const File *static_library, *pic_static_library;
    const File *dynamic_library, *interface_library; /* links in the _solib folder */
    const File *resolved_symlink_dynamic_library, *resolved_symlink_interface_library;
    Value objects, pic_objects; /* lists: what the archives hold, if that is known */
    bool alwayslink;
} Library;

/* What one target adds to a link. */
typedef struct {
    Object header;
    Label owner;
    Value libraries, user_link_flags, additional_inputs; /* lists */
} LinkerInput;

typedef struct {
    Object header;
    Value linker_inputs; /* a topological depset */
} LinkingContext;

typedef struct {
    Object header;
    Value compilation_context, linking_context;
} CcInfo;

extern const RecordType compilation_context_type, library_type, linker_input_type,
    linking_context_type, cc_info_type;
extern const Provider cc_info_provider;

typedef VEC(const CompilationContext *) ContextList;
typedef VEC(const Library *) LibraryList;

CompilationContext *compilation_context_new(Heap *heap);

/* Its own folders come before those of `deps`, and its own defines after theirs. */
void compilation_context_inherit(Heap *heap, CompilationContext *context, ContextList deps);

/* The result also takes over the direct headers of `exported`. */
const CompilationContext *compilation_contexts_merge(Heap *heap, ContextList exported,
                                                     ContextList others);

Library *library_new(Heap *heap);
const LinkerInput *linker_input_new(Heap *heap, Label owner, LibraryList libraries, StrList flags,
                                    FileList additional_inputs);

/* A topological depset of `inputs`, and then of the depsets in `deps`. */
Value linker_inputs_join(Heap *heap, ValueList inputs, ValueList deps);

Value linking_context_new(Heap *heap, Value linker_inputs);

/* `compilation` may be NULL, and `linker_inputs` unset. */
Value cc_info_new(Heap *heap, const CompilationContext *compilation, Value linker_inputs);

const CcInfo *cc_info_of(const Configured *target); /* NULL if it has none */
const CompilationContext *cc_info_compilation(const CcInfo *info);
Value cc_info_linker_inputs(const CcInfo *info);

static inline const Library *as_library(Value value)
{
    return value_as(value, &library_type.type);
}

static inline const LinkerInput *as_linker_input(Value value)
{
    return value_as(value, &linker_input_type.type);
}

static inline const LinkingContext *as_linking_context(Value value)
{
    return value_as(value, &linking_context_type.type);
}

#endif
