#!/usr/bin/env python3
"""make_tar.py RECIPE OUTPUT: writes the archive that pkg_tar describes, the same in every run."""

from __future__ import annotations

import bz2
import gzip
import json
import lzma
import os
import posixpath
import sys
import tarfile
from typing import IO, Any


class Writer:
    """Names start with "./", a folder comes before what it holds, and a name's first use wins."""

    def __init__(self, archive: tarfile.TarFile, recipe: dict[str, Any]) -> None:
        self.archive = archive
        self.recipe = recipe
        self.written: set[str] = set()

    def setting(self, attribute: str, name: str) -> str:
        special, name = self.recipe[attribute + "s"], name.lstrip("/")
        return str(special.get(name) or special.get("/" + name) or self.recipe[attribute])

    def describe(self, name: str, kind: bytes) -> tarfile.TarInfo:
        entry = tarfile.TarInfo(name)
        entry.type = kind
        entry.mtime = self.recipe["mtime"]
        entry.mode = int(self.setting("mode", name), 8)
        entry.uid, entry.gid = map(int, self.setting("owner", name).split("."))
        entry.uname, _, entry.gname = self.setting("ownername", name).partition(".")
        return entry

    def add(self, entry: tarfile.TarInfo, folder: str, content: IO[bytes] | None = None) -> None:
        path = posixpath.normpath(f"/{folder}/{entry.name}").lstrip("/")
        if path in self.written:
            return
        if path:
            parent = self.describe(posixpath.dirname(path), tarfile.DIRTYPE)
            parent.mode = 0o755
            self.add(parent, "")
        self.written.add(path)
        entry.name = "./" + path
        self.archive.addfile(entry, content)

    def add_path(self, source: str, entry: tarfile.TarInfo) -> None:
        name = entry.name
        if os.path.isdir(source):
            for child in sorted(os.listdir(source)):
                below = self.describe(f"{name}/{child}", tarfile.REGTYPE)
                self.add_path(os.path.join(source, child), below)
            return
        entry.size = os.path.getsize(source)
        with open(source, "rb") as content:
            self.add(entry, self.recipe["package_dir"], content)

    def add_all(self) -> None:
        recipe = self.recipe
        for source, name in recipe["files"]:
            self.add_path(source, self.describe(name, tarfile.REGTYPE))
        for name in recipe["empty_files"]:
            self.add(self.describe(name, tarfile.REGTYPE), "")
        for name in recipe["empty_dirs"]:
            self.add(self.describe(name, tarfile.DIRTYPE), "")
        for path in recipe["archives"]:
            with tarfile.open(path) as other:
                for entry in other:
                    content = other.extractfile(entry) if entry.isfile() else None
                    self.add(entry, recipe["package_dir"], content)
        for name, target in recipe["symlinks"].items():
            link = self.describe(name, tarfile.SYMTYPE)
            link.linkname, link.mode = target, 0o644
            self.add(link, "")


def main(recipe_path: str, output: str) -> None:
    with open(recipe_path, encoding="utf-8") as text:
        recipe = json.load(text)
    with open(output, "wb") as file:
        streams: dict[str, Any] = {
            "": lambda: file,
            "bz2": lambda: bz2.BZ2File(file, "w"),
            "gz": lambda: gzip.GzipFile("", "w", fileobj=file, mtime=recipe["mtime"]),
            "xz": lambda: lzma.LZMAFile(file, "w"),  # noqa: SIM115
        }
        stream = streams[recipe["compression"]]()
        with stream, tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as archive:
            Writer(archive, recipe).add_all()


if __name__ == "__main__":
    main(*sys.argv[1:])
