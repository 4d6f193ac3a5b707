"""A file gives the same result however it was saved, or an error that names the cause."""

import pytest

FORMS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte order mark": lambda text: text.encode("utf-8-sig"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
}

# Two spaces stand where a tab may. Each file changes the result.
FILES = {
    ".bazelversion": "6.5.0  \n",
    ".bazelignore": "broken  \n",
    ".bazelrc": "# Shared.\nbuild  --define=shade=red \\\n  --define=size=big\n",
    "patterns.txt": "//...  # all\n",
    "WORKSPACE": 'load("//:defs.bzl",  "versioned")\nversioned(name = "v")\n',
    "defs.bzl": (
        "versioned = repository_rule(lambda ctx: ctx.file(\n"
        "  'BUILD', 'exports_files([\"version\"])',\n"
        ") or ctx.file('version', native.bazel_version))\n"
        "COMMAND = 'cat $< >$@; echo $(shade) \\\n$(size) >>$@'\n"
    ),
    "BUILD": (
        'load(":defs.bzl", "COMMAND")\n'
        'genrule(\n  name = "g",\n  srcs = ["@v//:version"],\n  outs = ["out"],\n'
        "  cmd = COMMAND,\n)\n"
    ),
}


def as_powershell_saves(text):
    return text.replace("\n", "\r\n").encode("utf-16")


def build(ws, code=0):
    ws.write({"broken/BUILD": "oops("})
    return ws.run("build", "--target_pattern_file=patterns.txt", code=code)


@pytest.mark.parametrize("form", FORMS)
def test_a_workspace_builds_alike_in_each_form(ws, form):
    ws.write({name: FORMS[form](text) for name, text in FILES.items()})
    build(ws)
    assert ws.read("bazel-bin/out") == "6.5.0red big\n"


def test_a_command_that_fails_with_crlf_in_it_says_so(ws):
    rule = 'genrule(name = "g", outs = ["out"], cmd = """\necho >$@\n""")\n'
    ws.write({"BUILD": FORMS["CRLF"](rule)})
    assert "has CRLF line ends" in ws.run("build", ":g", code=1).err


def check_names_utf16(result, name):
    assert result.code in (1, 2, 7)
    assert name in result.err and "UTF-16" in result.err and "save it as UTF-8" in result.err


@pytest.mark.parametrize("name", FILES)
def test_a_file_in_utf16_is_refused_as_such(ws, name):
    ws.write(FILES | {name: as_powershell_saves(FILES[name])})
    check_names_utf16(build(ws, code=None), name)


def test_a_query_in_utf16_is_refused_as_such(ws):
    ws.write({"query.txt": as_powershell_saves("//...\n")})
    check_names_utf16(ws.run("query", "--query_file=query.txt", code=None), "query.txt")


LOCK = "# Locked.\nSix==1.16.0 \\\n  --hash=sha256:00  # via\nzope.interface==6.0\n"


def query_packages(ws, lock, code=0):
    ws.write(
        {
            "WORKSPACE": """
                load("@rules_python//python:pip.bzl", "pip_parse")
                pip_parse(name = "pip", requirements_lock = "//:lock.txt")
                """,
            "BUILD": 'load("@pip//:requirements.bzl", "all_requirements")\nprint(all_requirements)',
            "lock.txt": lock,
        }
    )
    return ws.run("query", ":all", code=code)


@pytest.mark.parametrize("form", FORMS)
def test_requirements_are_read_alike_in_each_form(ws, form):
    (printed,) = query_packages(ws, FORMS[form](LOCK)).prints()
    assert printed == '["@pip//six:pkg", "@pip//zope_interface:pkg"]'


def test_requirements_in_utf16_are_refused_as_such(ws):
    check_names_utf16(query_packages(ws, as_powershell_saves(LOCK), code=None), "lock.txt")


PYPROJECT = '[project]\nname  = "saved"\nversion = "1.2"\n'


def make_wheel(ws, pyproject, code=0):
    ws.write({"BUILD": 'py_library(name = "p", srcs = ["p.py"])', "p.py": ""})
    ws.write({"pyproject.toml": pyproject})
    return ws.run("wheel", ":p", code=code)


@pytest.mark.parametrize("form", FORMS)
def test_pyproject_is_read_alike_in_each_form(ws, form):
    make_wheel(ws, FORMS[form](PYPROJECT))
    assert [path.name for path in (ws.root / "dist").iterdir()] == ["saved-1.2-py3-none-any.whl"]


def test_pyproject_in_utf16_is_refused_as_such(ws):
    check_names_utf16(make_wheel(ws, as_powershell_saves(PYPROJECT), code=None), "pyproject.toml")
