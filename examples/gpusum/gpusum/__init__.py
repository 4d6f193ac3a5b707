"""A sum of squares on all of this machine's GPUs."""

try:
    from gpusum._op import NoGpuError, nccl_version, sum_of_squares
except ImportError as error:
    if "libnccl" in str(error):
        raise ImportError("gpusum needs NCCL: install gpusum[cu12] or gpusum[cu13]") from error
    raise

__all__ = ["NoGpuError", "nccl_version", "sum_of_squares"]
