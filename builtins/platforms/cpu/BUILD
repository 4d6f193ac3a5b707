# Processor architectures. "all" is for outputs that run on any.

package(default_visibility = ["//visibility:public"])

constraint_setting(name = "cpu")

[
    constraint_value(
        name = name,
        constraint_setting = ":cpu",
    )
    for name in [
        "aarch32",
        "aarch64",
        "all",
        "arm64_32",
        "arm64e",
        "armv6-m",
        "armv7",
        "armv7-m",
        "armv7e-m",
        "armv7e-mf",
        "armv7k",
        "armv8-m",
        "cortex-r52",
        "cortex-r82",
        "i386",
        "mips64",
        "ppc",
        "ppc32",
        "ppc64le",
        "riscv32",
        "riscv64",
        "s390x",
        "wasm32",
        "wasm64",
        "x86_32",
        "x86_64",
    ]
]

alias(
    name = "arm",
    actual = ":aarch32",
)

alias(
    name = "arm64",
    actual = ":aarch64",
)
