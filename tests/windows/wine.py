"""What lets the end-to-end tests run on thyme.exe under Wine, when THYME names that.

A test stays as it is, because its runs differ from plain ones in these ways, and no others:

- The drive Z: is dropped from what Thyme prints, and the processor's name becomes Linux's.
- Programs get runfiles trees, as they do on Linux.
- Between runs the `bazel-*` links are the host's own, since it cannot follow Thyme's.
- The shell is tests/windows/bash.c, which has the host's bash do the work.
"""

import fnmatch
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
WINE = HERE.parent.parent / "tools" / "wine"
PRIVATE_LINK = b"Thyme's link to "
# Wine keeps the host's values of these from a program, and gives it those with WINE in front.
RESERVED = ("PATH", "HOME", "TMP", "TEMP")


def ask_wine(*args):
    return subprocess.run([WINE, *args], check=True, stdout=subprocess.PIPE, text=True).stdout


def set_up(thyme):
    os.environ.update(line.split("=", 1) for line in ask_wine("--env").splitlines())
    gcc, python = (ask_wine("--path", name).strip() for name in ("gcc", "python"))
    os.environ["WINEPATH"] = f"Z:{gcc}/Library/mingw-w64/bin;Z:{python}"
    os.environ["BAZEL_SH"] = f"Z:{thyme.parent}/shell/bash.exe"


def environment(changes):
    if "PATH" in changes:
        folders = [f"Z:{folder}" for folder in changes["PATH"].split(":")]
        changes = {**changes, "PATH": ";".join([*folders, os.environ["WINEPATH"]])}
    return {f"WINE{name}" if name in RESERVED else name: value for name, value in changes.items()}


def as_on_linux(text):
    return re.sub(r"\bZ:/", "/", text).replace("x64_windows", "k8")


def with_runfiles_trees(args):
    for at, word in enumerate(args):
        if word in ("build", "test", "run"):
            return [*args[: at + 1], "--enable_runfiles", *args[at + 1 :]]
        if not str(word).startswith("-"):
            break
    return args


@contextmanager
def host_links(root, hidden):
    """Around a run. `hidden` keeps what each of Thyme's links held, from one run to the next."""
    for path, content in hidden.items():
        if path.is_symlink():
            path.unlink()
            path.write_bytes(content)
    hidden.clear()
    yield
    for path in root.iterdir():
        if path.is_file() and (content := path.read_bytes()).startswith(PRIVATE_LINK):
            hidden[path] = content
            path.unlink()
            path.symlink_to(content.removeprefix(PRIVATE_LINK + b"Z:").rstrip(b"\0").decode())


def is_left_out(item):
    lines = (HERE / "left_out.txt").read_text().splitlines()
    name = f"{item.path.name}::{item.name}"
    patterns = [line.replace("[", "[[]") for line in lines if line and not line.startswith("#")]
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
