"""`thyme rc`."""

import json
import re

RC = {
    ".bazelrc": """
        startup --host_jvm_args=-Xmx1g
        build --copt=-Wall --define=mode=a --define=other=1
        build:fast -c opt --config=native
        build:native --copt=-march=native --define=mode=b
        try-import %workspace%/more.rc
        """,
    "more.rc": """
        test --test_tag_filters=-slow
        test --test_tag_filters=-gpu
        """,
}


def options(ws, *args):
    return json.loads(ws.run("rc", *args, "--json").out)["options"]


def named(found, name):
    return [option for option in found if option["name"] == name]


def test_each_option_has_its_place_and_config_chain(ws):
    ws.write(RC)
    wall, native = named(options(ws, "--config=fast"), "copt")
    assert (wall["value"], wall["place"]["line"], wall["configs"]) == ("-Wall", 2, [])
    assert native["place"] == {"file": str(ws.root / ".bazelrc"), "line": 4}
    assert [(c["name"], c["place"] and c["place"]["line"]) for c in native["configs"]] == [
        ("fast", None),
        ("native", 3),
    ]
    assert re.search(
        r"--copt=-march=native +.bazelrc:4, by --config=native \(.bazelrc:3\), "
        r"by --config=fast \(command line\)\n",
        ws.run("rc", "--config=fast").out,
    )


def test_an_overridden_use_stands_below_the_one_that_wins(ws):
    ws.write(RC)
    assert re.search(
        r"  --test_tag_filters=-gpu +more.rc:2\n +overrides --test_tag_filters=-slow +more.rc:1\n",
        ws.run("rc", "test").out,
    )
    assert "test_tag_filters" not in ws.run("rc").out


def test_pairs_override_by_name(ws):
    ws.write(RC)
    defines = named(options(ws, "build", "--config=fast"), "define")
    assert [(d["value"], [o["value"] for o in d["overrides"]]) for d in defines] == [
        ("other=1", []),
        ("mode=b", ["mode=a"]),
    ]


def test_a_flag_without_effect_says_so(ws):
    ws.write(RC)
    (jvm,) = named(options(ws), "host_jvm_args")
    assert (jvm["startup"], jvm["effect"]) == (True, "none")
    assert f"has no effect, as {jvm['reason']}" in ws.run("rc").out


def test_json_may_precede_the_command_and_a_typo_is_named(ws):
    assert json.loads(ws.run("rc", "--json", "query").out)["command"] == "query"
    assert "did you mean 'build'" in ws.run("rc", "biuld", code=2).err


def test_values_are_printed_as_a_shell_reads_them(ws):
    assert "'--copt=-DNAME=a b'" in ws.run("rc", "--copt=-DNAME=a b").out
    assert "--nobuild " in ws.run("rc", "--build=false").out
