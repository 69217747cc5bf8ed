"""HPROF files of every sort: public samples, made-up graphs, damage, and the cache."""

import gzip
import os
import random
import re
import struct

import pytest

from harness.hprof import Dump
from harness.product import SAMPLES, by_class, report, sonde, summary

NODE, NODES = 0x1000, 0x1100


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache" / "sonde" / "heap"


def sample(name):
    if not (SAMPLES / name).exists():
        pytest.skip("the public samples are absent")
    return SAMPLES / name


def walk(rows):
    for row in rows:
        yield row
        yield from walk(row.get("children", []))


def chain(length, id_size=8):
    dump = Dump(id_size)
    dump.add_class(NODE, "Node", ["next"])
    dump.add_root(0x10000)
    for i in range(length):
        dump.add_instance(0x10000 + 24 * i, NODE, 0x10018 + 24 * i if i + 1 < length else 0)
    return dump


def save(folder, data, name="heap.hprof"):
    (folder / name).write_bytes(data)
    return folder / name


@pytest.mark.parametrize("name, dump, objects, classes, strings, retained_by_r", [
    ("sun_jdk6_32bit.hprof", 1, 14917, 1281, 1835, 224),
    ("sun_jdk5_64bit.hprof", 1, 3453, 411, 602, 376),
    ("sun_jdk6_30_x64_compressedOops.hprof", 1, 3975, 376, 876, 256),
    ("sun_jdk6_30_x64_nocompressedOops.hprof", 1, 3975, 376, 876, 376),
    ("oracle_jdk7_21_hprofagent.hprof", 1, 3205, 427, 840, 224),
    ("oracle_jdk7_21_hprofagent.hprof", 2, 3236, 429, 845, None),
    ("openjdk_jdk11_04_x64.hprof.gz", 1, 186037, 1912, 46312, None),
    ("small_heap.bin", 1, 2208, 443, 295, None),
])
def test_public_samples_have_their_stated_counts(name, dump, objects, classes, strings,
                                                 retained_by_r):
    path, choice = sample(name), ("--dump", dump)
    totals = {row["key"]: row["value"] for row in report(path, "summary", *choice)}
    assert (totals["heap_objects"], totals["heap_classes"]) == (objects, classes)
    assert by_class(path, "--scope", "all", *choice)["java.lang.String"]["objects"] == strings

    found = report(path, "dominators", "--class", "*DominatorTestData$R", *choice)
    assert [row["retained_bytes"] for row in found] == [retained_by_r] * bool(retained_by_r)
    for row in found:
        assert (len(list(walk([row]))), len(row["children"])) == (13, 8)
    for view in "inspections", "locals", "loaders", "packages":
        assert report(path, view, *choice)


@pytest.mark.parametrize("name, address, retained", [
    ("sun_jdk6_32bit.hprof", "0x22e5b0b0", 11800),
    ("sun_jdk5_64bit.hprof", "0x17c1e720", 1280),
    ("openjdk_jdk11_04_x64.hprof.gz", "0xe1157180", 124576),
    ("small_heap.bin", "0x6462a9e0", 4736),
])
def test_the_largest_maps_retain_what_mat_says(name, address, retained):
    path = report(sample(name), "paths", "--object", address, "--scope", "all")
    assert (path[-1]["class"], path[-1]["retained_bytes"]) == ("java.util.HashMap", retained)


def reach(edges, roots, removed=()):
    """Each object's distance from the roots."""
    distances = {root: 0 for root in roots if root not in removed}
    queue = list(distances)
    for holder in queue:
        for target in edges[holder]:
            if target and target not in distances and target not in removed:
                distances[target] = distances[holder] + 1
                queue.append(target)
    return distances


@pytest.mark.parametrize("seed", range(6))
def test_a_random_graph_in_any_order_gives_naive_sizes_and_shortest_paths(tmp_path, seed):
    rng = random.Random(seed)
    dump = Dump(id_size=4 if seed % 2 else 8)
    spread = [1 << 12, 1 << 28, 1 << 60 if dump.id_size == 8 else 1 << 20][seed % 3]
    ids = [0x10000 + 8 * each for each in rng.sample(range(spread), 150)]
    edges = {each: [rng.choice([0, *ids[i:i + 5], rng.choice(ids)]) for _ in range(2)]
             for i, each in enumerate(ids)}
    dump.add_class(NODE, "Node", ["left", "right"])
    dump.add_class(NODES, "[LNode;")
    for each in ids:
        (dump.add_array if each % 24 else dump.add_instance)(
            each, NODES if each % 24 else NODE, *edges[each])
    roots = ids[:90:15]
    for root in roots:
        dump.add_root(root)
    rng.shuffle(dump.records)
    path = save(tmp_path, dump.file(records_per_segment=rng.choice([1, 7, 1000])))

    rows = {int(row["id"], 16): row for row in walk(report(path, "dominators"))
            if row["class"] != "java.lang.Class"}
    distances = reach(edges, roots)
    assert rows.keys() == distances.keys()

    def freed(*removed):
        lost = rows.keys() - reach(edges, roots, removed)
        return sum(rows[each]["shallow_bytes"] for each in lost)

    assert {each: row["retained_bytes"] for each, row in rows.items()} == {
        each: freed(each) for each in rows}
    chosen = rng.sample(sorted(rows), 5)
    assert freed(*chosen) == sum(row["shallow_bytes"] for row in report(
        path, "retained", "--object", ",".join(map(hex, chosen))))

    farthest = max(distances, key=distances.get)
    steps = report(path, "paths", "--object", hex(farthest))
    assert len(steps) == distances[farthest] + 1 and steps[0]["root"]
    for holder, step in zip(steps, steps[1:]):
        slot = {"left": 0, "right": 1, "[0]": 0, "[1]": 1}[step["field"]]
        assert edges[int(holder["id"], 16)][slot] == int(step["id"], 16)


