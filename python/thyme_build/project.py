"""What pyproject.toml says: the metadata of [project], and [tool.thyme] as flags."""

import difflib
import email.parser
import os
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version
from pyproject_metadata import ConfigurationError, License, StandardMetadata

from .fault import Fault

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

# Keys of [tool.thyme] whose strings each become one use of a flag.
FLAG_PREFIXES = {
    "config": "--config=",
    "flags": "",
    "include": "--include=",
    "exclude": "--exclude=",
    "platform-tag": "--platform_tag=",
}
SETTINGS = [*FLAG_PREFIXES, "targets", "rename", "repair"]


@dataclass
class Source:
    """The file, parsed, and as text in which to find the line of a fault."""

    path: Path
    text: str
    data: dict[str, Any]

    def fault(self, key: str, message: str, fix: str = "") -> Fault:
        return Fault("bad-pyproject", message, fix=fix, file=self.path, line=self.line_of(key))

    def line_of(self, key: str) -> int:
        """Of a dotted key, or else of the nearest table around it."""
        if not key:
            return 0
        table, _, last = key.rpartition(".")
        setting = re.compile(rf"^[ \t]*({re.escape(last)}[ \t]*[=.]|\[{re.escape(key)}\])", re.M)
        found = setting.search(self.text, max(self.text.find(f"[{table}]"), 0))
        return self.text.count("\n", 0, found.start()) + 1 if found else self.line_of(table)


@dataclass
class Project:
    root: Path
    metadata: StandardMetadata
    targets: list[str]
    flags: list[str]

    @property
    def module_name(self) -> str:
        return canonicalize_name(self.metadata.name).replace("-", "_")

    @property
    def stem(self) -> str:
        """NAME-VERSION, as in the names of wheels and sdists."""
        return f"{self.module_name}-{self.metadata.version}"

    def supports(self, python: str) -> bool:
        """Whether requires-python allows any release of a version such as 3.12."""
        allowed = self.metadata.requires_python or SpecifierSet()
        named = [bound.version for bound in allowed if bound.version.startswith(f"{python}.")]
        releases = [f"{python}.0", f"{python}.99", *(name for name in named if "*" not in name)]
        return any(allowed.contains(release, prereleases=True) for release in releases)

    def sdist_metadata(self) -> bytes:
        """From version 2.2 on, which an sdist must have, it also holds for every wheel."""
        version = max("2.2", self.metadata.auto_metadata_version, key=Version)
        return bytes(replace(self.metadata, metadata_version=version).as_rfc822())

    def dist_info(self) -> dict[str, bytes]:
        """The files of the .dist-info folder that do not depend on the build."""
        files = {"METADATA": bytes(self.metadata.as_rfc822())}
        groups = {
            "console_scripts": self.metadata.scripts,
            "gui_scripts": self.metadata.gui_scripts,
            **self.metadata.entrypoints,
        }
        sections = [
            f"[{group}]\n" + "".join(f"{name} = {value}\n" for name, value in entries.items())
            for group, entries in groups.items()
            if entries
        ]
        if sections:
            files["entry_points.txt"] = "\n".join(sections).encode()
        licenses = [self.root / path for path in self.metadata.license_files or []]
        if isinstance(self.metadata.license, License) and self.metadata.license.file:
            licenses.append(self.metadata.license.file)
        for path in sorted(licenses):
            way = Path(os.path.relpath(path, self.root))
            files[f"licenses/{path.name if '..' in way.parts else way.as_posix()}"] = (
                path.read_bytes()
            )
        return files


def read_source(path: Path) -> Source:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        return Source(path, text, tomllib.loads(text))
    except UnicodeDecodeError:
        message = "this is in UTF-16 or another encoding that TOML forbids; save it as UTF-8"
        raise Fault("bad-pyproject", message, file=path) from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column \d+\)", str(error))
        message = str(error).replace(place[0], "") if place else str(error)
        line = int(place[1]) if place else 0
        raise Fault("bad-pyproject", f"this is not TOML: {message}", file=path, line=line) from None


