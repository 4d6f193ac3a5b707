"""Declares @local_config_protoc, whose one target is protobuf's protoc or --prebuilt_protoc."""

_VERSION_HEADER = "src/google/protobuf/stubs/common.h"

# From this release on, protoc leaves the C++ library's major version out of its own.
_FIRST_SHORT_VERSION = 22

def _pinned_version(repository_ctx):
    """What `protoc --version` says if it is built from @com_google_protobuf."""
    header = repository_ctx.path(Label("@com_google_protobuf//:BUILD")).dirname.get_child(_VERSION_HEADER)
    lines = repository_ctx.read(header, watch = "yes").splitlines() if header.exists else []
    rows = [line.replace("\t", " ").split(" ") for line in lines if line.startswith("#define")]
    macros = {row[1]: row[2] for row in [[word for word in row if word] for row in rows] if len(row) > 2}
    number = macros.get("GOOGLE_PROTOBUF_VERSION", "")
    if not number.isdigit():
        fail("--prebuilt_protoc cannot be checked: %s does not define GOOGLE_PROTOBUF_VERSION" % header)

    major, minor, patch = int(number) // 1000000, int(number) // 1000 % 1000, int(number) % 1000
    parts = [minor, patch] if minor >= _FIRST_SHORT_VERSION else [major, minor, patch]
    return ".".join([str(part) for part in parts]) + macros.get("GOOGLE_PROTOBUF_VERSION_SUFFIX", "").strip('"')

def _check_version(repository_ctx, protoc):
    answer = repository_ctx.execute([protoc, "--version"])
    said = answer.stdout.strip()
    if answer.return_code != 0 or not said.startswith("libprotoc "):
        fail("--prebuilt_protoc: `%s --version` gives no version of protoc: %s" % (protoc, answer.stderr.strip() or said))
    version, pinned = said.removeprefix("libprotoc "), _pinned_version(repository_ctx)
    if version != pinned:
        fail(("--prebuilt_protoc: %s is version %s, but @com_google_protobuf is %s. " % (protoc, version, pinned)) +
             "Name a protoc %s, or leave the flag out to build one." % pinned)

def _local_config_protoc(repository_ctx):
    # No variable has this name: Thyme answers with the flag's path, made absolute.
    protoc = repository_ctx.getenv("--prebuilt_protoc")
    if protoc:
        _check_version(repository_ctx, protoc)
        repository_ctx.symlink(protoc, "protoc")
        repository_ctx.file("BUILD", 'exports_files(["protoc"])\n')
    else:
        # The name is looked up when the BUILD file is read, so this never goes out of date.
        actual = "@com_google_protobuf//:protoc"
        repository_ctx.file("BUILD", 'alias(name = "protoc", actual = %r, visibility = ["//visibility:public"])\n' % actual)

local_config_protoc = repository_rule(_local_config_protoc)

def protoc_configure():
    """Declares it in a WORKSPACE file."""
    if not native.existing_rule("local_config_protoc"):
        local_config_protoc(name = "local_config_protoc")
