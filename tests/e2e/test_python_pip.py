"""pip.parse, pip_parse and their kin, with real pip and uv over a folder of wheels."""

import hashlib
import os
import zipfile
from pathlib import Path

import pytest

from tests import host

VERSION = "{}.{}".format(*host.PYTHON_VERSION)
LIBRARY = 'py_binary(name = "app", srcs = ["app.py"], deps = [{}])\n'


class Index:
    """A folder of wheels, and the variables by which a user tells pip of it."""

    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.env = {
            "PATH": f"{Path(host.PYTHON).parent}:{os.environ['PATH']}",
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(folder),
        }

    def add(self, name, files, needs=(), tag="py3-none-any"):
        """Returns its line in a lock file."""
        stem = name.replace("-", "_").replace(".", "_") + "-1.0"
        fields = ["Metadata-Version: 2.1", f"Name: {name}", "Version: 1.0"]
        fields += [f"Requires-Dist: {need}" for need in needs]
        files = {key.replace("STEM", stem): text for key, text in files.items()}
        files[f"{stem}.dist-info/METADATA"] = "\n".join(fields) + "\n"
        files[f"{stem}.dist-info/WHEEL"] = (
            f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n"
        )
        record = f"{stem}.dist-info/RECORD"
        files[record] = "".join(f"{path},,\n" for path in [*files, record])
        path = self.folder / f"{stem}-{tag}.whl"
        with zipfile.ZipFile(path, "w") as wheel:
            for inner, text in files.items():
                wheel.writestr(inner, text)
        return (
            f"{name}==1.0 \\\n    --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}\n"
        )


@pytest.fixture(autouse=True)
def no_registry(ws):
    ws.write({".bazelrc": "common --registry=none://"})


@pytest.fixture
def index(ws):
    return Index(ws.scratch / "index")


def module(*calls):
    return "\n".join([
        'bazel_dep(name = "rules_python", version = "1.6.0")',
        'pip = use_extension("@rules_python//python/extensions:pip.bzl", "pip")',
        *calls,
        'use_repo(pip, "pypi")',
    ])  # fmt: skip


def parse(version=VERSION, more=""):
    return (
        f'pip.parse(hub_name = "pypi", python_version = "{version}", '
        f'requirements_lock = "//:lock.txt", {more})'
    )


def test_packages_come_with_their_dependencies_and_only_when_needed(ws, index):
    needs = ["space.one", "fast; extra == 'speed'", "gui; extra == 'gui'", "old; os_name == 'dos'"]
    files = {"top/__init__.py": "import fast, space.one\n", "top/BUILD": "", "top/words.txt": "hi"}
    lock = index.add("Top-Level", files, needs).replace("==", "[speed]==")
    lock += index.add("space.one", {"space/one.py": ""})
    lock += index.add("space-two", {"space/two.py": ""})
    lock += index.add("fast", {"STEM.data/purelib/fast.py": ""})
    lock += "# a comment\nunobtainable==1.0 --hash=sha256:00\nold==1.0 ; os_name == 'dos'\n"
    ws.write({
        "MODULE.bazel": module(parse()),
        "lock.txt": ("\ufeff" + lock.replace("\n", "\r\n")).encode(),
        "app.py": """
            import top, space.two, importlib.metadata as m, importlib.resources as r
            print(m.version("top-level"), r.files(top).joinpath("words.txt").read_text())
        """,
        "BUILD": 'load("@pypi//:requirements.bzl", "requirement")\n'
        + LIBRARY.format('requirement("Top.Level"), "@pypi//space_two", "@pypi//old"'),
    })  # fmt: skip
    assert ws.run("run", ":app", env=index.env).out == "1.0 hi\n"
    result = ws.run("build", "@pypi//unobtainable", env=index.env, code=1)
    assert "cannot install unobtainable" in result.err


def test_a_package_is_kept_for_another_interpreter_of_the_same_kind(ws, index):
    lock = index.add("one", {"one.py": ""})
    ws.write({"MODULE.bazel": module(parse()), "lock.txt": lock, "BUILD": ""})
    ws.run("build", "@pypi//one", env=index.env)
    (index.folder / "one-1.0-py3-none-any.whl").unlink()
    ws.write({"lock.txt": lock + "unrelated==1\n"})
    ws.run("build", f"--python={os.path.realpath(host.PYTHON)}", "@pypi//one", env=index.env)
    ws.write({"lock.txt": lock.replace("1.0", "2.0")})
    assert "one==2.0" in ws.run("build", "@pypi//one", env=index.env, code=1).err


def test_a_wheel_with_another_hash_is_refused(ws, index):
    lock = index.add("one", {"one.py": ""})
    index.add("one", {"one.py": "changed = True"})
    ws.write({"MODULE.bazel": module(parse()), "lock.txt": lock, "BUILD": ""})
    assert "HASHES" in ws.run("build", "@pypi//one", env=index.env, code=1).err


def test_a_bad_lock_file_is_named_with_its_line(ws):
    ws.write({"MODULE.bazel": module(parse()), "lock.txt": "a==1\n\n-r more.txt\n", "BUILD": ""})
    assert "lock.txt:3: '-r more.txt'" in ws.run("build", "@pypi//a", code=1).err


def test_wheels_for_a_missing_python_are_fetched_with_another(ws, index):
    lock = index.add("one", {"one.py": ""}, ["new; python_version >= '3.19'"], "py319-none-any")
    lock += index.add("new", {"new.py": ""}).replace("==1.0", "==1.0 ; python_version >= '3.19'")
    toolchain = (
        'python = use_extension("@rules_python//python/extensions:python.bzl", "python")\n'
        'python.toolchain(python_version = "3.19")'
    )
    ws.write({
        "MODULE.bazel": module(toolchain, parse("3.19")),
        "lock.txt": lock,
        "app.py": "",
        "BUILD": LIBRARY.format('"@pypi//one"'),
    })  # fmt: skip
    ws.run("build", ":app", env=index.env)
    assert "site-packages/new.py" in ws.read("bazel-bin/app.runfiles_manifest")
    result = ws.run("build", f"--python={host.PYTHON}", ":app", env=index.env, code=1)
    assert "@pypi has one only for Python 3.19" in result.err


