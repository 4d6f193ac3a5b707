"""A workspace with every kind of output, and an HTTP cache whose content a test can change."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROJECT = {
    "rules.bzl": """
        def _tree(ctx):
            tree = ctx.actions.declare_directory(ctx.label.name)
            ctx.actions.run_shell(
                inputs = ctx.files.srcs,
                outputs = [tree],
                command = "cd $1; mkdir -p a/b 'c d'; echo deep >a/b/x; : >empty; cp $OLDPWD/$2 .",
                arguments = [tree.path, ctx.files.srcs[0].path],
            )
            return DefaultInfo(files = depset([tree]))

        tree = rule(_tree, attrs = {"srcs": attr.label_list(allow_files = True)})
        """,
    "BUILD": """
        load(":rules.bzl", "tree")

        genrule(name = "upper", srcs = ["in.txt"], outs = ["upper.txt"],
                cmd = "tr a-z A-Z <$< >$@; echo shouting >&2")
        tree(name = "tree", srcs = ["upper.txt"])
        genrule(name = "list", srcs = [":tree"], outs = ["list.txt"],
                cmd = "(cd $<; find -L . -type f | LC_ALL=C sort; cat upper.txt) >$@")
        sh_test(name = "check", srcs = ["check.sh"], data = ["list.txt"], args = ["'two words'"])
        """,
    "in.txt": "hello\n",
    "check.sh": """
        #!/bin/sh -e
        echo "checking $1"
        grep -q x "$TEST_SRCDIR/$TEST_WORKSPACE/list.txt"
        echo kept >"$TEST_UNDECLARED_OUTPUTS_DIR/note"
        echo scratch >"$TEST_TMPDIR/file"
        """,
}
LIST = "./a/b/x\n./empty\n./upper.txt\nHELLO\n"


def processes(result):
    """The counts of a build's last lines, without those of internal actions."""
    line = re.search(r"INFO: \d+ process(?:es)?(.*)\.", result.err)[1]
    return {kind: int(n) for n, kind in re.findall(r"(\d+) ([a-z ]+)", line) if kind != "internal"}


def field(number, value):
    """One field of a protocol buffer message, for a small number or for bytes."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    value = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(value)) + value


class HttpCache(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/cache"
        self.entries = {}
        self.requests = []
        self.refuse = lambda request: None  # or gives a status
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def keys(self, kind):
        return [key for key in self.entries if f"/{kind}/" in key]

    def key_of(self, content):
        return f"/cache/cas/{hashlib.sha256(content).hexdigest()}"

    def add(self, content):
        """Stores a blob, and gives its Digest message."""
        self.entries[self.key_of(content)] = content
        return field(1, hashlib.sha256(content).hexdigest()) + field(2, len(content))


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_GET(self):
        self.server.requests.append(self)
        content = self.server.entries.get(self.path)
        self.answer(self.server.refuse(self) or (404 if content is None else 200), content or b"")

    def do_PUT(self):
        self.server.requests.append(self)
        content = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.refuse(self)
        if not status:
            self.server.entries[self.path] = content
        self.answer(status or 200)

    def log_message(self, *_):
        pass
