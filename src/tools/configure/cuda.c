#include "tools/configure/cuda.h"

typedef enum { CUDA_OFF, CUDA_IF_FOUND, CUDA_IF_CHOSEN, CUDA_NEEDED } Demand;

enum { FIRST_OF_THREE_DIGITS = 100 };

static bool is_given(const Setup *setup, const char *name)
{
    return variable_find(setup->variables, name);
}

static bool part_is_asked(Setup *setup, CudaPart part)
{
    const CudaPartInfo *info = cuda_part_info(part);
    bool by_name = is_given(setup, info->version) || is_given(setup, info->install) ||
                   is_given(setup, info->header_in);
    return part == CUDA_TENSORRT ? setup_switch(setup, "TF_NEED_TENSORRT", by_name) : by_name;
}

/* A workspace with a `cuda` config also builds without CUDA, so that is the user's choice. */
static Demand demand_of(Setup *setup)
{
    if (is_given(setup, "TF_NEED_CUDA"))
        return setup_switch(setup, "TF_NEED_CUDA", false) ? CUDA_NEEDED : CUDA_OFF;
    bool is_asked = is_given(setup, "CUDA_TOOLKIT_PATH") || is_given(setup, "TF_CUDA_VERSION") ||
                    is_given(setup, "TF_CUDA_COMPUTE_CAPABILITIES");
    for (CudaPart part = 0; part < CUDA_PART_COUNT; part++)
        is_asked |= part_is_asked(setup, part);
    if (is_asked)
        return CUDA_NEEDED;
    if (setup->project.search != SEARCH_NONE || project_has_config(&setup->project, "cuda"))
        return CUDA_IF_CHOSEN;
    return setup->project.uses_rules_cuda ? CUDA_NEEDED : CUDA_IF_FOUND;
}

/* Gives false if the user chooses none. */
static bool choose_toolkit(Setup *setup, Demand demand, CudaChoice *choice)
{
    Arena *arena = setup->arena;
    if (!setup->request->choose || is_given(setup, "TF_CUDA_VERSION"))
        return demand != CUDA_IF_CHOSEN;
    StrList candidates = cuda_nvcc_candidates(arena, &choice->search), answers = {0};
    VEC(CudaToolkit) toolkits = {0};
    if (demand == CUDA_IF_CHOSEN)
        vec_push(arena, &answers, STR("none"));
    for (size_t i = 0; i < candidates.count; i++) {
        CudaToolkit toolkit;
        Diag ignored;
        if (!cuda_toolkit_probe(arena, candidates.items[i], &toolkit, &ignored))
            continue;
        Str answer = str_format(arena, "CUDA %s in " STR_FMT,
                                release_text(arena, toolkit.release).ptr, STR_ARG(toolkit.root));
        if (!str_list_has(answers, answer)) {
            vec_push(arena, &answers, answer);
            vec_push(arena, &toolkits, toolkit);
        }
    }
    if (answers.count < 2)
        return true;
    size_t index = setup->request->choose(STR("Which CUDA toolkit should be used?"), answers);
    if (demand == CUDA_IF_CHOSEN && index-- == 0)
        return false;
    choice->toolkit = toolkits.items[index];
    return true;
}

static bool choose_host(Setup *setup, CudaChoice *choice, Diag *err)
{
    const char *name = choice->with_clang ? "CLANG_CUDA_COMPILER_PATH" : "GCC_HOST_COMPILER_PATH";
    Str search_path = variables_value(setup->variables, "PATH");
    Str asked = variables_value(setup->variables, name);
    if (choice->with_clang && !asked.len)
        asked = STR("clang");
    if (!asked.len && setup_on_windows())
        return true;

    choice->host = setup->compiler;
    if (asked.len && !compiler_probe(setup->arena, asked, search_path, &choice->host, err))
        return diag_fix(err, "set %s to a compiler", name);
    /* Clang compiles for the GPU itself, so nvcc's limits do not bind it. */
    if (choice->with_clang ||
        (choice->host.path.len && cuda_check_host(&choice->toolkit, &choice->host, err)))
        return true;
    if (!choice->host.path.len)
        diag_set(err, "compiler-not-found", NO_LOC,
                 "nvcc needs GCC or Clang, and PATH has neither");

    Compiler other;
    if (!cuda_find_host(setup->arena, &choice->toolkit, search_path, &other)) {
        unsigned newest = cuda_host_bounds(&choice->toolkit, COMPILER_GCC).newest;
        return newest ? diag_fix(err, "install g++-%u, or use a newer toolkit", newest)
                      : diag_fix(err, "install g++");
    }
    if (asked.len)
        return diag_fix(err, "set %s=" STR_FMT, name, STR_ARG(other.path));
    choice->host = other;
    return true;
}

