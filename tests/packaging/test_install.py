"""Thyme as users install it, and examples/spelling through the front ends, with build isolation.

Thyme is compiled twice and pip fetches the build requirements, so `./check` does not run these.
"""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT

UNOPTIMIZED = "--config-settings=cmake.build-type=None"  # compiles in half the time
SUGGESTION = "tyme: did you mean thyme? (edits: 1)\n"


def run(*command, cwd="/", **variables):
    """Nothing of the checkout is in sight."""
    env = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    del env["THYME_METADATA_PYTHON"]
    folders = env["PATH"].split(os.pathsep)
    env["PATH"] = os.pathsep.join(path for path in folders if not path.startswith(str(ROOT)))
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def tool(*args, **options):
    return run(sys.executable, "-m", *args, **options)


@pytest.fixture(scope="session")
def wheels(tmp_path_factory):
    """A folder with Thyme's own wheel."""
    folder = tmp_path_factory.mktemp("wheels")
    tool("pip", "wheel", "--no-deps", UNOPTIMIZED, "--wheel-dir", folder, ROOT)
    return folder


@pytest.fixture
def example(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    ignore = shutil.ignore_patterns("bazel-*", "dist")
    return shutil.copytree(ROOT / "examples/spelling", tmp_path / "spelling", ignore=ignore)


@pytest.fixture
def scripts(tmp_path):
    """The folder of programs of a new virtual environment."""
    tool("venv", tmp_path / "venv")
    return tmp_path / "venv/bin"


def test_pip_and_build_make_one_wheel_that_twine_and_auditwheel_accept(wheels, example, scripts):
    run(scripts / "pip", "install", example, PIP_FIND_LINKS=wheels)
    assert run(scripts / "spelling", "tyme") == SUGGESTION

    tool("build", cwd=example, PIP_FIND_LINKS=wheels)
    wheel, sdist = sorted((example / "dist").iterdir())
    assert tool("twine", "--no-color", "check", "--strict", wheel, sdist).count("PASSED") == 2
    tag = wheel.stem.rpartition("-")[2]
    assert f'platform tag: "{tag}"' in " ".join(tool("auditwheel", "show", wheel).split())

    # `build` made its wheel from the sdist.
    run(scripts / "pip", "install", *wheels.iterdir())
    python = f"--python={scripts / 'python'}"
    run(scripts / "thyme", "wheel", python, "--wheel_dir=direct", cwd=example)
    assert (example / "direct" / wheel.name).read_bytes() == wheel.read_bytes()


def test_thyme_from_a_git_url_builds_the_example(example, scripts):
    run(scripts / "pip", "install", UNOPTIMIZED, f"git+{ROOT.as_uri()}")
    run(
        scripts / "thyme", "wheel", "-c", "fastbuild", f"--python={scripts / 'python'}", cwd=example
    )
    run(scripts / "pip", "install", *(example / "dist").iterdir())
    assert run(scripts / "spelling", "tyme") == SUGGESTION
