/* Finding the CUDA toolkit and the libraries that go with it, as NVIDIA's installer, Debian,
 * Ubuntu, conda, pip and Windows lay them out. Versions are read from the files.
 *
 * TensorFlow's variables steer the search. One that names a folder confines it to that folder, and
 * one that names a version must match by whole parts. An error points to the variable's rc line. */
#ifndef THYME_PROBE_CUDA_H
#define THYME_PROBE_CUDA_H

#include "probe/compiler.h"
#include "probe/cuda_capability.h"
#include "probe/variables.h"

typedef struct {
    const Variables *variables;
    StrList site_dirs; /* Python's, where pip puts NVIDIA's wheels; may be empty */
} CudaSearch;

typedef struct {
    Str root; /* the folder above nvcc's, or that CUDA_TOOLKIT_PATH names */
    Str nvcc;
    Release release; /* nvcc's: 12.9.86 */
    Str include_dir; /* holds a cuda.h of that release */
    Str libdevice_dir;
} CudaToolkit;

/* Each nvcc that the search reaches, the likeliest first. Runs nothing. */
StrList cuda_nvcc_candidates(Arena *arena, const CudaSearch *search);

MUST_USE bool cuda_toolkit_probe(Arena *arena, Str nvcc, CudaToolkit *out, Diag *err);

/* The first candidate that is whole and matches TF_CUDA_VERSION. The error is "cuda-not-found" if
 * there is none at all, and "cuda-version-mismatch" if there are only others. */
MUST_USE bool cuda_toolkit_find(Arena *arena, const CudaSearch *search, CudaToolkit *out,
                                Diag *err);

/* The folder of the nvcc that does the work, where `toolkit->nvcc` is a script that starts it. */
Str cuda_toolkit_program_dir(Arena *arena, const CudaToolkit *toolkit);

/* What nvcc can make machine code for, in rising order. */
MUST_USE bool cuda_capabilities_supported(Arena *arena, const CudaToolkit *toolkit,
                                          Capabilities *out, Diag *err);

/* Those of this machine's GPUs, in rising order. Empty with no GPU or no driver. */
Capabilities cuda_capabilities_present(Arena *arena, const CudaSearch *search,
                                       const CudaToolkit *toolkit);

/* The major versions (for MSVC, _MSC_VER) that the toolkit takes as its host compiler. */
typedef struct {
    unsigned oldest, newest; /* both 0 if the toolkit states none */
    Loc stated_at;           /* in crt/host_config.h */
} HostBounds;

HostBounds cuda_host_bounds(const CudaToolkit *toolkit, CompilerKind kind);

/* Fails with "cuda-host-compiler", naming both sides. The error has no place and no fix. */
MUST_USE bool cuda_check_host(const CudaToolkit *toolkit, const Compiler *host, Diag *err);

/* A GCC, or else a Clang, in `search_path` that the toolkit takes, such as gcc-12. */
bool cuda_find_host(Arena *arena, const CudaToolkit *toolkit, Str search_path, Compiler *out);

typedef enum {
    CUDA_RUNTIME,
    CUDA_CUPTI,
    CUDA_CUBLAS,
    CUDA_CUSOLVER,
    CUDA_CURAND,
    CUDA_CUFFT,
    CUDA_CUSPARSE,
    CUDA_CUDNN,
    CUDA_NCCL,
    CUDA_TENSORRT,
    CUDA_PART_COUNT
} CudaPart;

typedef struct {
    const char *title;     /* "cuDNN" */
    const char *stem;      /* "cudnn", of libcudnn.so */
    const char *header;    /* "cudnn.h" */
    const char *headers;   /* those that may state the version, with spaces between */
    const char *macros;    /* of the version's parts, with spaces between */
    const char *version;   /* the variable that asks for a version, or NULL */
    const char *install;   /* the variable that names its folders, or NULL */
    const char *header_in; /* the variable that names its header's folder, or NULL */
} CudaPartInfo;

const CudaPartInfo *cuda_part_info(CudaPart part);

typedef struct {
    Str header;         /* the main one */
    Str version_header; /* the one that states the version */
    Release release;    /* unknown for the few old headers that state none */
    Str library;        /* the shared library by the name that programs load, or NAME.lib */
} CudaLibrary;

/* Looks for the header and the library apart, and takes the first pair that agree with each other
 * and with the version asked for. `toolkit` may be NULL. The error is "cuda-library-not-found" if
 * either is missing, and "cuda-version-mismatch" if no pair agrees. */
MUST_USE bool cuda_library_find(Arena *arena, const CudaSearch *search, const CudaToolkit *toolkit,
                                CudaPart part, CudaLibrary *out, Diag *err);

#endif