def version_of_sdist(root: Path) -> str:
    """An unpacked sdist records the version that it was made with."""
    path = root / "PKG-INFO"
    if not path.is_file():
        return ""
    return str(email.parser.BytesHeaderParser().parsebytes(path.read_bytes()).get("Version", ""))


def project_table(source: Source, name: str, version: str) -> dict[str, Any]:
    """[project], with the name and version that flags give."""
    table = source.data.get("project", {})
    if not isinstance(table, dict) or not (table or (name and version)):
        raise Fault(
            "no-pyproject",
            "a wheel needs a name and a version, and there is no [project] table to give them",
            fix='write [project] with name = "..." and version = "..." there, '
            "or pass --wheel_name and --wheel_version",
            file=source.path,
        )
    table = dict(table)
    dynamic = table.pop("dynamic", [])
    if not isinstance(dynamic, list):
        raise source.fault("project.dynamic", "project.dynamic must be a list of strings")
    if others := [str(field) for field in dynamic if field != "version"]:
        raise source.fault(
            "project.dynamic",
            f"Thyme cannot compute {', '.join(others)}",
            "write the value in [project], and take its name out of `dynamic`",
        )
    if dynamic and not version:
        version = version_of_sdist(source.path.parent)
    if dynamic and not version:
        raise source.fault(
            "project.dynamic",
            "the version is dynamic, and none is given",
            "pass --wheel_version=1.2.3, or to pip and build, -C version=1.2.3",
        )
    if version:
        try:
            table["version"] = str(Version(version))
        except InvalidVersion:
            fix = "write it as 1.2.3, 1.2.3.dev4 or 1.2.3+local"
            raise Fault("bad-flag-value", f"'{version}' is no valid version", fix=fix) from None
    if name:
        table["name"] = name
    return table


def read_metadata(source: Source, name: str, version: str) -> StandardMetadata:
    data = {"project": project_table(source, name, version)}
    try:
        return StandardMetadata.from_pyproject(data, source.path.parent, allow_extra_keys=False)
    except ConfigurationError as error:
        raise source.fault(re.sub(r"\[.*", "", error.key or "project"), str(error)) from None
    except UnicodeDecodeError as error:
        raise source.fault("project.readme", f"a file named here is not UTF-8: {error}") from None


def strings(source: Source, key: str, value: object) -> list[str]:
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise source.fault(f"tool.thyme.{key}", f"{key} must be a string or a list of strings")
    return items


def setting_flags(source: Source, key: str, value: object) -> list[str]:
    place = f"tool.thyme.{key}"
    if key in FLAG_PREFIXES:
        return [FLAG_PREFIXES[key] + item for item in strings(source, key, value)]
    if key == "repair":
        if not isinstance(value, bool):
            raise source.fault(place, "repair must be true or false")
        return ["--repair" if value else "--norepair"]
    if key == "rename":
        if not isinstance(value, dict) or not all(isinstance(to, str) for to in value.values()):
            raise source.fault(place, "rename must be a table of paths", 'write {"src" = "."}')
        return [f"--rename={old}={new}" for old, new in value.items()]
    nearest = difflib.get_close_matches(key, SETTINGS, 1)
    fix = f"did you mean '{nearest[0]}'?" if nearest else f"its keys are {', '.join(SETTINGS)}"
    raise source.fault(place, f"[tool.thyme] has no key '{key}'", fix)


def load(path: Path, name: str = "", version: str = "") -> Project:
    """Reads the file, which need not exist if both `name` and `version` are given."""
    source = read_source(path)
    metadata = read_metadata(source, name, version)
    tools = source.data.get("tool", {})
    settings = tools.get("thyme", {}) if isinstance(tools, dict) else None
    if not isinstance(settings, dict):
        raise source.fault("tool.thyme", "tool.thyme must be a table")
    targets = strings(source, "targets", settings.pop("targets", []))
    flags = [flag for key, value in settings.items() for flag in setting_flags(source, key, value)]
    return Project(path.parent, metadata, targets, flags)
