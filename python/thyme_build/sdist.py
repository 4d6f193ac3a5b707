"""Writing a source distribution: the workspace, without what is built from it."""

import gzip
import io
import os
import shutil
import subprocess
import tarfile
from collections.abc import Iterator
from pathlib import Path

from .archive import timestamp
from .fault import Fault
from .project import Project

WORKSPACE_MARKERS = ["MODULE.bazel", "WORKSPACE", "WORKSPACE.bazel", "REPO.bazel"]
LITTER = {".git", ".hg", ".svn", ".thyme-editable", ".tox", ".nox", "__pycache__"}
LINK_FILE_START = b"Thyme's link to "


def files_known_to_git(folder: Path) -> list[Path]:
    """Those that git tracks or does not ignore. None if git does not manage the folder."""
    if not shutil.which("git"):
        return []
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    done = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    return [folder / os.fsdecode(name) for name in done.stdout.split(b"\0") if name]


def is_link(path: Path) -> bool:
    """A symbolic link, a junction, or the file that Thyme writes where there are neither."""
    if path.is_symlink() or path.resolve() != path:
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(LINK_FILE_START)) == LINK_FILE_START


def is_litter(root: Path, path: Path, outputs: set[Path]) -> bool:
    is_output_link = path.parent == root and path.name.startswith("bazel-") and is_link(path)
    is_environment = (path / "pyvenv.cfg").exists()
    return is_output_link or is_environment or path.name in LITTER or path in outputs


def source_files(root: Path, outputs: set[Path]) -> Iterator[Path]:
    litter = {root: False}

    def lies_in_litter(path: Path) -> bool:
        if path not in litter:
            litter[path] = lies_in_litter(path.parent) or is_litter(root, path, outputs)
        return litter[path]

    pending = files_known_to_git(root)
    uses_git = root / "pyproject.toml" in pending
    if not uses_git:
        pending = list(root.iterdir())
    while pending:
        path = pending.pop()
        if lies_in_litter(path):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():  # to git, a submodule
            pending += files_known_to_git(path) if uses_git else path.iterdir()


def add(archive: tarfile.TarFile, root: Path, path: Path, info: tarfile.TarInfo) -> None:
    # Installers refuse links that leave the archive, so a link to a file is stored as that file.
    if path.is_file():
        info.size = path.stat().st_size
        info.mode = 0o755 if path.stat().st_mode & 0o100 else 0o644
        with path.open("rb") as file:
            archive.addfile(info, file)
    elif path.resolve().is_relative_to(root):
        info.type = tarfile.SYMTYPE
        info.linkname = Path(os.path.relpath(path.resolve(), path.parent)).as_posix()
        archive.addfile(info)
    else:
        print(f"WARNING: {path} leads to no file and out of the project, so it is left out")


def write_sdist(project: Project, folder: Path) -> Path:
    root = project.root.resolve()
    if not any((root / marker).is_file() for marker in WORKSPACE_MARKERS):
        raise Fault(
            "no-workspace",
            f"{root} has no MODULE.bazel or WORKSPACE file, so an sdist of it could not be built",
            fix="move pyproject.toml to the workspace's top, or build only the wheel",
        )
    path = folder.resolve() / f"{project.stem}.tar.gz"
    outputs = {root / "dist", root / "PKG-INFO", path.parent, path}
    files = sorted(set(source_files(root, outputs)), key=Path.as_posix)

    def entry(name: str) -> tarfile.TarInfo:
        info = tarfile.TarInfo(f"{project.stem}/{name}")
        info.mtime = timestamp()
        return info

    with (
        gzip.GzipFile(path, "wb", mtime=timestamp()) as compressed,
        tarfile.open(fileobj=compressed, mode="w", format=tarfile.PAX_FORMAT) as archive,
    ):
        metadata = project.sdist_metadata()
        info = entry("PKG-INFO")
        info.size = len(metadata)
        archive.addfile(info, io.BytesIO(metadata))
        for file in files:
            add(archive, root, file, entry(file.relative_to(root).as_posix()))
    return path
