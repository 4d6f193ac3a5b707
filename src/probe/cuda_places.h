/* The folders in which CUDA's files are looked for. For the cuda_*.c files only. */
#ifndef THYME_PROBE_CUDA_PLACES_H
#define THYME_PROBE_CUDA_PLACES_H

#include "probe/cuda.h"

/* Appends the folders that exist of those which `patterns` give below `root`, unless they are in
 * `dirs` already. Patterns have spaces between. One `*` may stand in each part of one. */
void places_add(Arena *arena, StrList *dirs, Str root, const char *patterns);

/* The folders that a variable lists with commas, or its whole value if that is a folder. */
StrList places_of_variable(Arena *arena, const CudaSearch *search, const char *name);

/* TF_CUDA_PATHS, or else wherever this machine's package managers install. */
StrList places_roots(Arena *arena, const CudaSearch *search);

StrList places_of_headers(Arena *arena, StrList roots);
StrList places_of_libraries(Arena *arena, StrList roots);

/* The version that the variable asks for, which is unknown if it is unset. */
MUST_USE bool places_wanted_release(const CudaSearch *search, const char *name, Release *out,
                                    Diag *err);

/* Adds a note that lists where a search went, and returns false. */
bool places_note(StrList dirs, Diag *err);

/* 12090 is 12.9. */
Release places_cuda_release(int64_t number);

#endif
