"""Finds the data files of a Python program.

    files = runfiles.Create()
    with open(files.Rlocation("my_module/path/to/data.txt")) as data: ...

The names are those of the library in Bazel and rules_python, so that programs run unchanged.
"""

import os
import re
import sys

__all__ = ["Create", "CreateDirectoryBased", "CreateManifestBased", "Runfiles"]

ESCAPES = {"s": " ", "n": "\n", "b": "\\"}


def read_manifest(path: str) -> "dict[str, str]":
    entries = {}
    with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as lines:
        for line in lines:
            is_escaped = line.startswith(" ")
            parts = line.rstrip("\n")[is_escaped:].split(" ", 1)
            if is_escaped:
                parts = [re.sub(r"\\([snb])", lambda m: ESCAPES[m[1]], part) for part in parts]
            entries[parts[0]] = parts[-1] or parts[0]
    return entries


def check_path(path: str) -> None:
    if not isinstance(path, str):
        raise TypeError(f"the path of a runfile is a string, not {type(path).__name__}")
    if not path:
        raise ValueError("the path of a runfile cannot be empty")
    parts = path.split("/")
    if "." in parts or ".." in parts or "//" in path:
        raise ValueError(f'path is not normalized: "{path}"')
    if path.startswith("\\"):
        raise ValueError(f'path is absolute without a drive letter: "{path}"')


class Runfiles:
    """Looks files up in a manifest if it has one, or else in a runfiles tree."""

    def __init__(self, directory: str, manifest: str = "") -> None:
        self._directory = directory
        self._manifest = manifest
        self._entries = read_manifest(manifest) if manifest else {}
        self._mapping = {}  # type: dict[tuple[str, str], str]
        mapping = self._find("_repo_mapping")
        if mapping and os.path.exists(mapping):
            with open(mapping, encoding="utf-8") as lines:
                for line in lines:
                    source, apparent, folder = line.rstrip("\n").split(",")
                    self._mapping[source, apparent] = folder

    def _find(self, path: str) -> "str | None":
        if not self._manifest:
            return self._directory + "/" + path
        # A manifest lists a folder, but not the files in it.
        prefix = path
        while prefix and prefix not in self._entries:
            prefix = prefix.rpartition("/")[0]
        return self._entries[prefix] + path[len(prefix) :] if prefix else None

    def Rlocation(self, path: str, source_repo: "str | None" = None) -> "str | None":
        """Where the runfile REPOSITORY/PACKAGE/NAME is. The file need not exist.

        REPOSITORY is read as in `source_repo`, which by default is the caller's.
        """
        check_path(path)
        if os.path.isabs(path):
            return path
        apparent, slash, rest = path.partition("/")
        if self._mapping and slash:
            if source_repo is None:
                source_repo = self.CurrentRepository(frame=2)
            path = self._mapping.get((source_repo, apparent), apparent) + slash + rest
        return self._find(path)

    def EnvVars(self) -> "dict[str, str]":
        """The variables by which a child process finds the same runfiles."""
        variables = {"RUNFILES_DIR": self._directory, "JAVA_RUNFILES": self._directory}
        if self._manifest:
            variables["RUNFILES_MANIFEST_FILE"] = self._manifest
        return variables

    def CurrentRepository(self, frame: int = 1) -> str:
        """The canonical name of the repository of the calling code; empty for the main one."""
        caller = os.path.abspath(sys._getframe(frame).f_code.co_filename)
        top = os.path.abspath(self._directory) + os.sep
        if caller.startswith(top):
            path = caller[len(top) :].replace(os.sep, "/")
        else:
            real = os.path.realpath(caller)
            found = (name for name, at in self._entries.items() if os.path.realpath(at) == real)
            path = next(found, "_main")
        folder = path.partition("/")[0]
        return "" if folder == "_main" else folder

    @staticmethod
    def CreateDirectoryBased(runfiles_dir_path: str) -> "Runfiles":
        if not runfiles_dir_path:
            raise ValueError("the runfiles folder cannot be empty")
        return Runfiles(runfiles_dir_path)

    @staticmethod
    def CreateManifestBased(manifest_path: str) -> "Runfiles":
        if not manifest_path:
            raise ValueError("the manifest's path cannot be empty")
        match = re.fullmatch(r"(.*\.runfiles)(?:_manifest|[/\\]MANIFEST)", manifest_path, re.DOTALL)
        return Runfiles(match[1] if match else "", manifest_path)

    @staticmethod
    def Create(env: "dict[str, str] | None" = None) -> "Runfiles | None":
        """As `env`, or else the environment, describes them. None if it does not."""
        env = dict(os.environ) if env is None else env
        if env.get("RUNFILES_MANIFEST_FILE"):
            return Runfiles.CreateManifestBased(env["RUNFILES_MANIFEST_FILE"])
        if env.get("RUNFILES_DIR"):
            return Runfiles.CreateDirectoryBased(env["RUNFILES_DIR"])
        return None


Create = Runfiles.Create
CreateDirectoryBased = Runfiles.CreateDirectoryBased
CreateManifestBased = Runfiles.CreateManifestBased
