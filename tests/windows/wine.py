"""What lets the end-to-end tests run on thyme.exe under Wine, when THYME names that.

A test stays as it is, because its runs differ from plain ones in these ways, and no others:

- The drive Z: is dropped from what Thyme prints, and the processor's name becomes Linux's.
- Programs get runfiles trees, as they do on Linux.
- Between runs the `bazel-*` links are the host's own, since it cannot follow Thyme's.
- The shell is tests/windows/bash.c, which has the host's bash do the work.

What a test must itself do differently, it asks of tests/host.py.
"""

import fnmatch
import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
WINE = HERE.parent.parent / "tools" / "wine"
COMMAND = ["setarch", "--addr-no-randomize", "wine"]  # tools/wine says why
PRIVATE_LINK = b"Thyme's link to "
# Wine keeps the host's values of these from a program, and gives it those with WINE in front.
RESERVED = ("PATH", "HOME", "TMP", "TEMP")
# It overwrites these: see env.c.
RESET = ("ProgramW6432", "ProgramFiles(x86)", "ProgramData", "USERPROFILE")
LIBRARIES = ["pyproject-metadata", "build", "colorama", "delvewheel", "pip-tools", "uv"]
UNUSED = r"\\(tests?|idlelib|lib2to3|tkinter|turtledemo|setuptools)\\"


def ask_wine(*args):
    done = subprocess.run([WINE, *args], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@cache
def folder(name):
    return Path(ask_wine("--path", name).strip())


def python_version():
    header = (folder("python") / "include/patchlevel.h").read_text()
    return tuple(map(int, re.findall(r"#define PY_M[A-Z]+_VERSION\s+(\d+)", header)))


def pack_standard_library(library):
    """Python looks in this archive first. Under Wine that spares most of the time of a start."""
    with zipfile.ZipFile(
        library.parent / "python{}{}.zip".format(*python_version()), "w"
    ) as packed:
        for path in library.rglob("*.cpython-*[0-9][0-9].pyc"):
            name = path.relative_to(library).parent.with_name(path.name.split(".")[0] + ".pyc")
            if name.parts[0] not in ("site-packages", "test", "venv"):
                packed.write(path, name)


def install_libraries():
    """Gives Windows' Python the versions that the one which runs the tests has."""
    wanted, done = HERE.parent.parent / "requirements-dev.txt", folder("python") / ".libraries"
    text = f"{LIBRARIES}\n{wanted.read_text()}"
    if done.exists() and done.read_text() == text:
        return
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    command += ["--platform=win_amd64", "--python-version={}.{}".format(*python_version())]
    command += ["--only-binary=:all:", "--upgrade", "--no-compile", f"--constraint={wanted}"]
    library = folder("python") / "Lib"
    subprocess.run([*command, f"--target={library}/site-packages", *LIBRARIES], check=True)
    # Or else each start would compile them anew, where PYTHONDONTWRITEBYTECODE is set.
    ask_wine(folder("python") / "python.exe", "-m", "compileall", "-qq", "-x", UNUSED, library)
    pack_standard_library(library)
    done.write_text(text)


def set_up(thyme):
    os.environ.update(line.split("=", 1) for line in ask_wine("--env").splitlines())
    os.environ["WINEPATH"] = f"Z:{folder('gcc')}/Library/mingw-w64/bin;Z:{folder('python')}"
    os.environ["BAZEL_SH"] = f"Z:{thyme.parent}/shell/bash.exe"
    install_libraries()


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def invocation(thyme, command, changes):
    """The command and the variables by which Wine runs a program with these changes."""
    if "HOME" in changes:
        changes = {**changes, "USERPROFILE": on_drive(changes["HOME"])}
    if "ProgramFiles" in changes:  # which each program copies from this one
        changes = {**changes, "ProgramW6432": changes["ProgramFiles"]}
    if "PATH" in changes:
        folders = [f"Z:{path}" for path in changes["PATH"].split(":")]
        changes = {**changes, "PATH": ";".join([*folders, os.environ["WINEPATH"]])}
    if again := [f"{name}={value}" for name, value in changes.items() if name in RESET]:
        command = [thyme.parent / "shell/env.exe", *again, *command]
    env = {f"WINE{name}" if name in RESERVED else name: value for name, value in changes.items()}
    return [*COMMAND, *command], env


def as_program(thyme, script):
    return (thyme.parent / "shell/bash.exe").read_bytes() + b"\n#script\n" + script


def describe_linux(scratch):
    """Returns an rc file by which the machine's platform is Linux."""
    repository, rc = scratch / "linux", scratch / "linux.bazelrc"
    constraints = ["@platforms//cpu:x86_64", "@platforms//os:linux"]
    repository.mkdir()
    (repository / "REPO.bazel").touch()
    (repository / "MODULE.bazel").write_text('module(name = "local_config_platform")')
    (repository / "constraints.bzl").write_text(f"HOST_CONSTRAINTS = {constraints}")
    (repository / "BUILD").write_text(
        f'platform(name = "host", constraint_values = {constraints},'
        ' visibility = ["//visibility:public"])'
    )
    flags = f"--override_repository=local_config_platform={repository} --cpu=k8 --host_cpu=k8"
    rc.write_text(f"common {flags}\n")
    return rc


def without_drive(text):
    return re.sub(r"\bZ:/", "/", text)


def as_on_linux(text):
    return without_drive(text).replace("x64_windows", "k8")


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
    for path in [*root.iterdir(), *root.glob("out/*")]:
        if path.is_file() and (content := path.read_bytes()).startswith(PRIVATE_LINK):
            hidden[path] = content
            path.unlink()
            path.symlink_to(content.removeprefix(PRIVATE_LINK + b"Z:").rstrip(b"\0").decode())


def is_left_out(item):
    lines = (HERE / "left_out.txt").read_text().splitlines()
    name = f"{item.path.name}::{item.name}"
    patterns = [line.replace("[", "[[]") for line in lines if line and not line.startswith("#")]
    return any(fnmatch.fnmatchcase(name, pattern) for pattern in patterns)
