/* Finding a library's header and its shared library, each by itself. */
#include "base/fs.h"
#include "base/path.h"
#include "probe/cuda_places.h"

#define PARTS_OF(prefix) prefix "_MAJOR " prefix "_MINOR " prefix "_PATCH"

static const CudaPartInfo parts[CUDA_PART_COUNT] = {
    [CUDA_RUNTIME] = {"CUDA runtime", "cudart", "cuda_runtime_api.h", "cuda_runtime_api.h",
                      "CUDART_VERSION"},
    [CUDA_CUPTI] = {"CUPTI", "cupti", "cupti.h", "cupti_version.h", "CUPTI_API_VERSION"},
    [CUDA_CUBLAS] = {"cuBLAS", "cublas", "cublas_api.h", "cublas_api.h", PARTS_OF("CUBLAS_VER"),
                     "TF_CUBLAS_VERSION"},
    [CUDA_CUSOLVER] = {"cuSOLVER", "cusolver", "cusolver_common.h", "cusolver_common.h",
                       PARTS_OF("CUSOLVER_VER"), "TF_CUSOLVER_VERSION"},
    [CUDA_CURAND] = {"cuRAND", "curand", "curand.h", "curand.h", PARTS_OF("CURAND_VER"),
                     "TF_CURAND_VERSION"},
    [CUDA_CUFFT] = {"cuFFT", "cufft", "cufft.h", "cufft.h", PARTS_OF("CUFFT_VER"),
                    "TF_CUFFT_VERSION"},
    [CUDA_CUSPARSE] = {"cuSPARSE", "cusparse", "cusparse.h", "cusparse.h", PARTS_OF("CUSPARSE_VER"),
                       "TF_CUSPARSE_VERSION"},
    [CUDA_CUDNN] = {"cuDNN", "cudnn", "cudnn.h", "cudnn.h cudnn_version.h",
                    "CUDNN_MAJOR CUDNN_MINOR CUDNN_PATCHLEVEL", "TF_CUDNN_VERSION",
                    "CUDNN_INSTALL_PATH"},
    [CUDA_NCCL] = {"NCCL", "nccl", "nccl.h", "nccl.h", PARTS_OF("NCCL"), "TF_NCCL_VERSION",
                   "NCCL_INSTALL_PATH", "NCCL_HDR_PATH"},
    [CUDA_TENSORRT] = {"TensorRT", "nvinfer", "NvInfer.h", "NvInfer.h NvInferVersion.h",
                       PARTS_OF("NV_TENSORRT"), "TF_TENSORRT_VERSION", "TENSORRT_INSTALL_PATH"},
};

enum { FIRST_DOTTED_CUPTI = 10000, NCCL_TEXT_REACH = 64 << 20 };

typedef struct {
    Str path;
    Release release;
} SharedLibrary;

typedef struct {
    Arena *arena;
    const CudaSearch *search;
    const CudaToolkit *toolkit;
    CudaPart part;
    const CudaPartInfo *info;
    const Variable *install, *header_in;
    StrList header_dirs, library_dirs;
    VEC(CudaLibrary) headers;
    VEC(SharedLibrary) libraries;
} Hunt;

const CudaPartInfo *cuda_part_info(CudaPart part)
{
    return &parts[part];
}

static void add_all(Arena *arena, StrList *roots, StrList more, const char *patterns)
{
    for (size_t i = 0; i < more.count; i++)
        places_add(arena, roots, more.items[i], patterns);
}

static void choose_dirs(Hunt *hunt)
{
    Arena *arena = hunt->arena;
    StrList installs = places_of_variable(arena, hunt->search, hunt->info->install);
    StrList includes = places_of_variable(arena, hunt->search, hunt->info->header_in);

    /* A variable may name PREFIX/lib or PREFIX/lib/CPU-linux-gnu, and mean PREFIX too. */
    StrList roots = {0};
    add_all(arena, &roots, installs, ". ../include ../../include ../../include/*-linux-gnu");
    add_all(arena, &roots, includes, "..");
    if (hunt->toolkit) {
        Str root = hunt->toolkit->root;
        bool is_from_pip = str_is(path_basename(path_dirname(root)), "nvidia");
        places_add(arena, &roots, root, is_from_pip ? ". ../*" : ".");
    }
    add_all(arena, &roots, places_of_variable(arena, hunt->search, "CUDA_TOOLKIT_PATH"), ".");
    add_all(arena, &roots, places_roots(arena, hunt->search), ".");
    hunt->header_dirs = places_of_headers(arena, hunt->header_in ? includes : roots);
    hunt->library_dirs = places_of_libraries(arena, hunt->install ? installs : roots);
}

