/* Whether the toolkit that the variables name is there, whole, and of the version asked for. */
#include "tools/doctor/cuda.h"
#include "tools/doctor/fixes.h"

CudaSearch cuda_search_without(Arena *arena, CudaSearch search, const char *name)
{
    Variables *others = ARENA_NEW(arena, Variables);
    for (size_t i = 0; i < search.variables->count; i++) {
        if (!name || !str_is(search.variables->items[i].name, name))
            vec_push(arena, others, search.variables->items[i]);
    }
    search.variables = others;
    return search;
}

static bool uses_local_cuda(const Exam *exam)
{
    static const char *const elsewhere[] = {"TF_CUDA_CONFIG_REPO", "HERMETIC_CUDA_VERSION",
                                            "HERMETIC_CUDA_COMPUTE_CAPABILITIES"};
    for (size_t i = 0; i < ARRAY_LEN(elsewhere); i++) {
        if (variable_find(&exam->variables, elsewhere[i]))
            return false;
    }
    for (size_t i = 0; i < exam->actions.count; i++) {
        if (exam_action_is(exam, exam->actions.items[i], "CudaCompile"))
            return true;
    }
    return str_is(str_trim(variables_value(&exam->variables, "TF_NEED_CUDA")), "1");
}

/* Offers what a search finds with one of the variables left out. */
static void offer_other(Exam *exam, Finding *f)
{
    Arena *arena = exam->arena;
    CudaToolkit other;
    Diag ignored;
    CudaSearch search = cuda_search_without(arena, exam->cuda->search, "TF_CUDA_VERSION");
    if (cuda_toolkit_find(arena, &search, &other, &ignored)) {
        fix_set_variable(exam, f, "install that version, or ", "TF_CUDA_VERSION",
                         release_text(arena, release_first(other.release, 2)));
        return;
    }
    search = cuda_search_without(arena, exam->cuda->search, "CUDA_TOOLKIT_PATH");
    if (cuda_toolkit_find(arena, &search, &other, &ignored))
        fix_set_variable(exam, f, "", "CUDA_TOOLKIT_PATH", other.root);
}

void doctor_cuda_toolkit(Exam *exam)
{
    if (!uses_local_cuda(exam))
        return;
    Diag err;
    CudaFacts *cuda = exam->cuda = ARENA_NEW(exam->arena, CudaFacts);
    cuda->search = (CudaSearch){&exam->variables};
    if (!project_read(exam->layout->workspace, options_rc(exam->options), &cuda->project, &err))
        cuda->project = (Project){options_rc(exam->options)};
    cuda->has_toolkit = cuda_toolkit_find(exam->arena, &cuda->search, &cuda->toolkit, &err);
    if (!cuda->has_toolkit)
        offer_other(exam, finding_adopt(exam->findings, SEVERITY_ERROR, &err));
}
