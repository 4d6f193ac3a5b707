/* Finding Bash on Windows, where MSYS2 or Git brings it. */
#ifndef THYME_PROBE_BASH_H
#define THYME_PROBE_BASH_H

#include "probe/lookout.h"

/* BAZEL_SH as it is, or else the first that is installed. Empty if there is none. */
Str bash_find_on_windows(const Lookout *lookout);

#define BASH_FIX "install MSYS2 or Git for Windows, or set BAZEL_SH to a bash.exe"

#endif
