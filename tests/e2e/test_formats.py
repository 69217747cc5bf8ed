"""Snapshots of every released format open whole. Never regenerate these files."""

from harness.product import ROOT, report, sonde, summary

FORMATS = ROOT / "tests" / "formats"


def test_every_stored_snapshot_opens_without_a_note():
    paths = list(FORMATS.glob("*.sonde"))
    assert paths
    assert [sonde("report", path, "summary").stderr for path in paths] == [""] * len(paths)


def test_a_performance_snapshot_of_version_1():
    path = FORMATS / "performance-1.sonde"
    hot = next(row for row in report(path, "methods") if row["method"] == "Busy.hot")
    assert (hot["signature"], hot["own_ns"], hot["samples"]) == ("(J)J", 216576772, 19)
    [traced] = report(path, "methods", "--measure", "traced")
    assert (traced["method"], traced["calls"], traced["time_ns"]) == ("Busy.work", 1, 1200524915)
    assert (summary(path)["name"], summary(path)["duration_ns"]) == ("Busy", 1269392324)
    assert report(path, "telemetry")[0]["heap_limit_bytes"] == 16 << 20


def test_a_memory_snapshot_of_version_1():
    path = FORMATS / "memory-1.sonde"
    customers = next(row for row in report(path, "classes") if row["class"] == "Customers$Customer")
    assert [customers[key] for key in ("objects", "shallow_bytes", "retained_bytes")] == [
        3,
        144,
        336,
    ]
    assert "“customer-2”" in str(
        report(path, "objects", "--class", "Customers$Customer", "--depth", 2)
    )
