/* Compiling, for the built-in rules and for cc_common.compile. */
#ifndef THYME_CC_COMPILE_H
#define THYME_CC_COMPILE_H

#include "cc/info.h"
#include "cc/toolchain/features.h"

typedef struct {
    Str name; /* of the folders for its objects and its renamed headers */
    FileList sources, public_headers, private_headers, textual_headers, additional_inputs;
    StrList includes, quote_includes, system_includes, framework_includes;
    StrList defines, local_defines;
    Str include_prefix, strip_include_prefix;
    StrList copts, conlyopts, cxxopts;
    const Regex *nocopts; /* options to leave out, or NULL */
    ContextList deps;
    ContextList implementation_deps; /* seen by these sources, and not passed on */
    bool no_pic_objects, no_plain_objects;
    bool is_instrumented; /* for coverage */
    Value variables;      /* a dict of further variables for the toolchain, or unset */
} CompileSpec;

typedef struct {
    FileList plain, pic;
} Objects;

typedef struct {
    const CompilationContext *context; /* for dependents */
    Value headers_seen;                /* its headers, and those of implementation_deps */
    Objects objects;
    FileList header_checks; /* with --process_headers_in_dependencies */
} Compiled;

MUST_USE bool cc_compile(RuleContext *ctx, const CcFeatures *features, const CompileSpec *spec,
                         Compiled *out, Diag *err);

#endif
