"""The built product, and its command line."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any
from collections.abc import Callable

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SONDE_BUILD", ROOT / "build")).resolve()
SONDE = BUILD / "bin" / "sonde"
VIEWER = BUILD / "bin" / "sonde-viewer"
AGENT = BUILD / "lib" / "sonde" / "libsonde.so"
CLASSES = BUILD / "tests" / "classes"
SAMPLES = ROOT.parent / "shared" / "samples"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "sonde"

# Only a hang takes this long, even on a loaded machine.
PATIENCE = int(os.environ.get("SONDE_PATIENCE", 120))

Row = dict[str, Any]


def sonde(
    *arguments: object, status: int | None = 0, **options: Any
) -> subprocess.CompletedProcess[str]:
    """Runs the command line, and checks its exit status unless that is None."""
    command = [str(SONDE), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE, **options)
    assert status in (None, result.returncode), f"{command}: {result.returncode}\n{result.stderr}"
    return result


def report(source: object, view: str, *arguments: object) -> list[Row]:
    """The rows of a view of a file or a pid."""
    return json.loads(sonde("report", source, view, "--format", "json", *arguments).stdout)["rows"]


def summary(source: object) -> Row:
    return {row["key"]: row["value"] for row in report(source, "summary")}


def by_class(source: object, *arguments: object) -> dict[str, Row]:
    return {row["class"]: row for row in report(source, "classes", *arguments)}


def wait_for[T](condition: Callable[[], T | None], what: str = "a condition") -> T:
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    pause = 0.01
    while time.monotonic() < deadline:
        result = condition()
        if result:
            return result
        time.sleep(pause)
        pause = min(pause * 1.5, 0.3)
    raise TimeoutError(f"Gave up waiting for {what}")
