package(default_visibility = ["//visibility:public"])

# name: (operating system, processor)
CONDITIONS = {
    "darwin": ("macos", None),
    "darwin_arm64": ("macos", "arm64"),
    "darwin_arm64e": ("macos", "arm64e"),
    "darwin_x86_64": ("macos", "x86_64"),
    "freebsd": ("freebsd", None),
    "linux": ("linux", None),
    "linux_aarch64": ("linux", "aarch64"),
    "linux_mips64": ("linux", "mips64"),
    "linux_ppc": ("linux", "ppc"),
    "linux_ppc64le": ("linux", "ppc"),
    "linux_riscv64": ("linux", "riscv64"),
    "linux_s390x": ("linux", "s390x"),
    "linux_x86_64": ("linux", "x86_64"),
    "openbsd": ("openbsd", None),
    "windows": ("windows", None),
    "windows_arm64": ("windows", "arm64"),
    "windows_x64": ("windows", "x86_64"),
}

[
    config_setting(
        name = name,
        constraint_values = ["@platforms//os:" + os] + (["@platforms//cpu:" + cpu] if cpu else []),
    )
    for name, (os, cpu) in CONDITIONS.items()
]

config_setting(
    name = "windows_msvc",
    values = {"cpu": "x64_windows_msvc"},
)

config_setting(
    name = "host_windows",
    values = {"host_cpu": "x64_windows"},
)

config_setting(
    name = "remote",
    values = {"define": "EXECUTOR=remote"},
)

config_setting(
    name = "debian_build",
    values = {"define": "distribution=debian"},
)
