"""Runs pip-compile for compile_pip_requirements, in the workspace's folder of the runfiles."""

import argparse
import difflib
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile

# A lock file names an index only if the project does, never because the user's settings do.
INDEX_OPTIONS = {"--no-emit-index-url": "index-url", "--no-emit-find-links": "find-links"}


def read(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def pip_tools_path(scratch: str) -> "list[str]":
    """What PYTHONPATH needs for pip-tools, which reads pip's internals and so brings its own."""
    if importlib.util.find_spec("piptools"):
        return []
    folder = os.path.join(scratch, "pip-tools")
    install = ["-m", "pip", "install", "--quiet", "--target", folder, "pip-tools"]
    if subprocess.call([sys.executable, *install]):
        sys.exit(f"cannot install pip-tools; install it for {sys.executable}, or set pip's index")
    return [folder]


def compile_lock(args: argparse.Namespace, lock: str, scratch: str) -> str:
    output = shutil.copyfile(lock, os.path.join(scratch, "lock.txt"))  # its versions are kept
    project = "".join(map(read, args.source)) + " ".join(args.words)
    words = [option for option, word in INDEX_OPTIONS.items() if word not in project]
    words += ["--quiet", "--allow-unsafe", "--output-file", output, *args.words, *args.source]
    env = {
        **os.environ,
        "CUSTOM_COMPILE_COMMAND": f"bazel run {args.name}.update",
        "PYTHONPATH": os.pathsep.join([*pip_tools_path(scratch), os.environ["PYTHONPATH"]]),
    }
    code = subprocess.call([sys.executable, "-m", "piptools", "compile", *words], env=env)
    if code:
        sys.exit(code)
    return read(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--name")
    parser.add_argument("--source", action="append")
    parser.add_argument("--lock", action="append", help="PLATFORM=FILE")
    parser.add_argument("words", nargs="*", help="for pip-compile")
    args = parser.parse_args()
    locks = dict(pair.split("=", 1) for pair in args.lock)
    lock = locks.get(sys.platform, locks[""])
    with tempfile.TemporaryDirectory() as scratch:
        text = compile_lock(args, lock, scratch)

    if "TEST_TARGET" not in os.environ or "BUILD_WORKSPACE_DIRECTORY" in os.environ:
        path = os.path.join(os.environ["BUILD_WORKSPACE_DIRECTORY"], lock)
        with open(path, "w", encoding="utf-8") as file:
            file.write(text)
        print("Updated", lock)
    elif text != read(lock):
        old, new = read(lock).splitlines(True), text.splitlines(True)
        sys.stdout.writelines(difflib.unified_diff(old, new, lock, "compiled"))
        sys.exit(f"{lock} is out of date; write it again with `thyme run {args.name}.update`")


if __name__ == "__main__":
    main()
