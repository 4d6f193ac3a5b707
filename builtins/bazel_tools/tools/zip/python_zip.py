#!/usr/bin/env python3
"""Packs a Python program's launcher and runfiles tree into one archive that Python can run."""

import argparse
import filecmp
import os
import re
import shutil
import sys

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
import archive  # noqa: E402

ESCAPES = {"s": " ", "n": "\n", "b": "\\"}
END_RECORD_SIZE, ZIP64_LOCATOR_SIZE, ZIP64_LOCATOR = 22, 20, b"PK\x06\x07"

# Before 3.13, Python cannot run a zip64 archive, though its zipfile module reads one.
ZIP64_START = """\
#!/bin/sh
exec python3 -c 'import sys
sys.path[:] = filter(None, sys.path)
import zipfile
del sys.argv[0]
code = zipfile.ZipFile(sys.argv[0]).read("__main__.py")
exec(code, {"__name__": "__main__", "__file__": sys.argv[0] + "/__main__.py"})' "$0" "$@"
"""


def read_manifest(path: str) -> "dict[str, str]":
    entries = {}
    with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as lines:
        for line in lines:
            is_escaped = line.startswith(" ")
            parts = line.rstrip("\n")[is_escaped:].split(" ", 1)
            if is_escaped:
                parts = [re.sub(r"\\([snb])", lambda m: ESCAPES[m[1]], part) for part in parts]
            entries[parts[0]] = parts[1]
    return entries


def read_tree(tree: str) -> "dict[str, str]":
    """A tree outside a sandbox has a manifest, and may also hold what its program left there."""
    manifest = os.path.join(tree, "MANIFEST")
    if not os.path.exists(manifest):
        return archive.files_below(tree)
    found = {}
    for name, source in read_manifest(manifest).items():
        if os.path.isdir(source):
            below = archive.files_below(source)
            found.update({f"{name}/{inner}": path for inner, path in below.items()})
        else:
            found[name] = source
    return found


def is_zip64(path: str) -> bool:
    with open(path, "rb") as data:
        data.seek(-END_RECORD_SIZE - ZIP64_LOCATOR_SIZE, os.SEEK_END)
        return data.read(len(ZIP64_LOCATOR)) == ZIP64_LOCATOR


def write_program(path: str, shebang: str, zip_path: str) -> None:
    with open(path, "wb") as program, open(zip_path, "rb") as data:
        program.write(os.fsencode(ZIP64_START if is_zip64(zip_path) else shebang + "\n"))
        shutil.copyfileobj(data, program, archive.BLOCK)
    os.chmod(path, 0o755)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip")
    parser.add_argument("launcher")
    parser.add_argument("tree")
    parser.add_argument("workspace", help="the main repository's folder in the tree")
    parser.add_argument("--program", help="also write this: the archive after a #! line")
    parser.add_argument("--shebang")
    args = parser.parse_args()

    launcher = os.path.realpath(args.launcher)
    entries = [("__main__.py", launcher), ("__init__.py", "")]
    files = {args.workspace + "/__init__.py": "", **read_tree(args.tree)}
    legacy = args.workspace + "/external/"  # of --legacy_external_runfiles
    for name, source in sorted(files.items()):
        is_repeat = name.startswith(legacy) and name[len(legacy) :] in files
        has_its_name = source and os.path.basename(launcher) == name.rpartition("/")[2]
        is_launcher = has_its_name and filecmp.cmp(source, launcher, shallow=False)
        if not is_launcher and not is_repeat:
            is_blank = source and name.endswith("__init__.py") and not os.path.getsize(source)
            entries.append(("runfiles/" + name, "" if is_blank else source))
    try:
        sizes = archive.write(args.zip, entries, compress=True)
        if args.program:
            write_program(args.program, args.shebang, args.zip)
            archive.check(args.program, sizes)
    except (OSError, archive.ArchiveError) as error:
        sys.exit(f"cannot write {args.zip}: {error}")


if __name__ == "__main__":
    main()
