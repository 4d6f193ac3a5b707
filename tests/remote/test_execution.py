"""Remote execution and gRPC caches, on real servers."""

import ssl
import subprocess

import pytest

from tests.e2e.cache_support import LIST, PROJECT, processes
from tests.e2e.test_coverage import CC, PY, REPORT, WITH_COVERAGE_PY, lines
from tools.remote_servers import Relay, Server

LARGE = {
    "BUILD": """
        genrule(name = "large", srcs = ["in.bin"], outs = ["out.bin"], cmd = "cat $< $< >$@")
        """,
    "in.bin": bytes(range(251)) * 30000,
}


def test_every_kind_of_output_and_a_test(ws, worker):
    ws.write(PROJECT)
    result = ws.run("test", ":check", ":list", ":tree")
    assert processes(result) == {"remote": 4} and "shouting" in result.err
    assert ws.read("bazel-bin/list.txt") == LIST
    assert (ws.root / "bazel-bin/tree/c d").is_dir()
    assert ws.read("bazel-testlogs/check/test.log") == "checking two words\n"
    assert ws.read("bazel-testlogs/check/test.outputs/note") == "kept\n"
    assert not (ws.root / "bazel-bin/upper.txt").exists()


def test_a_checkout_with_only_the_cache_gets_the_clusters_results(ws, worker):
    ws.write(PROJECT)
    ws.run("test", ":check")
    ws.root = ws.scratch / "other"
    ws.write({**PROJECT, "WORKSPACE": ""})
    assert processes(ws.run("test", f"--remote_cache={worker.url}", ":check")) == {
        "remote cache hit": 4
    }


def test_failures_show_their_output_and_run_again(ws, worker):
    ws.write({"BUILD": 'genrule(name = "g", outs = ["o"], cmd = "echo broken >&2; exit 7")'})
    for _ in range(2):
        result = ws.run("build", ":g", code=1)
        assert "exit code 7" in result.err and "broken" in result.err
        assert processes(result) == {"remote": 1}


def test_a_test_fails_or_runs_out_of_time(ws, worker):
    ws.write({**PROJECT, "check.sh": "#!/bin/sh\necho sorry >&2; sleep ${PAUSE:-0}; exit 1\n"})
    assert "sorry" in ws.run("test", "--test_output=errors", ":check", code=3).text
    late = ws.run("test", "--test_timeout=1", "--test_env=PAUSE=2", ":check", code=3)
    assert "TIMEOUT" in late.text


@pytest.mark.parametrize(
    "attribute, flag, kind",
    [
        ('tags = ["no-remote"]', "", "sandboxed"),
        ('tags = ["no-remote-exec"]', "", "sandboxed"),
        ('tags = ["no-sandbox"]', "", "remote"),
        ('tags = ["no-cache"]', "", "remote"),
        ("local = True", "", "local"),
        ("", "--genrule_strategy=local", "local"),
        ("", "--strategy=Genrule=sandboxed,remote", "sandboxed"),
        ("", "--spawn_strategy=remote", "remote"),
    ],
)
def test_tags_and_strategies_choose_the_place(ws, worker, attribute, flag, kind):
    ws.write({"BUILD": f'genrule(name = "g", outs = ["o"], cmd = "echo >$@", {attribute})'})
    assert processes(ws.run("build", *flag.split(), ":g")) == {kind: 1}


def test_exec_properties_reach_the_cluster(ws, worker):
    ws.write(
        {
            "BUILD": """
                platform(name = "p", parents = ["@local_config_platform//:host"],
                         exec_properties = {"pool": "small", "zone": "north", "link.size": "huge"})
                genrule(name = "g", outs = ["o"], cmd = "echo >$@",
                        exec_properties = {"pool": "large", "test.zone": "south"})
                """
        }
    )
    ws.run(
        "build", "--extra_execution_platforms=:p", "--remote_default_exec_properties=a=unused", ":g"
    )
    stored = b"".join(p.read_bytes() for p in (worker.folder / "cas").rglob("*") if p.is_file())
    assert [word in stored for word in [b"large", b"north"]] == [True, True]
    assert [word in stored for word in [b"small", b"south", b"unused", b"huge"]] == [False] * 4


def test_large_blobs_and_many_small_ones(ws, worker):
    many = {f"many/{i}.n": b"%d " % i * 3000 for i in range(400)}
    ws.write({**LARGE, **many})
    ws.write(
        {
            "many/BUILD": """genrule(name = "g", srcs = glob(["*.n"]), outs = ["o"],
                cmd = "cat $(SRCS) >$@")"""
        }
    )
    ws.run("build", "//...")
    assert (ws.root / "bazel-bin/out.bin").read_bytes() == LARGE["in.bin"] * 2
    assert (ws.root / "bazel-bin/many/o").read_bytes() == b"".join(
        many[name] for name in sorted(many)
    )


