#include "base/fs.h"
#include "base/path.h"
#include "tools/configure/link_root.h"

static Str links_parent(const Setup *setup)
{
    return path_join(setup->arena, setup->request->layout->output_user_root, STR("cuda"));
}

static bool lies_in(Str file, Str root, const char *dir)
{
    return str_equal(path_dirname(file), path_join(arena_forever(), root, str_from(dir)));
}

static void write_list(Setup *setup, const char *name, StrList dirs)
{
    bool is_split = dirs.count > 1 || setup->project.search == SEARCH_ROOTS;
    for (size_t i = 0; is_split && i < dirs.count; i++) {
        if (str_find_char(dirs.items[i], ',') == STR_NPOS)
            continue;
        Finding *finding =
            finding_add(setup->findings, FINDING_VALUE_NOT_WRITABLE, NO_LOC, dirs.items[i],
                        "%s is read as a list, so it cannot hold a folder with a comma: " STR_FMT,
                        name, STR_ARG(dirs.items[i]));
        diag_fix(&finding->diag, "rename the folder, or name a link to it");
    }
    setup_variable(setup, name, str_join(setup->arena, dirs, STR(",")));
}

/* The library's comes first. TensorFlow takes a value that ends in lib/CPU-linux-gnu for /usr. */
static void add_dirs(Arena *arena, StrList *dirs, const CudaLibrary *found)
{
    Str both[] = {path_dirname(found->library), path_dirname(found->header)};
    for (size_t i = 0; i < ARRAY_LEN(both); i++) {
        if (!str_list_has(*dirs, both[i]))
            vec_push(arena, dirs, both[i]);
    }
}

static bool has_installer_layout(const Setup *setup, const CudaChoice *choice)
{
    Str root = choice->toolkit.root;
    if (setup_on_windows())
        return true;
    if (!lies_in(choice->toolkit.libdevice_dir, root, "nvvm"))
        return !choice->toolkit.libdevice_dir.len;
    for (CudaPart part = 0; part < CUDA_CUDNN; part++) {
        const CudaLibrary *found = &choice->parts[part];
        bool is_cupti = part == CUDA_CUPTI;
        bool header_fits = lies_in(found->header, root, "include");
        if (is_cupti && (!header_fits || setup->project.search == SEARCH_ONE_ROOT))
            header_fits = fs_kind(path_join(setup->arena, root,
                                            STR("extras/CUPTI/include/cupti.h"))) == OS_KIND_FILE;
        bool library_fits = lies_in(found->library, root, "lib64") ||
                            (is_cupti && lies_in(found->library, root, "extras/CUPTI/lib64"));
        if (found->library.len && (!header_fits || !library_fits))
            return false;
    }
    return true;
}

static void write_toolkit(Setup *setup, const CudaChoice *choice)
{
    Arena *arena = setup->arena;
    CudaSearchStyle style = setup->project.search;
    Str root = choice->toolkit.root;
    Diag err;
    if (style != SEARCH_NONE && !has_installer_layout(setup, choice)) {
        if (!link_root_of_toolkit(links_parent(setup), choice, &root, &err)) {
            setup_fail(setup, &err);
            return;
        }
        Found *row = setup_row(setup, "CUDA root");
        setup_row_path(setup, row, root);
        row->remark = STR("links to the above, laid out as the workspace's rules expect");
    }
    StrList roots = {0};
    vec_push(arena, &roots, root);
    write_list(setup, "CUDA_TOOLKIT_PATH", roots);
    for (CudaPart part = 0; style == SEARCH_NONE && part < CUDA_CUDNN; part++) {
        const CudaLibrary *found = &choice->parts[part];
        if (found->library.len && (!path_is_under(found->library, root, NULL) ||
                                   !path_is_under(found->header, root, NULL)))
            add_dirs(arena, &roots, found);
    }
    if (style == SEARCH_ROOTS || roots.count > 1)
        write_list(setup, "TF_CUDA_PATHS", roots);
    if (style != SEARCH_NONE || variable_find(setup->variables, "TF_CUDA_VERSION"))
        setup_variable(setup, "TF_CUDA_VERSION",
                       release_text(arena, release_first(choice->toolkit.release, 2)));
}

/* A folder whose include and lib hold it. */
static Str prefix_of(Setup *setup, const CudaLibrary *found)
{
    Str prefix = path_dirname(path_dirname(found->header));
    Diag err;
    if (lies_in(found->header, prefix, "include") &&
        (lies_in(found->library, prefix, "lib") || lies_in(found->library, prefix, "lib/x64")))
        return prefix;
    if (!link_root_of_library(links_parent(setup), found, &prefix, &err))
        setup_fail(setup, &err);
    return prefix;
}

typedef enum { AS_ROOTS, AS_PREFIX, AS_TWO_FOLDERS } FolderWording;

