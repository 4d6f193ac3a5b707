/* Finding Visual C++ 2015 or later, and the Windows 10 or 11 SDK, for x86-64.
 *
 * The folders that vcvarsall.bat would put in INCLUDE, LIB and PATH are read off the layout. That
 * script takes seconds, and could not run for a cross build from a copy of these folders. */
#ifndef THYME_PROBE_VISUAL_STUDIO_H
#define THYME_PROBE_VISUAL_STUDIO_H

#include "probe/lookout.h"

typedef struct {
    Str vc;       /* the folder VC; empty if there is none, and then so is all else */
    Str found_by; /* "BAZEL_VC", "vswhere" */
    Str version;  /* of the tools, "14.38.33130"; empty for 2015 */
    Str bin_dir;  /* holds cl.exe and link.exe; empty if only headers and libraries are there */
    Str sdk, sdk_version; /* empty if there is none */
    StrList include_dirs, lib_dirs, path_dirs;
} VisualStudio;

/* Takes the folder `vc` if that is not empty. Finding nothing is no fault, but a variable that
 * names the wrong thing is; the error has no place. */
MUST_USE bool visual_studio_find(const Lookout *lookout, Str vc, VisualStudio *out, Diag *err);

#endif