def test_an_instance_keeps_its_class_and_loader_alive(tmp_path):
    dump = Dump()
    dump.add_class(0x1000, "java/lang/ClassLoader")
    dump.add_class(0x1100, "Plugin", loader=0x2000)
    dump.add_class(0x1200, "Unused", loader=0x2000)
    dump.add_instance(0x2000, 0x1000)
    dump.add_instance(0x3000, 0x1100)
    dump.add_root(0x3000)
    path = save(tmp_path, dump.file())
    assert [row["field"] for row in report(path, "paths", "--object", "0x1200")] == [
        None, "<class>", "<loader>", "<defined class>"]
    loader = next(row for row in report(path, "loaders") if row["id"] == "0x2000")
    assert (loader["classes"], loader["objects"]) == (2, 4)


def test_a_compression_bomb_is_refused(tmp_path):
    bomb = gzip.compress(chain(3).file()) + gzip.compress(bytes(10 << 20)) * 30
    assert "500 times" in sonde("report", save(tmp_path, bomb), "classes", status=1).stderr


def test_gzip_of_one_or_many_members_and_a_pipe_give_the_same(tmp_path):
    data = chain(3000).file()
    expected = by_class(save(tmp_path, data))
    members = b"".join(gzip.compress(data[at:at + 5000]) for at in range(0, len(data), 5000))
    assert by_class(save(tmp_path, gzip.compress(data), "one.gz")) == expected
    assert by_class(save(tmp_path, members, "many members")) == expected
    read, write = os.pipe()
    os.write(write, members)
    os.close(write)
    piped = sonde("report", "/dev/stdin", "classes", "--format", "csv", stdin=read)
    os.close(read)
    assert "Node,3000," in piped.stdout

    cut = sonde("report", save(tmp_path, members[:len(members) // 2], "cut.gz"), "classes")
    assert "partial" in cut.stderr and "Node" in cut.stdout
    flipped = bytearray(members)
    flipped[-6] ^= 1
    assert "gzip data is damaged" in sonde(
        "report", save(tmp_path, flipped, "bad.gz"), "classes", status=1).stderr


def test_a_dump_that_is_cut_anywhere_opens_as_far_as_it_can(tmp_path):
    data = chain(12).file(records_per_segment=5)
    counts = []
    for size in range(20, len(data), 7):
        result = sonde("report", save(tmp_path, data[:size]), "classes", "--format", "csv",
                       status=None)
        assert result.returncode in (0, 1)
        assert ("partial" if result.returncode == 0 else "again") in result.stderr, size
        counts.append(int((re.findall(r"^Node,(\d+)", result.stdout, re.M) or [0])[0]))
    assert counts == sorted(counts) and set(counts) == set(range(13))
    assert summary(tmp_path / "heap.hprof")["partial"] == "true"
    assert summary(save(tmp_path, data))["partial"] == "false"


def test_a_segment_whose_length_was_never_written_is_read(tmp_path):
    dump = chain(50)
    path = save(tmp_path, dump.head() + dump.record(0x1c, b"") + b"".join(dump.records))
    assert by_class(path)["Node"]["objects"] == 50
    assert summary(path)["partial"] == "true"


def test_dangling_ids_and_impossible_lengths_are_told_with_their_offsets(tmp_path):
    dump = chain(3)
    dump.add_instance(0x20000, NODE, 0xdead0)
    dump.add_instance(0x20020, 0xbad0)
    dump.add_bytes_head(0x30000, 0xfffffff0)
    data = dump.file()
    result = sonde("report", save(tmp_path, data), "classes", "--scope", "all")
    dangling, classless, huge = (data.index(record) for record in dump.records[-3:])
    assert f"counts as null, at offset {dangling}." in result.stderr
    assert f"left unread, at offset {classless}." in result.stderr
    assert f"offset {huge} has an impossible" in result.stderr
    assert "[unknown class]" in result.stdout


def test_an_array_of_2_gb_counts_in_full(tmp_path):
    dump, length = chain(2), 0x7ffffff0
    dump.add_root(0x20000)
    dump.add_bytes_head(0x20000, length)
    records = b"".join(dump.records)
    with open(tmp_path / "sparse.hprof", "wb") as file:
        file.write(dump.head() + struct.pack(">BII", 0x1c, 0, len(records) + length) + records)
        file.seek(length, os.SEEK_CUR)
        file.write(dump.record(0x2c, b""))
    assert report(file.name, "dominators")[0]["retained_bytes"] == length + 24


def test_wrong_options_are_explained(tmp_path):
    path = save(tmp_path, chain(3).file())
    for status, message, *arguments in [
        (2, "the file holds 1", "classes", "--dump", 2),
        (2, "Choose one of strong", "classes", "--scope", "hard"),
        (2, "16m or more", "classes", "--memory-limit", "lots"),
        (2, "Choose objects with", "paths"),
        (2, "not an object's id", "paths", "--object", "Node"),
        (1, "No object has the id 0x8", "paths", "--object", "0x8"),
    ]:
        assert message in sonde("report", path, *arguments, status=status).stderr


def test_the_cache_is_private_bounded_and_notices_a_changed_file(tmp_path, cache, monkeypatch):
    path = save(tmp_path, chain(100).file())
    first = report(path, "dominators", "--merge")
    (entry,) = cache.iterdir()
    assert (cache.stat().st_mode & 0o777, entry.stat().st_mode & 0o777) == (0o700, 0o600)
    identity = entry.stat().st_ino
    assert report(path, "dominators", "--merge") == first and entry.stat().st_ino == identity

    entry.write_bytes(entry.read_bytes()[:70000])
    assert report(path, "dominators", "--merge") == first

    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Node", b"Knot"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    monkeypatch.setenv("SONDE_CACHE_LIMIT", str(entry.stat().st_size * 3 // 2))
    assert by_class(path)["Knot"]["objects"] == 100
    assert len(list(cache.iterdir())) == 1 and not entry.exists()

    monkeypatch.setenv("XDG_CACHE_HOME", "/dev/null/nowhere")
    assert by_class(path)["Knot"]["objects"] == 100


def test_the_cache_keeps_none_of_a_dumps_contents(tmp_path, cache):
    cache.mkdir(parents=True)
    (cache / "left-by-0.1.0.hprof").write_bytes(chain(1).file())
    path = save(tmp_path, gzip.compress(chain(100).file()))
    first = report(path, "dominators", "--merge")
    (entry,) = cache.iterdir()
    assert b"Node" not in entry.read_bytes()
    assert report(path, "dominators", "--merge") == first


@pytest.mark.parametrize("before", [0, (1 << 20) - 3, 9_000_000])
def test_a_text_is_found_anywhere_in_a_long_string(before, tmp_path):
    dump = Dump()
    dump.add_class(NODE, "java/lang/String", ["value"])
    dump.add_root(0x10000)
    dump.add_instance(0x10000, NODE, 0x10018)
    dump.add_bytes_head(0x10018, before + 7)
    dump.records[-1] += b"x" * before + b"needle."
    path = save(tmp_path, dump.file())
    assert len(report(path, "objects", "--string", "needle", "--depth", 1)) == 1
    assert report(path, "objects", "--string", "needles") == []


@pytest.mark.parametrize("size, expected", [
    (2_200_000, {f"Shop.table{i}" for i in range(12)}),
    (200_000, {"static fields of Shop"}),
])
def test_a_class_with_many_big_statics_is_named_by_them(tmp_path, size, expected):
    dump = Dump()
    tables = [(f"table{i}", 0x1000000 * (i + 1)) for i in range(12)]
    dump.add_class(NODE, "Shop", statics=tables)
    for _, address in tables:
        dump.add_bytes_head(address, size)
        dump.records[-1] += bytes(size)
    rows = report(save(tmp_path, dump.file()), "leaks")
    assert {row["holder"] for row in rows} == expected
    assert {row["status"] for row in rows} == {"only large"}


def test_every_stale_loader_is_a_suspect_with_its_own_size(tmp_path):
    dump = Dump()
    dump.add_class(0x100, "java/lang/ClassLoader")
    dump.add_class(NODE, "org/apache/catalina/loader/WebappClassLoader", ["started"], 0x100)
    for i in range(30):
        dump.add_class(0x2000 + 0x100 * i, "Servlet", loader=0x10000 + 0x1000 * i)
    for i in range(30):
        dump.add_instance(0x10000 + 0x1000 * i, NODE, 0)
        for address in range(0x10100 + 0x1000 * i, 0x10110 + 0x1010 * i, 16):
            dump.add_instance(address, 0x2000 + 0x100 * i)
            dump.add_root(address)
    sizes = [row["bytes"] for row in report(save(tmp_path, dump.file()), "leaks")]
    assert len(sizes) == 30 and {a - b for a, b in zip(sizes, sizes[1:])} == {16}
