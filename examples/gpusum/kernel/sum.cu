#include "kernel/sum.h"

#include <nccl.h>

#include <memory>
#include <string>

namespace
{

constexpr unsigned kBlocks = 64, kThreads = 256;

__global__ void add_squares(const float *values, size_t count, float *total)
{
    float own = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        own += values[i] * values[i];
    atomicAdd(total, own);
}

void check(cudaError_t error)
{
    if (error != cudaSuccess)
        throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

void check(ncclResult_t result)
{
    if (result != ncclSuccess)
        throw std::runtime_error(std::string("NCCL: ") + ncclGetErrorString(result));
}

int count_gpus()
{
    int count = 0;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess)
        throw NoGpu(std::string("no usable GPU was found (") + cudaGetErrorString(error) + ")");
    return count;
}

using Memory = std::unique_ptr<float, decltype(&cudaFree)>;
using Communicator = std::unique_ptr<ncclComm, decltype(&ncclCommDestroy)>;

// Starts the kernel on the current GPU. The total is the first number of the result.
Memory start_share(const float *values, size_t count)
{
    float *memory;
    check(cudaMalloc(&memory, (1 + count) * sizeof(float)));
    Memory owned(memory, cudaFree);
    check(cudaMemset(memory, 0, sizeof(float)));
    check(cudaMemcpy(memory + 1, values, count * sizeof(float), cudaMemcpyHostToDevice));
    add_squares<<<kBlocks, kThreads>>>(memory + 1, count, memory);
    check(cudaGetLastError());
    return owned;
}

} // namespace

float sum_of_squares(const std::vector<float> &values)
{
    int gpus = count_gpus();
    std::vector<ncclComm_t> handles(gpus);
    check(ncclCommInitAll(handles.data(), gpus, nullptr));
    std::vector<Communicator> communicators;
    for (ncclComm_t handle : handles)
        communicators.emplace_back(handle, ncclCommDestroy);

    std::vector<Memory> shares;
    for (int gpu = 0; gpu < gpus; gpu++) {
        size_t start = values.size() * gpu / gpus, end = values.size() * (gpu + 1) / gpus;
        check(cudaSetDevice(gpu));
        shares.push_back(start_share(values.data() + start, end - start));
    }

    check(ncclGroupStart());
    for (int gpu = 0; gpu < gpus; gpu++) {
        float *total = shares[gpu].get();
        check(cudaSetDevice(gpu));
        check(ncclAllReduce(total, total, 1, ncclFloat, ncclSum, handles[gpu], nullptr));
    }
    check(ncclGroupEnd());
    for (int gpu = 0; gpu < gpus; gpu++) {
        check(cudaSetDevice(gpu));
        check(cudaDeviceSynchronize());
    }

    float total;
    check(cudaMemcpy(&total, shares.back().get(), sizeof total, cudaMemcpyDeviceToHost));
    return total;
}

int nccl_version()
{
    int version;
    check(ncclGetVersion(&version));
    return version;
}
