"""The other tools that read what Sonde exports. scripts/install-readers fetches the rest."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

from harness.product import CACHE, PATIENCE

READERS = CACHE / "readers"


def program(name: str) -> str:
    path = shutil.which(name)
    if not path:
        pytest.skip(f"{name} is not installed")
    return str(path)


def reader(name: str) -> Path:
    if not (READERS / name).exists():
        pytest.skip("Run scripts/install-readers")
    return READERS / name


def browse(url: str, screenshot: Path) -> str:
    """Loads a page in Chromium, cut off from the network. Returns the document once it is idle."""
    return subprocess.run(
        [program("chromium"), "--headless", "--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--disable-background-networking", "--enable-unsafe-swiftshader",
         "--allow-file-access-from-files", f"--user-data-dir={screenshot.parent / 'browser'}",
         "--window-size=1366,900", "--virtual-time-budget=5000", f"--screenshot={screenshot}",
         "--dump-dom", url],
        capture_output=True, text=True, check=True, timeout=PATIENCE,
    ).stdout


_DECODE_OTLP = """
import sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.profiles.v1development import profiles_service_pb2 as service
request = service.ExportProfilesServiceRequest.FromString(sys.stdin.buffer.read())
size = request.ByteSize()
request.DiscardUnknownFields()
assert request.ByteSize() == size, "It has unknown fields"
print(MessageToJson(request))
"""


def decode_otlp(request: bytes) -> Any:
    """In a process of its own, since that protobuf release may not be the system's."""
    environment = {**os.environ, "PYTHONPATH": str(reader("opentelemetry").parent)}
    return json.loads(subprocess.check_output([sys.executable, "-c", _DECODE_OTLP], input=request,
                                              env=environment))