static FolderWording wording_of(const Project *project, CudaPart part)
{
    if (part == CUDA_NCCL && project->nccl_rule.path.len) {
        if (project_mentions(project->nccl_rule, "find_cuda_config"))
            return AS_ROOTS;
        return project_mentions(project->nccl_rule, "NCCL_HDR_PATH") ? AS_TWO_FOLDERS : AS_PREFIX;
    }
    if (part == CUDA_NCCL && project->search != SEARCH_ROOTS)
        return AS_TWO_FOLDERS;
    return project->search == SEARCH_ONE_ROOT ? AS_PREFIX : AS_ROOTS;
}

static void write_library(Setup *setup, CudaPart part, const CudaLibrary *found)
{
    Arena *arena = setup->arena;
    const CudaPartInfo *info = cuda_part_info(part);
    FolderWording wording = wording_of(&setup->project, part);
    if (wording == AS_ROOTS) {
        StrList dirs = {0};
        add_dirs(arena, &dirs, found);
        write_list(setup, info->install, dirs);
    } else if (wording == AS_TWO_FOLDERS) {
        setup_variable(setup, info->install, path_dirname(found->library));
    } else {
        Str prefix = prefix_of(setup, found);
        setup_variable(setup, info->install,
                       part == CUDA_TENSORRT ? path_join(arena, prefix, STR("lib")) : prefix);
    }
    if (info->header_in && wording != AS_PREFIX)
        setup_variable(setup, info->header_in, path_dirname(found->header));
    /* Old rules put this after `.so.`, so it is the major alone. */
    setup_variable(setup, info->version, release_text(arena, release_first(found->release, 1)));
}

static void write_capabilities(Setup *setup, Capabilities capabilities)
{
    StrList words = {0};
    for (size_t i = 0; i < capabilities.count; i++) {
        Capability each = capabilities.items[i];
        bool was_dotted = str_find_char(each.spelling, '.') != STR_NPOS && !each.suffix;
        Str word = cuda_rules_take_names(setup) && !was_dotted
                       ? capability_named(setup->arena, each)
                       : capability_dotted(setup->arena, each);
        if (!str_list_has(words, word))
            vec_push(setup->arena, &words, word);
    }
    setup_variable(setup, "TF_CUDA_COMPUTE_CAPABILITIES", str_join(setup->arena, words, STR(",")));
}

void cuda_write_configs(Setup *setup, bool with_clang, bool with_tensorrt)
{
    const Project *project = &setup->project;
    Str crosstool = STR("--crosstool_top=@local_config_cuda//crosstool:toolchain");
    /* A custom op's script writes all of its rc file, and so this config too. */
    bool needs_config =
        project_mentions(project->cuda_rule, "crosstool") &&
        !project_rc_mentions(project, "--crosstool_top", "cuda", setup->out->rc_file);
    if (needs_config)
        setup_line(setup, "build:cuda %s --define=using_cuda=true --define=using_cuda_nvcc=true",
                   crosstool.ptr);
    if (needs_config && era_has(options_era(setup->request->options), ERA_CC_TOOLCHAIN_RESOLUTION))
        setup_line(setup, "build:cuda --noincompatible_enable_cc_toolchain_resolution");

    /* These come before the variables, which then override what a config sets. */
    if (with_clang || needs_config || project_has_config(project, "cuda"))
        setup_line(setup, "build --config=%s", with_clang ? "cuda_clang" : "cuda");
    if (with_tensorrt && project_has_config(project, "tensorrt"))
        setup_line(setup, "build --config=tensorrt");
    setup_variable(setup, "TF_NEED_CUDA", STR("1"));
    if (with_clang)
        setup_variable(setup, "TF_CUDA_CLANG", STR("1"));
    if (with_tensorrt)
        setup_variable(setup, "TF_NEED_TENSORRT", STR("1"));
}

void cuda_write_values(Setup *setup, const CudaChoice *choice)
{
    const Project *project = &setup->project;
    cuda_write_configs(setup, choice->with_clang, choice->parts[CUDA_TENSORRT].library.len);
    write_toolkit(setup, choice);
    for (CudaPart part = CUDA_CUDNN; part < CUDA_PART_COUNT; part++) {
        if (choice->parts[part].library.len)
            write_library(setup, part, &choice->parts[part]);
    }
    /* With no NCCL at hand, newer rules build one unasked, and older ones for this version. */
    if (!choice->parts[CUDA_NCCL].library.len && project_mentions(project->nccl_rule, "\"1.3\""))
        setup_variable(setup, "TF_NCCL_VERSION", STR("1.3"));

    write_capabilities(setup, choice->capabilities);
    if (choice->host.path.len)
        setup_variable(setup,
                       choice->with_clang ? "CLANG_CUDA_COMPILER_PATH" : "GCC_HOST_COMPILER_PATH",
                       choice->host.path);
    Str loader_path = variables_value(setup->variables, "LD_LIBRARY_PATH");
    if (loader_path.len && project_mentions(project->script, "LD_LIBRARY_PATH"))
        setup_variable(setup, "LD_LIBRARY_PATH", loader_path);
}
