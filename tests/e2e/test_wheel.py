"""`thyme wheel`: what is staged, and what the metadata says."""

import base64
import csv
import email
import hashlib
import json
import os
import zipfile

import pytest

from tests import host
from tests.e2e.wheel_support import PYPROJECT, make_wheel, package_files, run_unpacked

LIBRARY = {
    "pyproject.toml": PYPROJECT,
    "demo/BUILD": 'py_library(name = "demo", srcs = ["__init__.py"])',
    "demo/__init__.py": "",
}


def test_a_wheel_has_what_the_target_brings_and_no_more(ws):
    ws.write(
        {
            **LIBRARY,
            "demo/BUILD": """
                load(":tree.bzl", "tree")
                tree(name = "tree")
                genrule(name = "made", outs = ["made.py"], cmd = "echo 'value = 7' >$@")
                py_binary(name = "tool", srcs = ["tool.py"])
                py_library(name = "demo", srcs = ["__init__.py", "made.py"], deps = ["//demo/sub"],
                           data = ["tabl\u00e9 1,2.txt", "folder", "run.sh", ":tree", ":tool"])
                py_test(name = "demo_test", srcs = ["demo_test.py"], deps = [":demo"])
            """,
            "demo/tree.bzl": """
                def _tree(ctx):
                    out = ctx.actions.declare_directory("tree")
                    ctx.actions.run_shell(outputs = [out], command = "echo >%s/leaf" % out.path)
                    return DefaultInfo(files = depset([out]))
                tree = rule(_tree)
            """,
            "demo/sub/BUILD": """
                py_library(name = "sub", srcs = ["part.py"], visibility = ["//visibility:public"])
            """,
            "demo/run.sh": "#!/bin/sh\n",
            **dict.fromkeys(["demo/sub/part.py", "demo/tool.py", "demo/demo_test.py"], ""),
            **dict.fromkeys(["demo/tabl\u00e9 1,2.txt", "demo/folder/a/b", "demo/notes.txt"], "x"),
        }
    )
    wheel, _ = make_wheel(ws, "//demo:all")
    assert wheel == ws.root / "dist" / "demo-1.0-py3-none-any.whl"
    assert os.listdir(wheel.parent) == [wheel.name]
    assert package_files(wheel) == [
        "demo/__init__.py",
        "demo/folder/a/b",
        "demo/made.py",
        "demo/run.sh",
        "demo/sub/part.py",
        "demo/tabl\u00e9 1,2.txt",
        "demo/tool.py",
        "demo/tree/leaf",
    ]
    assert run_unpacked(ws, wheel, "import demo.made; print(demo.made.value)") == "7"

    with zipfile.ZipFile(wheel) as archive:
        executable = [i.filename for i in archive.infolist() if i.external_attr >> 16 & 0o100]
        assert executable == ["demo/run.sh"]
        *rows, last = csv.reader(archive.read("demo-1.0.dist-info/RECORD").decode().splitlines())
        assert [row[0] for row in [*rows, last]] == archive.namelist()
        for name, digest, size in rows:
            content = archive.read(name)
            expected = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=")
            assert (digest, size) == (f"sha256={expected.decode()}", str(len(content)))


def test_an_edit_reaches_the_next_wheel_and_nothing_else_changes_it(ws):
    ws.write(LIBRARY)
    first = make_wheel(ws)[0].read_bytes()
    os.utime(ws.root / "demo/__init__.py", (1, 1))
    assert make_wheel(ws, env={"TZ": "Asia/Tokyo"})[0].read_bytes() == first
    ws.write({"demo/__init__.py": "print('new')"})
    wheel, _ = make_wheel(ws, env={"SOURCE_DATE_EPOCH": "1700000000"})
    assert run_unpacked(ws, wheel, "import demo") == "new"
    times = {info.date_time for info in zipfile.ZipFile(wheel).infolist()}
    assert times == {(2023, 11, 14, 22, 13, 20)}


