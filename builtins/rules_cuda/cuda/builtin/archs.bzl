"""nvcc's flags for the GPUs to compile for."""

def _gencode(virtual, codes):
    return ["-gencode=arch=%s,code=%s" % (virtual, code) for code in codes]

def _number(name, spec):
    kind, _, number = name.partition("_")
    digits = number.rstrip("af")
    if kind not in ["compute", "sm", "lto"] or not digits.isdigit():
        fail("'%s' in '%s' is not a CUDA architecture; write sm_80, or compute_80:sm_80,compute_80" % (name, spec))
    return int(digits)

def flags_of_archs(specs):
    """Reads rules_cuda's spelling: [VIRTUAL:]CODE,CODE with `;` between, `native` or `all`."""
    flags = []
    for spec in [spec.strip() for text in specs for spec in text.split(";") if spec.strip()]:
        if spec in ["native", "all", "all-major"]:
            flags.append("-arch=" + spec)
            continue
        virtual, _, listed = spec.rpartition(":")
        codes = listed.split(",")
        oldest = sorted([(_number(code, spec), code) for code in codes])[0][1]
        virtual = virtual or "compute_" + oldest.partition("_")[2]
        _number(virtual, spec)
        flags += _gencode(virtual, codes)
    return flags

def flags_of_capabilities(capabilities):
    """Reads TensorFlow's spelling, where all but `sm_75` ask for PTX besides machine code."""
    flags = []
    for capability in capabilities:
        number = capability.removeprefix("sm_").removeprefix("compute_").replace(".", "")
        if not number.rstrip("af").isdigit():
            fail("'%s' in TF_CUDA_COMPUTE_CAPABILITIES is not a compute capability; write 7.5, sm_75 or compute_75" % capability)
        ptx = [] if capability.startswith("sm_") else ["compute_" + number]
        flags += _gencode("compute_" + number, ["sm_" + number] + ptx)
    return {flag: None for flag in flags}.keys()
