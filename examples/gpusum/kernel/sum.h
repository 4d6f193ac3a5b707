#ifndef GPUSUM_KERNEL_SUM_H
#define GPUSUM_KERNEL_SUM_H

#include <stdexcept>
#include <vector>

struct NoGpu : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// Throws NoGpu, or std::runtime_error for any other fault of CUDA or NCCL.
float sum_of_squares(const std::vector<float> &values);

// 21803 is 2.18.3. It needs no GPU.
int nccl_version();

#endif