def test_metadata_comes_from_pyproject_as_an_editor_saves_it(ws):
    text = """
        [project]
        name = "My.Demo"
        version = "2.0-RC1"
        description = "Caf\u00e9"
        readme = "README.md"
        license = "MIT"
        license-files = ["legal/*"]
        dependencies = ["numpy>=2; sys_platform != 'win32'"]
        optional-dependencies.fast = ["orjson"]
        scripts.demo = "demo:main"
        entry-points."demo.plugins".one = "demo:one"
    """
    saved = b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode()
    ws.write({**LIBRARY, "pyproject.toml": saved, "README.md": "# Hi\n", "legal/MIT.txt": "terms"})
    wheel, _ = make_wheel(ws, "//demo")
    assert wheel.name == "my_demo-2.0rc1-py3-none-any.whl"
    info = zipfile.Path(wheel, "my_demo-2.0rc1.dist-info/")
    metadata = email.message_from_string((info / "METADATA").read_text(encoding="utf-8"))
    assert (metadata["Name"], metadata["Summary"]) == ("My.Demo", "Caf\u00e9")
    assert metadata.get_all("Requires-Dist") == [
        'numpy>=2; sys_platform != "win32"',
        'orjson; extra == "fast"',
    ]
    assert metadata.get_payload() == "# Hi\n"
    assert (info / "licenses/legal/MIT.txt").read_text() == "terms"
    entry_points = "[console_scripts]\ndemo = demo:main\n\n[demo.plugins]\none = demo:one\n"
    assert (info / "entry_points.txt").read_text() == entry_points


def test_flags_stand_in_for_a_missing_pyproject(ws):
    ws.write({name: text for name, text in LIBRARY.items() if name != "pyproject.toml"})
    assert "--wheel_name and --wheel_version" in ws.run("wheel", "//demo", code=1).err
    flags = ["--wheel_name=demo-nightly", "--wheel_version=3.dev1", "--wheel_dir=out here"]
    wheel, _ = make_wheel(ws, ":demo", *flags, cwd="demo")
    assert wheel == ws.root / "demo/out here/demo_nightly-3.dev1-py3-none-any.whl"


def test_tool_thyme_comes_after_rc_files_and_before_the_command_line(ws):
    ws.write(
        {
            "pyproject.toml": PYPROJECT
            + '[tool.thyme]\ntargets = ["//p:lib"]\nconfig = "two"\nrename = {p = "demo"}\n',
            ".bazelrc": "wheel --define=N=1\nbuild:two --define=N=2\n",
            "p/BUILD": 'genrule(name = "lib", outs = ["n.py"], cmd = "echo \'print($(N))\' >$@")',
        }
    )
    assert run_unpacked(ws, make_wheel(ws)[0], "import demo.n") == "2"
    assert run_unpacked(ws, make_wheel(ws, "--define=N=3")[0], "import demo.n") == "3"


def test_python_files_that_no_target_brings_are_named_until_the_user_decides(ws):
    others = ["demo/forgotten.py", "demo/a_test.py", "demo/deep/x.json", "demo/deep/y.py"]
    ws.write({**LIBRARY, **dict.fromkeys([*others, "setup.py", "docs/z.json", "NOTICE"], "")})
    (ws.root / "demo/loop").symlink_to(".")
    wheel, result = make_wheel(ws)
    assert package_files(wheel) == ["demo/__init__.py"]
    unstaged = ["demo/a_test.py", "demo/deep/y.py", "demo/forgotten.py"]
    assert json.loads(result.out)["unstaged"] == unstaged
    assert all(name in result.err for name in [*unstaged, "[unstaged-python-files]"])

    flags = ["--include=demo/**/*.py", "--include=*.json", "--exclude=*_test.py"]
    wheel, result = make_wheel(ws, *flags, "--include=NOTICE", "--rename=NOTICE=demo/NOTICE.txt")
    assert package_files(wheel) == [
        "demo/NOTICE.txt",
        "demo/__init__.py",
        "demo/deep/x.json",
        "demo/deep/y.py",
        "demo/forgotten.py",
    ]
    assert "WARNING" not in result.err
    wheel, _ = make_wheel(ws, "--include=demo", "--exclude=deep/", "--exclude=/demo/*_t?st.py")
    assert package_files(wheel) == ["demo/BUILD", "demo/__init__.py", "demo/forgotten.py"]