static Release stated_release(const Hunt *hunt, Str text)
{
    Release release = {0};
    int64_t number = 0;
    for (Str rest = str_from(hunt->info->macros), macro;
         str_next(&rest, ' ', &macro) && macro_number(text, str_cstr(hunt->arena, macro), &number);)
        release.part[release.count++] = (unsigned)number;
    if (hunt->part == CUDA_RUNTIME && release.count)
        return places_cuda_release(number);
    if (hunt->part != CUDA_CUPTI)
        return release;
    /* Before CUDA 13 it is a serial number, and from then on 130200 is 13.2. */
    if (number < FIRST_DOTTED_CUPTI)
        return (Release){0};
    return (Release){2, {(unsigned)(number / 10000), (unsigned)(number / 100 % 100)}};
}

static bool add_header(Hunt *hunt, Str dir, Diag *err)
{
    CudaLibrary found = {.header = path_join(hunt->arena, dir, str_from(hunt->info->header))};
    if (fs_kind(found.header) != OS_KIND_FILE)
        return true;
    found.version_header = found.header;
    for (Str rest = str_from(hunt->info->headers), name;
         !found.release.count && str_next(&rest, ' ', &name);) {
        Str path = path_join(hunt->arena, dir, name), text;
        if (fs_kind(path) != OS_KIND_FILE)
            continue;
        if (!fs_read(hunt->arena, path, &text, err))
            return false;
        found.version_header = path;
        found.release = stated_release(hunt, text);
    }
    vec_push(hunt->arena, &hunt->headers, found);
    return true;
}

/* pip's NCCL is called libnccl.so.2 and no more, but says what it is ahead of its kernels. */
static Release nccl_release(Str path)
{
    OsMapping mapping;
    if (os_map(path.ptr, &mapping))
        return (Release){0};
    Release release = {0};
    Str marker = STR("NCCL version "), rest = {mapping.bytes, MIN(mapping.size, NCCL_TEXT_REACH)};
    for (size_t at; release.count < 2 && (at = str_find(rest, marker)) != STR_NPOS;) {
        rest = str_skip(rest, at + marker.len);
        release = release_take(&rest);
    }
    os_unmap(&mapping);
    return release;
}

/* The toolkit's own libraries are named after their interface, so only the major says anything.
 * The others have their whole version in the name of the real file. */
static Release library_release(const Hunt *hunt, Str path, Str prefix, Release named)
{
    if (!hunt->info->install)
        return release_first(named, 1);
    Str real = path_basename(fs_real_path(hunt->arena, path));
    Release release = str_drop_prefix(&real, prefix) ? release_parse(real) : named;
    if (hunt->part == CUDA_NCCL && release.count < 2) {
        Release told = nccl_release(path);
        return told.count ? told : release;
    }
    return release;
}

/* Shorter versions come first, since programs load a library by its shortest. */
static void add_libraries(Hunt *hunt, Str dir)
{
    Arena *arena = hunt->arena;
    Listing listing;
    Diag ignored;
    if (!fs_list(arena, dir, &listing, &ignored))
        return;
    Str prefix = str_format(arena, "lib%s.so.", hunt->info->stem);
    size_t before = hunt->libraries.count;
    for (unsigned count = 1; count <= RELEASE_MAX_PARTS; count++) {
        for (size_t i = 0; i < listing.count; i++) {
            Str name = listing.items[i].name;
            Release named = str_drop_prefix(&name, prefix) ? release_parse(name) : (Release){0};
            if (named.count != count)
                continue;
            Str path = path_join(arena, dir, listing.items[i].name);
            if (fs_kind(path) == OS_KIND_FILE)
                vec_push(arena, &hunt->libraries,
                         (SharedLibrary){path, library_release(hunt, path, prefix, named)});
        }
    }
    Str bare[] = {str_prefix(prefix, prefix.len - 1),
                  str_format(arena, "%s.lib", hunt->info->stem)};
    for (size_t i = 0; i < ARRAY_LEN(bare) && hunt->libraries.count == before; i++) {
        Str path = path_join(arena, dir, bare[i]);
        if (fs_kind(path) == OS_KIND_FILE)
            vec_push(arena, &hunt->libraries,
                     (SharedLibrary){path, library_release(hunt, path, prefix, (Release){0})});
    }
}

/* What a header or library of the toolkit itself must start with, or unknown. */
static Release toolkit_release(const Hunt *hunt)
{
    if (!hunt->toolkit || hunt->part > CUDA_CUBLAS)
        return (Release){0};
    return release_first(hunt->toolkit->release, hunt->part == CUDA_RUNTIME ? 2 : 1);
}

static bool agree(Release a, Release b)
{
    unsigned count = MIN(2, MIN(a.count, b.count));
    return release_compare(release_first(a, count), release_first(b, count)) == 0;
}

