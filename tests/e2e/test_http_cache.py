"""--remote_cache over HTTP, what is left in it, and results that are not to be trusted."""

import json
import socket

import pytest
from cache_support import LIST, PROJECT, HttpCache, field, processes

from tests import host

OUT = f"bazel-out/{host.CPU}-fastbuild/bin"


@pytest.fixture
def cache(ws):
    server = HttpCache()
    ws.write(
        {**PROJECT, ".bazelrc": f"build --remote_cache={server.url} --remote_retry_max_delay=1ms"}
    )
    yield server
    server.shutdown()
    server.server_close()


def outputs(ws):
    return sorted(path.name for path in (ws.root / "bazel-bin").glob("*.txt"))


def fill(ws, *targets):
    ws.run("build", *targets)
    ws.run("clean")


@pytest.mark.parametrize(
    "flag, expected",
    [
        ("--remote_download_all", ["list.txt", "upper.txt"]),
        ("--remote_download_outputs=toplevel", ["list.txt"]),
        ("--remote_download_minimal", []),
        ("--remote_download_regex=.*/upper.*", ["list.txt", "upper.txt"]),
    ],
)
def test_which_outputs_are_downloaded(ws, cache, flag, expected):
    fill(ws, ":list")
    assert processes(ws.run("build", flag, ":list")) == {"remote cache hit": 3}
    assert outputs(ws) == expected
    cache.requests.clear()
    assert processes(ws.run("build", flag, ":list")) == {} and not cache.requests


def test_an_output_that_was_left_comes_when_it_is_asked_for(ws, cache):
    fill(ws, ":list")
    ws.run("build", ":list")
    assert processes(ws.run("build", ":upper")) == {"remote cache hit": 1}
    assert ws.read("bazel-bin/upper.txt") == "HELLO\n"


def test_an_output_that_was_left_is_made_again_without_the_cache(ws, cache):
    fill(ws, ":list")
    ws.run("build", "--remote_download_minimal", ":list")
    assert processes(ws.run("build", "--remote_cache=", ":list")) == {host.RUNNER: 2}
    assert ws.read("bazel-bin/list.txt") == LIST


def test_a_local_action_fetches_its_inputs(ws, cache):
    fill(ws, ":upper")
    result = ws.run("build", ":list")
    assert (
        processes(result) == {"remote cache hit": 1, host.RUNNER: 2} and "WARNING" not in result.err
    )
    assert ws.read("bazel-bin/list.txt") == LIST
    assert processes(ws.run("build", ":list")) == {}


@pytest.mark.parametrize("content", [None, b"WRONG\n"], ids=["evicted", "damaged"])
def test_a_lost_input_is_made_again(ws, cache, content):
    fill(ws, ":upper")
    ws.run("build", "--remote_download_minimal", ":upper")
    cache.entries[cache.key_of(b"HELLO\n")] = content
    assert "[remote-output-lost]" in ws.run("test", ":check", ":list").err
    assert ws.read("bazel-bin/list.txt") == LIST
    assert cache.entries[cache.key_of(b"HELLO\n")] == b"HELLO\n"


def test_a_remote_hit_fills_the_disk_cache(ws, cache):
    fill(ws, ":upper")
    fill(ws, "--disk_cache=disk", ":upper")
    assert processes(ws.run("build", "--disk_cache=disk", ":upper")) == {"disk cache hit": 1}


def test_reading_and_writing_can_each_be_turned_off(ws, cache):
    fill(ws, "--noremote_upload_local_results", ":upper")
    assert not cache.entries
    fill(ws, ":upper")
    assert processes(ws.run("build", "--noremote_accept_cached", ":upper")) == {host.RUNNER: 1}


def test_passing_faults_are_retried(ws, cache):
    fill(ws, ":upper")
    faults = [503, 502, 429]
    cache.refuse = lambda _: faults.pop() if faults else None
    assert processes(ws.run("build", ":upper")) == {"remote cache hit": 1}


def test_a_cache_out_of_reach_warns_once(ws, cache):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for scheme in ["http", "grpc"]:
            address = f"{scheme}://127.0.0.1:{closed.getsockname()[1]}"
            result = ws.run("build", f"--remote_cache={address}", ":list")
            assert result.err.count("WARNING") == 1 and f"{address} cannot be reached" in result.err
            assert ws.read("bazel-bin/list.txt") == LIST
            ws.run("clean")


