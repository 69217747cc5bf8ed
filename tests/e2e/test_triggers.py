"""Snapshots that the agent saves by itself."""

import subprocess

import pytest

from harness.java import default_jdk
from harness.product import report, sonde, summary, wait_for
from harness.steering import API, ask, method_times, tell


def saved(jvm, count=1):
    """Waits for that many files, and returns them all."""
    wait_for(lambda: jvm.errors().count("saved “") >= count, "a snapshot")
    return [part.split("”")[0] for part in jvm.errors().split("saved “")[1:]]


def largest_class(path):
    return max(report(path, "classes"), key=lambda row: row["shallow_bytes"])


def test_exit_saves_the_history(launch, tmp_path):
    jvm = launch("Steered", agent="cpu,trigger=exit,dir=at 100%p", classpath=[API])
    tell(jvm, "first")
    jvm.finish()
    (path,) = (tmp_path / "at 100%p").iterdir()
    assert path.name.startswith("Steered-exit-") and path.stat().st_mode & 0o777 == 0o600
    assert "Steered.first" in method_times(path)


def test_out_of_memory_saves_the_full_heap_once(jdk, launch):
    jvm = launch("Steered", agent="cpu,trigger=oom", classpath=[API], flags=["-Xmx24m"])
    for line in ("first", "exhaust", "exhaust"):
        tell(jvm, line)
    (path,) = saved(jvm)
    assert "Steered.first" in method_times(path)
    assert summary(path)["snapshot_name"].startswith("OutOfMemoryError")
    largest = largest_class(path)
    assert largest["class"] == "byte[]" and largest["shallow_bytes"] > 12e6


@pytest.mark.parametrize("kind, has_heap", [("memory", True), ("hprof", False)])
def test_a_redacting_trigger_saves_no_values(launch, kind, has_heap):
    jvm = launch("Steered", agent=f"trigger=exit:{kind},trigger-redact", classpath=[API])
    tell(jvm, "first")
    jvm.finish()
    (path,) = saved(jvm)
    assert summary(path)["snapshot_kind"] == ("memory" if has_heap else "performance")
    if has_heap:
        assert "redacted" in sonde("report", path, "objects", "--string", "first", status=1).stderr


def test_heap_fires_only_above_its_level(launch):
    jvm = launch("Steered", agent="trigger=heap:50%,trigger-hold=0,trigger=every:1s",
                 classpath=[API], flags=["-Xmx64m"])
    tell(jvm, "hoard 4")
    assert all("-every-" in path for path in saved(jvm, 2))
    sonde("start", jvm.pid, "--trigger", "none", "--trigger", "heap:50%")
    tell(jvm, "hoard 34")
    wait_for(lambda: "-heap-" in jvm.errors())
    assert largest_class(saved(jvm)[-1])["shallow_bytes"] > 32e6


def test_cpu_fires_once_in_its_gap(launch):
    jvm = launch("Busy", agent="trigger=cpu:1%,trigger-hold=300ms,trigger=every:1s")
    wait_for(lambda: "-cpu-" in jvm.errors())
    paths = saved(jvm, len(saved(jvm)) + 1)
    (path,) = [path for path in paths if "-cpu-" in path]
    assert summary(path)["snapshot_name"].startswith("CPU at")


def test_only_the_newest_are_kept_and_no_other_file_is_touched(launch, tmp_path):
    old = "shop-every-20200101-000000-1.sonde"
    others = {"shop-every-20200101-000000-1-keep.sonde", "shop-exit-20200101-000000-1.sonde",
              "my-shop-every-20200101-000000-1.sonde"}
    for name in {old, *others}:
        (tmp_path / name).touch()
    jvm = launch("Busy", agent="name=../shop,trigger=every:1s,trigger-keep=2")
    saved(jvm, 3)
    assert "triggers" not in ask("start", jvm.pid, "--trigger", "none")
    jvm.finish()
    newest = {path.rsplit("/", 1)[1] for path in saved(jvm)[-2:]}
    assert {path.name for path in tmp_path.iterdir()} == others | newest


@pytest.mark.parametrize("options, cause", [
    ("trigger=heap", "heap:90%"), ("trigger=cpu:101%", "cpu:80%"), ("trigger=every:1ms", "1s"),
    ("trigger=exit,trigger-keep=0", "1 or more"), ("trigger=exit,dir=/dev/null", "Not a directory"),
])
def test_a_bad_trigger_stops_the_start(options, cause, tmp_path):
    result = subprocess.run(default_jdk().command("Busy", 0, agent=options), capture_output=True,
                            text=True, cwd=tmp_path)
    assert result.returncode != 0 and cause in result.stderr
