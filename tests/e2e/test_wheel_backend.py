"""The backend of PEP 517 and PEP 660, from python/, under `build` and pip with no isolation."""

import os
import subprocess
import tarfile
import zipfile

from tests import host
from tests.conftest import ROOT, THYME
from tests.e2e.wheel_support import HEADERS, PYPROJECT, extension_source, run_unpacked

BUILD_SYSTEM = '[build-system]\nrequires = []\nbuild-backend = "thyme_build.backend"\n'
PACKAGE = {
    **HEADERS,
    "pyproject.toml": BUILD_SYSTEM + PYPROJECT,
    "demo/ext.c": extension_source("_ext", "VALUE", "#ifndef VALUE\n#define VALUE 1\n#endif"),
    "demo/__init__.py": "from ._ext import value",
    "demo/BUILD": """
        cc_binary(name = "_ext.so", srcs = ["ext.c"], deps = ["@python"], linkshared = True)
        py_library(name = "demo", srcs = ["__init__.py"], data = ["_ext.so"])
    """,
}


def front_end(ws, *args, code=0):
    env = {
        "PYTHONPATH": str(ROOT / "python"),
        "PATH": f"{THYME.parent}{os.pathsep}{os.environ['PATH']}",
        "HOME": str(ws.scratch),
        "XDG_CACHE_HOME": str(ws.scratch / "cache"),
    }
    done = host.run([host.PYTHON, "-m", *args], cwd=ws.root, env=env)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def build(ws, *args, code=0):
    return front_end(ws, "build", "--no-isolation", *args, code=code)


def sdist_files(path):
    with tarfile.open(path) as archive:
        return [name.partition("/")[2] for name in archive.getnames()]


def test_an_sdist_builds_to_the_same_wheel(ws):
    dynamic = BUILD_SYSTEM + '[project]\nname = "demo"\ndynamic = ["version"]\n'
    ws.write({**PACKAGE, "pyproject.toml": dynamic, "env/pyvenv.cfg": "", "demo/__pycache__/a": ""})
    settings = ["-C", "version=2.5", "-C", "flags=-c opt --copt='-DVALUE=(3 + 4)'"]
    build(ws, "--wheel", *settings)
    (direct,) = (ws.root / "dist").iterdir()
    assert run_unpacked(ws, direct, "import demo; print(demo.value)") == "7"

    build(ws, "--outdir", ws.scratch / "again", *settings)
    assert (ws.scratch / "again" / direct.name).read_bytes() == direct.read_bytes()
    sdist = ws.scratch / "again/demo-2.5.tar.gz"
    assert sdist_files(sdist) == ["PKG-INFO", *sorted(PACKAGE)]
    with tarfile.open(sdist) as archive:
        assert b"Metadata-Version: 2.2\n" in archive.extractfile("demo-2.5/PKG-INFO").read()

    # It knows its own version, and is the same when it is made again.
    front_end(ws, "pip", "wheel", "--no-build-isolation", "--no-index", "-w", "from-pip", sdist)
    assert os.listdir(ws.root / "from-pip") == [direct.name]
    (ws.root / "from-pip" / direct.name).unlink()
    build(ws, "--sdist", *settings)
    assert (ws.root / "dist" / sdist.name).read_bytes() == sdist.read_bytes()


def test_an_sdist_leaves_out_what_git_ignores(ws):
    ws.write({**PACKAGE, ".gitignore": "*.secret\n", "key.secret": "", "sub/a": "", "gone": ""})
    (ws.root / "alias").symlink_to("demo")
    for folder, command in [("", "init"), ("", "add gone"), ("sub", "init")]:
        subprocess.run(["git", *command.split()], cwd=ws.root / folder, check=True)
    (ws.root / "gone").unlink()
    build(ws, "--sdist")
    expected = ["PKG-INFO", *sorted([*PACKAGE, ".gitignore", "alias", "sub/a"])]
    assert sdist_files(ws.root / "dist/demo-1.0.tar.gz") == expected


def test_an_editable_install_follows_edits_and_rebuilds(ws):
    ws.write(PACKAGE)
    prefix = ws.scratch / "prefix"
    front_end(
        ws, "pip", "install", "--no-build-isolation", "--no-index", "--prefix", prefix, "-e", "."
    )
    (path_file,) = prefix.rglob("*.pth")

    def value():
        code = "import site; site.addsitedir('.'); import demo; print(demo.value)"
        return host.output_of([host.PYTHON, "-BS", "-c", code], cwd=path_file.parent)

    assert value() == "1\n"
    ws.write({"demo/__init__.py": "from . import _ext; value = _ext.value + 10"})
    assert value() == "11\n"
    ws.run("wheel", "--editable", "--copt=-DVALUE=2", f"--python={host.PYTHON}")
    assert value() == "12\n"


def test_prepared_metadata_is_the_wheels(ws):
    ws.write({**PACKAGE, "pyproject.toml": BUILD_SYSTEM + PYPROJECT + 'scripts.a = "demo:a"\n'})
    ws.write(
        {"hook.py": "import thyme_build.backend as b; b.prepare_metadata_for_build_wheel('m')"}
    )
    front_end(ws, "hook")
    build(ws, "--wheel")
    (wheel,) = (ws.root / "dist").iterdir()
    for name in ["demo-1.0.dist-info/METADATA", "demo-1.0.dist-info/entry_points.txt"]:
        assert zipfile.ZipFile(wheel).read(name) == (ws.root / "m" / name).read_bytes()


def test_faults_reach_the_front_end_as_messages(ws):
    ws.write({**PACKAGE, "demo/ext.c": "no C"})
    assert "no config setting 'flag'" in build(ws, "--wheel", "-C", "flag=-k", code=1)
    said = build(ws, "--wheel", code=1)
    assert "demo/ext.c:1:1: error" in said and "Traceback" not in said
    (ws.root / "WORKSPACE").unlink()
    assert "[no-workspace]" in build(ws, "--sdist", code=1)
