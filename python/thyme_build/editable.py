"""The tree that an editable install imports from.

It has the wheel's layout. Sources are links, so an edit shows at once. Built files are copies, as
their run paths are the wheel's, and so that `thyme clean` does not break the install.
"""

import contextlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from .archive import Member
from .project import Project


def place(member: Member, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if member.is_source and not member.patch:
        with contextlib.suppress(OSError):  # Windows lets few users make symbolic links
            path.symlink_to(member.source)
        if not path.exists():
            os.link(member.source, path)
        return
    with path.open("wb") as out:
        out.writelines(member.chunks())
    path.chmod(0o755 if member.is_executable else 0o644)


def write_tree(project: Project, members: Iterable[Member], abi_tag: str) -> dict[str, bytes]:
    """Replaces the tree, and returns the file that puts it on sys.path."""
    home = project.root / ".thyme-editable"
    tree = home / f"{project.module_name}-{abi_tag}"
    fresh = home / f"{tree.name}.new"
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    (home / ".gitignore").write_text("*\n")
    for member in members:
        place(member, fresh / member.path)
    if tree.exists():
        shutil.rmtree(tree)
    fresh.rename(tree)
    return {f"_{project.module_name}_editable.pth": os.fsencode(tree) + b"\n"}