def test_uv_installs_if_the_index_is_set_for_it(ws, index):
    lock = index.add("one", {"one.py": "from two import WORD"}, ["two"])
    lock += index.add("two", {"two/__init__.py": "WORD = 'by uv'"})
    ws.write({
        "MODULE.bazel": module(parse()),
        "lock.txt": lock,
        "app.py": "import one; print(one.WORD)",
        "BUILD": LIBRARY.format('"@pypi//one"'),
    })  # fmt: skip
    env = {**index.env, "PIP_FIND_LINKS": "", "UV_FIND_LINKS": str(index.folder)}
    env |= {"UV_OFFLINE": "1", "UV_NO_CACHE": "1"}
    if host.IS_WINDOWS:
        env["PATH"] = (
            f"{Path(host.PYTHON).parent}/Lib/site-packages/bin:{host.THYME.parent}/missing"
        )
    assert ws.run("run", ":app", env=env).out == "by uv\n"


def test_another_modules_lock_file_is_read_only_for_its_packages(ws, index):
    lock = index.add("one", {"one.py": "from two import WORD"}, ["two"])
    lock += index.add("two", {"two.py": "WORD = 'far'"})
    ws.write({
        "MODULE.bazel": module(parse())
        + '\nbazel_dep(name = "dep")\nlocal_path_override(module_name = "dep", path = "dep")',
        "lock.txt": "near==1.0",
        "BUILD": "",
        "dep/MODULE.bazel": 'module(name = "dep")\n' + module(parse()).replace('"pypi"', '"far"'),
        "dep/app.py": "import one; print(one.WORD)",
        "dep/BUILD": LIBRARY.format('"@far//one"'),
    })  # fmt: skip
    ws.run("query", "@pypi//near:all")
    ws.write({"dep/lock.txt": lock})
    assert ws.run("run", "@dep//:app", env=index.env).out == "far\n"


def test_pip_parse_has_annotations_cycles_and_scripts(ws, index):
    files = {
        "ping.py": "def main(): import pong; print('ping')",
        "STEM.dist-info/entry_points.txt": "[console_scripts]\nping = ping:main\n",
    }
    lock = index.add("ping", files, ["pong"]) + index.add("pong", {"pong.py": ""}, ["ping"])
    ws.write({
        "WORKSPACE": f"""
            load("@rules_python//python:repositories.bzl", "py_repositories",
                 "python_register_toolchains")
            py_repositories()
            python_register_toolchains(name = "python", python_version = "{VERSION}")
            load("@python//:defs.bzl", "interpreter")
            load("@rules_python//python:pip.bzl", "package_annotation", "pip_parse")
            pip_parse(
                name = "pypi",
                requirements_lock = "//:lock.txt",
                python_interpreter_target = interpreter,
                experimental_requirement_cycles = {{"game": ["ping", "pong"]}},
                annotations = {{"pong": package_annotation(
                    additive_build_content = 'filegroup(name = "more", srcs = [":whl"])')}},
            )
            load("@pypi//:requirements.bzl", "install_deps")
            install_deps()
        """,
        "lock.txt": lock,
        "BUILD": """
            load("@pypi//:requirements.bzl", "entry_point")
            alias(name = "ping", actual = entry_point("ping"))
            genrule(name = "g", srcs = ["@pypi_pong//:more"], outs = ["g.txt"],
                    cmd = "basename $< >$@")
        """,
    })  # fmt: skip
    assert ws.run("run", ":ping", env=index.env).out == "ping\n"
    ws.run("build", ":g", env=index.env)
    assert ws.read("bazel-bin/g.txt") == "pong-1.0-py3-none-any.whl\n"


def test_pip_install_finds_the_dependencies_itself(ws, index):
    index.add("one", {"one.py": "from two import WORD"}, ["two"])
    index.add("two", {"two.py": "WORD = 'resolved'"})
    ws.write({
        "WORKSPACE": """
            load("@rules_python//python:pip.bzl", "pip_install")
            pip_install(name = "deps", requirements = "//:requirements.txt")
        """,
        "requirements.txt": "one\n",
        "app.py": "import one; print(one.WORD)",
        "BUILD": 'load("@deps//:requirements.bzl", "requirement")\n'
        + LIBRARY.format('requirement("one")'),
    })  # fmt: skip
    assert ws.run("run", ":app", env=index.env).out == "resolved\n"


def test_a_lock_file_is_written_and_checked(ws, index):
    index.add("one", {"one.py": ""}, ["two"])
    line = index.add("two", {"two.py": ""})
    ws.write({
        "sub/needs.in": "one\n",
        "sub/needs.txt": "",
        "sub/BUILD": """
            load("@rules_python//python:pip.bzl", "compile_pip_requirements")
            compile_pip_requirements(name = "needs", src = "needs.in")
        """,
    })  # fmt: skip
    result = ws.run("test", "--test_output=errors", "//sub:needs.test", env=index.env, code=3)
    assert "thyme run //sub:needs.update" in result.text
    ws.run("run", "//sub:needs.update", env=index.env)
    text = ws.read("sub/needs.txt")
    assert line in text
    assert "# via -r sub/needs.in" in text
    assert str(index.folder) not in text
    ws.run("test", "//sub:needs.test", env=index.env)
