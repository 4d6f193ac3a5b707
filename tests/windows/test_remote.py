"""thyme.exe and a real gRPC cache. tests/e2e has the HTTP one."""

import ssl
import subprocess

import pytest

from tests.e2e.cache_support import processes
from tools.remote_servers import Relay, Server

CONTENT = bytes(range(251)) * 30000  # too much for one message
LARGE = {
    "BUILD": 'genrule(name = "g", srcs = ["in.bin"], outs = ["out.bin"], cmd = "cat $< $< >$@")',
    "in.bin": CONTENT,
}


@pytest.fixture
def casd(ws):
    ws.write(LARGE)
    with Server("casd", ws.scratch / "casd") as server:
        yield server


def test_a_result_goes_up_in_the_clear_and_comes_down_over_tls(ws, casd):
    assert processes(ws.run("build", f"--remote_cache={casd.url}", ":g")) == {"local": 1}
    ws.run("clean")

    certificate, key = ws.scratch / "cert.pem", ws.scratch / "key.pem"
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=cache"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    tls.set_alpn_protocols(["h2"])
    with Relay(casd.port, tls=tls) as front:
        build = ["build", f"--remote_cache={front.url}", ":g"]
        assert processes(ws.run(*build, f"--tls_certificate={certificate}")) == {
            "remote cache hit": 1
        }
        assert (ws.root / "bazel-bin/out.bin").read_bytes() == CONTENT * 2
        ws.run("clean")
        assert "not trusted: self-signed" in ws.run(*build).err


def test_remote_execution_is_refused_by_name(ws):
    ws.write(LARGE)
    refused = ws.run("build", "--remote_executor=grpc://127.0.0.1:1", ":g", code=2)
    assert "--remote_executor does not work on Windows" in refused.err
