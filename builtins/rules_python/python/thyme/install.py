"""Installs packages into the current folder, with pip or uv and the user's settings for those.

Its argument is a JSON file that pip_packages.bzl has written. It replaces that file's text with the
wheel, the dependencies and the console scripts of each package.
"""

import csv
import glob
import importlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from email.parser import HeaderParser
from typing import Any

UV_INDEX_VARIABLES = ("UV_INDEX", "UV_DEFAULT_INDEX", "UV_INDEX_URL", "UV_FIND_LINKS")
PIP_INDEX_VARIABLES = ("PIP_INDEX_URL", "PIP_FIND_LINKS")

# Where the folders of a wheel's NAME.data go.
SCHEME = {
    "purelib": "site-packages",
    "platlib": "site-packages",
    "scripts": "bin",
    "headers": "include",
    "data": "data",
}

# Without it, the empty __init__.py of legacy_create_init would hide the namespace's other parts.
NAMESPACE_INIT = '__path__ = __import__("pkgutil").extend_path(__path__, __name__)\n'


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "_", name).lower()


def run(command: "list[str]", folder: str) -> None:
    code = subprocess.call(command, cwd=folder)
    if code:
        sys.exit(code)


def find_pip() -> "str | None":
    """The folder or wheel from which this Python can import pip."""
    for name, inner in (("pip", ".."), ("ensurepip", "_bundled/pip-*.whl")):
        spec = importlib.util.find_spec(name)
        for folder in (spec and spec.submodule_search_locations) or []:
            for path in glob.glob(os.path.join(glob.escape(folder), inner)):
                return os.path.normpath(path)
    return None


def prefers_uv(pip: "str | None") -> bool:
    has_uv_index = any(map(os.environ.get, UV_INDEX_VARIABLES))
    has_pip_index = any(map(os.environ.get, PIP_INDEX_VARIABLES))
    return bool(shutil.which("uv")) and (not pip or (has_uv_index and not has_pip_index))


def write_requirements(lines: "list[str]", scratch: str) -> "list[str]":
    path = os.path.join(scratch, "requirements.txt")
    with open(path, "w", encoding="utf-8") as file:
        file.write("\n".join(lines) + "\n")
    return ["-r", path]


def unpack(wheel: str, folder: str) -> None:
    site = os.path.join(folder, "site-packages")
    with zipfile.ZipFile(wheel) as archive:
        for member in archive.infolist():
            path = archive.extract(member, site)
            if member.external_attr >> 16 & 0o100:
                os.chmod(path, 0o755)
    for part in glob.glob(os.path.join(glob.escape(site), "*.data", "*")):
        for inner, _, names in os.walk(part):
            place = SCHEME[os.path.basename(part)]
            for name in names:
                path = os.path.join(inner, name)
                os.renames(path, os.path.join(folder, place, os.path.relpath(path, part)))


def install_with_pip(job: "dict[str, Any]", pip: str, scratch: str) -> "dict[str, str | None]":
    """Returns the wheel of each package."""
    wheels = os.path.join(scratch, "wheels")
    command = ["wheel", "--wheel-dir", wheels]
    if job["download_only"] or job["other_version"]:
        command = ["download", "--only-binary=:all:", "--dest", wheels]
    if job["other_version"]:
        command += ["--python-version", job["other_version"]]
    if job["names"]:
        command.append("--no-deps")
    command += ["--disable-pip-version-check", "--no-input", *job["arguments"]]
    start = [os.path.join(pip, "pip")] if pip.endswith(".whl") else ["-m", "pip"]
    # -m would import from the working folder, which is the user's.
    isolate = ["-P"] if sys.version_info >= (3, 11) else []
    requirements = write_requirements(job["lines"], scratch)
    run([sys.executable, *isolate, *start, *command, *requirements], job["folder"])

    found: dict[str, str | None] = {}
    for file_name in sorted(os.listdir(wheels)) if os.path.isdir(wheels) else []:
        name = normalize(file_name.split("-")[0])
        folder = job["place"].format(name=name)
        unpack(os.path.join(wheels, file_name), folder)
        shutil.move(os.path.join(wheels, file_name), os.path.join(folder, file_name))
        found[name] = file_name
    return found


def uv_install(job: "dict[str, Any]", target: str, words: "list[str]") -> None:
    command = ["uv", "pip", "install", "--python", sys.executable, "--link-mode=copy"]
    if job["download_only"] or job["other_version"]:
        command.append("--only-binary=:all:")
    if job["other_version"]:
        command += ["--python-version", job["other_version"]]
    run([*command, "--target", os.path.abspath(target), *job["arguments"], *words], job["folder"])


def install_with_uv(job: "dict[str, Any]", scratch: str) -> "dict[str, str | None]":
    """uv puts all packages in one folder, and each one's RECORD says which files are its own."""
    target = os.path.join(scratch, "target")
    requirements = write_requirements(job["lines"], scratch)
    uv_install(job, target, ["--no-deps", *requirements] if job["names"] else requirements)
    found: dict[str, str | None] = {}
    for info in sorted(glob.glob(os.path.join(glob.escape(target), "*.dist-info"))):
        name = normalize(os.path.basename(info).split("-")[0])
        with open(os.path.join(info, "RECORD"), encoding="utf-8", newline="") as record:
            paths = [row[0] for row in csv.reader(record) if row]
        for path in paths:
            below = "." if path.startswith(("bin/", "include/")) else "site-packages"
            copy = os.path.join(job["place"].format(name=name), below, path)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            shutil.copy(os.path.join(target, path), copy)
        found[name] = None
    return found


