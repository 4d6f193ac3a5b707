#include "cc/file_types.h"

#include "base/path.h"

/* The first match wins. */
static const struct {
    Str suffix;
    CcFileType type;
} suffixes[] = {
    {STR_INIT(".h"), CC_FILE_HEADER},
    {STR_INIT(".cc"), CC_FILE_CXX},
    {STR_INIT(".c"), CC_FILE_C},
    {STR_INIT(".cpp"), CC_FILE_CXX},
    {STR_INIT(".cxx"), CC_FILE_CXX},
    {STR_INIT(".c++"), CC_FILE_CXX},
    {STR_INIT(".C"), CC_FILE_CXX},
    {STR_INIT(".cu"), CC_FILE_CXX},
    {STR_INIT(".cl"), CC_FILE_CXX},
    {STR_INIT(".S"), CC_FILE_ASSEMBLY_WITH_CPP},
    {STR_INIT(".s"), CC_FILE_ASSEMBLY},
    {STR_INIT(".asm"), CC_FILE_ASSEMBLY},
    {STR_INIT(".hh"), CC_FILE_HEADER},
    {STR_INIT(".hpp"), CC_FILE_HEADER},
    {STR_INIT(".hxx"), CC_FILE_HEADER},
    {STR_INIT(".h++"), CC_FILE_HEADER},
    {STR_INIT(".H"), CC_FILE_HEADER},
    {STR_INIT(".inc"), CC_FILE_HEADER},
    {STR_INIT(".inl"), CC_FILE_HEADER},
    {STR_INIT(".ipp"), CC_FILE_HEADER},
    {STR_INIT(".tcc"), CC_FILE_HEADER},
    {STR_INIT(".tlh"), CC_FILE_HEADER},
    {STR_INIT(".tli"), CC_FILE_HEADER},
    {STR_INIT(".nopic.o"), CC_FILE_NOPIC_OBJECT},
    {STR_INIT(".o"), CC_FILE_OBJECT},
    {STR_INIT(".obj"), CC_FILE_OBJECT},
    {STR_INIT(".pic.a"), CC_FILE_PIC_ARCHIVE},
    {STR_INIT(".nopic.a"), CC_FILE_ARCHIVE},
    {STR_INIT(".a"), CC_FILE_ARCHIVE},
    {STR_INIT(".lo.lib"), CC_FILE_ALWAYSLINK_ARCHIVE},
    {STR_INIT(".lib"), CC_FILE_ARCHIVE},
    {STR_INIT(".pic.lo"), CC_FILE_ALWAYSLINK_PIC_ARCHIVE},
    {STR_INIT(".lo"), CC_FILE_ALWAYSLINK_ARCHIVE},
    {STR_INIT(".so"), CC_FILE_SHARED_LIBRARY},
    {STR_INIT(".dylib"), CC_FILE_SHARED_LIBRARY},
    {STR_INIT(".dll"), CC_FILE_SHARED_LIBRARY},
    {STR_INIT(".wasm"), CC_FILE_SHARED_LIBRARY},
    {STR_INIT(".ld"), CC_FILE_LINKER_SCRIPT},
    {STR_INIT(".lds"), CC_FILE_LINKER_SCRIPT},
    {STR_INIT(".ldscript"), CC_FILE_LINKER_SCRIPT},
};

static bool is_versioned_library(Str path)
{
    bool has_version = false;
    for (;;) {
        Str part = path_extension(path);
        if (!part.len || part.ptr[0] < '0' || part.ptr[0] > '9')
            return has_version && (str_is(part, "so") || str_is(part, "dylib"));
        path.len -= part.len + 1;
        has_version = true;
    }
}

CcFileType cc_path_type(Str path, Str *stem)
{
    CcFileType type = CC_FILE_OTHER;
    for (size_t i = 0; i < ARRAY_LEN(suffixes) && !type; i++) {
        if (str_drop_suffix(&path, suffixes[i].suffix))
            type = suffixes[i].type;
    }
    if (!type && is_versioned_library(path))
        type = CC_FILE_VERSIONED_LIBRARY;
    if (stem)
        *stem = path;
    return type;
}

CcFileType cc_file_type(const File *file)
{
    return cc_path_type(file_path(file), NULL);
}

Str cc_path_in_repository(const File *file)
{
    Str path = file_root_relative_path(file), repo;
    if (label_package(file->owner).repo.id && str_drop_prefix(&path, STR("external/")))
        str_cut(path, '/', &repo, &path);
    return path;
}
