"""Python programs as zip archives, the zipper, py_wheel, and the runfiles library."""

import base64
import csv
import hashlib
import os
import shutil
import sys
import zipfile

import pytest
from packaging.metadata import Metadata
from packaging.version import Version

from tests import host
from tests.conftest import ROOT

PROGRAM = {
    "WORKSPACE": 'workspace(name = "proj")\nlocal_repository(name = "ext", path = "ext")\n',
    "ext/WORKSPACE": "",
    "ext/far/module.py": "WORD = 'far'\n",
    "ext/BUILD": 'py_library(name = "far", srcs = ["far/module.py"], '
    'visibility = ["//visibility:public"])',
    "app/tool.sh": host.startable("#!/bin/sh\necho tool\n"),
    "app/main.py": """
        import os, subprocess, sys, far.module
        here = os.path.dirname(__file__)
        print(far.module.WORD, open(here + "/made.txt").read().strip(), sys.argv[1], flush=True)
        sys.exit(subprocess.call(here + "/tool.sh") + 5)
    """,
    "app/BUILD": """
        genrule(name = "g", outs = ["made.txt"], cmd = "echo made >$@")
        py_binary(name = "main", srcs = ["main.py"], data = ["made.txt", "tool.sh"],
                  deps = ["@ext//:far"])
    """,
}


@pytest.fixture(autouse=True)
def bazels_zipper(request, monkeypatch):
    """conda-forge's Bazel looks for its zipper on PATH."""
    if request.config.getoption("--record"):
        cache = os.environ.get("XDG_CACHE_HOME", os.path.expanduser("~/.cache"))
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{cache}/thyme-oracle/7.7.1/bin")


def names_in(path):
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        # Bazel's default toolchain puts a script of its own among the runfiles.
        return sorted(name for name in archive.namelist() if "/bazel_tools/" not in name)


def output_of(*command):
    done = host.run([*command, "word"], cwd="/")
    return done.returncode, done.stdout


def test_a_program_runs_from_its_archive(ws):
    ws.write(PROGRAM)
    archive = ws.root / "bazel-bin/app/main.zip"
    ws.run("build", "--output_groups=python_zip_file", "//app:main")
    ws.agrees(lambda: names_in(archive))
    assert output_of(host.PYTHON, archive) == (5, "far made word\ntool\n")

    ws.run("build", "--build_python_zip", "//app:main")
    ws.agrees(lambda: names_in(archive))
    for name in host.pick(["main"], ["main.exe", "main.zip"]):
        shutil.copy(ws.root / "bazel-bin/app" / name, ws.scratch / name.replace("main", "alone"))
    assert output_of(ws.scratch / f"alone{host.EXE}") == (5, "far made word\ntool\n")


def test_a_program_starts_from_a_zip64_archive(ws):
    ws.write(
        {**PROGRAM, "site/sitecustomize.py": "import zipfile; zipfile.ZIP_FILECOUNT_LIMIT = 2"}
    )
    ws.run("build", "--build_python_zip", f"--action_env=PYTHONPATH={ws.root}/site", "//app:main")
    assert b"PK\x06\x06" in (ws.root / "bazel-bin/app/main.zip").read_bytes()[-100:]
    assert output_of(ws.root / f"bazel-bin/app/main{host.EXE}") == (5, "far made word\ntool\n")


def test_an_archive_is_the_same_without_a_sandbox_and_after_a_run(ws):
    ws.write(PROGRAM)
    archive = ws.root / "bazel-bin/app/main.zip"
    words = ["build", "--output_groups=python_zip_file", "//app:main"]
    ws.run(*words)
    first = archive.read_bytes()
    ws.run("run", "//app:main", "word", code=5, env={"PYTHONDONTWRITEBYTECODE": ""})
    archive.unlink()
    ws.run(*words, "--spawn_strategy=local")
    assert archive.read_bytes() == first


