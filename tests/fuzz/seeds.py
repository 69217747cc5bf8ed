"""Writes small, valid inputs for each fuzz target into FOLDER/NAME."""

import gzip
import struct
import subprocess
import sys
from pathlib import Path
from collections.abc import Callable, Iterable, Iterator

from harness.java import default_jdk
from harness.product import BUILD, CLASSES, ROOT, SAMPLES
from harness.wire import blocks_of, hello, request


def frames() -> Iterator[bytes]:
    yield hello() + request("status") + request("watch")
    yield (ROOT / "tests" / "formats" / "performance-1.sonde").read_bytes()[12:4000]


def graph() -> bytes:
    """Two classes, two instances, an array of each kind, a thread's stack and an allocation."""
    records = [1, 2, 2, 2, 2, 18, 19, 20, 22, 3, 3, 4, 5, 0]
    ids = [2, 2, 2, 2, 2, 2, 2, 2, 5, 2, 0]
    lengths = [32, 1, 2, 2]
    references = [0] * 4 + [3, 0, 0, 0, 21] + [7, 0, 0, 0] + [11, 0, 0, 0] + [13, 5, 3, 7, 0]
    details = [12, 4, 8, 16, 0, 16, 16, 96, 0, 0, 16, 24, 96, 1, 2, 1, 2, 5, 2, 4, 10]
    details += [19, 0, 96, 0, 0, 2, 0, 96, 0, 0, 8, 1, 1, 3, 1, 0, 1, 1, 1, 1, 1, 1, 9, 1, 2, 99]
    texts = b"java/lang/Objectjava/lang/Stringsvaluehash[Ljava/lang/Object;[BAb(c"
    columns = [
        *map(bytes, [records, ids, lengths, references]),
        bytes(8),
        b"hi",
        bytes(details),
        texts,
    ]
    return struct.pack("<9I", 1, *map(len, columns)) + b"".join(columns)


def snapshot() -> Iterator[bytes]:
    def join(blocks: Iterable[tuple[int, bytes]]) -> bytes:
        return b"".join(
            bytes([kind]) + len(body).to_bytes(3, "little") + body for kind, body in blocks
        )

    yield join(blocks_of(ROOT / "tests" / "formats" / "performance-1.sonde"))
    yield join([(4, graph()), (3, b"")])


def hprof() -> Iterator[bytes]:
    """A thread that holds a list, which holds two equal strings."""

    def record(tag: int, body: bytes) -> bytes:
        return struct.pack(">BII", tag, 0, len(body)) + body

    def words(*values: int) -> bytes:
        return struct.pack(f">{len(values)}I", *values)

    names = [
        "java/lang/Object",
        "java/lang/String",
        "java/util/ArrayList",
        "java/lang/Thread",
        "java/lang/ref/Reference",
        "[Ljava/lang/Object;",
        "",
        "value",
        "elementData",
        "name",
        "referent",
        "size",
    ]
    head = b"".join(record(1, words(i + 1) + name.encode()) for i, name in enumerate(names))
    head += b"".join(record(2, words(i, 8 * i, 0, i)) for i in range(1, 7))
    head += record(4, words(1, 8, 9, 10, 1, 5)) + record(5, words(1, 1, 1, 1))
    heap = b""
    for i in range(1, 7):
        fields = [words(6 + i) + b"\2", words(12) + b"\x0a"] if 1 < i < 6 else []
        heap += b"\x20" + words(8 * i, 0, 8 * (i > 1), 0, 0, 0, 0, 0, 8)
        heap += struct.pack(">HHIBIH", 0, 1, 8, 2, 0x148, len(fields)) + b"".join(fields)
    for address, of, target in (
        (0x100, 32, 0x120),
        (0x110, 24, 0x160),
        (0x120, 16, 0x180),
        (0x130, 16, 0x1A0),
        (0x148, 40, 0x130),
    ):
        heap += b"\x21" + words(address, 0, of, 8, target, 2)
    heap += b"\x22" + words(0x160, 0, 3, 48, 0x120, 0x130, 0)
    heap += b"".join(b"\x23" + words(at, 0, 2) + b"\5\0a\0b" for at in (0x180, 0x1A0))
    heap += b"\x08" + words(0x100, 1, 1) + b"\x03" + words(0x110, 1, 0) + b"\x05" + words(8)
    dump = b"JAVA PROFILE 1.0.2\0" + words(4, 0, 0) + head + record(0x1C, heap) + record(0x2C, b"")
    yield dump
    yield gzip.compress(dump[:300]) + gzip.compress(dump[300:])


def jfr() -> Iterator[bytes]:
    path = BUILD / "seed.jfr"
    events = [
        "ExecutionSample",
        "ObjectAllocationSample",
        "GarbageCollection",
        "GCHeapSummary",
        "ThreadPark",
        "CPULoad",
    ]
    settings = "".join(f",+jdk.{event}#enabled=true" for event in events)
    default_jdk().run(
        "Busy",
        0.3,
        agent=None,
        flags=[
            f"-XX:StartFlightRecording:filename={path},settings=none{settings},"
            "+jdk.ExecutionSample#period=20ms"
        ],
    )
    yield path.read_bytes()
    for sample in SAMPLES.glob("FastSlow*.jfr.gz"):
        yield gzip.decompress(sample.read_bytes())


def collapsed() -> Iterator[bytes]:
    text = "[main tid=7];java/lang/Thread.run_[j];a.B.c_[i];read_[k] 12\nmain;Größe.b 3\r\n"
    yield text.encode()
    yield gzip.compress(text.encode("utf-16"))


def options() -> Iterator[bytes]:
    yield b"cpu,wall,interval=10ms,include=a.*,exclude=b,,c,file=%p.sonde,history=8m,paused"
    yield b"sampling,port=10001,usedmem=90,onexit=memory,delay=1000,trigger=heap:90%"


def classes() -> Iterator[bytes]:
    return (path.read_bytes() for path in CLASSES.glob("*.class") if path.stat().st_size < 4000)


def unwind() -> Iterator[bytes]:
    subprocess.run(
        [
            "objcopy",
            "-O",
            "binary",
            "-j",
            ".eh_frame_hdr",
            "-j",
            ".eh_frame",
            BUILD / "tests" / "fuzz-options",
            BUILD / "seed.eh",
        ],
        check=True,
    )
    yield (BUILD / "seed.eh").read_bytes()


MAKERS: dict[str, Callable[[], Iterable[bytes]]] = {
    "frames": frames,
    "snapshot": snapshot,
    "hprof": hprof,
    "jfr": jfr,
    "collapsed": collapsed,
    "options": options,
    "class": classes,
    "unwind": unwind,
}

if __name__ == "__main__":
    folder = Path(sys.argv[1]) / sys.argv[2]
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(MAKERS[sys.argv[2]]()):
        (folder / f"seed{number}").write_bytes(seed)
