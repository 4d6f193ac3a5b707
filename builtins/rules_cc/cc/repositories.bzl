"""WORKSPACE set-up. Thyme's C++ rules are built in, and it detects the toolchain unasked."""

def rules_cc_dependencies():
    pass

def rules_cc_toolchains():
    pass