static bool check_capabilities(Setup *setup, const CudaChoice *choice, Capabilities supported,
                               const Variable *asked, Diag *err)
{
    Arena *arena = setup->arena;
    for (size_t i = 0; i < choice->capabilities.count; i++) {
        Capability wanted = choice->capabilities.items[i];
        if (wanted.suffix && !cuda_rules_take_names(setup)) {
            diag_set(err, "bad-compute-capability", NO_LOC,
                     "the workspace's rules take only X.Y, and so not " STR_FMT,
                     STR_ARG(wanted.spelling));
            return diag_fix(err, "leave out the letter at its end");
        }
        if (capabilities_have(supported, wanted))
            continue;
        Str source = asked ? variable_text(arena, asked) : STR("this machine's GPU");
        diag_set(err, "compute-capability-unsupported", NO_LOC,
                 "CUDA %s cannot compile for " STR_FMT ", which %s asks for",
                 release_text(arena, release_first(choice->toolkit.release, 2)).ptr,
                 STR_ARG(wanted.spelling), source.ptr);
        diag_note(err, NO_LOC, STR_FMT " compiles for %s", STR_ARG(choice->toolkit.nvcc),
                  capabilities_summary(arena, supported).ptr);
        return diag_fix(err, "set TF_CUDA_COMPUTE_CAPABILITIES to some of those, or use %s toolkit",
                        wanted.number < supported.items[0].number ? "an older" : "another");
    }
    return true;
}

/* Machine code for each, and PTX for the newest, which later GPUs compile when they load it.
 * TensorFlow's rules know only two digits. */
static Capabilities all_of(Setup *setup, Capabilities supported)
{
    Capabilities all = {0};
    for (size_t i = 0; i < supported.count; i++) {
        Capability each = supported.items[i];
        if (!each.suffix &&
            (each.number < FIRST_OF_THREE_DIGITS || setup->project.search == SEARCH_NONE))
            vec_push(setup->arena, &all, each);
    }
    if (all.count)
        vec_last(&all).with_ptx = true;
    return all;
}

static bool choose_capabilities(Setup *setup, CudaChoice *choice, Diag *err)
{
    Arena *arena = setup->arena;
    const Variable *asked = variable_find(setup->variables, "TF_CUDA_COMPUTE_CAPABILITIES");
    Capabilities supported;
    if (!cuda_capabilities_supported(arena, &choice->toolkit, &supported, err))
        return false;
    if (asked && !capabilities_parse(arena, asked->value, &choice->capabilities, err))
        return diag_note(err, NO_LOC, "in %s", variable_text(arena, asked).ptr);
    if (!asked)
        choice->capabilities = cuda_capabilities_present(arena, &choice->search, &choice->toolkit);
    const char *reason = asked ? "" : " (this machine's GPUs)";
    if (!choice->capabilities.count) {
        choice->capabilities = all_of(setup, supported);
        reason = " (all of the toolkit's, as no GPU is here)";
    }
    if (!check_capabilities(setup, choice, supported, asked, err))
        return false;

    StrList names = {0};
    for (size_t i = 0; i < choice->capabilities.count; i++)
        vec_push(arena, &names, capability_dotted(arena, choice->capabilities.items[i]));
    Found *row = setup_row(setup, "Capabilities");
    row->is_used = true;
    row->remark = str_format(arena, "%s%s", str_join(arena, names, STR(" ")).ptr, reason);
    return true;
}

/* TensorFlow's rules take NCCL 1 to mean the one that they download. */
static bool builds_own_nccl(const Setup *setup)
{
    Release asked = release_parse(variables_value(setup->variables, "TF_NCCL_VERSION"));
    return asked.part[0] == 1 && project_mentions(setup->project.nccl_rule, "nccl_archive");
}

static void find_part(Setup *setup, CudaChoice *choice, CudaPart part)
{
    const CudaPartInfo *info = cuda_part_info(part);
    Loc used_at = project_use_of(&setup->project, part == CUDA_TENSORRT ? "tensorrt" : info->stem);
    bool is_needed = used_at.line || part == CUDA_RUNTIME || part_is_asked(setup, part) ||
                     cuda_rules_need(&setup->project, part);
    bool is_declined = part == CUDA_NCCL && builds_own_nccl(setup);
    if (part == CUDA_TENSORRT && !is_needed)
        is_declined = is_given(setup, "TF_NEED_TENSORRT") || setup->project.search != SEARCH_NONE;

    CudaLibrary found;
    Diag err;
    bool is_found = !is_declined && cuda_library_find(setup->arena, &choice->search,
                                                      &choice->toolkit, part, &found, &err);
    if (is_found) {
        choice->parts[part] = found;
        Found *row = setup_row(setup, info->title);
        row->version = release_text(setup->arena, found.release);
        setup_row_path(setup, row, found.header);
        setup_row_path(setup, row, found.library);
        return;
    }
    bool is_absent = !is_declined && !strcmp(err.name, "cuda-library-not-found");
    if (!is_declined && used_at.line)
        diag_note(&err, used_at, "a target depends on it here");
    if (!is_declined && (is_needed || !is_absent))
        finding_adopt(setup->findings, is_needed ? SEVERITY_ERROR : SEVERITY_WARNING, &err);
    if (is_needed || info->install || part == CUDA_CUPTI)
        setup_row(setup, info->title)->remark = is_absent ? STR("not found") : STR("not used");
}

