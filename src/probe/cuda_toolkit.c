/* Finding nvcc, and the headers of its own release. */
#include "base/fs.h"
#include "base/path.h"
#include "os/machine.h"
#include "probe/cuda_places.h"
#include "probe/run.h"

enum { TIMEOUT_S = 60 };

/* nvcc finds its parts through the nvcc.profile beside the name that it is called by, so a link
 * with none beside it does not work, and stands for its target. */
static Str working_name(Arena *arena, Str nvcc)
{
    if (fs_kind(path_join(arena, path_dirname(nvcc), STR("nvcc.profile"))) == OS_KIND_FILE)
        return nvcc;
    Str real = fs_real_path(arena, nvcc);
    return str_equal(path_basename(real), path_basename(nvcc)) ? real : nvcc;
}

static void add_nvcc(Arena *arena, StrList *found, StrList *real_paths, Str dir)
{
    static const Str names[] = {STR_INIT("nvcc"), STR_INIT("nvcc.exe")};
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        Str nvcc = path_join(arena, dir, names[i]);
        if (fs_kind(nvcc) != OS_KIND_FILE)
            continue;
        Str real = fs_real_path(arena, nvcc);
        if (!str_list_has(*real_paths, real)) {
            vec_push(arena, real_paths, real);
            vec_push(arena, found, working_name(arena, nvcc));
        }
    }
}

static const Variable *confining_variable(const CudaSearch *search)
{
    const Variable *own = variable_find(search->variables, "CUDA_TOOLKIT_PATH");
    return own ? own : variable_find(search->variables, "TF_CUDA_PATHS");
}

static void add_program_dirs(Arena *arena, StrList *dirs, StrList roots)
{
    for (size_t i = 0; i < roots.count; i++)
        places_add(arena, dirs, roots.items[i], "bin . Library/bin");
}

static StrList program_dirs(Arena *arena, const CudaSearch *search)
{
    StrList dirs = {0};
    const Variable *confining = confining_variable(search);
    if (confining) {
        const char *name = str_cstr(arena, confining->name);
        add_program_dirs(arena, &dirs, places_of_variable(arena, search, name));
        return dirs;
    }
    add_program_dirs(arena, &dirs, places_of_variable(arena, search, "CUDA_HOME"));
    add_program_dirs(arena, &dirs, places_of_variable(arena, search, "CUDA_PATH"));
    for (Str rest = variables_value(search->variables, "PATH"), dir;
         str_next(&rest, os_path_list_separator(), &dir);) {
        if (path_is_absolute(dir))
            places_add(arena, &dirs, dir, ".");
    }
    add_program_dirs(arena, &dirs, places_roots(arena, search));
    return dirs;
}

StrList cuda_nvcc_candidates(Arena *arena, const CudaSearch *search)
{
    StrList dirs = program_dirs(arena, search), found = {0}, real_paths = {0};
    for (size_t i = 0; i < dirs.count; i++)
        add_nvcc(arena, &found, &real_paths, dirs.items[i]);
    return found;
}

static Str after(Str text, Str marker)
{
    size_t at = str_find(text, marker);
    return at == STR_NPOS ? STR("") : str_skip(text, at + marker.len);
}

static bool read_release(Arena *arena, Str nvcc, Release *out, Diag *err)
{
    Str argv[] = {nvcc, STR("--version")};
    ProbeOutput output;
    if (!probe_run(arena, (StrList){argv, ARRAY_LEN(argv)}, TIMEOUT_S, &output, err))
        return false;
    Str text = after(after(output.out, STR("release ")), STR(", V"));
    *out = release_take(&text);
    if (out->count >= 2)
        return true;
    diag_set(err, "cuda-toolkit-broken", NO_LOC, STR_FMT " --version states no release",
             STR_ARG(nvcc));
    Str said = str_trim(output.err.len ? output.err : output.out);
    return said.len && diag_note(err, NO_LOC, "it says: " STR_FMT, STR_ARG(said));
}

static Str first_with(Arena *arena, StrList dirs, Str name)
{
    for (size_t i = 0; i < dirs.count; i++) {
        if (fs_kind(path_join(arena, dirs.items[i], name)) == OS_KIND_FILE)
            return dirs.items[i];
    }
    return STR("");
}

static void lay_out(Arena *arena, Str program_dir, CudaToolkit *toolkit)
{
    toolkit->root = str_copy(arena, path_dirname(path_normalize(arena, program_dir)));
    StrList headers = places_of_headers(arena, (StrList){&toolkit->root, 1}), devices = {0};
    toolkit->include_dir = first_with(arena, headers, STR("cuda.h"));
    places_add(arena, &devices, toolkit->root,
               "nvvm/libdevice lib/nvidia-cuda-toolkit/libdevice share/cuda");
    toolkit->libdevice_dir = devices.count ? devices.items[0] : STR("");
}

/* For a wrapper such as ccache. Asked for a file that it cannot take, nvcc only prints its set-up.
 */
