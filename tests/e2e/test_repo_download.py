"""Downloads from a loopback server: faults, mirrors, credentials, caches and working offline."""

import base64
import hashlib
import random
import resource
import signal
import ssl
import subprocess
import threading

import pytest

from tests.e2e.repo_support import (
    EXPORT,
    HTTP,
    OFFLINE,
    ONLINE,
    declare,
    external,
    leftovers,
    make_tar,
    server_fixture,  # noqa: F401
    sha256,
)

TEXT = random.Random(1).randbytes(300_000).hex()
ARCHIVE = make_tar({"dep-1.0/f": TEXT})
RETRY_ONCE = "--experimental_repository_downloader_retries=1"
SECRET = "hunter2"
BASIC = "Basic " + base64.b64encode(f"me:{SECRET}".encode()).decode()


def write_archive(ws, *urls, **attrs):
    attrs = {"sha256": sha256(ARCHIVE), "strip_prefix": "dep-1.0", **attrs}
    ws.write(
        {
            "WORKSPACE": HTTP
            + declare(
                "http_archive", name="dep", urls=list(urls), build_file_content=EXPORT, **attrs
            ),
            "BUILD": 'genrule(name = "g", srcs = ["@dep//:f"], outs = ["out"], cmd = "cp $< $@")',
        }
    )


def builds(ws, *flags, env=None):
    result = ws.run("build", ":g", *flags, env=env)
    assert ws.read("bazel-bin/out") == TEXT
    return result


def fails_cleanly(ws, *flags, code=1):
    result = ws.run("build", ":g", *flags, code=code)
    assert not leftovers(ws, "dep")
    assert not [p for p in (ws.scratch / "out" / "cache").rglob("*") if p.is_file()]
    return result.err


def cut_off(handler):
    handler.answer(200, ARCHIVE[:1000], length=len(ARCHIVE))


def test_a_wrong_checksum_is_refused_with_both_values(ws, server):
    server.routes["/a.tgz"] = b"another file"
    write_archive(ws, server.url("/a.tgz"))
    message = fails_cleanly(ws)
    assert sha256(ARCHIVE) in message
    assert f"wrong checksum: it has sha256 {sha256(b'another file')}" in message
    assert server.paths() == ["/a.tgz"]


@pytest.mark.parametrize("fault", [cut_off, 503])
def test_a_passing_fault_is_tried_again(ws, server, fault):
    server.routes["/a.tgz"] = [fault, fault, fault, ARCHIVE]
    write_archive(ws, server.url("/a.tgz"))
    assert server.url("/a.tgz") in fails_cleanly(ws, RETRY_ONCE)
    assert len(server.requests) == 2
    builds(ws)


def test_mirrors_are_tried_in_order_and_redirects_followed(ws, server):
    server.routes.update({"/wrong": b"?", "/moved": "/a b.tgz", "/a%20b.tgz": ARCHIVE})
    write_archive(ws, *map(server.url, ["/absent", "/wrong", "/moved", "/unused"]))
    assert "answered 404" in builds(ws).err
    assert server.paths() == ["/absent", "/wrong", "/moved", "/a%20b.tgz"]


@pytest.mark.parametrize("place", ["/a.tgz", "file"])
def test_a_redirect_in_a_loop_or_to_a_local_file_is_refused(ws, server, place):
    (ws.scratch / "a.tgz").write_bytes(ARCHIVE)
    server.routes["/a.tgz"] = (ws.scratch / "a.tgz").as_uri() if place == "file" else place
    write_archive(ws, server.url("/a.tgz"))
    assert "redirect" in fails_cleanly(ws)


