/* What a file is to a C++ rule, by its name. */
#ifndef THYME_CC_FILE_TYPES_H
#define THYME_CC_FILE_TYPES_H

#include "action/file.h"

typedef enum {
    CC_FILE_OTHER,
    CC_FILE_C,
    CC_FILE_CXX,
    CC_FILE_ASSEMBLY_WITH_CPP,
    CC_FILE_ASSEMBLY,
    CC_FILE_HEADER,
    CC_FILE_OBJECT,
    CC_FILE_NOPIC_OBJECT,
    CC_FILE_ARCHIVE,
    CC_FILE_PIC_ARCHIVE,
    CC_FILE_ALWAYSLINK_ARCHIVE,
    CC_FILE_ALWAYSLINK_PIC_ARCHIVE,
    CC_FILE_SHARED_LIBRARY,
    CC_FILE_VERSIONED_LIBRARY, /* libx.so.1.2 */
    CC_FILE_LINKER_SCRIPT,
} CcFileType;

/* `stem`, which may be NULL, is the path without all of the extension that gave the type. */
CcFileType cc_path_type(Str path, Str *stem);
CcFileType cc_file_type(const File *file);

/* With no output root, and no "external/repo/". */
Str cc_path_in_repository(const File *file);

static inline bool cc_type_is_source(CcFileType type)
{
    return type >= CC_FILE_C && type <= CC_FILE_ASSEMBLY;
}

static inline bool cc_type_is_shared_library(CcFileType type)
{
    return type == CC_FILE_SHARED_LIBRARY || type == CC_FILE_VERSIONED_LIBRARY;
}

/* An object or a library. */
static inline bool cc_type_is_prebuilt(CcFileType type)
{
    return type >= CC_FILE_OBJECT && type <= CC_FILE_VERSIONED_LIBRARY;
}

#endif
