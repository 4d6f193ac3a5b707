/* Versions of modules: RELEASE[-PRERELEASE][+BUILD], each part of identifiers between dots. */
#ifndef THYME_REPO_MODULE_VERSION_H
#define THYME_REPO_MODULE_VERSION_H

#include "base/diag.h"

/* Checks the text and gives it without +BUILD, which means nothing. The error has no place. */
MUST_USE bool mod_version_parse(Str text, Str *version, Diag *err);

/* Of parsed versions. The empty one, which an overridden module has, is the highest. */
int mod_version_compare(Str a, Str b);

#endif
