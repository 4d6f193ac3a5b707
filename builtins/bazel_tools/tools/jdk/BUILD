# Thyme does not build Java. These targets let packages that name them load and be queried, and are
# refused by name when a build needs one.

load(":default_java_toolchain.bzl", "stand_ins")

package(default_visibility = ["//visibility:public"])

toolchain_type(name = "bootstrap_runtime_toolchain_type")

toolchain_type(name = "runtime_toolchain_type")

toolchain_type(name = "toolchain_type")

stand_ins([
    "TestRunner",
    "current_host_java_runtime",
    "current_java_runtime",
    "current_java_toolchain",
    "host_jdk",
    "ijar",
    "jar",
    "java",
    "javac",
    "jdk",
    "jni",
    "jni_header",
    "jni_md_header-darwin",
    "jni_md_header-freebsd",
    "jni_md_header-linux",
    "jni_md_header-openbsd",
    "jni_md_header-windows",
    "singlejar",
    "toolchain",
    "toolchain_hostjdk8",
])
