/* The CUDA step in its parts: cuda.c chooses the files, cuda_rules.c holds them against the
 * workspace's own rules, and cuda_values.c words them for those rules. */
#ifndef THYME_TOOLS_CONFIGURE_CUDA_H
#define THYME_TOOLS_CONFIGURE_CUDA_H

#include "probe/cuda.h"
#include "tools/configure/setup.h"

typedef struct {
    CudaSearch search;
    CudaToolkit toolkit;
    Compiler host; /* zeroed on Windows, where nvcc finds MSVC */
    bool with_clang;
    Capabilities capabilities;
    CudaLibrary parts[CUDA_PART_COUNT]; /* `library` is empty for one that is not used */
} CudaChoice;

/* Whether the workspace's rules fail without that part. */
bool cuda_rules_need(const Project *project, CudaPart part);

/* Whether they take `sm_75` and `compute_75`, besides `7.5`. */
bool cuda_rules_take_names(const Setup *setup);

/* Reports each file that the rules would miss or misread. */
void cuda_rules_check(Setup *setup, const CudaChoice *choice);

/* Runs the workspace's find_cuda_config.py with the variables that were written. */
void cuda_rules_try(Setup *setup, const CudaChoice *choice);

/* Writes the variables, making roots of links where the rules need them. */
void cuda_write_values(Setup *setup, const CudaChoice *choice);

/* Writes the lines that turn the workspace's CUDA configs on. */
void cuda_write_configs(Setup *setup, bool with_clang, bool with_tensorrt);

/* Puts the folders of its DLLs on the PATH of actions and tests, as far as they are not. */
void cuda_write_dll_path(Setup *setup, const CudaChoice *choice);

#endif
