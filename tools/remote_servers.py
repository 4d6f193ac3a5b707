"""Runs the servers of tools/remote_server, for tests and benchmarks."""

import asyncio
import contextlib
import random
import shutil
import socket
import ssl
import subprocess
import threading
import time
from pathlib import Path
from typing import Self

SCRIPT = Path(__file__).resolve().parent / "remote_server"
HOST = "127.0.0.1"


def free_ports() -> int:
    """A free port whose successor is free too.

    It lies below those that Linux gives to clients: a probe of one of those can connect to itself.
    """
    while True:
        with socket.socket() as first, socket.socket() as second, contextlib.suppress(OSError):
            port = random.SystemRandom().randrange(10_000, 32_000)
            first.bind((HOST, port))
            second.bind((HOST, port + 1))
            return port


class Server:
    def __init__(self, kind: str, folder: Path, *flags: str) -> None:
        self.folder, self.port = folder, free_ports()
        self.url = f"grpc://{HOST}:{self.port}"
        self.command = [str(SCRIPT), kind, str(folder), str(self.port), *flags]
        self.last_port = self.port + (kind == "worker")
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Does nothing if it is running."""
        if self.process:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        log = self.folder.with_suffix(".log")
        with log.open("ab") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output)
        while self.process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection((HOST, self.last_port)):
                return
            time.sleep(0.05)
        raise RuntimeError(f"the server did not start:\n{log.read_text()}")

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process = None

    def empty(self) -> None:
        """Makes Bazel's worker forget all that it has stored."""
        for path in (self.folder / "cas").iterdir():
            shutil.rmtree(path) if path.is_dir() else path.unlink()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


class Cluster:
    """Two worker processes with one slot each and one store, behind one address."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.workers: list[Server] = []
        self.stack = contextlib.ExitStack()

    def start(self, kind: str, name: str, *flags: str) -> Server:
        return self.stack.enter_context(Server(kind, self.folder / name, *flags))

    def executions(self) -> list[int]:
        """How many calls to execute an action each worker has had."""
        calls = (self.folder / "balancer" / "calls.log").read_text()
        method = "/build.bazel.remote.execution.v2.Execution/Execute"
        return [calls.count(f"{HOST}:{worker.port} {method}") for worker in self.workers]

    def __enter__(self) -> Self:
        with contextlib.ExitStack() as self.stack:
            store = f"--cas_path={self.folder / 'first' / 'cas'}"
            for name in "first", "second":
                self.workers.append(self.start("worker", name, store, "--jobs=1"))
            self.url = self.start("balancer", "balancer", *(str(w.port) for w in self.workers)).url
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()


class Relay:
    """Passes connections on to a port. Each round trip takes `delay` seconds longer."""

    def __init__(self, port: int, delay: float = 0, tls: ssl.SSLContext | None = None) -> None:
        self.port, self.delay = port, delay
        self.bytes_until_cut: int | None = None  # in either direction; cuts once
        self.cuts = 0
        self.writers: list[asyncio.StreamWriter] = []
        self.loop = asyncio.new_event_loop()
        self.server = self.loop.run_until_complete(
            asyncio.start_server(self.serve, HOST, 0, ssl=tls)
        )
        self.url = (
            f"{'grpcs' if tls else 'grpc'}://{HOST}:{self.server.sockets[0].getsockname()[1]}"
        )
        self.thread = threading.Thread(target=self.loop.run_forever)

    def cut(self) -> None:
        self.cuts += 1
        while self.writers:
            self.loop.call_soon_threadsafe(self.writers.pop().transport.abort)

    async def send(
        self, queue: asyncio.Queue[tuple[float, bytes]], to: asyncio.StreamWriter
    ) -> None:
        while (item := await queue.get())[1]:
            await asyncio.sleep(item[0] - self.loop.time())
            if not to.is_closing():
                to.write(item[1])
        to.close()

    async def pump(self, source: asyncio.StreamReader, to: asyncio.StreamWriter) -> None:
        queue: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()
        sender = asyncio.create_task(self.send(queue, to))
        with contextlib.suppress(OSError):
            while data := await source.read(1 << 16):
                if self.bytes_until_cut is not None:
                    self.bytes_until_cut -= len(data)
                    if self.bytes_until_cut < 0:
                        self.bytes_until_cut = None
                        self.cut()
                        break
                queue.put_nowait((self.loop.time() + self.delay / 2, data))
        queue.put_nowait((0, b""))
        await sender

    async def serve(self, near: asyncio.StreamReader, back: asyncio.StreamWriter) -> None:
        far, forth = await asyncio.open_connection(HOST, self.port)
        self.writers += [back, forth]
        await asyncio.gather(self.pump(near, forth), self.pump(far, back))

    async def close(self) -> None:
        self.server.close()
        self.cut()
        await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()})

    def __enter__(self) -> Self:
        self.thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.run_coroutine_threadsafe(self.close(), self.loop).result()
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()
