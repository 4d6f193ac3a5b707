"""python -m gpusum NUMBER...: prints the sum of their squares, or exits with 3 without a GPU."""

import sys

import gpusum


def main() -> int:
    try:
        print(gpusum.sum_of_squares([float(word) for word in sys.argv[1:]]))
    except gpusum.NoGpuError as error:
        print(f"gpusum: the kernel was not run: {error}", file=sys.stderr)
        return 3
    return 0


sys.exit(main())
