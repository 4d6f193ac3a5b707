"""Large tools that the suites install on first use, under ${XDG_CACHE_HOME:-~/.cache}."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
CONDA = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]


def install(name, installer, packages):
    """Returns the folder. Of tests that ask at the same time, one installs and the others wait."""
    folder = CACHE / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".done").exists():
            shutil.rmtree(folder, ignore_errors=True)
            subprocess.run([*installer, folder, *packages.split()], check=True)
            (folder / ".done").touch()
    return folder
