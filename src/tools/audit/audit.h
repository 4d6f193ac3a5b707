/* Checks of a finished wheel or library, whoever built it. Nothing of it is run or unpacked, and
 * the verdict on a wheel does not depend on this machine. docs/findings/audit.md lists what is
 * found. */
#ifndef THYME_TOOLS_AUDIT_AUDIT_H
#define THYME_TOOLS_AUDIT_AUDIT_H

#include "tools/finding.h"

/* `path` is absolute, and its last part is the wheel's name, with the tags. Whatever is wrong with
 * the content is a finding: it fails only if the file cannot be read at all. */
MUST_USE bool audit_wheel(Str path, Findings *findings, Diag *err);

/* A wheel, another zip or a library, as the name and the content tell. */
MUST_USE bool audit_file(Str path, Findings *findings, Diag *err);

#endif
