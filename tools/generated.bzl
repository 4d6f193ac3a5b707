"""The tables of embedded files (see src/base/embedded.h), and the version.

This is a repository rule because builtins/ is full of BUILD files, which no glob can cross.
"""

_MAX_DEPTH = 20

def _files_below(root):
    files, folders = [], [root]
    for _ in range(_MAX_DEPTH):
        entries = [entry for folder in folders for entry in folder.readdir()]
        files += [entry for entry in entries if not entry.is_dir]
        folders = [entry for entry in entries if entry.is_dir and entry.basename != "__pycache__"]
    if folders:
        fail("%s lies more than %d folders deep" % (folders[0], _MAX_DEPTH))
    return {str(file).removeprefix("%s/" % root): file for file in files}

def _literal(text):
    for plain, escaped in [("\\", "\\\\"), ('"', '\\"'), ("?", "\\?"), ("\n", '\\n"\n"')]:
        text = text.replace(plain, escaped)
    return 'STR_INIT("%s")' % text

def _embed(repository_ctx, name, folder, suffix = ""):
    files = _files_below(repository_ctx.workspace_root.get_child(folder))
    rows = [
        "{%s, %s}," % (_literal(path), _literal(repository_ctx.read(files[path])))
        for path in sorted(files)
        if path.endswith(suffix)
    ]
    lines = ['#include "base/embedded.h"', "const EmbeddedFile %s_files[] = {" % name] + rows
    lines += ["};", "const size_t %s_file_count = %d;" % (name, len(rows)), ""]
    repository_ctx.file(name + ".c", "\n".join(lines), executable = False)

def _generated(repository_ctx):
    _embed(repository_ctx, "embedded", "builtins")
    _embed(repository_ctx, "python", "python", ".py")
    project = repository_ctx.read(repository_ctx.workspace_root.get_child("CMakeLists.txt"))
    version = project.partition("project(thyme VERSION ")[2].partition(" ")[0]
    repository_ctx.file("version.bzl", "VERSION = %r\n" % version)
    repository_ctx.file("BUILD", 'exports_files(["embedded.c", "python.c"])\n')

generated = repository_rule(_generated)
