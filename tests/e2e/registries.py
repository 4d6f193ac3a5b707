"""Writes registries of modules for tests."""

import base64
import hashlib
import io
import json
import tarfile
import textwrap
from pathlib import Path


def integrity(data: bytes) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(data).digest()).decode()


def tarball(files: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            data = textwrap.dedent(text).encode()
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return packed.getvalue()


class Registry:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.flag = f"--registry={folder.as_uri()}"
        self.write("bazel_registry.json", json.dumps({"module_base_path": "sources"}))

    def write(self, name: str, content: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def add(
        self,
        key: str,
        body: str = "",
        files: dict[str, str] | None = None,
        level: int = 0,
        source: dict[str, object] | None = None,
    ) -> None:
        """Adds NAME@VERSION. Unless `source` says otherwise, its files are a local folder."""
        name, version = key.split("@")
        head = f'module(name = "{name}", version = "{version}", compatibility_level = {level})\n'
        text = head + textwrap.dedent(body)
        self.write(f"modules/{name}/{version}/MODULE.bazel", text)
        source = source or {"type": "local_path", "path": key}
        self.write(f"modules/{name}/{version}/source.json", json.dumps(source))
        if files is not None:
            for path, content in {"MODULE.bazel": text, "BUILD": "", **files}.items():
                self.write(f"sources/{key}/{path}", textwrap.dedent(content))

    def yank(self, key: str) -> None:
        name, version = key.split("@")
        self.write(
            f"modules/{name}/metadata.json", json.dumps({"yanked_versions": {version: "broken"}})
        )
