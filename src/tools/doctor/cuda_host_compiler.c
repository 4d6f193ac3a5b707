/* The compiler that nvcc is to use, against the limits that the toolkit states. */
#include "tools/doctor/cuda.h"
#include "tools/doctor/fixes.h"

#define VARIABLE "GCC_HOST_COMPILER_PATH"

void doctor_cuda_host_compiler(Exam *exam)
{
    /* Clang compiles for the GPU itself, and MSVC does not tell its version this way. */
    if (!exam->cuda || !exam->cuda->has_toolkit || str_is(exam_target_os(exam), "windows") ||
        str_is(variables_value(&exam->variables, "TF_CUDA_CLANG"), "1") ||
        str_is(variables_value(&exam->variables, "TF_NVCC_CLANG"), "1"))
        return;
    Arena *arena = exam->arena;
    const CudaToolkit *toolkit = &exam->cuda->toolkit;
    const Variable *named = variable_find(&exam->variables, VARIABLE);
    Str search_path = variables_value(&exam->variables, "PATH");
    /* Without TensorFlow's rules, nvcc gets the compiler of the C++ toolchain. */
    if (!named && exam->cuda->project.search == SEARCH_NONE)
        named = variable_find(&exam->variables, "CC");
    Compiler host;
    Diag err;
    if (compiler_probe(arena, named ? named->value : STR("gcc"), search_path, &host, &err) &&
        cuda_check_host(toolkit, &host, &err))
        return;
    diag_locate(&err, named ? named->loc : NO_LOC);
    Finding *f = finding_adopt(exam->findings, SEVERITY_ERROR, &err);
    if (cuda_find_host(arena, toolkit, search_path, &host))
        fix_set_variable(exam, f, "", VARIABLE, host.path);
    else
        diag_fix(&f->diag, "install g++-%u and name it in " VARIABLE ", or use a newer toolkit",
                 cuda_host_bounds(toolkit, COMPILER_GCC).newest);
}
