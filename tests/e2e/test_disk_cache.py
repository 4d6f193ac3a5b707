"""--disk_cache, and what holds for every cache."""

import hashlib
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from cache_support import LIST, PROJECT, processes

from tests import host

# On Windows the launcher of the test is compiled and linked too.
TO_TEST = host.pick(4, 6)


@pytest.fixture
def cache(ws):
    ws.write({".bazelrc": f"build --disk_cache={ws.scratch}/cache"})
    return ws.scratch / "cache"


def size_of(cache):
    return sum(path.stat().st_size for path in cache.glob("[ac]*/*/*"))


def test_a_checkout_in_another_folder_gets_every_result(ws, cache):
    ws.write(PROJECT)
    assert processes(ws.run("test", ":check")) == {host.RUNNER: TO_TEST}
    ws.root = shutil.copytree(
        ws.root, ws.scratch / "other", ignore=lambda *_: ["bazel-ws"], symlinks=True
    )
    again = ws.run("test", ":check")
    assert processes(again) == {"disk cache hit": TO_TEST}
    assert "shouting" in again.err and "(cached) PASSED" in again.text
    assert ws.read("bazel-bin/list.txt") == LIST
    assert (ws.root / "bazel-bin/tree/c d").is_dir()
    assert ws.read("bazel-testlogs/check/test.log") == "checking two words\n"
    assert ws.read("bazel-testlogs/check/test.outputs/note") == "kept\n"
    assert processes(ws.run("test", ":check")) == {}


def test_the_layout_is_bazels(ws, cache):
    ws.write(PROJECT)
    ws.run("build", ":upper")
    name = hashlib.sha256(b"HELLO\n").hexdigest()
    assert (cache / "cas" / name[:2] / name).read_bytes() == b"HELLO\n"
    (result,) = cache.glob("ac/*/*")
    assert name.encode() in result.read_bytes() and result.name.startswith(result.parent.name)


def test_going_back_to_an_earlier_input_is_a_hit(ws, cache):
    ws.write(PROJECT)
    for text, kind in [("a\n", host.RUNNER), ("b\n", host.RUNNER), ("a\n", "disk cache hit")]:
        ws.write({"in.txt": text})
        assert processes(ws.run("build", ":upper")) == {kind: 1}
        assert ws.read("bazel-bin/upper.txt") == text.upper()


@pytest.mark.parametrize(
    "tag, is_kept", [("no-cache", False), ("local", False), ("no-remote", True)]
)
def test_tags(ws, cache, tag, is_kept):
    ws.write({"BUILD": f'genrule(name = "g", outs = ["o"], cmd = "echo >$@", tags = ["{tag}"])'})
    ws.run("build", ":g")
    ws.run("clean")
    assert ("disk cache hit" in processes(ws.run("build", ":g"))) == is_kept


def test_failures_are_not_kept_and_a_test_can_be_made_to_run(ws, cache):
    ws.write({**PROJECT, "check.sh": "#!/bin/sh\nexit 1\n"})
    ws.run("test", ":check", code=3)
    assert processes(ws.run("test", ":check", code=3)) == {host.RUNNER: 1}
    ws.write(PROJECT)
    ws.run("test", ":check")
    assert processes(ws.run("test", "--nocache_test_results", ":check")) == {host.RUNNER: 1}


def test_an_emptied_entry_does_not_pass_for_a_test(ws, cache):
    ws.write(PROJECT)
    ws.run("test", ":check")
    for entry in cache.glob("ac/*/*"):
        entry.write_bytes(b"")
    ws.run("clean")
    again = ws.run("test", ":check")
    assert processes(again) == {host.RUNNER: TO_TEST} and "cache-entry-damaged" in again.err


def test_a_result_from_other_system_headers_is_not_used(ws, cache):
    include = ws.scratch / "include"
    include.mkdir()
    wrapper = f"#!/bin/sh\nPATH=$PATH:{os.path.dirname(host.GCC)}\n"
    wrapper += f'exec {host.GCC} -isystem {include} "$@"\n'
    compiler = host.program(ws.scratch / "cc", wrapper)
    ws.write(
        {
            "BUILD": 'cc_binary(name = "m", srcs = ["m.c"])',
            "m.c": "#include <level.h>\nint main(void) { return LEVEL; }\n",
        }
    )
    for level in [7, 8]:
        (include / "level.h").write_text(f"#define LEVEL {level}\n")
        ws.run("clean")
        ws.run("run", ":m", code=level, env={"CC": str(compiler)})
    ws.run("clean")
    assert processes(ws.run("build", ":m", env={"CC": str(compiler)})) == {"disk cache hit": 2}


def test_links_survive_as_links_or_as_content(ws, cache):
    ws.write(
        {
            "in.txt": "hello\n",
            "BUILD": """genrule(name = "g", srcs = ["in.txt"], outs = ["file", "near", "far"],
                cmd = "cd $(RULEDIR); echo hi >file; ln -s file near; ln -s $$OLDPWD/$< far")""",
        }
    )
    ws.run("build", ":g")
    ws.run("clean")
    assert processes(ws.run("build", ":g")) == {"disk cache hit": 1}
    assert os.readlink(ws.root / "bazel-bin/near") == "file"
    assert ws.read("bazel-bin/far") == "hello\n" and not (ws.root / "bazel-bin/far").is_symlink()


def test_several_builds_share_it_at_once(ws, cache):
    rules = [
        f'genrule(name = "g{i}", outs = ["o{i}"], cmd = "seq {i % 5}000 >$@")' for i in range(20)
    ]
    ws.write({"BUILD": "\n".join(rules)})

    def build(base):
        return ws.run(f"--output_base={ws.scratch}/{base}", "build", "--symlink_prefix=/", "//...")

    with ThreadPoolExecutor() as pool:
        assert all("WARNING" not in result.err for result in pool.map(build, "abc"))
    assert processes(build("d")) == {"disk cache hit": 20}
    assert all(len(path.name) == 64 for path in cache.glob("*/*/*"))


def test_the_size_bound_drops_what_was_used_longest_ago(ws, cache):
    rule = 'genrule(name = "{0}", outs = ["{0}.o"], cmd = "yes {0} | head -c 40000 >$@ || :")\n'
    ws.write({"BUILD": "".join(rule.format(name) for name in "abc")})
    bound = "--experimental_disk_cache_gc_max_size=100K"
    ws.run("build", bound, ":a", ":b")
    for path in cache.glob("[ac]*/*/*"):
        os.utime(path, (1e9, 1e9))
    (cache / "cas/notes.txt").write_text("not an entry")
    ws.run("clean")
    ws.run("build", bound, ":a", ":c")
    assert 80000 < size_of(cache) <= 100 << 10
    ws.run("clean")
    assert processes(ws.run("build", ":a", ":c")) == {"disk cache hit": 2}
    assert (cache / "cas/notes.txt").exists()
    assert "takes a size" in ws.run("build", bound + "B", code=2).err


def test_a_cache_that_cannot_be_written_only_warns(ws):
    ws.write({**PROJECT, "file": ""})
    result = ws.run("build", "--disk_cache=file/cache", ":list")
    assert result.err.count("[cache-unusable]") == 1
    assert ws.read("bazel-bin/list.txt") == LIST
