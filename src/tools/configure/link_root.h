/* Folders of links that show scattered CUDA files in the layout of NVIDIA's installer, for rules
 * that know no other. Each lies below `parent` under a name made from its content, so a new one
 * never disturbs a build that uses an older one. */
#ifndef THYME_TOOLS_CONFIGURE_LINK_ROOT_H
#define THYME_TOOLS_CONFIGURE_LINK_ROOT_H

#include "tools/configure/cuda.h"

/* bin, nvvm, include, lib64 and extras/CUPTI. Its nvcc takes its headers from there. */
MUST_USE bool link_root_of_toolkit(Str parent, const CudaChoice *choice, Str *root, Diag *err);

/* include and lib. */
MUST_USE bool link_root_of_library(Str parent, const CudaLibrary *library, Str *root, Diag *err);

#endif
