/* What linking for Windows adds: a DLL's list of exports, debug files, and DLLs beside programs. */
#ifndef THYME_CC_LINK_DLL_H
#define THYME_CC_LINK_DLL_H

#include "cc/link/link.h"

bool cc_targets_windows(const CcFeatures *features);

/* Whether shared libraries are linked through import libraries, which their links make. */
bool cc_has_import_libraries(const CcFeatures *features);

/* Follows a cc_library's name in that of its DLL, since the DLLs of a program share one folder. */
Str dll_name_suffix(RuleContext *ctx, const CcFeatures *features, const File *own_def_file);

typedef struct {
    Str name;                 /* of the DLL, as programs ask for it */
    Value objects;            /* a depset of all that go into it */
    const File *own_def_file; /* win_def_file, or NULL */
} DllExports;

/* Gives the DEF file for the link, and provides the output group def_file. */
const File *dll_def_file(RuleContext *ctx, const CcFeatures *features, DllExports exports,
                         Diag *err);

/* Gives `spec` its DEF file and its PDB file, as far as it has any. Its `output` must be set. */
MUST_USE bool dll_prepare_link(RuleContext *ctx, const CcFeatures *features,
                               const File *own_def_file, LinkSpec *spec, Diag *err);

/* Provides the output group of what others link against: the import library, or else the output. */
void cc_provide_interface_group(RuleContext *ctx, const Linked *linked);

/* Windows looks for DLLs in the program's folder. Puts each of `linked->runtime_files` there, and
 * adds the copies to them. */
MUST_USE bool dll_copy_beside(RuleContext *ctx, const CcFeatures *features, Linked *linked,
                              Diag *err);

#endif
