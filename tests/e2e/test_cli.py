"""The command line on a real JVM and its snapshots, and what it says to bad input."""

import csv
import io
import json
import signal
import subprocess

import pytest

from harness.java import Jvm, default_jdk
from harness.product import AGENT, SONDE, report, sonde, summary, wait_for


def busy(*arguments):
    return default_jdk().command("Busy", *arguments, agent=None)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    path = tmp_path_factory.mktemp("run") / "100% busy, really.sonde"
    jvm = Jvm([str(SONDE), "run", "--interval", "1ms", "--name", "a,b", "-o", str(path), *busy()])
    jvm.expect("ready")
    wait_for(lambda: "Busy.hot" in sonde("report", path, "methods", status=None).stdout)
    assert jvm.finish() == "done\n"
    return path


def test_every_command_has_help_with_examples():
    listed = sonde("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
    for name in (line.split()[0] for line in listed.splitlines()):
        assert f"sonde {name}" in sonde(name, "--help").stdout.split("Examples:")[1]
    assert "--by-thread" in sonde("report", "tree", "--help").stdout
    assert sonde("agent-path").stdout == f"{AGENT}\n"


def test_the_formats_agree(snapshot):
    rows = report(snapshot, "methods", "--sort", "own_ns")
    text = sonde("report", "--format=csv", snapshot, "methods", "--sort", "own_ns").stdout
    assert [(row["method"], int(row["own_ns"])) for row in csv.DictReader(io.StringIO(text))] == [
        (row["method"], row["own_ns"]) for row in rows
    ]
    facts = summary(snapshot)
    assert facts["name"] == "a,b"
    assert sum(row["own_ns"] for row in rows) == facts["cpu_ns"]
    stacks = sonde("export", snapshot, "--to", "collapsed").stdout.splitlines()
    assert sum(int(line.rsplit(" ", 1)[1]) for line in stacks) == facts["cpu_samples"]


def test_views_show_the_program(snapshot):
    assert report(snapshot, "callers", "--method", "Busy.hot")[0]["method"] == "Busy.work"
    assert "Busy.hot" in [row["method"] for row in report(snapshot, "callees", "--method", "work")]
    assert {row["line"] for row in report(snapshot, "lines", "--method", "Busy.hot")} & {9, 10}
    assert "main" in [row["thread"] for row in report(snapshot, "tree", "--by-thread")]


def test_two_ranges_add_up_to_the_whole(snapshot):
    def total(*arguments):
        return sum(row["time_ns"] for row in report(snapshot, "tree", "--depth", 1, *arguments))

    assert total("--to", "0:00.5") + total("--from", "500ms") == total() == total("--from", "-1h")


def test_a_live_jvm_is_steered_and_saved(launch, tmp_path):
    jvm = launch("Busy")
    listed = json.loads(sonde("ps", "--format", "json").stdout)["rows"]
    assert [row["agent"] for row in listed if row["pid"] == jvm.pid] == [True]

    sonde("start", jvm.pid, "cpu", "--interval", "1ms")
    assert "cpu" in sonde("status", jvm.pid).stdout
    wait_for(lambda: report(jvm.pid, "methods", "--method", "Busy.hot"))
    sonde("stop", jvm.pid)
    sonde("gc", jvm.pid)

    path = tmp_path / "saved.sonde"
    sonde("snapshot", jvm.pid, "--name", "first", "-o", path)
    assert "exists" in sonde("snapshot", jvm.pid, "-o", path, status=1).stderr
    assert "No space" in sonde("snapshot", jvm.pid, "-o", "/dev/full", status=1).stderr
    assert summary(path)["snapshot_name"] == "first"
    assert report(path, "methods") == report(jvm.pid, "methods")


def test_run_passes_through_a_script(tmp_path):
    path = tmp_path / "it's here.sonde"
    result = sonde("run", "-o", path, "sh", "-c", '"$@"; exit 7', "sh", *busy(0), status=7)
    assert result.stdout == "ready\ndone\n"
    assert summary(path)["modes"] == "cpu"


def test_run_passes_on_a_signal_and_finishes_the_file(tmp_path):
    path = tmp_path / "ended.sonde"
    jvm = Jvm([str(SONDE), "run", "-o", str(path), *busy(100)])
    jvm.expect("ready")
    jvm.process.terminate()
    jvm.finish(128 + signal.SIGTERM)
    assert "partial" not in sonde("report", path, "summary").stderr


def test_run_loses_no_earlier_file(tmp_path):
    path = tmp_path / "kept.sonde"
    path.write_text("precious")
    assert "--force" in sonde("run", "-o", path, "true", status=1).stderr
    assert "Nothing was recorded" in sonde("run", "--force", "-o", path, "true", status=1).stderr
    assert "Could not run" in sonde("run", "--force", "-o", path, "no-such-java", status=1).stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("words, hint", [
    ("reprot", "“report”"),
    ("report FILE", "Usage"),
    ("report FILE mehtods", "“methods”"),
    ("report FILE methods --limt 3", "--limit"),
    ("report FILE methods --by-thread", "no option"),
    ("report FILE methods --limit", "needs a value"),
    ("report FILE methods --limit -1", "whole number"),
    ("report FILE methods --format xml", "json"),
    ("report FILE methods --measure heat", "alloc"),
    ("report FILE methods --sort size", "own_ns"),
    ("report FILE methods --from 5", "unit"),
    ("report FILE methods --from 5s --to 1s", "earlier"),
    ("report FILE callers", "--method"),
    ("export FILE --to gif", "pprof"),
    ("diff FILE FILE methods --fail-over 10", "10%"),
    ("run --interval 5 -o FILE.new java", "unit"),
    ("run java", "-o FILE"),
    ("start 1", "cpu"),
    ("start 1 cpo", "“cpu”"),
    ("start 1 cpu --file x", "path"),
])
def test_wrong_usage_says_what_would_be_right(snapshot, words, hint):
    result = sonde(*(word.replace("FILE", str(snapshot)) for word in words.split()), status=2)
    assert hint in result.stderr and not result.stdout


def test_failures_name_their_cause(snapshot, tmp_path):
    ended = subprocess.Popen(["true"])
    ended.wait()
    assert str(ended.pid) in sonde("status", ended.pid, status=1).stderr
    assert "No such file" in sonde("report", tmp_path / "a.sonde", "summary", status=1).stderr
    assert "not in a format" in sonde("report", AGENT, "summary", status=1).stderr
    for path, cause in (tmp_path / "no" / "x", "No such file"), ("/dev/full", "No space"):
        assert cause in sonde("export", snapshot, "--to", "html", "-o", path, status=1).stderr


def test_a_cut_file_opens_with_a_note_and_a_newer_one_is_refused(snapshot, tmp_path):
    data, path = snapshot.read_bytes(), tmp_path / "odd.sonde"
    path.write_bytes(data[:-20])
    result = sonde("report", path, "methods")
    assert "Busy.hot" in result.stdout and "cut short" in result.stderr
    path.write_bytes(data[:8] + b"\x7f" + data[9:])
    assert "newer" in sonde("report", path, "methods", status=1).stderr


def test_folders_of_runs_fail_over_a_limit(tmp_path):
    for side, counts in {"a": (98, 100, 102), "b": (99, 101, 104), "c": (128, 130, 133)}.items():
        (tmp_path / side).mkdir()
        (tmp_path / side / "notes.txt").write_text("Made on Monday.\n")
        for count in counts:
            (tmp_path / side / str(count)).write_text(f"A.main;A.work {count}\nA.main 900\n")

    def diff(side, *options, status):
        return sonde("diff", tmp_path / "a", tmp_path / side, "methods", "--fail-over", "10%",
                     "--format", "json", *options, status=status)

    diff("b", "--method", "work", status=0)
    diff("c", status=0)
    result = diff("c", "--method", "work", status=3)
    row, = json.loads(result.stdout)["rows"]
    assert 0 < row["samples_low"] < row["samples_delta"] == 30 < row["samples_high"]
    assert "+30.3%" in result.stderr


def test_a_limit_shortens_a_comparison_and_does_not_change_it(tmp_path):
    (tmp_path / "a").write_text("A.steady 1000\nA.grows 10\n")
    (tmp_path / "b").write_text("A.steady 1000\nA.grows 90\n")
    text = sonde("diff", tmp_path / "a", tmp_path / "b", "methods", "--limit=1", "--format=json")
    assert [row["samples_delta"] for row in json.loads(text.stdout)["rows"]] == [80]


def test_counted_samples_are_not_compared_with_times(snapshot, tmp_path):
    sonde("export", snapshot, "--to", "collapsed", "-o", tmp_path / "stacks")
    result = sonde("diff", snapshot, tmp_path / "stacks", "methods", status=1)
    assert "cannot be compared" in result.stderr