def test_headers_and_a_credential_helper_whose_token_runs_out(ws, cache):
    asked = ws.scratch / "asked"
    ws.write(
        {
            "helper": f"""
                #!/bin/sh
                cat >>{asked}
                echo '{{"headers": {{"Authorization": ["token '$(wc -l <{asked})'"]}}}}'
                """
        }
    )
    cache.refuse = lambda request: 401 if request.headers["Authorization"] == "token 1" else None
    flags = ["--credential_helper=false", "--credential_helper=127.0.0.1=%workspace%/helper"]
    flags += ["--remote_header=X-Team=a=b", "--remote_header=X-Empty="]
    assert "WARNING" not in ws.run("build", *flags, ":upper").err
    assert [json.loads(line) for line in asked.read_text().splitlines()] == [{"uri": cache.url}] * 2
    assert cache.keys("ac") and all(
        (request.headers["X-Team"], request.headers["X-Empty"]) == ("a=b", "")
        for request in cache.requests
    )


def test_a_download_uses_the_credential_helper_too(ws, cache):
    cache.entries["/cache/data"] = b"text"
    cache.refuse = lambda request: None if request.headers["Key"] == "k" else 403
    ws.write(
        {
            "helper": """#!/bin/sh\necho '{"headers": {"Key": ["k"]}}'\n""",
            "WORKSPACE": f"""
                load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_file")
                http_file(name = "data", url = "{cache.url}/data",
                          sha256 = "{cache.key_of(b"text")[-64:]}")
                """,
        }
    )
    assert "403" in ws.run("fetch", "--repository_cache=", "@data//file", code=None).err
    ws.run("fetch", "--repository_cache=", "--credential_helper=%workspace%/helper", "@data//file")


def file(cache, name, content=b"planted"):
    return field(1, name) + field(2, cache.add(content))


def link(name, target):
    return field(1, name) + field(2, target)


def tree(cache, root, *children):
    listing = field(1, root) + b"".join(field(2, child) for child in children)
    return field(3, field(1, f"{OUT}/tree") + field(3, cache.add(listing)))


def through_a_link(cache, outside):
    inner = field(1, file(cache, "planted"))
    return tree(
        cache,
        field(2, field(1, "a") + field(2, cache.add(inner))) + field(3, link("a", ".")),
        inner,
    )


RESULTS = {
    "relative": lambda cache, outside: field(2, file(cache, f"../../../../{outside.name}/planted")),
    "absolute": lambda cache, outside: field(2, file(cache, f"{outside}/planted")),
    "undeclared": lambda cache, outside: field(2, file(cache, f"{OUT}/planted")),
    "link": lambda cache, outside: field(12, link(f"{OUT}/tree", str(outside))),
    "climbing-link": lambda cache, outside: field(10, link(f"{OUT}/tree", "../../../..")),
    "name": lambda cache, outside: tree(cache, field(1, file(cache, "../planted"))),
    "nul": lambda cache, outside: tree(cache, field(1, file(cache, "planted\0x"))),
    "inner-link": lambda cache, outside: tree(cache, field(3, link("a", str(outside)))),
    "twice": through_a_link,
    "digest": lambda cache, outside: field(2, field(1, f"{OUT}/tree") + field(2, field(1, "../x"))),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_a_result_that_leads_outside_is_refused(ws, cache, kind):
    outside = ws.scratch / "outside"
    outside.mkdir()
    fill(ws, ":upper")
    earlier = set(cache.keys("ac"))
    fill(ws, ":tree")
    (key,) = set(cache.keys("ac")) - earlier
    cache.entries[key] = RESULTS[kind](cache, outside)
    result = ws.run("build", ":list")
    assert "the result is refused" in result.err
    assert ws.read("bazel-bin/list.txt") == LIST
    assert not list(ws.scratch.rglob("planted"))


@pytest.mark.parametrize(
    "flags, message",
    [
        (["--remote_cache=ftp://host"], "cannot use the address 'ftp://host'"),
        (["--remote_executor=http://127.0.0.1:1"], "only over gRPC"),
        (["--remote_header=a=b\nc: d"], "cannot send the header 'a'"),
        (["--remote_timeout=soon"], "takes a time"),
        (["--google_default_credentials"], "cannot use --google_default_credentials"),
        (["--spawn_strategy=remote"], "--remote_executor=ADDRESS"),
    ],
)
def test_bad_options_are_refused_before_the_build(ws, cache, flags, message):
    assert message in ws.run("build", *flags, ":upper", code=2).err
    assert not cache.requests