def test_a_second_implementation_serves_as_the_cache(ws, casd):
    ws.write({**PROJECT, **{f"large/{name}": content for name, content in LARGE.items()}})
    for kind in ["sandboxed", "remote cache hit"]:
        result = ws.run("test", f"--remote_cache={casd.url}", "--remote_download_all", "//...")
        assert processes(result) == {kind: 5} and "WARNING" not in result.err
        assert ws.read("bazel-bin/list.txt") == LIST
        assert (ws.root / "bazel-bin/large/out.bin").read_bytes() == LARGE["in.bin"] * 2
        ws.run("clean")
    refused = ws.run(
        "build", f"--remote_executor={casd.url}", ":list", "--noremote_accept_cached", code=34
    )
    assert "executes nothing" in refused.err


def test_instances_and_unix_sockets(ws, tmp_path_factory):
    folder = tmp_path_factory.mktemp("s")
    ws.write(PROJECT)
    with Server(
        "casd", folder / "casd", f"--bind=unix:{folder}/socket", "--local-server-instance=a/b"
    ):
        for kind in ["sandboxed", "remote cache hit"]:
            flags = [f"--remote_cache=unix:{folder}/socket", "--remote_instance_name=a/b"]
            assert processes(ws.run("build", *flags, ":upper")) == {kind: 1}
            ws.run("clean")
        assert (
            "[cache-unusable]" in ws.run("build", *flags, "--remote_instance_name=c", ":upper").err
        )


def test_the_workers_http_cache(ws, worker):
    ws.write({**PROJECT, ".bazelrc": f"build --remote_cache=http://127.0.0.1:{worker.port + 1}"})
    for kind in ["sandboxed", "remote cache hit"]:
        assert processes(ws.run("test", ":check")) == {kind: 4}
        ws.run("clean")


def test_tls_with_a_client_certificate(ws, worker):
    certificate, key = ws.scratch / "cert.pem", ws.scratch / "key.pem"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=cluster.test"]
        + ["-addext", "subjectAltName=DNS:cluster.test", "-out", certificate, "-keyout", key],
        check=True,
        capture_output=True,
    )
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    tls.load_cert_chain(certificate, key)
    tls.verify_mode = ssl.CERT_REQUIRED
    tls.set_alpn_protocols(["h2"])
    names_sent = []
    tls.sni_callback = lambda _socket, name, _context: names_sent.append(name)
    with Relay(worker.port, tls=tls) as front:
        ws.write({**LARGE, ".bazelrc": f"build --remote_executor={front.url} --remote_retries=1"})
        trust, name = f"--tls_certificate={certificate}", "--tls_authority_override=cluster.test"
        assert "not trusted: self-signed" in ws.run("build", name, ":large", code=34).err
        assert "not trusted: IP address mismatch" in ws.run("build", trust, ":large", code=34).err
        assert "cannot be reached" in ws.run("build", trust, name, ":large", code=34).err
        own = [f"--tls_client_certificate={certificate}", f"--tls_client_key={key}"]
        assert processes(ws.run("build", trust, name, *own, ":large")) == {"remote": 1}
        assert (ws.root / "bazel-bin/out.bin").read_bytes() == LARGE["in.bin"] * 2
        assert set(names_sent) == {"cluster.test", None}

        locked = ws.scratch / "locked.pem"
        lock = ["openssl", "pkey", "-aes128", "-passout", "pass:secret", "-in", key, "-out", locked]
        subprocess.run(lock, check=True)
        ws.run("clean")
        refusal = ws.run(
            "build", trust, name, own[0], f"--tls_client_key={locked}", ":large", code=34
        ).err
        assert "the key cannot be used" in refusal and "pass phrase" not in refusal


def test_configure_checks_the_cluster_and_overrides_pinned_strategies(ws, worker):
    pins = "build --spawn_strategy=local --genrule_strategy=local"
    ws.write({**PROJECT, ".bazelrc": f"try-import %workspace%/my.rc\n{pins}\n"})
    flags = ["configure", "--rc_file=my.rc", "--nocuda", "--remote_header=key=secret"]
    away = ws.run(
        *flags, f"--remote=grpc://127.0.0.1:{worker.port + 1}", "--remote_retries=0", code=1
    )
    assert "remote-failed" in away.text and not (ws.root / "my.rc").exists()
    assert "its worker is Linux" in ws.run(*flags, f"--remote={worker.url}").out
    assert "secret" not in ws.read("my.rc")
    assert processes(ws.run("build", ":list")) == {"remote": 3}


def test_coverage_is_collected_on_the_worker(ws, worker):
    ws.write(CC | PY)
    flags = ["--combined_report=lcov", "--remote_download_minimal", WITH_COVERAGE_PY]
    assert processes(ws.run("coverage", *flags, "//lib:minus", "//py:t")).keys() == {"remote"}
    assert lines(ws, REPORT)["lib/sign.cc"] == {2: 1, 3: 1, 4: 1, 5: 0}
    assert lines(ws, REPORT)["py/size.py"] == {1: 1, 2: 1, 3: 0, 4: 1}