static Str real_program_dir(Arena *arena, Str nvcc)
{
    Str argv[] = {nvcc, STR("-v"), STR("no-such-file")}, dir = {0}, rest;
    ProbeOutput output;
    Diag ignored;
    if (probe_run(arena, (StrList){argv, ARRAY_LEN(argv)}, TIMEOUT_S, &output, &ignored))
        str_cut(after(output.err, STR("#$ _HERE_=")), '\n', &dir, &rest);
    return str_trim(dir);
}

Str cuda_toolkit_program_dir(Arena *arena, const CudaToolkit *toolkit)
{
    Str dir = real_program_dir(arena, toolkit->nvcc);
    return path_is_absolute(dir) ? dir : path_dirname(toolkit->nvcc);
}

static bool check_header(Arena *arena, const CudaToolkit *toolkit, Diag *err)
{
    if (!toolkit->include_dir.len) {
        diag_set(err, "cuda-toolkit-broken", NO_LOC, "the toolkit of " STR_FMT " has no cuda.h",
                 STR_ARG(toolkit->nvcc));
        return diag_fix(err, "install the CUDA runtime's headers: cuda-cudart-dev with conda or "
                             "from NVIDIA, nvidia-cuda-runtime with pip");
    }
    Str header = path_join(arena, toolkit->include_dir, STR("cuda.h")), text;
    int64_t number;
    if (!fs_read(arena, header, &text, err))
        return false;
    if (!macro_number(text, "CUDA_VERSION", &number))
        return diag_set(err, "cuda-toolkit-broken", NO_LOC, "%s does not define CUDA_VERSION",
                        header.ptr);
    Release stated = places_cuda_release(number);
    if (release_starts_with(toolkit->release, stated))
        return true;
    diag_set(err, "cuda-version-mismatch", NO_LOC, STR_FMT " is CUDA %s, but %s is CUDA %s",
             STR_ARG(toolkit->nvcc), release_text(arena, toolkit->release).ptr, header.ptr,
             release_text(arena, stated).ptr);
    return diag_fix(err, "install nvcc and the CUDA runtime from one release");
}

bool cuda_toolkit_probe(Arena *arena, Str nvcc, CudaToolkit *out, Diag *err)
{
    *out = (CudaToolkit){.nvcc = nvcc};
    if (!read_release(arena, nvcc, &out->release, err))
        return false;
    lay_out(arena, path_dirname(nvcc), out);
    Str real_dir = out->include_dir.len ? STR("") : real_program_dir(arena, nvcc);
    if (path_is_absolute(real_dir)) {
        lay_out(arena, real_dir, out);
        out->nvcc = path_join(arena, real_dir, path_basename(nvcc));
    }
    return check_header(arena, out, err);
}

static bool fail_not_found(Arena *arena, const CudaSearch *search, Diag *err)
{
    const Variable *confining = confining_variable(search);
    if (confining)
        diag_set(err, "cuda-not-found", confining->loc, "there is no nvcc under %s",
                 variable_text(arena, confining).ptr);
    else
        diag_set(err, "cuda-not-found", NO_LOC,
                 "there is no nvcc on PATH, or in any usual place of a CUDA toolkit");
    return diag_fix(err, "set CUDA_TOOLKIT_PATH to the folder that has bin/nvcc; of pip's wheels, "
                         "only those of CUDA 13 and later have one");
}

typedef VEC(CudaToolkit) CudaToolkits;

static bool fail_other_release(Arena *arena, const CudaSearch *search, CudaToolkits others,
                               Diag *err)
{
    const Variable *asked = variable_find(search->variables, "TF_CUDA_VERSION");
    const CudaToolkit *first = &others.items[0];
    diag_set(err, "cuda-version-mismatch", asked->loc, "%s, but " STR_FMT " is CUDA %s",
             variable_text(arena, asked).ptr, STR_ARG(first->nvcc),
             release_text(arena, first->release).ptr);
    for (size_t i = 1; i < others.count; i++)
        diag_note(err, NO_LOC, STR_FMT " is CUDA %s", STR_ARG(others.items[i].nvcc),
                  release_text(arena, others.items[i].release).ptr);
    return diag_fix(err, "set TF_CUDA_VERSION=%s, or set CUDA_TOOLKIT_PATH to another toolkit",
                    release_text(arena, release_first(first->release, 2)).ptr);
}

bool cuda_toolkit_find(Arena *arena, const CudaSearch *search, CudaToolkit *out, Diag *err)
{
    Release wanted;
    if (!places_wanted_release(search, "TF_CUDA_VERSION", &wanted, err))
        return false;
    StrList candidates = cuda_nvcc_candidates(arena, search);
    CudaToolkits others = {0};
    Diag first_fault = {0}, fault;
    for (size_t i = 0; i < candidates.count; i++) {
        if (!cuda_toolkit_probe(arena, candidates.items[i], out, &fault))
            first_fault = first_fault.name ? first_fault : fault;
        else if (release_starts_with(out->release, wanted))
            return true;
        else
            vec_push(arena, &others, *out);
    }
    if (others.count)
        return fail_other_release(arena, search, others, err);
    if (!first_fault.name)
        return fail_not_found(arena, search, err);
    *err = first_fault;
    const Variable *confining = confining_variable(search);
    return confining && diag_locate(err, confining->loc);
}
