"""Grafting the machine's libraries into a wheel, with auditwheel or delvewheel."""

import os
import subprocess
from pathlib import Path

from .archive import timestamp
from .fault import Fault


def prepend(variable: str, folders: list[str]) -> dict[str, str]:
    return {variable: os.pathsep.join(filter(None, [*folders, os.environ.get(variable)]))}


def repair(
    wheel: Path, *, program: str, platform_tag: str, left_out: list[str], library_dirs: list[str]
) -> Path:
    """Returns the repaired wheel, in a new folder beside the given one."""
    folder = wheel.parent / "repaired"
    command = [program, "repair", "--wheel-dir", str(folder), str(wheel)]
    command += [f"--exclude={name}" for name in left_out]
    # auditwheel runs patchelf, which pip installs beside it.
    env = {**os.environ, **prepend("PATH", [os.path.dirname(program)])}
    env["SOURCE_DATE_EPOCH"] = str(timestamp())
    if Path(program).stem == "delvewheel":
        command += ["--ignore-existing", *(f"--add-path={path}" for path in library_dirs)]
    else:
        command += [f"--plat={platform_tag}", "--only-plat"] if platform_tag else []
        env |= prepend("LD_LIBRARY_PATH", library_dirs)
    done = subprocess.run(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
    )
    made = sorted(folder.glob("*.whl"))
    if done.returncode or not made:
        said = done.stdout.decode(errors="replace").strip()
        raise Fault("repair-failed", f"{Path(program).stem} could not repair {wheel.name}:\n{said}")
    return made[0]
