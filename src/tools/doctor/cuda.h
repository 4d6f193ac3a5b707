/* What the checks of CUDA share. They run if the build asks for CUDA from this machine. */
#ifndef THYME_TOOLS_DOCTOR_CUDA_H
#define THYME_TOOLS_DOCTOR_CUDA_H

#include "probe/cuda.h"
#include "tools/configure/project.h"
#include "tools/doctor/exam.h"

/* doctor_cuda_toolkit sets the exam's `cuda` to one, or leaves it NULL. */
typedef struct CudaFacts {
    CudaSearch search;
    CudaToolkit toolkit;
    bool has_toolkit;
    Project project;
} CudaFacts;

/* The search as it would be if that variable were not set. */
CudaSearch cuda_search_without(Arena *arena, CudaSearch search, const char *name);

#endif
