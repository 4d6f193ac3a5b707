/* The files of builtins/, which the build puts into the program. */
#ifndef THYME_REPO_EMBEDDED_H
#define THYME_REPO_EMBEDDED_H

#include "base/embedded.h"

/* Sorted by path, so the files of one repository stand together. */
extern const EmbeddedFile embedded_files[];
extern const size_t embedded_file_count;

#endif
