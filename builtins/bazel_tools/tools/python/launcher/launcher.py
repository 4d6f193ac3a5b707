#!/usr/bin/env python3
"""Starts a py_binary or py_test: finds its runfiles, sets the module path, runs its main file."""

import os
import sys

# Both are paths from the top of the runfiles tree, which the rule fills in.
MAIN = os.fsdecode(b"%main%")
IMPORTS = [b"%imports%"]

# Linux allows one environment variable 128 kB.
MAX_PYTHONPATH = 120_000
MAX_LINKS = 40


def enclosing_trees(path: str) -> "list[str]":
    parts = path.split(os.sep)
    ends = [end for end, part in enumerate(parts, 1) if part.endswith(".runfiles")]
    return [os.sep.join(parts[:end]) for end in reversed(ends)]


def candidate_trees() -> "list[str]":
    """The tree beside this file or around it, then those of each link that leads here."""
    found = []
    path = os.path.abspath(sys.argv[0])
    for _ in range(MAX_LINKS):
        found += [path + ".runfiles", *enclosing_trees(path)]
        if not os.path.islink(path):
            break
        folder = os.path.realpath(os.path.dirname(path))
        path = os.path.join(folder, os.readlink(path))
    if os.environ.get("RUNFILES_DIR"):
        found.append(os.path.abspath(os.environ["RUNFILES_DIR"]))
    return found


def find_runfiles() -> str:
    for tree in candidate_trees():
        if os.path.exists(os.path.join(tree, MAIN)):
            return tree
    sys.exit(f"{sys.argv[0]}: cannot find {MAIN} in {sys.argv[0]}.runfiles or in RUNFILES_DIR")


def module_path(runfiles: str) -> "list[str]":
    imports = [os.path.join(runfiles, os.fsdecode(folder)) for folder in IMPORTS]
    repositories = sorted(entry.path for entry in os.scandir(runfiles) if entry.is_dir())
    return list(dict.fromkeys([runfiles, *imports, *repositories]))


def run_here(main_file: str, folders: "list[str]") -> None:
    """For a module path that no variable can hold. Pythons that it starts do not inherit it."""
    import runpy

    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]  # this file's folder
    sys.path[:0] = folders
    runpy.run_path(main_file, run_name="__main__")


def main() -> None:
    runfiles = find_runfiles()
    main_file = os.path.join(runfiles, MAIN)
    folders = module_path(runfiles)
    os.environ["RUNFILES_DIR"] = runfiles
    os.environ.pop("RUNFILES_MANIFEST_FILE", None)  # it may describe another program's tree
    os.environ["PYTHONSAFEPATH"] = "1"  # or Python follows the link, and imports from the sources

    inherited = os.environ.get("PYTHONPATH")
    variable = os.pathsep.join([*folders, inherited] if inherited else folders)
    if len(os.fsencode(variable)) > MAX_PYTHONPATH or any(os.pathsep in name for name in folders):
        run_here(main_file, folders)
    else:
        os.environ["PYTHONPATH"] = variable
        os.execv(sys.executable, [sys.executable, main_file, *sys.argv[1:]])


if __name__ == "__main__":
    main()