static void add_toolkit_rows(Setup *setup, const CudaChoice *choice)
{
    Found *row = setup_row(setup, "CUDA");
    row->version = release_text(setup->arena, choice->toolkit.release);
    setup_row_path(setup, row, choice->toolkit.nvcc);
    if (!choice->host.path.len)
        return;
    row = setup_row(setup, "Host compiler");
    row->version = str_format(setup->arena, "%s %s", compiler_kind_name(choice->host.kind),
                              release_text(setup->arena, choice->host.release).ptr);
    setup_row_path(setup, row, choice->host.path);
}

static void go_without(Setup *setup, Demand demand, Str remark)
{
    setup_row(setup, "CUDA")->remark = remark;
    if (demand == CUDA_OFF)
        setup_variable(setup, "TF_NEED_CUDA", STR("0"));
}

/* The rules then take a ready description of another machine, and probe nothing. */
static void use_ready_repository(Setup *setup, bool with_clang)
{
    static const char *const names[] = {"TF_CUDA_CONFIG_REPO", "TF_CUDA_VERSION",
                                        "TF_CUDNN_VERSION", "TF_NCCL_VERSION",
                                        "TF_CUDA_COMPUTE_CAPABILITIES"};
    setup->uses_cuda = true;
    Found *row = setup_row(setup, "CUDA");
    row->is_used = true;
    row->remark = STR("as TF_CUDA_CONFIG_REPO describes it");
    cuda_write_configs(setup, with_clang, false);
    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        if (is_given(setup, names[i]))
            setup_variable(setup, names[i], variables_value(setup->variables, names[i]));
    }
}

/* False if the step ends here. A toolkit that nobody asked for is no reason to fail. */
static bool find_tools(Setup *setup, Demand demand, CudaChoice *choice)
{
    Diag err;
    bool is_found = cuda_toolkit_find(setup->arena, &choice->search, &choice->toolkit, &err);
    if (is_found && !choose_toolkit(setup, demand, choice)) {
        go_without(setup, demand,
                   str_format(setup->arena, "off; --cuda would use " STR_FMT,
                              STR_ARG(choice->toolkit.nvcc)));
        return false;
    }
    bool has_host = is_found && choose_host(setup, choice, &err);
    if (has_host)
        return true;
    bool is_absent = !strcmp(err.name, "cuda-not-found");
    if (demand == CUDA_NEEDED && setup->project.uses_rules_cuda && !is_given(setup, "TF_NEED_CUDA"))
        diag_note(&err, NO_LOC, "the workspace uses rules_cuda; --nocuda configures it without");
    if (demand == CUDA_NEEDED || !is_absent)
        finding_adopt(setup->findings, demand == CUDA_NEEDED ? SEVERITY_ERROR : SEVERITY_WARNING,
                      &err);
    choice->host = (Compiler){0};
    if (is_found && demand == CUDA_NEEDED)
        return true;
    go_without(setup, demand, is_absent ? STR("not found") : STR("not used"));
    return false;
}

void configure_cuda(Setup *setup)
{
    Demand demand = demand_of(setup);
    CudaChoice choice = {{setup->variables, setup->python.site_dirs}};
    if (demand == CUDA_OFF) {
        go_without(setup, demand, STR("off"));
        return;
    }
    choice.with_clang = setup_switch(setup, "TF_CUDA_CLANG", false);
    if (choice.with_clang && !project_has_config(&setup->project, "cuda_clang")) {
        Finding *finding = finding_add(
            setup->findings, FINDING_CONFIGURE_UNSUPPORTED, NO_LOC, STR("TF_CUDA_CLANG"),
            "TF_CUDA_CLANG is set, but the workspace has no config 'cuda_clang'");
        diag_fix(&finding->diag, "unset it, to compile with nvcc");
    }
    if (demand == CUDA_NEEDED && is_given(setup, "TF_CUDA_CONFIG_REPO")) {
        use_ready_repository(setup, choice.with_clang);
        return;
    }
    if (!find_tools(setup, demand, &choice))
        return;

    setup->uses_cuda = true;
    add_toolkit_rows(setup, &choice);
    Diag err;
    if (!choose_capabilities(setup, &choice, &err))
        setup_fail(setup, &err);
    for (CudaPart part = 0; part < CUDA_PART_COUNT; part++)
        find_part(setup, &choice, part);
    cuda_rules_check(setup, &choice);
    if (!setup_failed(setup))
        cuda_write_values(setup, &choice);
    if (!setup_failed(setup) && setup_on_windows())
        cuda_write_dll_path(setup, &choice);
    if (!setup_failed(setup))
        cuda_rules_try(setup, &choice);
}