static bool fail_missing(const Hunt *hunt, bool is_header, Diag *err)
{
    const CudaPartInfo *info = hunt->info;
    Str file = is_header ? str_from(info->header) : str_format(hunt->arena, "lib%s.so", info->stem);
    const Variable *confining = is_header ? hunt->header_in : hunt->install;
    if (confining)
        diag_set(err, "cuda-library-not-found", confining->loc, "there is no %s under %s", file.ptr,
                 variable_text(hunt->arena, confining).ptr);
    else
        diag_set(err, "cuda-library-not-found", NO_LOC, "%s's %s was not found", info->title,
                 file.ptr);
    if (is_header ? hunt->libraries.count : hunt->headers.count)
        diag_note(err, NO_LOC, "there is %s",
                  is_header ? hunt->libraries.items[0].path.ptr
                            : hunt->headers.items[0].header.ptr);
    places_note(is_header ? hunt->header_dirs : hunt->library_dirs, err);
    if (is_header && info->header_in)
        return diag_fix(err, "install it, or set %s to its folder", info->header_in);
    return diag_fix(err, "install it, or add its folder to %s, which takes several with commas",
                    info->install ? info->install : "TF_CUDA_PATHS");
}

static bool fail_unwanted(const Hunt *hunt, Diag *err)
{
    Arena *arena = hunt->arena;
    const CudaPartInfo *info = hunt->info;
    const Variable *asked = variable_find(hunt->search->variables, info->version);
    for (size_t i = 0; i < hunt->headers.count; i++) {
        const CudaLibrary *found = &hunt->headers.items[i];
        Str is = found->release.count ? str_format(arena, "is %s %s", info->title,
                                                   release_text(arena, found->release).ptr)
                                      : STR("states no version");
        if (i)
            diag_note(err, NO_LOC, "%s %s", found->version_header.ptr, is.ptr);
        else
            diag_set(err, "cuda-version-mismatch", asked->loc, "%s, but %s %s",
                     variable_text(arena, asked).ptr, found->version_header.ptr, is.ptr);
    }
    const char *folder = info->header_in ? info->header_in : info->install;
    Release have = release_first(hunt->headers.items[0].release, 2);
    return diag_fix(err, "set %s=%s, or set %s to the folder of another %s", info->version,
                    release_text(arena, have).ptr, folder ? folder : "TF_CUDA_PATHS", info->title);
}

static bool fail_unequal(const Hunt *hunt, const CudaLibrary *header, Diag *err)
{
    Arena *arena = hunt->arena;
    const SharedLibrary *library = &hunt->libraries.items[0];
    const char *title = hunt->info->title;
    Loc loc = hunt->install ? hunt->install->loc : hunt->header_in ? hunt->header_in->loc : NO_LOC;
    if (!agree(header->release, library->release)) {
        diag_set(err, "cuda-version-mismatch", loc, "%s is %s %s, but %s is %s %s",
                 header->version_header.ptr, title, release_text(arena, header->release).ptr,
                 library->path.ptr, title, release_text(arena, library->release).ptr);
        return diag_fix(err, "install both from one release, or set %s to the folders of one",
                        hunt->info->install ? hunt->info->install : "TF_CUDA_PATHS");
    }
    bool by_header = header->release.count;
    diag_set(err, "cuda-version-mismatch", loc, STR_FMT " is CUDA %s, but %s is %s %s",
             STR_ARG(hunt->toolkit->nvcc), release_text(arena, hunt->toolkit->release).ptr,
             by_header ? header->version_header.ptr : library->path.ptr, title,
             release_text(arena, by_header ? header->release : library->release).ptr);
    return diag_fix(err, "install the %s of that toolkit", title);
}

bool cuda_library_find(Arena *arena, const CudaSearch *search, const CudaToolkit *toolkit,
                       CudaPart part, CudaLibrary *out, Diag *err)
{
    const CudaPartInfo *info = &parts[part];
    Hunt hunt = {arena, search, toolkit, part, info};
    hunt.install = variable_find(search->variables, info->install);
    hunt.header_in = variable_find(search->variables, info->header_in);
    Release wanted, own = toolkit_release(&hunt);
    if (!places_wanted_release(search, info->version, &wanted, err))
        return false;

    choose_dirs(&hunt);
    for (size_t i = 0; i < hunt.header_dirs.count; i++) {
        if (!add_header(&hunt, hunt.header_dirs.items[i], err))
            return false;
    }
    for (size_t i = 0; i < hunt.library_dirs.count; i++)
        add_libraries(&hunt, hunt.library_dirs.items[i]);
    if (!hunt.headers.count || !hunt.libraries.count)
        return fail_missing(&hunt, !hunt.headers.count, err);

    const CudaLibrary *first_wanted = NULL;
    for (size_t i = 0; i < hunt.headers.count; i++) {
        const CudaLibrary *header = &hunt.headers.items[i];
        bool may_be_silent = !header->release.count && !info->install;
        if (!may_be_silent && !release_starts_with(header->release, wanted))
            continue;
        first_wanted = first_wanted ? first_wanted : header;
        for (size_t j = 0; j < hunt.libraries.count && agree(header->release, own); j++) {
            const SharedLibrary *library = &hunt.libraries.items[j];
            if (agree(library->release, header->release) && agree(library->release, own)) {
                *out = *header;
                out->library = library->path;
                return true;
            }
        }
    }
    return first_wanted ? fail_unequal(&hunt, first_wanted, err) : fail_unwanted(&hunt, err);
}
