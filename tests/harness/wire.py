"""Blocks, as docs/format.md describes them."""

import struct
import subprocess
from pathlib import Path
from collections.abc import Iterator


def block(payload: bytes, kind: int = 1, size: int | None = None, compressed: int = 0) -> bytes:
    header = struct.pack("<IBB", len(payload) if size is None else size, kind, compressed)
    check = 0x50DE
    for byte in header:
        check = (check * 251 + byte) & 0xFFFF
    return header + struct.pack("<H", check) + payload


def hello(protocol: int = 1) -> bytes:
    return block(bytes([0x0A, 2, 0x08, protocol]))


def request(command: str) -> bytes:
    return block(bytes([0x12, len(command) + 2, 0x0A, len(command)]) + command.encode())


def blocks_of(snapshot: Path) -> Iterator[tuple[int, bytes]]:
    """The kind and the expanded payload of each block."""
    data, at = snapshot.read_bytes(), 12
    while at < len(data):
        size, kind, is_compressed = struct.unpack_from("<IB?", data, at)
        begin, at = at + 8, at + 8 + size
        payload = data[begin:at]
        if is_compressed:
            payload = subprocess.check_output(["zstd", "-d"], input=payload)
        yield kind, payload
