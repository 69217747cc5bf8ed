"""A private screen, with a window manager and an accessibility bus."""

import atexit
import functools
import os
import shutil
import subprocess
import tempfile
from typing import Any
from collections.abc import Sequence

from harness.product import PATIENCE, wait_for

LAPTOP = (1366, 768)

_processes: list[subprocess.Popen[str]] = []


def _start(command: Sequence[str], **options: Any) -> subprocess.Popen[str]:
    _processes.append(subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
        text=True, **options,
    ))
    return _processes[-1]


def _first_line(command: Sequence[str], **options: Any) -> str:
    output = _start(command, **options).stdout
    line = output.readline().strip() if output else ""
    assert line, f"{command[0]} did not start"
    return line


@atexit.register
def _stop() -> None:
    for process in reversed(_processes):
        process.terminate()
        process.wait(PATIENCE)


@functools.cache
def accessibility_bus() -> str:
    """Returns its address."""
    folder = tempfile.mkdtemp(prefix="sonde-bus-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    address = f"unix:path={folder}/socket"
    _first_line(
        ["dbus-daemon", "--config-file=/usr/share/defaults/at-spi2/accessibility.conf", "--nofork",
         f"--address={address}", "--print-address"],
        env={"AT_SPI_BUS_ADDRESS": address, "DBUS_SESSION_BUS_ADDRESS": address},
    )
    return address


@functools.cache
def screen(width: int, height: int) -> str:
    """Returns the name of a display of that size."""
    display = ":" + _first_line(["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset",
                                 "-dpi", "96", "-screen", "0", f"{width}x{height}x24"])
    environment = {"DISPLAY": display, "PATH": os.environ["PATH"], "HOME": "/nonexistent"}
    _start(["openbox", "--sm-disable"], env=environment)
    wait_for(lambda: subprocess.run(["xdotool", "get_num_desktops"], env=environment,
                                    capture_output=True).returncode == 0, "the window manager")
    return display
