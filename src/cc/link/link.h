/* Archiving and linking, for the built-in rules and for cc_common. */
#ifndef THYME_CC_LINK_LINK_H
#define THYME_CC_LINK_LINK_H

#include "cc/compile.h"

/* What every link may be given. */
typedef struct {
    Str name; /* the output is named after it, as the toolchain says */
    Objects objects;
    StrList flags;
    FileList additional_inputs;
    Value variables;      /* a dict of further variables for the toolchain, or unset */
    const File *def_file; /* the exports of a DLL, or NULL */
} LinkCommon;

typedef struct {
    LinkCommon common;
    Value linker_inputs; /* a topological depset */
    bool makes_library, prefers_static, is_test;
    bool is_final;      /* nothing links against it, so it needs no link in the _solib folder */
    const File *output; /* or NULL, for the usual name */
    FileList additional_outputs;
} LinkSpec;

typedef struct {
    const File *output;
    const Library *library; /* if it is one */
    Value runtime_files;    /* a depset of the shared libraries that it loads */
} Linked;

/* Links a program, or a shared library that has its dependencies in it or refers to them. */
MUST_USE bool cc_link(RuleContext *ctx, const CcFeatures *features, const LinkSpec *spec,
                      Linked *out, Diag *err);

typedef struct {
    LinkCommon common;
    bool alwayslink, no_archives, no_shared_library;
    Str dll_suffix; /* after the name, in that of the shared library */
    Value dll_deps; /* linker inputs; a DLL can leave no symbol open, so it is linked to them */
} LibrarySpec;

/* Makes archives of the objects, and a shared library of them alone. */
const Library *cc_build_library(RuleContext *ctx, const CcFeatures *features,
                                const LibrarySpec *spec, Diag *err);

MUST_USE bool cc_archive(RuleContext *ctx, const CcFeatures *features, FileList objects,
                         const File *output, Diag *err);

/* Any may be missing, but there is at least one library. */
typedef struct {
    const File *archive, *pic_archive, *shared, *interface;
    Objects objects;
    bool alwayslink;
    Str shared_link, interface_link; /* paths below the _solib folder, in place of the usual */
} PrebuiltLibrary;

/* `features` are needed only with a shared or interface library. */
const Library *cc_import_library(RuleContext *ctx, const CcFeatures *features,
                                 const PrebuiltLibrary *prebuilt, Diag *err);

/* Registers the action that makes `output` a copy of `input` with no debug information. */
MUST_USE bool cc_strip(RuleContext *ctx, const CcFeatures *features, const File *input,
                       const File *output, Diag *err);

/* Binds the variables that come from flags alone. */
void cc_set_link_flag_variables(Variables *variables, const Config *config, bool keeps_debug_info);

#endif
