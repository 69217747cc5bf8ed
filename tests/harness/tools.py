"""Programs other than the product."""

import re
import subprocess
from pathlib import Path
from typing import Any


def output(*command: object, **options: Any) -> str:
    """Runs a command that must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return str(result.stdout)


def needed(library: Path) -> set[str]:
    return set(re.findall(r"NEEDED.*\[(?!ld-linux)(.*)\]", output("readelf", "-d", library)))
