"""A cluster whose actions only take time, to measure whether a client keeps its slots busy.

    simulated_cluster.py PORT SLOTS SECONDS

tools/remote_server starts it, with gRPC. An action holds a slot for SECONDS, and gives empty
outputs. No result is kept. A real server takes CPU time to start each action, and on the client's
machine that would leave slots idle whatever the client did.
"""

import asyncio
import hashlib
import importlib
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from typing import Any

grpc = importlib.import_module("grpc")
API = "build.bazel.remote.execution.v2"


# The API's messages are not on PyPI by themselves. All that is needed here is numbers and strings
# in protobuf's wire format, with the field numbers of src/remote/messages.h.
def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def strings(message: bytes) -> dict[int, list[bytes]]:
    """The strings and submessages, by their field's number."""

    def take_varint(rest: Iterator[int], byte: int) -> int:
        return byte if byte < 128 else byte & 127 | take_varint(rest, next(rest)) << 7

    found = defaultdict(list)
    rest = iter(message)
    for byte in rest:
        tag = take_varint(rest, byte)
        value = take_varint(rest, next(rest))
        if tag & 7 == 2:
            found[tag >> 3].append(bytes(next(rest) for _ in range(value)))
    return found


class Cluster:
    def __init__(self, slots: int, seconds: float) -> None:
        self.slots, self.seconds = asyncio.Semaphore(slots), seconds
        self.blobs: dict[bytes, bytes] = {}  # by their encoded digest

    async def capabilities(self, _request: bytes, _context: Any) -> bytes:
        sha256, is_enabled, version = field(1, 1), field(2, 1), field(1, 2)
        return field(1, sha256) + field(2, is_enabled) + field(4, version) + field(5, version)

    async def find_result(self, _request: bytes, context: Any) -> None:
        await context.abort(grpc.StatusCode.NOT_FOUND)

    async def find_missing(self, request: bytes, _context: Any) -> bytes:
        return b"".join(field(2, d) for d in strings(request)[2] if d not in self.blobs)

    async def upload(self, request: bytes, _context: Any) -> bytes:
        blobs = [strings(blob) for blob in strings(request)[2]]
        self.blobs.update((blob[1][0], b"".join(blob[2])) for blob in blobs)
        return b"".join(field(1, field(1, blob[1][0]) + field(2, b"")) for blob in blobs)

    async def execute(self, request: bytes, _context: Any) -> AsyncIterator[bytes]:
        action = self.blobs[strings(request)[6][0]]
        command = self.blobs[strings(action)[1][0]]
        async with self.slots:
            await asyncio.sleep(self.seconds)
        empty = field(1, hashlib.sha256().hexdigest().encode())
        files = (field(2, field(1, path) + field(2, empty)) for path in strings(command)[3])
        kind = f"type.googleapis.com/{API}.ExecuteResponse".encode()
        response = field(1, kind) + field(2, field(1, b"".join(files)))
        yield field(1, b"operation") + field(3, 1) + field(5, response)


async def serve(port: str, slots: str, seconds: str) -> None:
    cluster = Cluster(int(slots), float(seconds))
    unary = grpc.unary_unary_rpc_method_handler
    services = {
        "Capabilities": {"GetCapabilities": unary(cluster.capabilities)},
        "ActionCache": {"GetActionResult": unary(cluster.find_result)},
        "ContentAddressableStorage": {
            "FindMissingBlobs": unary(cluster.find_missing),
            "BatchUpdateBlobs": unary(cluster.upload),
        },
        "Execution": {"Execute": grpc.unary_stream_rpc_method_handler(cluster.execute)},
    }
    server = grpc.aio.server(
        handlers=[
            grpc.method_handlers_generic_handler(f"{API}.{s}", m) for s, m in services.items()
        ]
    )
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    await server.wait_for_termination()


if __name__ == "__main__":
    asyncio.run(serve(*sys.argv[1:]))
