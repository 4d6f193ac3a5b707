#include "tools/configure/link_root.h"

#include "base/fs.h"
#include "base/path.h"

enum { NAME_BYTES = 8 };

/* The starts of the names that are CUDA's. A folder such as /usr/include has others too, and
 * TensorFlow's rules copy all that they are shown. */
static const char header_names[] =
    "cub cuda cuComplex cufft cufile cupti curand cusolver cusparse cccl crt thrust nv Nv npp nccl "
    "cudnn builtin_types. channel_descriptor. common_functions. cooperative_groups device_ driver_ "
    "fatbinary fatBinary generated_ host_config. host_defines. library_types. math_constants. "
    "math_functions. mma. sm_ surface_ texture_ vector_ Openacc Openmp";
static const char library_names[] =
    "libcudart libcudadevrt libculibos libcublas libcufft libcupti libcurand libcusolver "
    "libcusparse libnvrtc libnvJitLink libnvToolsExt libnvperf libnvptxcompiler stubs";
static const char program_names[] =
    "nvcc cicc crt ptxas nvlink fatbinary bin2c cudafe++ cuobjdump nvdisasm nvprune";

static const char profile[] =
    "TOP = $(_HERE_)/..\n"
    "CICC_PATH = $(TOP)/nvvm/bin\n"
    "NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice\n"
    "PATH += $(CICC_PATH):$(_HERE_):\n"
    "INCLUDES += \"-I$(TOP)/include\" $(_SPACE_)\n"
    "SYSTEM_INCLUDES += \"-isystem\" \"$(TOP)/include/cccl\" $(_SPACE_)\n"
    "LIBRARIES =+ $(_SPACE_) \"-L$(TOP)/lib64/stubs\" \"-L$(TOP)/lib64\"\n";

typedef struct {
    Str name, target;
} Link;

typedef struct {
    VEC(Link) list;
    StrMap names;
} Links;

/* The first of a name stays. */
static void add_link(Links *links, Str name, Str target)
{
    if (fs_kind(target) != OS_KIND_ABSENT && str_map_add(arena_forever(), &links->names, name))
        vec_push(arena_forever(), &links->list, (Link){name, target});
}

static bool add_entries(Links *links, const char *below, Str dir, Str starts, Diag *err)
{
    Arena *arena = arena_forever();
    Listing listing;
    if (!fs_list(arena, dir, &listing, err))
        return false;
    for (size_t i = 0; i < listing.count; i++) {
        Str name = listing.items[i].name;
        if (str_starts_with_any(name, str_cstr(arena, starts)))
            add_link(links, path_join(arena, str_from(below), name), path_join(arena, dir, name));
    }
    return true;
}

static bool make(Str parent, const Links *links, Str *root, Diag *err)
{
    Arena *arena = arena_forever();
    Buf all = {.arena = arena};
    for (size_t i = 0; i < links->list.count; i++)
        buf_format(&all, STR_FMT "\n" STR_FMT "\n", STR_ARG(links->list.items[i].name),
                   STR_ARG(links->list.items[i].target));
    Digest digest = digest_of(buf_str(&all));
    *root = path_join(arena, parent, hex_encode(arena, digest.bytes, NAME_BYTES));
    for (size_t i = 0; i < links->list.count; i++) {
        Link link = links->list.items[i];
        if (!fs_link(link.target, path_join(arena, *root, link.name),
                     fs_kind(link.target) == OS_KIND_DIR, err))
            return false;
    }
    return true;
}

static void add_programs(Links *links, const CudaToolkit *toolkit)
{
    Arena *arena = arena_forever();
    Str dirs[] = {cuda_toolkit_program_dir(arena, toolkit), path_dirname(toolkit->nvcc)};
    for (size_t i = 0; i < ARRAY_LEN(dirs); i++) {
        for (Str rest = str_from(program_names), name; str_next(&rest, ' ', &name);)
            add_link(links, path_join(arena, STR("bin"), name), path_join(arena, dirs[i], name));
    }
    add_link(links, STR("nvvm/bin"), path_join(arena, toolkit->root, STR("nvvm/bin")));
    add_link(links, STR("nvvm/libdevice"), toolkit->libdevice_dir);
}

static bool add_part(Links *links, const CudaLibrary *found, bool is_cupti, Diag *err)
{
    Str headers = path_dirname(found->header), libraries = path_dirname(found->library);
    if (!add_entries(links, "include", headers, str_from(header_names), err) ||
        !add_entries(links, "lib64", libraries, str_from(library_names), err))
        return false;
    return !is_cupti ||
           (add_entries(links, "extras/CUPTI/include", headers,
                        STR("cupti cuda_stdint. generated_ nvperf Openacc Openmp"), err) &&
            add_entries(links, "extras/CUPTI/lib64", libraries, STR("libcupti libnvperf"), err));
}

bool link_root_of_toolkit(Str parent, const CudaChoice *choice, Str *root, Diag *err)
{
    Links links = {0};
    add_programs(&links, &choice->toolkit);
    for (CudaPart part = 0; part < CUDA_CUDNN; part++) {
        if (choice->parts[part].library.len &&
            !add_part(&links, &choice->parts[part], part == CUDA_CUPTI, err))
            return false;
    }
    return make(parent, &links, root, err) &&
           fs_write(path_join(arena_forever(), *root, STR("bin/nvcc.profile")), str_from(profile),
                    0644, err);
}

/* cudnn.h goes with cudnn_*.h, NvInfer.h with Nv*.h, and libcudnn.so with libcudnn_*.so. */
bool link_root_of_library(Str parent, const CudaLibrary *library, Str *root, Diag *err)
{
    Str header, stem, rest;
    str_cut(path_basename(library->header), '.', &header, &rest);
    str_cut(path_basename(library->library), '.', &stem, &rest);
    if (str_starts_with(header, STR("Nv")))
        header = STR("Nv");
    Links links = {0};
    return add_entries(&links, "include", path_dirname(library->header), header, err) &&
           add_entries(&links, "lib", path_dirname(library->library), stem, err) &&
           make(parent, &links, root, err);
}
