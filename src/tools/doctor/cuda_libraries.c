/* NCCL, cuDNN and the others: that each header and library is there, of the version asked for, and
 * readable by the workspace's rules. The search and the rules' limits are those of `configure`. */
#include "base/path.h"
#include "plan/expand.h"
#include "tools/configure/cuda.h"
#include "tools/doctor/cuda.h"
#include "tools/doctor/fixes.h"

static bool is_wanted(const Exam *exam, CudaPart part)
{
    const Variables *variables = &exam->variables;
    const CudaPartInfo *info = cuda_part_info(part);
    const Project *project = &exam->cuda->project;
    if (part == CUDA_TENSORRT && variable_find(variables, "TF_NEED_TENSORRT"))
        return str_is(variables_value(variables, "TF_NEED_TENSORRT"), "1");
    /* TensorFlow's rules build NCCL themselves, unless a version from 2 on is asked for. */
    if (part == CUDA_NCCL && project_mentions(project->nccl_rule, "nccl_archive"))
        return release_parse(variables_value(variables, info->version)).part[0] >= 2;
    return variable_find(variables, info->version) || variable_find(variables, info->install) ||
           variable_find(variables, info->header_in) || cuda_rules_need(project, part);
}

static bool find_without(Exam *exam, CudaPart part, const char *name, CudaLibrary *found)
{
    Diag ignored;
    CudaSearch search = cuda_search_without(exam->arena, exam->cuda->search, name);
    return variable_find(&exam->variables, name) &&
           cuda_library_find(exam->arena, &search,
                             exam->cuda->has_toolkit ? &exam->cuda->toolkit : NULL, part, found,
                             &ignored);
}

/* Offers what a search finds with one of the variables left out. */
static void offer_other(Exam *exam, CudaPart part, Finding *f)
{
    const CudaPartInfo *info = cuda_part_info(part);
    CudaLibrary found;
    if (find_without(exam, part, info->header_in, &found)) {
        fix_set_variable(exam, f, "", info->header_in, path_dirname(found.header));
    } else if (find_without(exam, part, info->version, &found) && found.release.count) {
        unsigned parts = release_parse(variables_value(&exam->variables, info->version)).count;
        fix_set_variable(exam, f, "install that version, or ", info->version,
                         release_text(exam->arena, release_first(found.release, MAX(parts, 1))));
    } else if (find_without(exam, part, info->install, &found)) {
        diag_fix(&f->diag, "it is at " STR_FMT "; to write the values for that, run",
                 STR_ARG(found.library));
        finding_paste(f, NO_LOC, "thyme configure --cuda");
    }
}

/* Rules that have run, and have found their files, have had the last word. */
static bool rules_are_content(const Exam *exam)
{
    StrList repositories = {0};
    if (exam->plan && !exam->analysis_faults && exam->cuda->project.search != SEARCH_NONE)
        plan_flatten_strings(exam->arena, exam->plan, plan_info(exam->plan)->repositories,
                             &repositories);
    return str_list_has(repositories, STR("local_config_cuda"));
}

void doctor_cuda_libraries(Exam *exam)
{
    CudaFacts *cuda = exam->cuda;
    if (!cuda)
        return;
    bool is_settled = rules_are_content(exam);
    CudaChoice choice = {cuda->search, cuda->toolkit};
    for (CudaPart part = cuda->has_toolkit ? 0 : CUDA_CUDNN; part < CUDA_PART_COUNT; part++) {
        Diag err;
        if (!is_wanted(exam, part) ||
            cuda_library_find(exam->arena, &cuda->search, cuda->has_toolkit ? &cuda->toolkit : NULL,
                              part, &choice.parts[part], &err))
            continue;
        choice.parts[part] = (CudaLibrary){0};
        if (!is_settled || part >= CUDA_NCCL)
            offer_other(exam, part, finding_adopt(exam->findings, SEVERITY_ERROR, &err));
    }
    if (!is_settled) {
        Setup setup = {exam->arena, .variables = &exam->variables, .project = cuda->project,
                       .findings = exam->findings};
        cuda_rules_check(&setup, &choice);
    }
}