def test_a_folder_of_imports_becomes_the_top_unless_it_lies_in_a_package(ws):
    ws.write(
        {
            "pyproject.toml": PYPROJECT,
            "src/BUILD": """
                py_library(name = "lib", srcs = glob(["**/*.py"]), imports = [".", "demo/inner"])
            """,
            **dict.fromkeys(["src/demo/__init__.py", "src/demo/inner/a.py"], ""),
        }
    )
    assert package_files(make_wheel(ws, "//src:lib")[0]) == ["demo/__init__.py", "demo/inner/a.py"]
    wheel, _ = make_wheel(ws, "//src:lib", "--rename=.=all")
    assert package_files(wheel) == ["all/src/demo/__init__.py", "all/src/demo/inner/a.py"]


def test_other_repositories_stay_out_unless_they_are_asked_for(ws):
    ws.write(
        {
            **LIBRARY,
            "WORKSPACE": 'local_repository(name = "dep", path = "dep")',
            "dep/WORKSPACE": "",
            "dep/BUILD": """
                py_library(name = "dep", srcs = ["lib/dep.py"], imports = ["lib"],
                           visibility = ["//visibility:public"])
            """,
            "dep/lib/dep.py": "",
            "demo/BUILD": 'py_library(name = "demo", srcs = ["__init__.py"], deps = ["@dep"])',
        }
    )
    wheel, result = make_wheel(ws, "--include=*.py")
    assert package_files(wheel) == ["demo/__init__.py"]
    assert "must supply them: @dep\n" in result.err
    assert package_files(make_wheel(ws, "//demo", "@dep")[0]) == ["demo/__init__.py", "dep.py"]
    wheel, _ = make_wheel(ws, "--include=@dep", "--rename=@dep/lib=demo/vendored")
    assert package_files(wheel) == ["demo/__init__.py", "demo/vendored/dep.py"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ('[project]\nname = "demo"\nversion = 1.0.0\n', "pyproject.toml:3: this is not TOML"),
        ('[project]\nname = "demo"\nversion = "one"\n', "pyproject.toml:3: "),
        ('[project]\nname = "demo"\ndynamic = ["version"]\n', "--wheel_version"),
        (PYPROJECT + 'dynamic = ["readme"]\n', "pyproject.toml:4: Thyme cannot compute readme"),
        (PYPROJECT + 'readme = "ABSENT.md"\n', "pyproject.toml:4: "),
        (PYPROJECT + 'requires-python = "<3.6"\n', "requires-python is '<3.6'"),
        (PYPROJECT + '[tool.thyme]\ntarget = "//demo"\n', "did you mean 'targets'?"),
        (PYPROJECT + "[tool.thyme]\ninclude = [1]\n", "pyproject.toml:5: include must be"),
        (PYPROJECT + '[tool.thyme]\nconfig = "gpu"\n', "flags of [tool.thyme]: --config=gpu"),
    ],
)
def test_a_fault_in_pyproject_is_refused_with_its_place(ws, text, said):
    ws.write({**LIBRARY, "pyproject.toml": text})
    result = ws.run("wheel", code=None)
    assert result.code in (1, 2) and said in result.err and "Traceback" not in result.err
    assert not (ws.root / "dist").exists()


