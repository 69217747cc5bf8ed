"""Heaps of real JVMs: capture, sizes, and what the views say about a known heap."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness.java import Jvm, agent_flags, default_jdk
from harness.product import CLASSES, ROOT, SONDE, by_class, report, sonde, summary, wait_for

# ZGC's heap cannot be forked, so the JVM's dumper feeds its memory snapshots.
DUMPER = ["-XX:+UseZGC", "-Xmx256m"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))


def snapshot(jvm, path, kind="memory", *arguments):
    sonde("snapshot", jvm.pid, "--kind", kind, *arguments, "-o", path)
    return path


def fields(row):
    return {child["field"]: child for child in row["children"]}


def check_sizes(jvm, path):
    """Wherever the JVM and the heap count alike, their bytes are the same too."""
    ours, jvms = by_class(path, "--scope", "all"), by_class(jvm.pid)
    alike = {name for name in ours.keys() & jvms.keys()
             if ours[name]["objects"] == jvms[name]["objects"]
             and name != "java.lang.Class" and (name.startswith("Hoard") or "[" not in name)}
    assert {"Hoard$Order", "Hoard$Odder", "Hoard$Oddest", "Hoard$Waste[]"} <= alike
    assert len(alike) > 50
    assert ({name: ours[name]["shallow_bytes"] for name in alike}
            == {name: jvms[name]["shallow_bytes"] for name in alike})
    for name in "byte[]", "short[]", "java.lang.Object[]":
        assert ours[name]["shallow_bytes"] == pytest.approx(jvms[name]["shallow_bytes"], rel=0.03)


def test_sizes_in_hprof_match_the_jvms_histogram(jdk, launch, tmp_path):
    layouts = [[], ["-XX:-UseCompressedOops"]]
    if jdk.version == 17:
        layouts += [["-XX:ObjectAlignmentInBytes=16"], ["-XX:-UseCompressedClassPointers"]]
    if jdk.version == 25:
        layouts += [["-XX:+UseCompactObjectHeaders"]]
    for number, layout in enumerate(layouts):
        jvm = launch("Hoard", 3000, flags=["-XX:+UseSerialGC", "-Xshare:off", *layout])
        by_class(jvm.pid)
        check_sizes(jvm, snapshot(jvm, tmp_path / f"{number}.hprof", "hprof"))
        jvm.finish()


@pytest.mark.jdks(17, 25)
def test_the_jvms_dumper_feeds_a_memory_snapshot_with_true_sizes(jdk, launch, tmp_path):
    jvm = launch("Hoard", 3000, flags=[*DUMPER, "-Xcheck:jni"])
    by_class(jvm.pid)
    path = snapshot(jvm, tmp_path / "heap.sonde", "memory", "--name", "a <name>")
    check_sizes(jvm, path)
    totals = summary(path)
    assert (totals["capture_method"], totals["snapshot_name"]) == ("dumper", "a <name>")
    assert totals["capture_pause_ns"] > 0 and totals["partial"] == "false"
    assert "WARNING" not in jvm.finish() + jvm.errors()


@pytest.fixture(scope="module", params=["hprof", "memory"])
def hoard(request, tmp_path_factory):
    jvm = Jvm(default_jdk().command("Hoard", 5000, flags=["-Xmx256m"]))
    jvm.expect("ready")
    jvm.socket()
    path = snapshot(jvm, tmp_path_factory.mktemp("hoard") / "heap", request.param)
    jvm.close()
    return path


def test_retained_sizes_follow_strong_references_only(hoard):
    classes = by_class(hoard)
    assert classes["Hoard$Order"]["retained_bytes"] == 5000 * (24 + 1016)
    assert "Hoard$Softly" not in classes
    assert by_class(hoard, "--scope", "soft")["Hoard$Softly"]["retained_bytes"] == 16 + 40016

    # That a weak reference also leads to it takes nothing from its holder.
    assert "ODDEST" in fields(report(hoard, "dominators", "--depth", 2)[0])

    # Neither twin holds their array alone.
    assert classes["Hoard$Twin"]["retained_bytes"] == 2 * 16
    assert {row["class"]: row["shallow_bytes"]
            for row in report(hoard, "retained", "--class", "Hoard$Twin")} == {
        "Hoard$Twin": 32, "int[]": 10016}

    totals = summary(hoard)
    assert totals["heap_total_bytes"] == sum(
        totals[f"{scope}_bytes"] for scope in ("strong", "soft", "weak", "finalizable",
                                               "unreachable"))
    for view in "classes", "packages", "loaders":
        assert sum(row["shallow_bytes"] for row in report(hoard, view)) == totals["strong_bytes"]
    assert sum(row["retained_bytes"] for row in report(hoard, "dominators", "--depth", 1)) \
        == totals["strong_bytes"]


def test_a_limit_keeps_the_heaviest_objects(hoard):
    tops = report(hoard, "dominators", "--depth", 1)
    assert report(hoard, "dominators", "--depth", 1, "--limit", 7) == tops[:7]
    assert (tops[0]["class"], tops[0]["value"]) == ("java.lang.Class", "Hoard")


def test_the_explorer_shows_values_and_contents(hoard):
    (oddest,) = report(hoard, "objects", "--class", "Hoard$Oddest", "--depth", 2)
    assert {name: row["value"] for name, row in fields(oddest).items()} == {
        "letter": "'é'", "flag": "true", "real": "2.5", "nothing": "null", "small": "-3",
        "text": "“naïve <b>😀 secret-text”", "wide": "-1234567890123"}

    (shelves,) = report(hoard, "objects", "--class", "Hoard$Shelves", "--depth", 3)
    assert {name: [(item["field"], item["value"]) for item in row["children"][1:]]
            for name, row in fields(shelves).items()} == {
        "list": [("[0]", "“a”"), ("[1]", "null"), ("[2]", "“c”")],
        "linked": [("[0]", "“x”"), ("[1]", "“y”")],
        "deque": [("[0]", "“first”"), ("[1]", "“last”")],
        "set": [("[0]", "5000")],
        "tree": [("[“a”]", "97"), ("[“b”]", "98"), ("[“c”]", "99")],
        "concurrent": [("[“only”]", "1")]}

    (found,) = report(hoard, "objects", "--string", "😀 secret", "--incoming")
    assert fields(found)["text"]["id"] == oddest["id"]
    (holders,) = report(hoard, "objects", "--object", oddest["id"], "--incoming")
    assert fields(holders).keys() == {"ODDEST", "referent"}


def test_paths_name_their_fields_and_roots(hoard):
    (order,) = report(hoard, "objects", "--class", "Hoard$Order", "--limit", 1)
    path = report(hoard, "paths", "--object", order["id"])
    assert re.fullmatch(r"ORDERS table \[\d+\]( next)* value",
                        " ".join(row["field"] for row in path[1:]))

    rows, merged = report(hoard, "paths", "--class", "Hoard$Order"), []
    while rows:
        (row,) = rows
        merged.append((row["class"], row["field"], row["objects"]))
        rows = row.get("children")
    assert merged[1] == ("java.util.HashMap$Node", "value", 5000)
    assert merged[-1] == ("class Hoard", "ORDERS", 5000) and len(merged) == 5

    (main,) = report(hoard, "locals", "--thread", "main")
    frame = next(row for row in main["children"] if row["value"].startswith("Hoard.serve:"))
    local = next(row for row in frame["children"] if row["class"] == "Hoard$OnStack")
    assert local["root"] == "local variable in Hoard.serve of thread “main”"


def wasted(path):
    return {(row["finding"], row["class"]): row["wasted_bytes"]
            for row in report(path, "inspections")}


def test_inspections_give_the_bytes_that_a_fix_would_save(hoard):
    found = wasted(hoard)
    for finding, planted in {
        ("duplicate strings", "java.lang.String"): 1999 * (24 + 48),
        ("duplicate arrays", "short[]"): 1999 * 216,
        ("empty collections", "java.util.Vector"): 2000 * (32 + 56),
        ("oversized collections", "java.util.PriorityQueue"): 2000 * 400,
        ("sparse arrays", "Hoard$Waste[]"): 39992,
        ("boxed numbers", "java.lang.Double"): 2000 * 20,
    }.items():
        assert planted <= found[finding] < planted * 1.1, finding


def test_the_leak_suspect_names_its_holder_and_path(hoard):
    suspect = report(hoard, "leaks")[0]
    assert (suspect["class"], suspect["holder"]) == ("Hoard$Order", "Hoard.ORDERS")
    assert suspect["path"].startswith("Hoard.ORDERS → java.util.HashMap.table")
    assert "5,000 instances of Hoard$Order" in suspect["verdict"]
    assert any("Hoard.ORDERS" in row["text"] for row in report(hoard, "findings"))


@pytest.mark.parametrize("kind", ["hprof", "memory"])
def test_a_loader_that_a_redeploy_left_behind_is_a_suspect(tmp_path, kind):
    classes = tmp_path / "app" / "WEB-INF" / "classes"
    classes.mkdir(parents=True)
    for each in CLASSES.glob("Hoard*"):
        shutil.copy(each, classes)
    jvm = Jvm([default_jdk().tool("java"), "-XX:TieredStopAtLevel=1", *agent_flags(""), "-cp",
               "/usr/share/tomcat10/lib/*:/usr/share/tomcat10/bin/tomcat-juli.jar",
               ROOT / "tests" / "workloads" / "tomcat" / "Redeploy.java"], cwd=tmp_path)
    try:
        jvm.expect("ready")
        path = snapshot(jvm, tmp_path / "heap", kind)
    finally:
        jvm.close()

    (suspect,) = [row for row in report(path, "leaks") if "WebappClassLoader" in row["class"]]
    assert suspect["holder"] == "Redeploy.LISTENERS"
    assert "Hoard$Waste.<class> → Hoard$Waste.<loader>" in suspect["path"]
    assert suspect["bytes"] > 1_500_000 and "Tomcat has stopped" in suspect["verdict"]
    assert len([row for row in report(path, "loaders") if "Webapp" in row["class"]]) == 2


def test_an_export_opens_with_the_same_objects(hoard, tmp_path):
    sonde("export", hoard, "--to", "hprof", "-o", tmp_path / "copy.hprof")
    original, copy = by_class(hoard), by_class(tmp_path / "copy.hprof")
    assert all(copy[name] == row for name, row in original.items() if name.startswith("Hoard"))
    assert summary(tmp_path / "copy.hprof")["heap_objects"] == summary(hoard)["heap_objects"]
    assert report(tmp_path / "copy.hprof", "locals", "--thread", "main")[0]["children"]


def test_growth_shows_since_a_mark_and_between_snapshots(launch, tmp_path):
    jvm = launch("Hoard", 1000, flags=["-Xmx256m"])
    before = snapshot(jvm, tmp_path / "before.sonde")
    assert by_class(jvm.pid, "--mark")["Hoard$Order"]["objects_growth"] == 0
    jvm.send("500")
    jvm.expect("ready")
    live = by_class(jvm.pid)["Hoard$Order"]
    assert (live["objects"], live["objects_growth"], live["growth_bytes"]) == (1500, 500, 12000)
    assert by_class(jvm.pid, "--retained")["Hoard$Order"]["retained_bytes"] == 1500 * 1040

    after = snapshot(jvm, tmp_path / "after.hprof", "hprof")

    def growth(view):
        return json.loads(sonde("diff", before, after, view, "--format", "json").stdout)["rows"]

    assert next(row for row in growth("classes") if row["class"] == "Hoard$Order")[
        "objects_delta"] == 500
    assert next(row for row in growth("packages") if row["package"] == "(default)")[
        "shallow_bytes_delta"] == 12000
    row, path = growth("dominators")[0], []
    while row["class"] != "Hoard$Order":
        path.append(row["class"])
        row = row["children"][0]
    assert path[:2] == ["class Hoard", "java.util.HashMap"]
    assert row["retained_bytes_delta"] == 500 * 1040


@pytest.mark.jdks(8, 17, 25)
def test_garbage_is_never_counted_as_reachable_while_native_code_holds_an_array(launch, jdk):
    jvm = launch("Squeeze", flags=["-Xmx128m", "-XX:+UseParallelGC"])
    for _ in range(8):
        counted = sonde("report", jvm.pid, "classes", "--limit", 10_000)
        text = counted.stdout + counted.stderr
        assert ("Squeeze$Scrap" not in text and "after a collection" in text
                or "garbage included" in text)
        jvm.obey("litter")


def test_the_dumper_redacts_too_and_duplicates_are_still_found(launch, tmp_path):
    jvm = launch("Hoard", 100, flags=DUMPER)
    plain = snapshot(jvm, tmp_path / "plain.sonde")
    redacted = snapshot(jvm, tmp_path / "redacted.sonde", "memory", "--redact")
    assert "deleted" in summary(redacted)["capture_redacted"]
    key = ("duplicate strings", "java.lang.String")
    assert wasted(redacted)[key] == pytest.approx(wasted(plain)[key], rel=0.05)
    (oddest,) = report(redacted, "objects", "--class", "Hoard$Oddest", "--depth", 2)
    assert {row["value"] for row in oddest["children"]} == {"(redacted)", "null"}

    for path, count in (plain, 1), (redacted, 0):
        sonde("export", path, "--to", "hprof", "--force", "-o", tmp_path / "out.hprof")
        assert (tmp_path / "out.hprof").read_bytes().count(b"order-42") == count
    assert "redacted" in sonde("report", redacted, "objects", "--string", "a", status=1).stderr


@pytest.mark.jdks(17, 25)  # ZGC's objects are followed by reference in one, by address in the other
@pytest.mark.parametrize("flags", [[], DUMPER], ids=["fork", "dumper"])
def test_followed_objects_have_their_allocation_stack_and_age(jdk, launch, tmp_path, flags):
    jvm = launch("Hoard", 30000, flags=flags, agent="alloc")
    sonde("gc", jvm.pid)
    path = snapshot(jvm, tmp_path / "heap.sonde")
    followed = [row for row in report(path, "objects", "--class", "byte[]")
                if (row["allocated_in"] or "").startswith("Hoard$Order.<init>:")]
    assert followed and all(row["shallow_bytes"] == 1016 and row["age_ns"] > 0 for row in followed)
    assert " ← Hoard.add:" in followed[0]["allocation_stack"]
    assert by_class(path)["Hoard$Order"]["retained_bytes"] == 30000 * (24 + 1016)


@pytest.mark.jdks(21, 25)
def test_a_parked_virtual_threads_stack_has_its_size(jdk, launch, tmp_path):
    classes = jdk.compile("jdk21/Parked.java", tmp_path / "classes")
    jvm = launch("Parked", 20, classpath=[classes], flags=["-XX:+UseSerialGC"])
    chunk = "jdk.internal.vm.StackChunk"
    ours = by_class(snapshot(jvm, tmp_path / "heap.hprof", "hprof"), "--scope", "all")[chunk]
    assert ours["shallow_bytes"] == by_class(jvm.pid)[chunk]["shallow_bytes"]


def test_a_cut_memory_snapshot_opens_as_partial(launch, tmp_path):
    whole = snapshot(launch("Hoard", 20000, flags=DUMPER), tmp_path / "whole.sonde")
    (tmp_path / "cut.sonde").write_bytes(whole.read_bytes()[:whole.stat().st_size * 2 // 3])
    totals = summary(tmp_path / "cut.sonde")
    assert totals["partial"] == "true"
    assert 0 < totals["heap_objects"] < summary(whole)["heap_objects"]


@pytest.mark.parametrize("kind", ["hprof", "memory"])
def test_a_cancelled_capture_leaves_no_file_and_a_running_jvm(launch, tmp_path, kind):
    jvm = launch("Hoard", 60000, flags=DUMPER, agent=f"dir={tmp_path}")

    def dump_files():
        return [each for each in Path(f"/proc/{jvm.pid}/fd").iterdir()
                if ".sonde-dump-" in os.path.realpath(each)]

    client = subprocess.Popen([SONDE, "snapshot", str(jvm.pid), "--kind", kind, "-o", "out"],
                              cwd=tmp_path, stderr=subprocess.DEVNULL)
    wait_for(lambda: dump_files() or client.poll() is not None, "the dump to start")
    client.send_signal(signal.SIGINT)
    finished = client.wait() == 0
    wait_for(lambda: not dump_files(), "the dump to go")
    assert [each.name for each in tmp_path.iterdir()] == ["out"] * finished
    jvm.send("1")
    jvm.expect("ready")


def test_a_dump_that_a_killed_jvm_left_is_removed(launch, tmp_path):
    leftover = tmp_path / ".sonde-dump-abc123"
    leftover.mkdir()
    (leftover / "heap.hprof").write_bytes(b"secrets")
    snapshot(launch("Hoard", 1, agent=f"dir={tmp_path}"), tmp_path / "heap.hprof", "hprof")
    assert not list(tmp_path.glob(".sonde-dump-*"))


def test_working_from_disk_gives_the_same(tmp_path, monkeypatch):
    path = tmp_path / "big.hprof"
    default_jdk().run("BigHeaps", "customers", 300000, path, agent=None, flags=["-Xmx512m"])
    monkeypatch.setenv("SONDE_CACHE_LIMIT", "0")
    assert by_class(path, "--memory-limit", "16m") == by_class(path)


def test_a_snapshot_opens_again_alike_from_a_cache_without_its_contents(launch, tmp_path):
    path = snapshot(launch("Customers", 30_000), tmp_path / "a.sonde")
    cache = tmp_path / "cache" / "sonde" / "heap"

    def read():
        return [report(path, *view.split(), "--limit", 300) for view in (
            "objects --string customer-2999", "dominators", "inspections", "locals", "summary")]

    first = read()
    assert len(first[0]) == 11
    assert not any(b"customer-" in entry.read_bytes() for entry in cache.iterdir())
    for kind in "marks", "index":
        next(cache.glob(f"*.{kind}*")).unlink()
        assert report(path, "objects", "--string", "customer-2999", "--limit", 300) == first[0]

    # With no room in the cache, each command expands and analyses the whole snapshot.
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
        patch.setenv("SONDE_CACHE_LIMIT", "0")
        assert read() == first
