"""The build backend of PEP 517 and PEP 660, which runs `thyme wheel`.

[build-system]
requires = ["thyme-build"]
build-backend = "thyme_build.backend"
"""

import importlib.metadata
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import project, sdist
from .fault import Fault

ConfigSettings = dict[str, str | list[str]] | None


@dataclass
class Settings:
    """What the user gave with -C or --config-settings."""

    flags: list[str]
    startup_flags: list[str]
    version: str

    def load_project(self) -> project.Project:
        return project.load(Path("pyproject.toml").absolute(), version=self.version)


@contextmanager
def read_settings(config_settings: ConfigSettings) -> Iterator[Settings]:
    """A Fault within it ends the hook with its message, and no traceback."""
    try:
        words: dict[str, list[str]] = {"flags": [], "startup-flags": [], "version": []}
        for key, value in (config_settings or {}).items():
            if key not in words:
                fix = f"use {', '.join(words)}: -C flags='--config=cuda -c opt'"
                raise Fault("unknown-setting", f"there is no config setting '{key}'", fix=fix)
            for text in [value] if isinstance(value, str) else value:
                words[key] += split_words(text)
        yield Settings(words["flags"], words["startup-flags"], "".join(words["version"][-1:]))
    except Fault as fault:
        sys.exit(str(fault))


def split_words(text: str) -> list[str]:
    """Quotes group words. A backslash is itself, as in Windows' paths."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    lexer.escape = lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError:
        raise Fault("bad-setting", f"a quote is not closed in: {text}") from None


def find_thyme() -> str:
    """The program that was installed with this module, or else the one on PATH."""
    for distribution in importlib.metadata.distributions(name="thyme-build"):
        for file in distribution.files or []:
            if file.name in ("thyme", "thyme.exe") and os.path.isfile(str(file.locate())):
                return os.path.abspath(str(file.locate()))
    if found := shutil.which("thyme"):
        return found
    raise Fault("thyme-not-found", "the program `thyme` is not on PATH", fix="install thyme-build")


def run_thyme(settings: Settings, folder: str, *flags: str) -> str:
    """Returns the wheel's name."""
    with tempfile.TemporaryDirectory(prefix="thyme-") as scratch:
        thyme = [find_thyme()]
        # An sdist is unpacked to a new folder each time, so no later build could use its outputs.
        is_throwaway = Path("PKG-INFO").is_file()
        if is_throwaway:
            thyme.append(f"--output_base={scratch}/out")
        command = [
            *thyme,
            *settings.startup_flags,
            "wheel",
            f"--python={sys.executable}",
            f"--pyproject={Path('pyproject.toml').absolute()}",
            *([f"--wheel_version={settings.version}"] if settings.version else []),
            *(["--symlink_prefix=/"] if is_throwaway else []),
            *settings.flags,
            f"--wheel_dir={os.path.abspath(folder)}",
            "--json",
            *flags,
        ]
        env = {**os.environ, "THYME_METADATA_PYTHON": sys.executable}
        done = subprocess.run(command, env=env, stdout=subprocess.PIPE, check=False)
    if done.returncode:
        sys.exit(done.returncode)
    return os.path.basename(str(json.loads(done.stdout)["wheel"]))


def get_requires_for_build_wheel(config_settings: ConfigSettings = None) -> list[str]:
    with read_settings(config_settings) as settings:
        flags = [*settings.load_project().flags, *settings.flags]
    if [flag for flag in flags if flag in ("--repair", "--norepair")][-1:] != ["--repair"]:
        return []
    return [
        "auditwheel; sys_platform == 'linux'",
        "patchelf; sys_platform == 'linux'",
        "delvewheel",
    ]


def prepare_metadata_for_build_wheel(
    metadata_directory: str, config_settings: ConfigSettings = None
) -> str:
    with read_settings(config_settings) as settings:
        found = settings.load_project()
        folder = Path(metadata_directory, f"{found.stem}.dist-info")
        for name, content in found.dist_info().items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder.name


prepare_metadata_for_build_editable = prepare_metadata_for_build_wheel


def build_wheel(
    wheel_directory: str,
    config_settings: ConfigSettings = None,
    metadata_directory: str | None = None,
) -> str:
    with read_settings(config_settings) as settings:
        return run_thyme(settings, wheel_directory)


def build_editable(
    wheel_directory: str,
    config_settings: ConfigSettings = None,
    metadata_directory: str | None = None,
) -> str:
    with read_settings(config_settings) as settings:
        return run_thyme(settings, wheel_directory, "--editable")


def build_sdist(sdist_directory: str, config_settings: ConfigSettings = None) -> str:
    with read_settings(config_settings) as settings:
        return sdist.write_sdist(settings.load_project(), Path(sdist_directory)).name
