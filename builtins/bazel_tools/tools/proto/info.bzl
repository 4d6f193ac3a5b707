"""ProtoInfo, and the paths by which .proto files are imported."""

# Holds, for each library with a prefix to add or strip, a folder of links to its sources.
LINKS_FOLDER = "_virtual_imports"

def join(*parts):
    """Joins the parts of a path, leaving out empty ones."""
    return "/".join([part for part in parts if part and part != "."])

def path_in_repository(file):
    """The path of a source or generated file from the top of its repository."""
    path = file.short_path
    return path.split("/", 2)[2] if path.startswith("../") else path

def import_path(proto_file):
    """What an `import` statement calls the file."""
    path = path_in_repository(proto_file)
    _, is_link, below = path.partition(LINKS_FOLDER + "/")
    return below.partition("/")[2] if is_link else path

def _fields(*, srcs, deps, descriptor_set, proto_path = "", workspace_root = "", bin_dir = None, allow_exports = None):
    if allow_exports:
        fail("allow_exports is not supported; use `visibility`")
    if proto_path and (proto_path.split("/")[-2:-1] != [LINKS_FOLDER] or not bin_dir):
        fail("proto_path must end in %s/NAME, and needs bin_dir" % LINKS_FOLDER)
    for file in srcs:
        if file.owner.workspace_root != workspace_root or not path_in_repository(file).startswith(proto_path):
            fail("%s is not in '%s'" % (file.path, join(workspace_root, proto_path) or "."))

    def gather(field, own, order = "default"):
        return depset(own, transitive = [getattr(dep, field) for dep in deps], order = order)

    sources = gather("transitive_sources", srcs, "preorder")

    # A library with no sources stands for its dependencies.
    offered = depset(srcs) if srcs else gather("check_deps_sources", [])
    folders = [join(file.root.path, workspace_root, proto_path) or "." for file in srcs]
    return {
        "check_deps_sources": offered,
        "direct_descriptor_set": descriptor_set,
        "direct_sources": srcs,
        "proto_source_root": join(bin_dir if proto_path else "", workspace_root, proto_path) or ".",
        "transitive_descriptor_sets": gather("transitive_descriptor_sets", [descriptor_set]),
        "transitive_imports": sources,
        "transitive_proto_path": gather("transitive_proto_path", folders),
        "transitive_sources": sources,

        # The rules in protobuf's own repository read these.
        "_direct_proto_sources": srcs,
        "_exported_sources": offered,
        "_transitive_proto_sources": sources,
    }

ProtoInfo, _ = provider("The .proto files of a library and of all below it.", init = _fields)
