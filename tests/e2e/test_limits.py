"""Past a limit of docs/limits.md, a file is refused at little cost. Just below it, it opens."""

import gzip
import resource
import struct
import subprocess

import pytest

from harness.product import sonde
from harness.wire import block

MAX_FRAMES = 100_000
SNAPSHOT = b"\x89SONDE\r\n\1\0\0\0"
JFR = b"FLR\0\0\2\0\1"


def capped():
    """The kernel ends the process at these, which are many times what it needs."""
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))


def open_capped(folder, data, *view, status=1):
    (folder / "file").write_bytes(data)
    return sonde("report", folder / "file", *view or ["methods"], status=status, preexec_fn=capped)


def field(number, payload):
    """Of protobuf, with a length of four bytes."""
    size = len(payload)
    return bytes([number << 3 & 0x7F | 0x82, number >> 4,
                  *(size >> shift & 0x7F | 0x80 for shift in (0, 7, 14)), size >> 21]) + payload


@pytest.mark.parametrize("head, filling", [
    (b"", b"main;work 1\n"), (SNAPSHOT, b"\0"), (JFR, b"\0"),
], ids=["collapsed", "snapshot", "jfr"])
def test_a_gzip_bomb_is_refused(tmp_path, head, filling):
    megabyte = gzip.compress(filling * ((1 << 20) // len(filling)))
    bomb = gzip.compress(head + filling * 1000) + megabyte * 300
    assert "500 times" in open_capped(tmp_path, bomb).stderr


def test_a_zstd_bomb_is_refused(tmp_path):
    zeros = bytes(10 << 20)
    samples = field(1, b"cpu") + b"".join(field(column, zeros) for column in range(2, 8))
    (tmp_path / "flush").write_bytes(field(17, samples))
    packed = subprocess.check_output(["zstd", "-c", tmp_path / "flush"])
    bomb = SNAPSHOT + block(packed, kind=2, compressed=1) * 1000
    assert "500 times" in open_capped(tmp_path, bomb).stderr


def test_a_block_that_claims_gigabytes_is_damage(tmp_path):
    assert "damaged" in open_capped(tmp_path, SNAPSHOT + block(b"", 2, size=0xFFFFFFFF)).stderr


def test_a_jfr_chunk_that_claims_terabytes_is_damage(tmp_path):
    chunk = JFR + struct.pack(">7qi", 1 << 40, 1 << 39, 1 << 38, 0, 0, 0, 10**9, 1)
    assert "Could not read" in open_capped(tmp_path, chunk).stderr


def deep_stack(frames):
    return b"main 1\n" + b"a;" * (frames - 1) + b"a 1\n"


@pytest.mark.parametrize("frames", [MAX_FRAMES + 1, 30_000_000])
def test_too_deep_a_stack_is_refused(tmp_path, frames):
    assert f"{MAX_FRAMES} frames" in open_capped(tmp_path, deep_stack(frames)).stderr


@pytest.mark.parametrize("view", ["methods", "tree", "findings"])
def test_the_deepest_stack_opens(tmp_path, view):
    opened = open_capped(tmp_path, deep_stack(MAX_FRAMES), view, "--format", "json", status=0)
    assert opened.stdout.count('"a"') == {"methods": 1, "tree": MAX_FRAMES, "findings": 0}[view]
