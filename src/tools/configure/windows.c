/* The steps for Windows: Visual C++, the SDK, Bash, and the folders of CUDA's DLLs. */
#include "base/path.h"
#include "os/machine.h"
#include "probe/bash.h"
#include "probe/visual_studio.h"
#include "tools/configure/cuda.h"

/* Windows' own names come in any case, which only its environment knows how to match. */
static Str read_variable(void *context, Str name)
{
    Setup *setup = context;
    const char *text = str_cstr(setup->arena, name);
    const Variable *given = variable_find(setup->variables, text);
    return given ? given->value : str_from(os_getenv(text));
}

static Lookout lookout_of(Setup *setup)
{
    return (Lookout){setup->arena, setup, read_variable};
}

static void pass_on(Setup *setup, const char *name)
{
    const Variable *given = variable_find(setup->variables, name);
    if (given)
        setup_variable(setup, name, given->value);
}

static void add_sdk(Setup *setup, const VisualStudio *vs)
{
    Found *row = setup_row(setup, "Windows SDK");
    if (vs->sdk.len) {
        row->version = vs->sdk_version;
        setup_row_path(setup, row, vs->sdk);
        setup_variable(setup, "WindowsSdkDir", vs->sdk);
        pass_on(setup, "BAZEL_WINSDK_FULL_VERSION");
        return;
    }
    row->remark = STR("not found");
    Finding *finding = finding_add(setup->findings, FINDING_NO_WINDOWS_SDK, NO_LOC, vs->vc,
                                   "the Visual C++ in %s has no Windows SDK with it", vs->vc.ptr);
    diag_fix(&finding->diag, "add one in Visual Studio Installer, or set WindowsSdkDir");
}

/* Elsewhere than on Windows, a copy of its headers and libraries serves clang-cl. */
void configure_visual_studio(Setup *setup)
{
    if (!setup_on_windows() && !variable_find(setup->variables, "BAZEL_VC") &&
        !variable_find(setup->variables, "BAZEL_VS"))
        return;
    Lookout lookout = lookout_of(setup);
    VisualStudio vs;
    Diag err;
    bool ok = visual_studio_find(&lookout, STR(""), &vs, &err);
    Found *row = setup_row(setup, "Visual C++");
    if (!ok)
        setup_fail(setup, &err);
    if (!ok || !vs.vc.len) {
        row->remark = STR("not found");
        return;
    }
    row->version = vs.version.len ? vs.version : STR("14.0");
    row->remark = str_format(setup->arena, "found by %s%s", vs.found_by.ptr,
                             vs.bin_dir.len ? "" : "; has no cl.exe");
    setup_row_path(setup, row, vs.vc);
    setup_variable(setup, "BAZEL_VC", vs.vc);
    pass_on(setup, "BAZEL_VC_FULL_VERSION");
    add_sdk(setup, &vs);
    pass_on(setup, "USE_CLANG_CL");
    pass_on(setup, "BAZEL_LLVM");
}

void configure_bash(Setup *setup)
{
    if (!setup_on_windows())
        return;
    Lookout lookout = lookout_of(setup);
    Str bash = bash_find_on_windows(&lookout);
    Found *row = setup_row(setup, "Bash");
    if (lookout_is(&lookout, bash, OS_KIND_FILE)) {
        setup_row_path(setup, row, bash);
        setup_flag(setup, "build", "shell_executable", bash);
        setup_variable(setup, "BAZEL_SH", bash);
        return;
    }
    row->remark = STR("not found; only genrules and shell rules need it");
    if (bash.len) {
        Finding *finding = finding_add(setup->findings, FINDING_BASH_NOT_FOUND, NO_LOC, bash,
                                       "BAZEL_SH=%s names no file", bash.ptr);
        diag_fix(&finding->diag, "give the whole path of a bash.exe, or unset it");
    }
}

static bool is_on_path(const Lookout *lookout, Str search_path, Str dir)
{
    for (Str item; str_next(&search_path, ';', &item);) {
        if (str_equal(lookout_clean_path(lookout, item), dir))
            return true;
    }
    return false;
}

/* Windows finds DLLs by PATH alone. CUPTI's lies beside its import library, and CUDA's installer
 * leaves that folder out; cuDNN's lies in bin, beside lib. */
void cuda_write_dll_path(Setup *setup, const CudaChoice *choice)
{
    Lookout lookout = lookout_of(setup);
    Str search_path = lookout_variable(&lookout, "PATH");
    StrList dirs = {0}, missing = {0};
    vec_push(setup->arena, &dirs, path_dirname(choice->toolkit.nvcc));
    for (CudaPart part = 0; part < CUDA_PART_COUNT; part++) {
        Str dir = path_dirname(choice->parts[part].library);
        if (dir.len && part != CUDA_CUPTI)
            dir = path_normalize(setup->arena, path_join(setup->arena, dir, STR("../../bin")));
        vec_push(setup->arena, &dirs, dir);
    }
    for (size_t i = 0; i < dirs.count; i++) {
        Str dir = dirs.items[i];
        if (lookout_is(&lookout, dir, OS_KIND_DIR) && !str_list_has(missing, dir) &&
            !is_on_path(&lookout, search_path, dir))
            vec_push(setup->arena, &missing, dir);
    }
    if (!missing.count)
        return;
    vec_push(setup->arena, &missing, search_path);
    setup_flag(setup, "build", "action_env",
               str_concat(setup->arena, STR("PATH="), str_join(setup->arena, missing, STR(";"))));
}
