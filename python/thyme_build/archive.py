"""Writing a wheel. The same files give the same bytes, and no file is ever whole in memory."""

import base64
import csv
import hashlib
import io
import os
import stat
import time
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .fault import Fault
from .project import Project

CHUNK_SIZE = 1 << 20
FIRST_ZIP_TIME = 315532800  # the start of 1980
UNIX = 3  # the system by which a zip's file modes are read


@dataclass(slots=True)
class Member:
    """A file as `thyme wheel` has staged it."""

    path: str
    source: str
    is_executable: bool = False
    is_source: bool = False
    patch_at: int = 0
    patch: str = ""  # a run path, which replaces the bytes at `patch_at`

    def chunks(self) -> Iterator[bytes]:
        with open(self.source, "rb") as file:
            if self.patch:
                while (left := self.patch_at - file.tell()) > 0 and (
                    chunk := file.read(min(left, CHUNK_SIZE))
                ):
                    yield chunk
                patch = self.patch.encode() + b"\0"
                file.seek(len(patch), os.SEEK_CUR)
                yield patch
            while chunk := file.read(CHUNK_SIZE):
                yield chunk


def timestamp() -> int:
    """The time that every member gets."""
    text = os.environ.get("SOURCE_DATE_EPOCH") or "0"
    if not text.isdecimal() or int(text) >= 1 << 32:
        raise Fault("bad-variable", f"SOURCE_DATE_EPOCH is '{text}', not seconds since 1970")
    return max(int(text), FIRST_ZIP_TIME)


class WheelWriter:
    def __init__(self, archive: zipfile.ZipFile, level: int) -> None:
        self.archive = archive
        self.level = level
        self.time = time.gmtime(timestamp())[:6]
        self.record = io.StringIO()
        self.rows = csv.writer(self.record, lineterminator="\n")

    def add(self, path: str, size: int, chunks: Iterable[bytes], mode: int = 0o644) -> None:
        info = zipfile.ZipInfo(path, self.time)
        info.create_system = UNIX
        info.external_attr = (stat.S_IFREG | mode) << 16
        info.compress_type = zipfile.ZIP_DEFLATED if self.level else zipfile.ZIP_STORED
        info._compresslevel = self.level  # type: ignore[attr-defined]  # public only from 3.13
        info.file_size = size  # decides on zip64
        digest = hashlib.sha256()
        with self.archive.open(info, "w") as out:
            for chunk in chunks:
                digest.update(chunk)
                out.write(chunk)
        if info.file_size != size:
            raise Fault("file-changed", f"{path} changed while it was being packed")
        text = base64.urlsafe_b64encode(digest.digest()).rstrip(b"=").decode()
        self.rows.writerow([path, f"sha256={text}", size])

    def add_bytes(self, path: str, content: bytes) -> None:
        self.add(path, len(content), [content])

    def add_record(self, path: str) -> None:
        self.rows.writerow([path, "", ""])
        self.add_bytes(path, self.record.getvalue().encode())


def wheel_file(tag: str, generator: str) -> bytes:
    python, abi, platforms = tag.split("-")
    lines = [
        "Wheel-Version: 1.0",
        f"Generator: {generator}",
        f"Root-Is-Purelib: {str(platforms == 'any').lower()}",
        *(f"Tag: {python}-{abi}-{platform}" for platform in platforms.split(".")),
    ]
    return "".join(f"{line}\n" for line in lines).encode()


def write_wheel(
    project: Project,
    members: Iterable[Member],
    *,
    texts: dict[str, bytes],
    tag: str,
    generator: str,
    level: int,
    folder: Path,
) -> Path:
    """Writes `members`, then the small files of `texts`, then the .dist-info folder."""
    path = folder / f"{project.stem}-{tag}.whl"
    dist_info = {**project.dist_info(), "WHEEL": wheel_file(tag, generator)}
    with zipfile.ZipFile(path, "w") as archive:
        writer = WheelWriter(archive, level)
        for member in members:
            mode = 0o755 if member.is_executable else 0o644
            writer.add(member.path, os.path.getsize(member.source), member.chunks(), mode)
        for name, content in texts.items():
            writer.add_bytes(name, content)
        for name, content in dist_info.items():
            writer.add_bytes(f"{project.stem}.dist-info/{name}", content)
        writer.add_record(f"{project.stem}.dist-info/RECORD")
    return path