@pytest.mark.parametrize(
    ("flags", "code", "said"),
    [
        (["--include=demo/*.json"], 1, "[include-matches-nothing]"),
        (["--include=../secret"], 2, "no path below the workspace"),
        (["--rename=demo=../up"], 2, "leads out of the wheel"),
        (["--exclude=demo"], 1, "[empty-wheel]"),
        (["--include=b.py", "--rename=b.py=demo/__init__.py"], 1, "[wheel-path-conflict]"),
        (
            [f"--platform_tag={host.pick('win_amd64', 'linux_x86_64')}"],
            2,
            "does not fit the target",
        ),
        (["--wheel_compression=10"], 2, "takes 0 to 9"),
        (["--wheel_version=next"], 1, "no valid version"),
        (["--wheel_name=other"], 2, "[no-targets]"),
    ],
)
def test_a_wrong_flag_is_refused_and_the_last_wheel_stays(ws, flags, code, said):
    ws.write({**LIBRARY, "b.py": "", "dist/demo-1.0-py3-none-any.whl": "the last one"})
    assert said in ws.run("wheel", *flags, code=code).err
    assert [path.read_text() for path in (ws.root / "dist").iterdir()] == ["the last one"]


def test_output_groups_cannot_leave_an_old_output_in_the_wheel(ws):
    build = 'genrule(name = "demo", outs = ["n.py"], cmd = "echo \'print($(N))\' >$@")'
    ws.write({**LIBRARY, "demo/BUILD": build})
    make_wheel(ws, "--define=N=1")
    wheel, _ = make_wheel(ws, "--define=N=2", "--output_groups=other")
    assert run_unpacked(ws, wheel, "import demo.n") == "2"


def test_a_glob_of_everything_does_not_bring_in_the_last_wheel(ws):
    build = 'filegroup(name = "every", srcs = glob(["**"], exclude = ["BUILD", "WORKSPACE"]))'
    ws.write({"pyproject.toml": PYPROJECT, "BUILD": build, "a.py": ""})
    wheel, _ = make_wheel(ws, ":every")
    first = wheel.read_bytes()
    make_wheel(ws, ":every", "--editable")
    assert wheel.read_bytes() == first
    assert make_wheel(ws, ":every")[0].read_bytes() == first


def test_a_target_that_is_a_wheel_is_not_packed_again(ws):
    ws.write({**LIBRARY, "BUILD": 'genrule(name = "w", outs = ["a.whl"], cmd = "touch $@")'})
    assert "thyme build //:w" in ws.run("wheel", "//:w", code=2).err


def test_a_project_below_the_workspace_may_pin_one_python_and_share_a_license(ws):
    pin = 'requires-python = "=={}.{}.4"\n'.format(*host.PYTHON_VERSION)
    text = PYPROJECT + pin + 'license.file = "../COPYING"\n'
    ws.write({**LIBRARY, "packaging/pyproject.toml": text, "COPYING": "terms"})
    wheel, _ = make_wheel(ws, "--pyproject=packaging/pyproject.toml")
    assert zipfile.ZipFile(wheel).read("demo-1.0.dist-info/licenses/COPYING") == b"terms"


def test_a_failed_build_makes_no_wheel(ws):
    ws.write({**LIBRARY, "demo/BUILD": 'genrule(name = "demo", outs = ["a.py"], cmd = "false")'})
    assert json.loads(ws.run("wheel", "--json", "--keep_going", code=1).out)["wheel"] is None
    assert not (ws.root / "dist").exists()


def test_a_python_without_the_libraries_is_named_with_the_fix(ws):
    bare = f'#!/bin/sh\nexec "{host.PYTHON}" -I -S "$1" "$2"\n'
    ws.write({**LIBRARY, "bare": bare})
    result = ws.run("wheel", code=36, env={"THYME_METADATA_PYTHON": str(ws.root / "bare")})
    assert "bare: No module named 'pyproject_metadata'" in result.err
    assert "-m pip install" in result.err
