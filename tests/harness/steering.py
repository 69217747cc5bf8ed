"""Steers the agent and the workload Steered, and reaches them as a remote client does."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from collections.abc import Iterator

import pytest

from harness.java import Jvm
from harness.product import BUILD, Row, report, sonde, wait_for

API = BUILD / "share" / "sonde" / "sonde-api.jar"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="changes users and namespaces")


def tell(jvm: Jvm, line: str) -> str:
    """Has Steered do something, and returns its answer."""
    jvm.send(line)
    return jvm.expect("= ")[2:]


def ask(command: str, target: object, *arguments: object) -> Row:
    """Runs a command that prints the agent's status."""
    rows = json.loads(sonde(command, target, *arguments, "--format", "json").stdout)["rows"]
    return {row["key"]: row["value"] for row in rows}


def method_times(source: object, *arguments: object) -> dict[str, int]:
    return {row["method"]: row["time_ns"] for row in report(source, "methods", *arguments)}


def listed(pid: int) -> Row:
    rows = json.loads(sonde("ps", "--format", "json").stdout)["rows"]
    return next(row for row in rows if row["pid"] == pid)


def make_token(path: Path) -> Path:
    sonde("token", "-o", path)
    return path


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def ssh_server(folder: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Runs sshd on loopback. Gives its port, and an environment in which Sonde can log in."""
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key],
                       check=True)
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    port, pid_file = free_port(), folder / "sshd.pid"
    settings = {"ListenAddress": f"127.0.0.1:{port}", "HostKey": folder / "host", "UsePAM": "no",
                "AuthorizedKeysFile": folder / "user.pub", "StrictModes": "no",
                "PasswordAuthentication": "no", "PidFile": pid_file, "SetEnv": f"HOME={folder}"}
    (folder / "known").write_text(f"[127.0.0.1]:{port} " + (folder / "host.pub").read_text())
    (folder / "config").write_text(
        f"IdentityFile {folder}/user\nIdentitiesOnly yes\nUserKnownHostsFile {folder}/known\n"
        "BatchMode yes\nKexAlgorithms curve25519-sha256\n")
    server = subprocess.Popen([shutil.which("sshd") or "/usr/sbin/sshd", "-D", "-f", os.devnull,
                               *(f"-o{key}={value}" for key, value in settings.items())])
    try:
        wait_for(pid_file.exists, "sshd")
        yield port, {**os.environ, "SONDE_SSH": f"ssh -F {folder}/config"}
    finally:
        server.terminate()
        server.wait()


def tree(folder: Path) -> dict[Path, tuple[int, bytes]]:
    """The mode and the bytes of everything in a folder."""
    return {path: (path.lstat().st_mode, path.read_bytes() if path.is_file() else b"")
            for path in folder.rglob("*")}
