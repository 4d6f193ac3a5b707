"""What the tests of repositories share: archives, and a server on the loopback interface."""

import hashlib
import io
import tarfile
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HTTP = 'load("@bazel_tools//tools/build_defs/repo:http.bzl", "http_archive", "http_file")\n'
EXPORT = 'exports_files(glob(["**"]))'
ONLINE = "--noexperimental_repository_disable_download"
OFFLINE = "--experimental_repository_disable_download"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def entry(name, kind, target="", mode=0o644):
    info = tarfile.TarInfo(name)
    info.type, info.linkname, info.mode = kind, target, mode
    return info


def make_tar(files, *entries, compression="gz"):
    """The special entries come first, then the files: a dict from name to text."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode=f"w:{compression}") as tar:
        for info in entries:
            tar.addfile(info)
        for name, text in files.items():
            data = text.encode()
            info = entry(name, tarfile.REGTYPE, mode=0o755 if text.startswith("#!") else 0o644)
            info.size, info.mtime = len(data), 1_000_000_000
            tar.addfile(info, io.BytesIO(data))
    return out.getvalue()


def make_zip(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(info, text)
    return out.getvalue()


def declare(rule, **attrs):
    return f"{rule}({', '.join(f'{name} = {value!r}' for name, value in attrs.items())})\n"


def external(ws):
    """The folder that holds the workspace's repositories."""
    (folder,) = {path.resolve() for path in (ws.scratch / "out").glob("*/external")}
    return folder


def leftovers(ws, name):
    """All that the output base has of a repository."""
    return sorted(p.name for p in external(ws).iterdir() if p.name.strip("@").split(".")[0] == name)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, dict(self.headers)))
        route = self.server.routes.get(self.path, 404)
        if isinstance(route, list):
            route = route.pop(0) if len(route) > 1 else route[0]
        if isinstance(route, bytes):
            self.answer(200, route)
        elif isinstance(route, int):
            self.answer(route, b"no")
        elif isinstance(route, str):
            self.answer(302, b"moved", Location=route)
        else:
            route(self)

    def answer(self, status, body, length=None, **headers):
        self.send_response(status)
        for name, value in {"Content-Length": length or len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)
        self.wfile.flush()

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to its body, a status, a place to redirect to, or a function of the
    Handler. A list of these is used up in order, and its last item stays."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.routes = {}
        self.requests = []

    def url(self, path, host="127.0.0.1"):
        return f"http://{host}:{self.server_port}{path}"

    def paths(self):
        return [path for path, _ in self.requests]

    def handle_error(self, request, client_address):
        """A client that hangs up is part of several tests."""


@pytest.fixture(name="server")
def server_fixture(monkeypatch, tmp_path):
    for name in ("http_proxy", "https_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    (tmp_path / "netrc").touch()
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    with Server() as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()
