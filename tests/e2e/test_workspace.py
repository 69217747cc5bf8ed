"""`sonde session`, and the workspace's file."""

import json
import random
import shutil
import subprocess

import pytest

from harness.java import default_jdk
from harness.product import ROOT, SONDE, report, sonde

STORED = ROOT / "tests" / "data" / "workspace-1"
FILE = "sonde-workspace.ini"


def session(folder, verb, *arguments, **options):
    return sonde("session", verb, "--workspace", folder, *arguments, **options)


def listed(folder, *name):
    return json.loads(session(folder, "list", *name, "--format", "json").stdout)["rows"]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(STORED, tmp_path / "workspace")


def test_format_1_opens():
    assert [(row["session"], row["command"], row["jvm"], row["runs"])
            for row in listed(STORED)] == [
        ("Import", "java -jar 'my app.jar' --import", None, 2),
        ("Café", None, "ssh://web1/shop", 0)]
    after, before = listed(STORED, "Import")
    assert (before["name"], before["note"], before["date"], before["cpu_ns"]) == (
        "before", "Two\nlines; =cmd() <b>", "2026-03-01T09:30:00Z", 9_000_000_000)
    assert (after["status"], after["cpu_ns"], after["commit"][-6:]) == (1, None, "-dirty")


def test_runs_are_kept_with_their_commit_and_compare_with_error_bars(tmp_path):
    code, folder = tmp_path / "code", tmp_path / "code" / "100%perf"
    code.mkdir()
    git = ["git", "-C", code, "-c", "user.name=t", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    session(folder, "add", "Busy", "--record", "cpu,interval=2ms", "--folder", "..",
            "--env", "WORD=two words", "--", "sh", "-c", 'echo "$WORD in $PWD"; exec "$@"', "sh",
            *default_jdk().command("Busy", 0.2, agent=None))
    subprocess.run([*git, "add", "."], check=True)
    subprocess.run([*git, "commit", "-qm", "First"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert listed(folder, "Busy") == [] and not (folder / "runs").exists()

    result = session(folder, "run", "Busy", "--name", "old", "--note", "Cold", "--repeat", 2)
    assert result.stdout.count(f"two words in {code}\n") == 2
    session(folder, "run", "Busy", "--repeat", 2)
    runs = listed(folder, "Busy")
    assert [run["name"] for run in runs] == ["Run 3", "Run 3", "old", "old"]
    assert {run["commit"] for run in runs} == {commit}
    tree = report(folder / "runs" / f"{runs[0]['id']}.sonde", "tree")
    assert runs[0]["cpu_ns"] == sum(row["time_ns"] for row in tree)
    assert subprocess.check_output([*git, "status", "--porcelain"], text=True).count("\n") == 1

    rows = json.loads(session(folder, "compare", "Busy", "old", "Run 3", "--format", "json").stdout)
    hot = next(row for row in rows["rows"] if row["method"] == "Busy.hot")
    assert hot["time_ns_low"] <= hot["time_ns_delta"] <= hot["time_ns_high"]

    session(folder, "remove", "Busy", "--run", "old")
    assert len(list(folder.glob("runs/*.sonde"))) == 2
    assert "--force" in session(folder, "remove", "Busy", status=2).stderr
    session(folder, "remove", "Busy", "--force")
    assert listed(folder) == [] and not list(folder.glob("runs/*.sonde"))


def test_a_running_jvm_is_a_target(launch, tmp_path):
    jvm = launch("Busy", agent=None)
    session(tmp_path, "add", "Live", "--jvm", jvm.pid, "--duration", "300ms")
    session(tmp_path, "run", "Live")
    (run,) = listed(tmp_path, "Live")
    assert run["cpu_ns"] > 0 and run["status"] is None


def test_each_jvm_of_a_command_is_a_run_under_its_own_name(tmp_path):
    script = '"$@" CpuTime; "$@" Busy 0.1'
    session(tmp_path, "add", "Build", "--", "sh", "-c", script, "sh",
            *default_jdk().command("Busy", agent=None)[:-1])
    session(tmp_path, "run", "Build", "--name", "old")
    assert [run["name"] for run in listed(tmp_path, "Build")] == ["old: Busy", "old: CpuTime"]
    assert "No run" in session(tmp_path, "compare", "Build", "old", "old", status=1).stderr
    session(tmp_path, "remove", "Build", "--force")
    assert not list(tmp_path.glob("runs/*.sonde"))


def test_a_command_that_records_nothing_leaves_no_run(tmp_path):
    session(tmp_path, "add", "Nothing", "--", "true")
    assert "Nothing was recorded" in session(tmp_path, "run", "Nothing", status=1).stderr
    assert listed(tmp_path, "Nothing") == []


def test_edits_keep_comments_runs_and_any_text(stored):
    session(stored, "add", "Import", "--target", "big", "--", "java", "Big")
    assert "“main”, “big”" in session(stored, "run", "Import", status=1).stderr
    assert "# The nightly job." in (stored / FILE).read_text()
    session(stored, "edit", "Import", "--target", "main", "--name", "small")
    session(stored, "edit", "Import", "--name", "Load")
    assert "already" in session(stored, "edit", "Load", "--name", "Café", status=1).stderr
    assert [run["target"] for run in listed(stored, "Load")] == ["small", "small"]

    dice = random.Random(10)
    for _ in range(20):
        note = "".join(dice.choices(" \t\n\r\\#;=[]'\"é%a", k=12)) + "."
        session(stored, "edit", "Load", "--run", "0123456", "--note", note)
        assert listed(stored, "Load")[1]["note"] == note


def test_edits_at_the_same_time_are_all_kept(tmp_path):
    editors = [subprocess.Popen([SONDE, "session", "add", f"s{i}", "--", "java"], cwd=tmp_path)
               for i in range(8)]
    assert [editor.wait() for editor in editors] == [0] * 8
    assert len(listed(tmp_path)) == 8


def test_a_file_saved_on_windows_reads_the_same(stored):
    text = (stored / FILE).read_text()
    (stored / FILE).write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert (listed(stored), listed(stored, "Import")) == (listed(STORED), listed(STORED, "Import"))


@pytest.mark.parametrize("old, new, message", [
    ("format=1", "format=2", "newer Sonde"),
    ("environment=", "enviroment=", "no key “enviroment”"),
    ("interval=", "intervall=", "interval"),
    ("[run 20260302", "[run ../20260302", "id has only"),
    ("[session Café]", "[sesion Café]", "[sesion Café] is not"),
    ("[session Café]", "<<<<<<< HEAD", "<<<<<<< HEAD"),
    ("folder=..", "folder=C:\\work", "backslash"),
    ("cpu_ns=9000000000", "cpu_ns=9 s", "whole number"),
])
def test_a_damaged_file_is_named_and_left_alone(stored, old, new, message):
    text = (stored / FILE).read_text().replace(old, new)
    (stored / FILE).write_text(text)
    errors = session(stored, "add", "New", "--", "java", status=1).stderr
    line = text[:text.index(new)].count("\n") + 1
    assert message in errors and f"{FILE}, line {line}: " in errors
    assert (stored / FILE).read_text() == text