def import_requirements(job: "dict[str, Any]", pip: "str | None", scratch: str) -> Any:
    """The module packaging.requirements, of which pip has a copy."""
    if pip:
        sys.path.append(pip)
        return importlib.import_module("pip._vendor.packaging.requirements")
    if not importlib.util.find_spec("packaging"):
        uv_install(job, os.path.join(scratch, "tools"), ["packaging"])
        sys.path.append(os.path.join(scratch, "tools"))
    return importlib.import_module("packaging.requirements")


def tidy(folder: str, is_in_package: bool, namespace_files: bool) -> bool:
    """Readies a folder of site-packages. Returns whether there is Python code in or below it."""
    entries = list(os.scandir(folder))
    is_package = is_in_package or any(entry.name == "__init__.py" for entry in entries)
    has_code = False
    for entry in entries:
        if entry.is_dir():
            has_code |= tidy(entry.path, is_package, namespace_files and entry.name.isidentifier())
        elif entry.name in ("BUILD", "BUILD.bazel"):  # it would hide its folder from glob()
            os.rename(entry.path, entry.path + ".orig")
        has_code |= entry.name.endswith((".py", ".so", ".pyd"))
    if has_code and namespace_files and not is_package and not folder.endswith("site-packages"):
        with open(os.path.join(folder, "__init__.py"), "w") as file:
            file.write(NAMESPACE_INIT)
    return has_code


def read_info(site: str, name: str) -> str:
    for path in glob.glob(os.path.join(glob.escape(site), "*.dist-info", name)):
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    return ""


def console_scripts(site: str) -> "list[str]":
    section = re.search(r"^\[console_scripts\]([^[]*)", read_info(site, "entry_points.txt"), re.M)
    return sorted(set(re.findall(r"^\s*([\w.-]+)\s*=", section[1], re.M))) if section else []


def dependencies(name: str, site: str, job: "dict[str, Any]", packaging: Any) -> "list[str]":
    extras = {""}
    for line in job["lines"]:
        match = re.match(r"([\w.-]+)\s*\[(.*?)\]", line)
        if match and normalize(match[1]) == name:
            extras |= {extra.strip() for extra in match[2].split(",")}
    facts = marker_facts(job)
    texts = HeaderParser().parsestr(read_info(site, "METADATA")).get_all("Requires-Dist", [])
    while True:
        wanted = [
            needed
            for needed in map(packaging.Requirement, texts)
            if not needed.marker
            or any(needed.marker.evaluate({**facts, "extra": extra}) for extra in extras)
        ]
        found = {normalize(needed.name) for needed in wanted}
        # An extra may stand for others of the same package.
        own = {extra for n in wanted if normalize(n.name) == name for extra in n.extras}
        if own <= extras:
            return sorted(found - {name})
        extras |= own


def marker_facts(job: "dict[str, Any]") -> "dict[str, str]":
    version = job["other_version"]
    return {"python_version": version, "python_full_version": version + ".0"} if version else {}


def lines_that_apply(job: "dict[str, Any]", packaging: Any) -> "list[str]":
    """pip tests markers against its own Python, even with --python-version."""
    lines = []
    for line in job["lines"]:
        text, dashes, options = line.partition(" --")
        try:
            marker = packaging.Requirement(text).marker if ";" in text and line[0] != "-" else None
        except packaging.InvalidRequirement as error:
            sys.exit(f"the lock file's line is no requirement: {error}")
        if not marker:
            lines.append(line)
        elif marker.evaluate({**marker_facts(job), "extra": ""}):
            lines.append(text.rpartition(";")[0].strip() + dashes + options)
    return lines


def install(job: "dict[str, Any]", scratch: str) -> "dict[str, Any]":
    pip = find_pip()
    uses_uv = prefers_uv(pip)
    if not pip and not uses_uv:
        sys.exit(f"{sys.executable} has no pip, and uv is not on PATH; install either")
    packaging = import_requirements(job, pip, scratch)
    job["lines"] = lines_that_apply(job, packaging)
    wheels: dict[str, str | None] = {}
    if not job["names"] or not all(line.startswith("-") for line in job["lines"]):
        if pip and not uses_uv:
            wheels = install_with_pip(job, pip, scratch)
        else:
            wheels = install_with_uv(job, scratch)

    packages: dict[str, Any] = {
        name: {"wheel": "", "deps": [], "scripts": []} for name in job["names"]
    }
    for name, wheel in wheels.items():
        site = os.path.join(job["place"].format(name=name), "site-packages")
        tidy(site, False, job["namespace_files"])
        needs = dependencies(name, site, job, packaging)
        packages[name] = {"wheel": wheel, "deps": needs, "scripts": console_scripts(site)}
    return packages


def main() -> None:
    with open(sys.argv[1], encoding="utf-8") as file:
        job = json.load(file)
    with tempfile.TemporaryDirectory(dir=os.getcwd()) as scratch:
        packages = install(job, scratch)
    with open(sys.argv[1], "w", encoding="utf-8") as file:
        json.dump(packages, file)


if __name__ == "__main__":
    main()
