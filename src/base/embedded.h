/* Files that the build puts into the program. thyme_embed(NAME) in cmake/Embed.cmake defines
 *
 *     const EmbeddedFile NAME_files[];     sorted by path
 *     const size_t NAME_file_count; */
#ifndef THYME_BASE_EMBEDDED_H
#define THYME_BASE_EMBEDDED_H

#include "base/str.h"

typedef struct {
    Str path; /* "bazel_tools/tools/BUILD" */
    Str text;
} EmbeddedFile;

#endif