@pytest.mark.parametrize("limit", [len(ARCHIVE) // 2, len(ARCHIVE) + 1], ids=["get", "extract"])
def test_a_full_disk_is_a_clear_error(ws, server, limit):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    server.routes["/a.tgz"] = ARCHIVE
    write_archive(ws, server.url("/a.tgz"))
    done = subprocess.run(
        [*ws.tool, "build", ":g"],
        cwd=ws.root,
        preexec_fn=limit_files,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 36
    assert "no space" in done.stderr
    assert not leftovers(ws, "dep")
    assert len(server.requests) == 1
    builds(ws)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_in_mid_download_leaves_nothing_that_counts(ws, server, how):
    started, killed = threading.Event(), threading.Event()

    def stall(handler):
        cut_off(handler)
        started.set()
        killed.wait(60)

    server.routes["/a.tgz"] = [stall, ARCHIVE]
    write_archive(ws, server.url("/a.tgz"))
    # A suite that was started in the background inherits an ignored SIGINT.
    command = ["env", "--default-signal=INT", *ws.command("build", ":g")]
    with subprocess.Popen(command, cwd=ws.root, stderr=subprocess.DEVNULL) as child:
        assert started.wait(60)
        child.send_signal(how)
        assert child.wait(20) == (8 if how == signal.SIGINT else -how)
    killed.set()
    assert "has not been fetched" in ws.run("build", ":g", "--nofetch", code=1).err
    builds(ws)
    names = sorted(p.name for p in (external(ws) / "dep").iterdir())
    assert names == ["BUILD.bazel", "REPO.bazel", "WORKSPACE", "f"]


def test_repositories_download_at_the_same_time(ws, server):
    names = ["a", "b", "c", "d"]
    together = threading.Barrier(len(names), timeout=30)

    def wait_for_others(handler):
        together.wait()
        handler.answer(200, b"x")

    server.routes.update({f"/{name}": wait_for_others for name in names})
    ws.write(
        {
            "WORKSPACE": HTTP
            + "".join(
                declare("http_file", name=n, url=server.url(f"/{n}"), sha256=sha256(b"x"))
                for n in names
            ),
            "BUILD": f'filegroup(name = "g", srcs = {[f"@{name}//file" for name in names]})',
        }
    )
    ws.run("build", ":g", "--loading_phase_threads=1", "--repository_cache=", RETRY_ONCE)
    assert len(server.requests) == len(names)


def test_download_answers_and_fills_the_cache_as_bazel_does(ws, server):
    server.routes.update({"/a": b"one", "/b": b"two", "/c": b"three"})
    integrity = "sha512-" + base64.b64encode(hashlib.sha512(b"two").digest()).decode()
    ws.write(
        {
            "WORKSPACE": f'load("//:r.bzl", "r")\nr(name = "r", url = "{server.url("/")}")',
            "BUILD": "",
            "r.bzl": f"""
                def _r(ctx):
                    url = ctx.attr.url
                    ctx.file("BUILD", "filegroup(name = 'x')")
                    print(1, ctx.download(url + "a", "d/a", "{sha256(b"one")}", True, False, "id"))
                    later = ctx.download([url + "b"], "b", integrity = "{integrity}", block = False)
                    print(2, later.wait(), ctx.read("b"))
                    print(3, ctx.download(url + "absent", "c", "{sha256(b"?")}", allow_fail = True))
                    print(4, ctx.download(url + "c", "c", "{sha256(b"?")}", allow_fail = True))
                    print(5, ctx.execute(["stat", "-c", "%a", "d/a", "b"]).stdout.split("\\n"))
                    print(6, ctx.download(url + "c", "c", allow_fail = True))
                    ctx.file("local", "four")
                    print(7, ctx.download("file://%s" % ctx.path("local"), "e"))
                r = repository_rule(_r, attrs = {{"url": attr.string()}})
            """,
        }
    )
    cache = ws.scratch / "cache"
    flags = [ONLINE, f"--repository_cache={cache}"]
    ws.agrees(lambda: ws.run("build", "@r//:x", *flags).prints())
    ws.agrees(lambda: sorted(str(p.relative_to(cache)) for p in cache.rglob("*") if p.is_file()))


def test_a_download_that_nobody_waits_for_is_an_error(ws, server):
    server.routes["/a"] = b"one"
    ws.write(
        {
            "WORKSPACE": 'load("//:r.bzl", "r")\nr(name = "r")',
            "BUILD": "",
            "r.bzl": f'def _r(ctx): ctx.download("{server.url("/a")}", "a", block = False)\n'
            "r = repository_rule(_r)",
        }
    )
    assert "call wait()" in ws.run("fetch", "--repo=@r", code=1).err


# ---- Credentials and proxies ----


@pytest.mark.parametrize("source", ["netrc", "pattern", "url", "home"])
def test_credentials_stay_with_their_host_and_out_of_the_output(ws, server, source):
    server.routes.update({"/a": "/b", "/b": server.url("/c", host="localhost"), "/c": 403})
    url, attrs, sent, env = server.url("/a"), {}, BASIC, {}
    netrc = f"\ufeff# mine\r\nmachine 127.0.0.1\r\n\tlogin me password {SECRET}\r\n"
    if source == "url":
        url = server.url("/a", host=f"me:{SECRET}@127.0.0.1")
    elif source == "home":
        ws.write({"../home/.netrc": netrc})
        env = {"HOME": str(ws.scratch / "home"), "NETRC": ""}
    else:
        ws.write({"../netrc": netrc})
    if source == "pattern":
        attrs, sent = {"auth_patterns": {"127.0.0.1": "Bearer <password>"}}, f"Bearer {SECRET}"
    write_archive(ws, url, **attrs)

    result = ws.run("build", ":g", code=1, env=env)
    assert "answered 403, after a redirect to localhost" in result.err
    assert SECRET not in result.text
    assert BASIC[6:] not in result.text
    assert [headers.get("Authorization") for _, headers in server.requests] == [sent, sent, None]

    server.routes["/c"] = ARCHIVE
    builds(ws, env=env)
    assert SECRET not in (external(ws) / "@dep.marker").read_text()


def test_custom_headers_do_not_follow_a_redirect_to_another_host(ws, server):
    server.routes.update({"/a": server.url("/b", host="localhost"), "/b": b"x"})
    headers = {"Private-Token": SECRET, "Accept": ["a/b"], "Empty": ""}
    ws.write(
        {
            "WORKSPACE": 'load("//:r.bzl", "r")\nr(name = "r")',
            "BUILD": "",
            "r.bzl": f'def _r(ctx): ctx.download("{server.url("/a")}", "a", "{sha256(b"x")}", '
            f"headers = {headers})\n"
            "r = repository_rule(_r)",
        }
    )
    ws.run("fetch", "--repo=@r")
    seen = [(sent.get("Private-Token"), sent["Accept"]) for _, sent in server.requests]
    assert seen == [(SECRET, "a/b"), (None, "a/b")]
    assert server.requests[0][1]["Empty"] == ""


def test_a_proxy_is_used_unless_no_proxy_names_the_host(ws, server):
    url = server.url("/a.tgz", host="localhost")
    server.routes.update({url: ARCHIVE, "/a.tgz": ARCHIVE})
    write_archive(ws, url)
    builds(ws, f"--repo_env=HTTP_PROXY={server.url('')}", "--repository_cache=")
    ws.run("fetch", "--force", ":g", env={"http_proxy": server.url(""), "no_proxy": "localhost"})
    assert server.paths() == [url, "/a.tgz"]


def test_https_needs_a_certificate_that_is_trusted(ws, server):
    key, certificate = ws.scratch / "key.pem", ws.scratch / "certificate.pem"
    command = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=localhost"]
    subprocess.run([*command, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.routes["/a.tgz"] = ARCHIVE
    write_archive(ws, f"https://localhost:{server.server_port}/a.tgz", sha256="")
    assert "certificate" in fails_cleanly(ws).replace(str(ws.scratch), "")
    builds(ws, env={"SSL_CERT_FILE": str(certificate)})


# ---- Behind a firewall ----


def test_the_cache_and_a_distdir_serve_with_downloads_off(ws, server):
    write_archive(ws, server.url("/a.tgz"))
    ws.write({"../wrong/a.tgz": b"?", "../dist/a.tgz": ARCHIVE})
    assert "wrong checksum" in fails_cleanly(ws, OFFLINE, "--distdir=../wrong")
    builds(ws, OFFLINE, "--distdir=../wrong", "--distdir=../dist")
    ws.run("clean", "--expunge")
    ws.run("build", ":g", OFFLINE, "--repository_cache=", code=1)
    builds(ws, OFFLINE)
    assert not server.requests


def test_the_downloader_config_rewrites_and_blocks(ws, server):
    server.routes["/mirror/a.tgz"] = ARCHIVE
    write_archive(ws, server.url("/a.tgz", host="localhost"))
    flag = "--experimental_downloader_config=config"
    ws.write({"config": "block *\nall_blocked_message Ask Kim.\n"})
    assert "blocks it. Ask Kim." in fails_cleanly(ws, flag)
    ws.write({"config": "# mirrors\nrewrite a\n"})
    assert "config:2:" in fails_cleanly(ws, flag, code=2)

    rules = "block *\r\nallow 127.0.0.1\r\nrewrite localhost:(\\d+)/(.*) 127.0.0.1:$1/mirror/$2\r\n"
    ws.write({"config": rules, "../netrc": f"machine 127.0.0.1 login me password {SECRET}\n"})
    builds(ws, flag)
    assert [(path, sent["Authorization"]) for path, sent in server.requests] == [
        ("/mirror/a.tgz", BASIC)
    ]


def test_one_error_lists_every_missing_repository(ws, server):
    names = ["a", "b", "c", "unneeded"]
    ws.write(
        {
            "WORKSPACE": HTTP
            + "".join(
                declare(
                    "http_archive", name=n, url=server.url(f"/{n}.zip"), sha256=sha256(n.encode())
                )
                for n in names
            ),
            "BUILD": """
                filegroup(name = "top", srcs = [":mid", "@a//:x"])
                filegroup(name = "mid", srcs = ["@b//:x"])
            """,
            "other/BUILD": 'load("@c//:defs.bzl", "x")',
        }
    )
    message = ws.run("build", "//...", OFFLINE, code=1).err
    (error,) = [part for part in message.split("ERROR: ") if "[repository-missing]" in part]
    assert error.startswith("3 repositories cannot be fetched")
    for name in names[:3]:
        assert f"{server.url(f'/{name}.zip')}: downloads are off" in error
        assert sha256(name.encode()) in error
        assert f"--repository_source={name}=" in error
    assert "//:mid -> @@b//:x" in error
    assert "other/BUILD:1" in error
    assert "unneeded" not in error
    assert not server.requests


def test_all_that_one_chunk_of_workspace_loads_from_is_listed(ws, server):
    ws.write(
        {
            "WORKSPACE": HTTP
            + "".join(declare("http_archive", name=n, url=server.url("/absent")) for n in "ab")
            + 'load("@a//:x.bzl", "x")\nload("@b//:y.bzl", "y")',
            "BUILD": "",
        }
    )
    assert "2 repositories cannot be fetched" in ws.run("build", "//...", code=1).err
