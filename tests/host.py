"""The system that the program under test runs on: this one, or Windows under Wine.

A test that names a file, starts a program or needs a Python asks here, and so runs on both.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from tests.windows import wine

ROOT = Path(__file__).resolve().parent.parent
THYME = Path(os.environ.get("THYME", ROOT / "build-test" / "thyme")).absolute()
IS_WINDOWS = THYME.suffix == ".exe"


def pick(linux, windows):
    return windows if IS_WINDOWS else linux


OS = pick("linux", "windows")
CPU = pick("k8", "x64_windows")
EXE = pick("", ".exe")
RUNNER = pick("sandboxed", "local")  # the strategy that is the default

if IS_WINDOWS:
    PYTHON = str(wine.folder("python") / "python.exe")
    PYTHON_VERSION = wine.python_version()
    PYTHON_INCLUDE = str(wine.folder("python") / "include")
    GCC = str(wine.folder("gcc") / "Library/mingw-w64/bin/gcc.exe")
else:
    PYTHON = sys.executable
    PYTHON_VERSION = sys.version_info[:3]
    PYTHON_INCLUDE = sysconfig.get_config_var("INCLUDEPY")
    GCC = "/usr/bin/gcc"


def spelled(path):
    """As the system's own programs print it."""
    return pick(str(path), wine.on_drive(path))


def run(command, env=None, **how):
    """Runs a program of that system, with `env` added to the variables. Captures text."""
    env = {name: str(value) for name, value in (env or {}).items()}
    if IS_WINDOWS:
        command, env = wine.invocation(THYME, command, env)
    how = {"stdin": subprocess.DEVNULL, "errors": "replace", "timeout": 600, **how}
    return subprocess.run(command, env={**os.environ, **env}, capture_output=True, text=True, **how)


def output_of(command, **how):
    done = run(command, **how)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def startable(script):
    """The content of a file that any program can start, and that runs this shell script."""
    return wine.as_program(THYME, script.encode()) if IS_WINDOWS else script.encode()


def program(path, script):
    """Writes such a file under a name that is found on PATH. Returns it."""
    if IS_WINDOWS:
        path = path.with_name(path.name.removesuffix(".exe") + ".exe")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(startable(script))
    path.chmod(0o755)
    return path


def venv(folder):
    """Makes a virtual environment. Returns its Python."""
    output_of([PYTHON, "-m", "venv", "--without-pip", spelled(folder)])
    return folder / pick("bin/python", "Scripts/python.exe")


def as_bazel(folder):
    """Puts Thyme there under that name, as its users do. Returns the file."""
    path = folder / f"bazel{EXE}"
    if IS_WINDOWS:
        shutil.copy(THYME, path)
    else:
        path.symlink_to(THYME)
    return path
