#include "base/fs.h"
#include "base/path.h"
#include "probe/run.h"
#include "tools/configure/cuda.h"

enum { TIMEOUT_S = 120 };

/* Its arguments are NAME=VALUE, "--", the script and the script's arguments. */
static const char runner[] = "import os, runpy, sys\n"
                             "end = sys.argv.index('--')\n"
                             "os.environ.update(word.split('=', 1) for word in sys.argv[1:end])\n"
                             "sys.argv = sys.argv[end + 1:]\n"
                             "runpy.run_path(sys.argv[0], run_name='__main__')\n";

/* Rules that the workspace downloads cannot be read yet, and are taken for TensorFlow 2's. */
static bool rules_mention(const Project *project, const char *text)
{
    if (!project->cuda_rule.path.len)
        return project->search != SEARCH_NONE;
    return project_mentions(project->cuda_rule, text) ||
           project_mentions(project->cuda_finder, text);
}

bool cuda_rules_need(const Project *project, CudaPart part)
{
    return part < CUDA_NCCL &&
           rules_mention(project,
                         str_format(arena_forever(), "\"%s\"", cuda_part_info(part)->stem).ptr);
}

bool cuda_rules_take_names(const Setup *setup)
{
    const Project *project = &setup->project;
    if (project->cuda_rule.path.len)
        return project_mentions(project->cuda_rule, "\"compute_\"");
    return project->search == SEARCH_NONE ||
           project_rc_mentions(project, "COMPUTE_CAPABILITIES", "sm_", setup->out->rc_file);
}

static void check_cudnn_header(Setup *setup, const CudaLibrary *cudnn)
{
    const Project *project = &setup->project;
    if (!cudnn->library.len || str_equal(cudnn->header, cudnn->version_header) ||
        !rules_mention(project, "CUDNN_MAJOR") || rules_mention(project, "cudnn_version.h"))
        return;
    ProjectFile reader = project->cuda_finder.path.len ? project->cuda_finder : project->cuda_rule;
    Finding *finding = finding_add(
        setup->findings, FINDING_CUDA_RULES_REFUSE, project_place_of(reader, "CUDNN_MAJOR"),
        cudnn->header,
        "the workspace reads cuDNN's version from cudnn.h, but cuDNN %s states it in %s",
        release_text(setup->arena, cudnn->release).ptr, cudnn->version_header.ptr);
    diag_fix(&finding->diag, "install cuDNN 7, and set CUDNN_INSTALL_PATH to it");
}

/* Until CUDA 11 every library was named after the toolkit's release, and old rules count on it. */
static void check_library_names(Setup *setup, const CudaChoice *choice)
{
    Arena *arena = setup->arena;
    const Project *project = &setup->project;
    if (!rules_mention(project, "_find_cuda_lib") || rules_mention(project, "cudart_version"))
        return;
    Release release = release_first(choice->toolkit.release, 2);
    bool by_major = rules_mention(project, "cuda_lib_version") &&
                    release_compare(release, (Release){2, {10, 1}}) >= 0;
    Finding *finding = NULL;
    for (CudaPart part = 0; part < CUDA_CUDNN; part++) {
        Str library = choice->parts[part].library;
        Release named = release_first(release, by_major && part > CUDA_CUPTI ? 1 : 2);
        Str name = str_format(arena, "lib%s.so.%s", cuda_part_info(part)->stem,
                              release_text(arena, named).ptr);
        if (!library.len || !cuda_rules_need(project, part) ||
            fs_kind(path_join(arena, path_dirname(library), name)) == OS_KIND_FILE)
            continue;
        if (!finding)
            finding = finding_add(setup->findings, FINDING_CUDA_RULES_REFUSE,
                                  project_place_of(project->cuda_rule, "def _find_libs"), library,
                                  "the workspace's rules are too old for CUDA %s",
                                  release_text(arena, release).ptr);
        diag_note(&finding->diag, NO_LOC, "they want %s, and the toolkit has %s", name.ptr,
                  library.ptr);
        diag_fix(&finding->diag, "set CUDA_TOOLKIT_PATH to CUDA %s or older",
                 rules_mention(project, "cuda_lib_version") ? "10.2" : "10.0");
    }
}

static void check_companion(Setup *setup, Str runtime, const char *mention, const char *name,
                            const char *package)
{
    Str path = path_join(setup->arena, path_dirname(runtime), str_from(name));
    if (!rules_mention(&setup->project, mention) || fs_kind(path) == OS_KIND_FILE)
        return;
    Finding *finding = finding_add(setup->findings, FINDING_CUDA_RULES_REFUSE,
                                   project_place_of(setup->project.cuda_rule, mention), path,
                                   "the workspace's rules need %s, which is not there", path.ptr);
    diag_fix(&finding->diag, "install the whole toolkit; with conda, that file is in %s", package);
}

void cuda_rules_check(Setup *setup, const CudaChoice *choice)
{
    check_cudnn_header(setup, &choice->parts[CUDA_CUDNN]);
    Str runtime = choice->parts[CUDA_RUNTIME].library;
    if (!runtime.len || setup_on_windows())
        return;
    check_library_names(setup, choice);
    check_companion(setup, runtime, "stubs", "stubs/libcuda.so", "cuda-driver-dev");
    check_companion(setup, runtime, "cudart_static", "libcudart_static.a", "cuda-cudart-static");
}

void cuda_rules_try(Setup *setup, const CudaChoice *choice)
{
    Arena *arena = setup->arena;
    Str finder = setup->project.cuda_finder.path;
    if (!finder.len || !setup->python.executable.len)
        return;
    StrList argv = {0};
    vec_push(arena, &argv, setup->python.executable);
    vec_push(arena, &argv, STR("-c"));
    vec_push(arena, &argv, str_from(runner));
    for (size_t i = 0; i < setup->written.count; i++)
        vec_push(arena, &argv, variable_text(arena, &setup->written.items[i]));
    vec_push(arena, &argv, STR("--"));
    vec_push(arena, &argv, finder);
    static const char *const names[CUDA_PART_COUNT] = {[CUDA_RUNTIME] = "cuda",
                                                       [CUDA_CUDNN] = "cudnn",
                                                       [CUDA_NCCL] = "nccl",
                                                       [CUDA_TENSORRT] = "tensorrt"};
    for (CudaPart part = 0; part < CUDA_PART_COUNT; part++) {
        if (names[part] && choice->parts[part].library.len)
            vec_push(arena, &argv, str_from(names[part]));
    }

    ProbeOutput output;
    Diag err;
    if (!probe_run(arena, argv, TIMEOUT_S, &output, &err)) {
        setup_fail(setup, &err);
    } else if (output.code) {
        Finding *finding =
            finding_add(setup->findings, FINDING_CUDA_RULES_REFUSE, (Loc){sym_intern(finder)},
                        finder, "the workspace's own search does not accept what was found");
        diag_note(&finding->diag, NO_LOC, STR_FMT, STR_ARG(str_trim(output.err)));
        diag_fix(&finding->diag, "install the versions that this release of the project is for");
    }
}
