"""What the JVM's own log says of its collections."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.java import Jdk


@dataclass(frozen=True)
class Logged:
    text: str
    before_mb: int | None
    after_mb: int | None
    ms: float | None


def log_flags(jdk: Jdk, path: Path) -> list[str]:
    if jdk.version == 8:
        return [f"-Xloggc:{path}", "-XX:+PrintGCCause"]
    return [f"-Xlog:gc,gc+phases:file={path}:none"]


def _parse(line: str) -> Logged:
    sizes = re.search(r"(\d+)([KM])(?:\(\d+%\))?->(\d+)[KM]", line)
    scale = 1024 if sizes and sizes[2] == "K" else 1
    time = re.search(r"([\d.]+) ?(ms|s|secs\])$", line)
    return Logged(
        line,
        int(sizes[1]) // scale if sizes else None,
        int(sizes[3]) // scale if sizes else None,
        float(time[1]) * (1 if time[2] == "ms" else 1000) if time else None,
    )


def _matching(path: Path, pattern: str) -> list[Logged]:
    return [_parse(line) for line in path.read_text().splitlines() if re.search(pattern, line)]


def logged_pauses(path: Path) -> list[Logged]:
    """Without the cleanup pauses of JDK 8's G1, of which that JVM tells no agent."""
    return _matching(path, r"^GC\(\d+\) (\w: )?Pause .*ms$|\[(Full )?GC[ -]*(pause|remark|\()")


def logged_cycles(path: Path) -> list[Logged]:
    """One line for each concurrent cycle that has ended, or is past its last pause."""
    return _matching(
        path, r"Collection \(.*->|Pause Cleanup|GC cleanup|Pause Init Mark.*ms$"
    )