def test_an_archive_that_is_cut_short_is_an_error(tmp_path):
    path = ROOT / "builtins/bazel_tools/tools/zip/archive.py"
    archive = type(sys)("archive")
    exec(path.read_text(), vars(archive))
    target = tmp_path / "a.zip"
    sizes = archive.write(str(target), [("a", str(path)), ("b", "")], compress=False)
    assert sizes == [path.stat().st_size, 0]
    with pytest.raises(archive.ArchiveError, match="should have"):
        archive.check(str(target), [*sizes, 1])
    for size in (target.stat().st_size - 1, 100, 0):
        os.truncate(target, size)
        with pytest.raises(archive.ArchiveError, match="empty or cut short"):
            archive.check(str(target), sizes)


def test_the_zipper_makes_lists_and_unpacks_archives(ws):
    ws.write({
        "d/a.txt": "a\n",
        "d/run.sh": "#!/bin/sh\n",
        "BUILD": """
            genrule(name = "g", srcs = ["d/a.txt", "d/run.sh"], outs = ["out.zip", "said.txt"],
                    tools = ["@bazel_tools//tools/zip:zipper"], cmd = '''
                z=$(location @bazel_tools//tools/zip:zipper) a=$(location out.zip)
                printf 'd/run.sh\\nx/b.txt=d/a.txt\\nempty=\\n' >list
                $$z cC $$a @list
                $$z cf flat.zip d/a.txt
                $$z x $$a -d all && $$z xf $$a -d one x/b.txt
                { $$z v $$a; $$z v flat.zip; } | cut -d' ' -f1,3 >$(location said.txt)
                find all one -type f | LC_ALL=C sort >>$(location said.txt)
                test -x all/d/run.sh && cat one/b.txt >>$(location said.txt)''')
        """.replace("test -x", host.pick("test -x", "test -f")),
    })  # fmt: skip
    ws.run("build", ":g")
    ws.agrees(lambda: ws.read("bazel-bin/said.txt").splitlines())
    ws.agrees(lambda: names_in(ws.root / "bazel-bin/out.zip"))


def test_py_wheel_writes_a_wheel_that_installs(ws):
    ws.write({
        "src/pkg/__init__.py": "def main(): print('installed')\n",
        "src/pkg/a,b é.txt": "data",
        "src/pkg/__init__.pyi": "",
        "other.py": "",
        "README.md": "# Title\n",
        "needs.txt": "# note\nsix>=1 ; os_name == 'dos'  # why\n--index-url x\n",
        "BUILD": """
            load("@rules_python//python:packaging.bzl", "py_package", "py_wheel")
            py_library(name = "other", srcs = ["other.py"])
            py_library(name = "lib", srcs = ["src/pkg/__init__.py"], deps = [":other"],
                       data = glob(["src/pkg/*.txt"]), pyi_srcs = ["src/pkg/__init__.pyi"])
            py_package(name = "files", deps = [":lib"], packages = ["src.pkg"])
            py_wheel(name = "wheel", distribution = "My.Pkg", version = "$(V)", deps = [":files"],
                     strip_path_prefixes = ["src"], description_file = "README.md",
                     license = "Line one\\nRequires-Dist: evil", requires = ["a; os_name == 'dos'"],
                     extra_requires_files = {"needs.txt": "more"},
                     console_scripts = {"hello": "pkg:main"},
                     extra_distinfo_files = {"README.md": "NOTICE"},
                     data_files = {"other.py": "data/share/other.py"})
        """,
    })  # fmt: skip
    ws.run("build", "--define=V=1.0-RC1", ":wheel", ":wheel.dist")
    path = ws.root / "bazel-bin/wheel_dist/my_pkg-1.0rc1-py3-none-any.whl"
    info = "my_pkg-1.0rc1.dist-info/"
    assert names_in(path) == [
        "my_pkg-1.0rc1.data/data/share/other.py",
        *(info + name for name in ["METADATA", "NOTICE", "RECORD", "WHEEL", "entry_points.txt"]),
        "pkg/__init__.py",
        "pkg/__init__.pyi",
        "pkg/a,b é.txt",
    ]
    with zipfile.ZipFile(path) as wheel:
        metadata = Metadata.from_email(wheel.read(info + "METADATA"))
        rows = list(csv.reader(wheel.read(info + "RECORD").decode().splitlines()))
        assert [row[0] for row in rows] == wheel.namelist()
        for name, digest, size in rows[:-1]:
            data = wheel.read(name)
            text = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
            assert (digest, int(size)) == ("sha256=" + text, len(data))
    assert list(map(str, metadata.requires_dist)) == [
        'a; os_name == "dos"',
        'six>=1; os_name == "dos" and extra == "more"',
    ]
    assert metadata.description_content_type == "text/markdown"

    # Without __init__.py an installed twine would win. That one could then reach only loopback.
    ws.write({"twine/__init__.py": "", "twine/__main__.py": "import sys; print(*sys.argv[1:])"})
    env = {"PYTHONPATH": str(ws.root), "TWINE_REPOSITORY_URL": "http://127.0.0.1:1"}
    result = ws.run("run", "--define=V=1", ":wheel.publish", env=env)
    assert result.out == "upload ./my_pkg-1-py3-none-any.whl\n"

    site = ws.scratch / "site"
    host.output_of([host.PYTHON, "-m", "pip", "install", "--no-index", "--target", site, path])
    assert (
        host.output_of([site / f"bin/hello{host.EXE}"], env={"PYTHONPATH": site}) == "installed\n"
    )


