#!/usr/bin/env python3
"""Writes the wheel of a py_wheel. Its argument is a JSON file, which the rule has written."""

import base64
import csv
import hashlib
import io
import json
import os
import sys
import tempfile
from typing import Any

sys.dont_write_bytecode = True
sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))
import archive  # noqa: E402


def read_text(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        return file.read()


def requirements_in(path: str) -> "list[str]":
    lines = read_text(path).replace("\\\n", " ").splitlines()
    found = [(" " + line).split(" #")[0].split(" --hash")[0].strip() for line in lines]
    return [line for line in found if line and not line.startswith("-")]


def for_extra(requirement: str, extra: str) -> str:
    if not extra:
        return requirement
    name, _, marker = requirement.partition(";")
    condition = f"({marker.strip()}) and " if marker.strip() else ""
    space = " " if "@" in name else ""  # or the semicolon would be part of the URL
    return f"{name.strip()}{space}; {condition}extra == '{extra}'"


def metadata(job: "dict[str, Any]") -> str:
    fields = job["fields"]
    for extra, listed, path in job["requirements"]:
        fields += [("Provides-Extra", extra)] if extra else []
        wanted = requirements_in(path) if path else listed
        fields += [("Requires-Dist", for_extra(requirement, extra)) for requirement in wanted]
    # A value goes on over indented lines, and so cannot start another field.
    head = "".join(f"{name}: {value}".replace("\n", "\n        ") + "\n" for name, value in fields)
    return head + "\n" + (read_text(job["description"]) if job["description"] else "")


def expand_folders(files: "list[list[str]]") -> "dict[str, str]":
    found: dict[str, str] = {}
    for name, source in files:
        below = {name: source}
        if os.path.isdir(source):
            below = {f"{name}/{inner}": path for inner, path in archive.files_below(source).items()}
        for inner, path in below.items():
            if found.setdefault(inner.lstrip("/"), path) != path:
                sys.exit(
                    f"both {found[inner.lstrip('/')]} and {path} would be {inner} in the wheel"
                )
    return found


def record_row(name: str, source: str) -> "tuple[str, str, int]":
    digest = hashlib.sha256()
    with open(source, "rb") as data:
        for block in iter(lambda: data.read(archive.BLOCK), b""):
            digest.update(block)
    text = base64.urlsafe_b64encode(digest.digest()).decode().rstrip("=")
    return name, "sha256=" + text, os.path.getsize(source)


def write(job: "dict[str, Any]", scratch: str) -> None:
    def add_text(name: str, text: str) -> None:
        path = os.path.join(scratch, name)
        with open(path, "wb") as file:
            file.write(text.encode())
        entries.append((f"{job['dist_info']}/{name}", path))

    # The specification wants .dist-info at the end.
    files = expand_folders(job["files"])
    entries = sorted(files.items(), key=lambda item: (item[0].startswith(job["dist_info"]), item))
    for name, text in {"METADATA": metadata(job), **job["texts"]}.items():
        add_text(name, text)
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    rows.writerows(record_row(name, source) for name, source in entries)
    rows.writerow((job["dist_info"] + "/RECORD", "", ""))
    add_text("RECORD", record.getvalue())
    archive.write(job["wheel"], entries, job["compress"])


def main() -> None:
    job = json.loads(read_text(sys.argv[1]))
    try:
        with tempfile.TemporaryDirectory() as scratch:
            write(job, scratch)
    except (OSError, archive.ArchiveError) as error:
        sys.exit(f"cannot write {job['wheel']}: {error}")


if __name__ == "__main__":
    main()
