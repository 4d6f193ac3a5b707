"""What WORKSPACE files call to set up rules_cuda. Nothing needs downloading or registering."""

load("//cuda/builtin:aliases.bzl", _cuda_toolkit = "cuda_toolkit")

cuda_toolkit = _cuda_toolkit

def rules_cuda_toolchains(toolkit_path = None, register_toolchains = False):
    """Declares the toolkit's libraries under both names that they have had."""
    for name in ["cuda", "local_cuda"]:
        if not native.existing_rule(name):
            cuda_toolkit(name = name, toolkit_path = toolkit_path)

def rules_cuda_dependencies(toolkit_path = None):
    rules_cuda_toolchains(toolkit_path)

def register_detected_cuda_toolchains():
    pass