def test_py_wheel_spells_versions_as_packaging_does(ws):
    versions = [
        "v01.2",
        "1!2.0.ALPHA.3",
        "1.0-7",
        "1.0rev",
        "1c1.post-2_dev",
        "1.0+Ab-007_c",
        "0!1",
    ]
    wheels = "[py_wheel(name = str(i), distribution = 'd', version = v) for i, v in enumerate(%r)]"
    load = 'load("@rules_python//python:packaging.bzl", "py_wheel")\n'
    ws.write({"BUILD": load + wheels % versions, "bad/BUILD": load + wheels % ["1.0x"]})
    found = ws.run("cquery", "--output=files", "kind('py_wheel rule', :all)")
    expected = [f"d-{Version(version)}-py3-none-any.whl" for version in versions]
    assert sorted(map(os.path.basename, found.out.split())) == sorted(expected)
    assert "'1.0x' is no valid version" in ws.run("build", "//bad:0", code=1).err


@pytest.mark.parametrize(
    ("label", "module"),
    [
        ("@rules_python//python/runfiles", "python.runfiles"),
        ("@bazel_tools//tools/python/runfiles", "bazel_tools.tools.python.runfiles"),
    ],
)
def test_the_runfiles_library_maps_repository_names(ws, label, module):
    reader = f"from {module} import runfiles\nfiles = runfiles.Create()\n"
    ws.write({
        "MODULE.bazel": """
            module(name = "top")
            bazel_dep(name = "rules_python", version = "1.6.0")
            bazel_dep(name = "dep", repo_name = "alias")
            local_path_override(module_name = "dep", path = "dep")
        """,
        "dep/MODULE.bazel": 'module(name = "dep")',
        "dep/far away.txt": "far",
        "dep/lib.py": reader + "WORD = open(files.Rlocation('dep/far away.txt')).read()\n",
        "dep/BUILD": 'py_library(name = "lib", srcs = ["lib.py"], data = ["far away.txt"],'
        ' visibility = ["//visibility:public"])',
        "near.txt": "near",
        "app.py": reader + """\
import lib, os
manifest = runfiles.CreateManifestBased(os.environ["RUNFILES_DIR"] + "_manifest")
for each in (files, manifest):
    print(lib.WORD, open(each.Rlocation("top/near.txt")).read(),
          open(each.Rlocation("alias/far away.txt")).read(), repr(each.CurrentRepository()))
print(manifest.Rlocation("top/absent"), sorted(manifest.EnvVars()))
""",
        "BUILD": 'py_binary(name = "app", srcs = ["app.py"], data = ["near.txt"],'
        f' deps = ["@alias//:lib", "{label}"])',
    })  # fmt: skip
    assert ws.run("run", ":app").out.splitlines() == [
        "far near far ''",
        "far near far ''",
        "None ['JAVA_RUNFILES', 'RUNFILES_DIR', 'RUNFILES_MANIFEST_FILE']",
    ]
