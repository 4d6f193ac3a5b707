#!/usr/bin/env python3
"""Usage: zipper [vxc[fC]] ARCHIVE [-d FOLDER] [[NAME=]FILE ...]

  v  list the entries        f  leave the folders out of the names
  x  extract them            C  compress
  c  create the archive

`NAME=` makes an empty file. `@LIST` stands for the lines of the file LIST.
"""

import os
import posixpath
import shutil
import sys
import zipfile

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))
import archive  # noqa: E402


def expand_lists(words: "list[str]") -> "list[str]":
    found = []
    for word in words:
        if word.startswith("@"):
            with open(word[1:], encoding="utf-8", errors="surrogateescape") as lines:
                found += [line.rstrip("\n") for line in lines if line.strip()]
        else:
            found.append(word)
    return found


def create(path: str, words: "list[str]", modes: str) -> None:
    entries = []
    for word in words:
        name, equals, source = word.partition("=")
        source = source if equals else name
        if "f" in modes and os.path.isdir(source):
            continue
        entries.append((posixpath.basename(name) if "f" in modes else name, source))
    archive.write(path, entries, compress="C" in modes)


def extract(source: zipfile.ZipFile, member: zipfile.ZipInfo, name: str, folder: str) -> None:
    if posixpath.isabs(name) or ".." in name.replace("\\", "/").split("/"):
        raise archive.ArchiveError(f"the entry {name} leads outside the folder")
    path = os.path.join(folder, name)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    if not member.is_dir():
        with source.open(member) as data, open(path, "wb") as file:
            shutil.copyfileobj(data, file, archive.BLOCK)
        os.chmod(path, mode_of(member))


def mode_of(member: zipfile.ZipInfo) -> int:
    return member.external_attr >> 16 & 0o777 or 0o777


def read(path: str, wanted: "set[str]", modes: str, folder: str) -> None:
    with zipfile.ZipFile(path) as source:
        for member in source.infolist():
            name = posixpath.basename(member.filename) if "f" in modes else member.filename
            if not name or (wanted and member.filename not in wanted):
                continue
            if "v" in modes:
                print("d" if member.is_dir() else "f", format(mode_of(member), "o"), name)
            if "x" in modes:
                extract(source, member, name, folder)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    modes, path, *words = sys.argv[1:]
    if set(modes) - set("vxcfC") or not set(modes) & set("vxc") or {"x", "c"} <= set(modes):
        sys.exit(__doc__)
    folder = "."
    if words[:1] == ["-d"] and len(words) > 1:
        folder, words = words[1], words[2:]
    try:
        if "c" in modes:
            create(path, expand_lists(words), modes)
            words = []
        if "v" in modes or "x" in modes:
            read(path, set(expand_lists(words)), modes, folder)
    except (OSError, zipfile.BadZipFile, archive.ArchiveError) as error:
        sys.exit(f"zipper: {path}: {error}")


if __name__ == "__main__":
    main()
