"""What a failure says of an input that was not declared."""

LIBRARY = {
    "lib/BUILD": """
        cc_binary(name = "tool", srcs = ["tool.c", "inner/api.h"])
        cc_library(name = "api", hdrs = glob(["inner/*.h"]))
        genrule(name = "made", outs = ["made.h"], cmd = "echo >$@")
        """,
    "lib/inner/api.h": "",
    "lib/notes.txt": "",
    "BUILD": 'cc_library(name = "user", srcs = ["user.c"])',
}


def test_a_header_is_named_with_the_library_that_has_it(ws):
    ws.write({**LIBRARY, "user.c": '#include "lib/inner/api.h"\n'})
    err = ws.run("build", ":user", code=1).err
    assert "'lib/inner/api.h' is no declared input" in err
    assert "lib/BUILD:2" in err and 'add "//lib:api" to this rule\'s deps' in err


def test_a_generated_header_is_named_with_its_maker(ws):
    ws.write({**LIBRARY, "user.c": '#include "lib/made.h"\n'})
    assert "//lib:made makes it" in ws.run("build", ":user", "//lib:made", code=1).err


def test_a_file_that_no_rule_has(ws):
    ws.write(
        {**LIBRARY, "BUILD": 'genrule(name = "g", outs = ["o"], cmd = "cat lib/notes.txt >$@")'}
    )
    assert 'add "//lib:notes.txt" to this rule\'s srcs' in ws.run("build", ":g", code=1).err


def test_a_file_that_does_not_exist_gets_no_such_hint(ws):
    ws.write({**LIBRARY, "user.c": '#include "lib/typo.h"\n'})
    assert "no declared input" not in ws.run("build", ":user", code=1).err
