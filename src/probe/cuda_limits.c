/* What a toolkit goes with: GPUs and host compilers. */
#include "base/fs.h"
#include "base/path.h"
#include "probe/cuda_places.h"
#include "probe/run.h"

enum { TIMEOUT_S = 60, OLDEST_TRIED = 4 };

/* What the program prints, or nothing if it fails. */
static Str answer(Arena *arena, Str program, const char *arguments)
{
    StrList argv = {0};
    vec_push(arena, &argv, program);
    for (Str rest = str_from(arguments), word; str_next(&rest, ' ', &word);)
        vec_push(arena, &argv, word);
    ProbeOutput output;
    Diag ignored;
    bool ok = program.len && probe_run(arena, argv, TIMEOUT_S, &output, &ignored) && !output.code;
    return ok ? output.out : STR("");
}

static void add_in_order(Arena *arena, Capabilities *list, Str spelling)
{
    Capability added;
    if (!capability_parse(spelling, &added) || capabilities_have(*list, added))
        return;
    vec_push(arena, list, added);
    for (size_t at = list->count - 1; at && list->items[at - 1].number > added.number; at--) {
        list->items[at] = list->items[at - 1];
        list->items[at - 1] = added;
    }
}

bool cuda_capabilities_supported(Arena *arena, const CudaToolkit *toolkit, Capabilities *out,
                                 Diag *err)
{
    *out = (Capabilities){0};
    for (Str rest = answer(arena, toolkit->nvcc, "--list-gpu-code"), line;
         str_next(&rest, '\n', &line);)
        add_in_order(arena, out, str_trim(line));

    /* That list came with CUDA 11.1, and leaves out the likes of sm_90a. The help quotes all. */
    bool has_list = out->count;
    for (Str rest = answer(arena, toolkit->nvcc, "--help"), word; str_next(&rest, '\'', &word);) {
        Capability quoted;
        if (capability_parse(word, &quoted) && !quoted.with_ptx && (quoted.suffix || !has_list))
            add_in_order(arena, out, word);
    }
    return out->count || diag_set(err, "cuda-toolkit-broken", NO_LOC,
                                  STR_FMT " lists no compute capability", STR_ARG(toolkit->nvcc));
}

Capabilities cuda_capabilities_present(Arena *arena, const CudaSearch *search,
                                       const CudaToolkit *toolkit)
{
    Capabilities present = {0};
    Str search_path = variables_value(search->variables, "PATH");
    Str smi = fs_which(arena, STR("nvidia-smi"), search_path);
    if (!smi.len)
        smi = fs_which(arena, STR("nvidia-smi.exe"), search_path);
    for (Str rest = answer(arena, smi, "--query-gpu=compute_cap --format=csv,noheader"), line;
         str_next(&rest, '\n', &line);)
        add_in_order(arena, &present, str_trim(line));
    if (present.count)
        return present;

    /* Drivers from before 2022 do not know that query. */
    Str demo = path_join(arena, toolkit->root, STR("extras/demo_suite/deviceQuery"));
    for (Str rest = answer(arena, demo, ""), line, label, value; str_next(&rest, '\n', &line);) {
        if (str_cut(line, ':', &label, &value) && str_find(label, STR("Capability")) != STR_NPOS)
            add_in_order(arena, &present, str_trim(value));
    }
    return present;
}

static const struct {
    const char *complaint, *macro;
} host_checks[COMPILER_KIND_COUNT] = {
    [COMPILER_GCC] = {"unsupported GNU version", "__GNUC__"},
    [COMPILER_CLANG] = {"unsupported clang version", "__clang_major__"},
    [COMPILER_MSVC] = {"unsupported Microsoft Visual Studio version", "_MSC_VER"},
};

/* Reads a condition that holds for the versions which are refused. */
static void read_bounds(Str condition, Str macro, HostBounds *bounds)
{
    for (size_t at; (at = str_find(condition, macro)) != STR_NPOS;) {
        condition = str_trim(str_skip(condition, at + macro.len));
        bool above = str_drop_prefix(&condition, STR(">"));
        if (!above && !str_drop_prefix(&condition, STR("<")))
            continue;
        bool or_equal = str_drop_prefix(&condition, STR("="));
        condition = str_trim(condition);
        Release limit = release_take(&condition);
        if (limit.part[0] && above)
            bounds->newest = limit.part[0] - or_equal;
        else if (limit.part[0])
            bounds->oldest = limit.part[0] + or_equal;
    }
}

HostBounds cuda_host_bounds(const CudaToolkit *toolkit, CompilerKind kind)
{
    HostBounds bounds = {0};
    ArenaMark scratch = scratch_begin(NULL);
    Str path = path_join(scratch.arena, toolkit->include_dir, STR("crt/host_config.h")), text;
    Diag ignored;
    if (!fs_read(scratch.arena, path, &text, &ignored))
        text = STR("");

    Str condition = {0}, line;
    for (uint32_t number = 1, condition_at = 0; str_next(&text, '\n', &line); number++) {
        if (str_starts_with(line, STR("#if"))) {
            condition = line;
            condition_at = number;
        } else if (str_starts_with(line, STR("#error")) &&
                   str_find(line, str_from(host_checks[kind].complaint)) != STR_NPOS) {
            read_bounds(condition, str_from(host_checks[kind].macro), &bounds);
            bounds.stated_at = (Loc){sym_intern(path), condition_at, 1};
            break;
        }
    }
    arena_release(scratch);
    return bounds;
}

bool cuda_check_host(const CudaToolkit *toolkit, const Compiler *host, Diag *err)
{
    HostBounds bounds = cuda_host_bounds(toolkit, host->kind);
    unsigned major = host->release.part[0];
    bool too_new = bounds.newest && major > bounds.newest;
    if (!too_new && major >= bounds.oldest)
        return true;
    Arena *arena = arena_forever();
    const char *kind = compiler_kind_name(host->kind);
    diag_set(err, "cuda-host-compiler", NO_LOC, "CUDA %s takes %s %s %u, but " STR_FMT " is %s %s",
             release_text(arena, release_first(toolkit->release, 2)).ptr, kind,
             too_new ? "up to" : "from", too_new ? bounds.newest : bounds.oldest,
             STR_ARG(host->path), kind, release_text(arena, host->release).ptr);
    return diag_note(err, bounds.stated_at, "the toolkit states its limit here");
}

bool cuda_find_host(Arena *arena, const CudaToolkit *toolkit, Str search_path, Compiler *out)
{
    static const char *const names[] = {[COMPILER_GCC] = "gcc", [COMPILER_CLANG] = "clang"};
    for (CompilerKind kind = 0; kind < ARRAY_LEN(names); kind++) {
        unsigned version = cuda_host_bounds(toolkit, kind).newest;
        for (Str name = str_from(names[kind]);; version--) {
            Diag ignored;
            if (compiler_probe(arena, name, search_path, out, &ignored) &&
                cuda_check_host(toolkit, out, &ignored))
                return true;
            if (version < OLDEST_TRIED)
                break;
            name = str_format(arena, "%s-%u", names[kind], version);
        }
    }
    return false;
}
