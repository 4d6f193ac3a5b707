"""Writes zip archives of any size, the same on every run, and checks them afterwards."""

import os
import shutil
import stat
import zipfile

# The date that Bazel's archives have.
DATE = (2010, 1, 1, 0, 0, 0)
UNIX = 3
BLOCK = 1 << 20


class ArchiveError(Exception):
    pass


def files_below(top: str) -> "dict[str, str]":
    """The path of each file, by its name below that folder."""
    found = {}
    for folder, _, names in os.walk(top, followlinks=True):
        prefix = folder[len(top) + 1 :].replace(os.sep, "/")
        for name in names:
            found[f"{prefix}/{name}" if prefix else name] = os.path.join(folder, name)
    return found


def add(archive: zipfile.ZipFile, name: str, source: str) -> int:
    """Adds a file, a folder's own entry, or with no `source` an empty file. Returns its size."""
    facts = os.stat(source) if source else None
    is_folder = facts is not None and stat.S_ISDIR(facts.st_mode)
    member = zipfile.ZipInfo(name.rstrip("/") + "/" if is_folder else name, DATE)
    member.create_system = UNIX
    mode = 0o755 if facts and facts.st_mode & stat.S_IXUSR else 0o644
    member.external_attr = (mode | (stat.S_IFDIR if is_folder else stat.S_IFREG)) << 16
    if not facts or is_folder:
        archive.writestr(member, b"")
        return 0
    member.compress_type = archive.compression
    member.file_size = facts.st_size  # from which zipfile knows whether the entry needs zip64
    with open(source, "rb") as data, archive.open(member, "w") as entry:
        shutil.copyfileobj(data, entry, BLOCK)
    return facts.st_size


def check(path: str, sizes: "list[int]") -> None:
    """Fails unless the archive opens, and has entries of just these sizes."""
    try:
        with zipfile.ZipFile(path) as archive:
            found = [member.file_size for member in archive.infolist()]
    except zipfile.BadZipFile as error:
        raise ArchiveError(f"{path} is empty or cut short: {error}") from None
    if found != sizes:
        raise ArchiveError(
            f"{path} has {sum(found)} bytes in {len(found)} files, "
            f"but should have {sum(sizes)} in {len(sizes)}"
        )


def write(path: str, entries: "list[tuple[str, str]]", compress: bool) -> "list[int]":
    """Writes each name with its source, and returns their sizes. A failure leaves no archive."""
    method = zipfile.ZIP_DEFLATED if compress else zipfile.ZIP_STORED
    try:
        with zipfile.ZipFile(path, "w", method) as archive:
            sizes = [add(archive, name, source) for name, source in entries]
        check(path, sizes)
    except (OSError, ArchiveError):
        if os.path.isfile(path):
            os.remove(path)
        raise
    return sizes
