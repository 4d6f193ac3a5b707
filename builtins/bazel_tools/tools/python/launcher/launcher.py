#!/usr/bin/env python3
"""Starts a py_binary or py_test: finds its runfiles, sets the module path, runs its main file.

It is also the __main__.py of the program's zip archive, and then unpacks the runfiles first.
"""

import os
import sys

# The rule fills these in. MAIN, OWN_INTERPRETER, COVERAGE_DIR and IMPORTS lie in the runfiles.
MAIN = os.fsdecode(b"%main%")
MODULE = os.fsdecode(b"%module%")
OWN_INTERPRETER = os.fsdecode(b"%own_interpreter%")
INTERPRETER = os.fsdecode(b"%interpreter%")
MISSING = os.fsdecode(b"%missing%")
MEASURES = bool(b"%measures%")
COVERAGE_DIR = os.fsdecode(b"%coverage_dir%")
OPTIONS: "list[bytes]" = [b"%options%"]
IMPORTS: "list[bytes]" = [b"%imports%"]

# With this an upgrade changes the launcher, and so is noticed wherever that is a runfile.
INTERPRETER_VERSION = b"%version%"

# Linux allows one environment variable 128 kB, and Windows 32,767 characters.
MAX_PYTHONPATH = 32_000 if os.name == "nt" else 120_000
MAX_LINKS = 40

# On Windows the program is NAME.exe, which starts this file.
TREE_SUFFIX = ".exe.runfiles" if os.name == "nt" else ".runfiles"

# Holds the runfiles tree when this file is started again, to run the program in its own process.
SECOND_START = "THYME_PYTHON_RUNFILES"

# Within a test whose coverage is collected, this names the file that starts coverage.py.
MEASURER = MEASURES and os.environ.get("THYME_MEASURE_PYTHON")


def enclosing_trees(path: str) -> "list[str]":
    parts = path.split(os.sep)
    ends = [end for end, part in enumerate(parts, 1) if part.endswith(".runfiles")]
    return [os.sep.join(parts[:end]) for end in reversed(ends)]


def candidate_trees() -> "list[str]":
    """The tree beside this file or around it, then those of each link that leads here."""
    found = []
    path = os.path.abspath(sys.argv[0])
    for _ in range(MAX_LINKS):
        found += [path + TREE_SUFFIX, *enclosing_trees(path)]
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


def run_here(runfiles: str) -> None:
    """For coverage, and for a module path that no variable can hold."""
    import runpy

    if not getattr(sys.flags, "safe_path", False):
        del sys.path[0]  # this file's folder
    sys.path[:0] = module_path(runfiles)
    if MEASURER:
        runpy.run_path(MEASURER)["measure"](runfiles, COVERAGE_DIR)
    if MODULE:
        runpy.run_module(MODULE, run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(os.path.join(runfiles, MAIN), run_name="__main__")


def prepare(runfiles: str, launcher: str) -> "list[str]":
    """Sets the environment, and returns the command."""
    os.environ["RUNFILES_DIR"] = runfiles
    os.environ.pop("RUNFILES_MANIFEST_FILE", None)  # it may describe another program's tree
    os.environ["PYTHONSAFEPATH"] = "1"  # or Python follows the link, and imports from the sources

    folders = module_path(runfiles)
    inherited = os.environ.get("PYTHONPATH")
    variable = os.pathsep.join([*folders, inherited] if inherited else folders)
    fits = len(os.fsencode(variable)) <= MAX_PYTHONPATH and os.pathsep not in "".join(folders)
    if fits:
        os.environ["PYTHONPATH"] = variable
    if MEASURER or not fits:
        os.environ[SECOND_START] = runfiles
        start = [launcher]
    else:
        start = ["-m", MODULE] if MODULE else [os.path.join(runfiles, MAIN)]
    own = OWN_INTERPRETER and os.path.join(runfiles, OWN_INTERPRETER)
    is_foreign = os.name == "nt" and INTERPRETER.startswith("/")  # a path of a cross build
    interpreter = own or ("" if is_foreign else INTERPRETER) or sys.executable
    return [interpreter, *map(os.fsdecode, OPTIONS), *start, *sys.argv[1:]]


def run_child(command: "list[str]") -> int:
    import signal
    import subprocess

    child = subprocess.Popen(command, close_fds=False)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the terminal sends it to the child too
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    code = child.wait()
    return 128 - code if code < 0 else code


def run_archive(path: str) -> int:
    import tempfile
    import zipfile

    with tempfile.TemporaryDirectory(prefix="Bazel.runfiles_") as folder:
        with zipfile.ZipFile(path) as archive:
            for member in archive.infolist():
                os.chmod(archive.extract(member, folder), member.external_attr >> 16 & 0o777)
        runfiles = os.path.join(folder, "runfiles")
        return run_child(prepare(runfiles, os.path.join(folder, "__main__.py")))


def start() -> int:
    if os.path.isfile(os.path.dirname(__file__)):
        return run_archive(os.path.dirname(__file__))
    command = prepare(find_runfiles(), __file__)
    if os.name != "nt":
        os.execvp(command[0], command)
    return run_child(command)


def main() -> None:
    if MISSING:
        sys.exit(f"{sys.argv[0]}: {MISSING}")
    if SECOND_START in os.environ:
        return run_here(os.environ.pop(SECOND_START))
    try:
        sys.exit(start())
    except OSError as error:
        interpreter = OWN_INTERPRETER or INTERPRETER or sys.executable
        sys.exit(f"{sys.argv[0]}: cannot start with the interpreter {interpreter}: {error}")


if __name__ == "__main__":
    main()
