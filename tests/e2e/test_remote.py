"""TLS, ssh:// and --via, against agents and an sshd that these tests start on loopback."""

import contextlib
import functools
import hashlib
import json
import os
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from harness.java import default_jdk
from harness.product import PATIENCE, SONDE, report, sonde, summary, wait_for
from harness.steering import ask, listed, make_token, method_times, ssh_server


@pytest.fixture
def token(tmp_path):
    return make_token(tmp_path / "token")


@pytest.fixture
def server(launch, token):
    jvm = launch("Busy", agent=f"listen=127.0.0.1:0,token-file={token}")
    jvm.address = ask("status", jvm.pid)["listen"]
    return jvm


def dial(jvm):
    return socket.create_connection(("127.0.0.1", int(jvm.address.split(":")[1])), PATIENCE)


def is_hung_up_on(connection):
    with contextlib.suppress(ConnectionError):
        while connection.recv(4096):
            continue
    return True


def openssl(jvm, token, *options):
    key = hashlib.sha256(token.read_bytes().strip()).hexdigest()
    return subprocess.run(["openssl", "s_client", "-connect", jvm.address, "-psk", key,
                           "-psk_identity", "sonde", *options],
                          stdin=subprocess.DEVNULL, capture_output=True, text=True)


def test_everything_works_over_tls_and_the_token_shows_nowhere(server, token, tmp_path):
    secret = token.read_text().strip()
    assert len(secret) == 64 and token.stat().st_mode & 0o777 == 0o600
    assert "--force" in sonde("token", "-o", token, status=1).stderr

    remote = ["--token-file", token]
    sonde("start", server.address, "cpu", *remote)
    wait_for(lambda: "Busy.hot" in method_times(server.address, *remote))
    sonde("record", server.address, "--duration", "50ms", "-o", tmp_path / "r.sonde", *remote)
    for kind in ("memory", "hprof"):
        sonde("snapshot", server.address, "--kind", kind, "-o", tmp_path / kind, *remote)
        assert any(row["class"] == "java.lang.Thread" for row in report(tmp_path / kind, "classes"))
    assert secret.encode() not in (tmp_path / "hprof").read_bytes()
    assert secret not in json.dumps(summary(tmp_path / "r.sonde")) + server.errors()

    assert "names a path" in sonde("start", server.address, "--dir", "x", *remote, status=2).stderr
    assert "over a connection" in sonde("start", server.address, "dir=x", *remote, status=1).stderr
    sonde("stop", server.address, "--exit", *remote)
    assert server.process.wait(PATIENCE) == 0


def test_another_tls_library_agrees_on_the_suite(server, token):
    assert "ECDHE-PSK-CHACHA20-POLY1305" in openssl(server, token).stdout
    for options in (["-tls1_1", "-cipher", "PSK@SECLEVEL=0"], ["-tls1_2", "-cipher", "kPSK"]):
        assert openssl(server, token, *options).returncode != 0


def test_strangers_are_refused_and_a_client_still_gets_in(server, token, tmp_path):
    def descriptors():
        return len(os.listdir(f"/proc/{server.pid}/fd"))

    wrong = make_token(tmp_path / "wrong")
    assert "another token" in sonde("status", server.address, "--token-file", wrong,
                                    status=1).stderr
    assert "--token-file" in sonde("status", server.address, status=1).stderr
    for text in (b"GET / HTTP/1.0\r\n\r\n", b"\x16\x03\x03\xff\xff" + bytes(100)):
        with dial(server) as connection:
            connection.sendall(text)
            assert is_hung_up_on(connection)

    before = descriptors()
    with contextlib.ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(dial(server))
        assert ask("status", server.address, "--token-file", token)["clients"] == 1
        assert descriptors() < before + 50
    assert server.errors() == ""


def test_an_oversized_frame_ends_the_connection(launch):
    jvm = launch("Busy")
    header = (1 << 20).to_bytes(4, "little") + b"\x01\x00"
    check = functools.reduce(lambda total, byte: total * 251 + byte, header, 0x50de) & 0xffff
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(PATIENCE)
        connection.connect(str(jvm.socket()))
        connection.sendall(header + check.to_bytes(2, "little"))
        assert connection.recv(1) == b""
    assert ask("status", jvm.pid)["clients"] == 1


def test_a_token_may_be_saved_as_people_save_files(server, token, tmp_path):
    line = token.read_bytes().strip()
    for text, good in [(b"\xef\xbb\xbf" + line + b"\r\n", True), (b" " + line, True),
                       (line[:31], False), (line + b"\n" + line, False), (b"", False),
                       (line.decode().encode("utf-16"), False)]:
        (tmp_path / "copy").write_bytes(text)
        result = sonde("status", server.address, "--token-file", tmp_path / "copy", status=1 - good)
        assert good or ("sonde token" in result.stderr and line[:31].decode() not in result.stderr)


def test_the_agent_does_not_listen_without_a_token(tmp_path):
    result = subprocess.run(default_jdk().command("Busy", 0, agent="listen=127.0.0.1:0"),
                            capture_output=True, text=True, cwd=tmp_path)
    assert result.returncode != 0 and "sonde token" in result.stderr


def test_attach_opens_a_port_and_detach_closes_it(launch, token):
    jvm = launch("Busy", agent=None)
    address = ask("attach", jvm.pid, "--listen", "127.0.0.1:0", "--token-file", token)["listen"]
    sonde("detach", address, "--token-file", token)
    port = f"0100007F:{int(address.split(':')[1]):04X} 00000000:0000 0A"
    wait_for(lambda: port not in Path("/proc/net/tcp").read_text())


def test_a_new_token_drops_the_clients_of_the_old_one(server, token, tmp_path):
    def attach(token_file):
        sonde("attach", server.pid, "--listen", "127.0.0.1:0", "--token-file", token_file)

    with subprocess.Popen([SONDE, "top", server.address, "--token-file", token],
                          stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as old:
        wait_for(lambda: int(ask("status", server.pid)["clients"]) == 2)
        attach(token)
        assert int(ask("status", server.pid)["clients"]) == 2
        attach(make_token(tmp_path / "new"))
        old.wait(PATIENCE)
    assert int(ask("status", server.pid)["clients"]) == 1


def test_ssh_needs_no_port_and_files_land_here(launch, tmp_path):
    jvm = launch("Busy", agent=None)
    (tmp_path / ".bashrc").write_text("printf 'Welcome'\n")
    with ssh_server(tmp_path) as (port, environment):
        def run(command, name, *arguments, status=0):
            return sonde(command, f"ssh://127.0.0.1:{port}/{name}", *arguments, status=status,
                         env=environment)

        run("record", jvm.pid, "--duration", "500ms", "--interval", "1ms", "-o", tmp_path / "a")
        assert "Busy.hot" in method_times(tmp_path / "a")
        wait_for(lambda: not listed(jvm.pid)["agent"])
        run("snapshot", jvm.pid, "--kind", "memory", "-o", tmp_path / "b")
        assert report(tmp_path / "b", "classes")
        assert "“it's $HOME; x”" in run("status", "it's $HOME; x", status=1).stderr
        assert f"{jvm.pid}  Busy" in run("status", "", status=1).stderr
        (tmp_path / "user.pub").write_text("")
        assert "Permission denied" in run("status", jvm.pid, status=1).stderr
    assert "is not valid" in sonde("status", "ssh://-x/1", status=1).stderr


def test_via_takes_any_command(launch, tmp_path):
    jvm = launch("Busy", agent=None)
    splitting = "sh -c " + shlex.quote('exec sh -c "$*"') + " --"
    assert ask("attach", jvm.pid, "--via", "env -i", "--name", "a 'b', c")["name"] == "a 'b', c"
    assert ask("status", jvm.pid, "--via", splitting)["pid"] == jvm.pid
    assert "did not reach Sonde" in sonde("status", jvm.pid, "--via", "true", status=1).stderr
    assert "No such file" in sonde("status", jvm.pid, "--via", tmp_path / "x", status=1).stderr
    missing = {**os.environ, "SONDE_REMOTE": str(tmp_path / "absent")}
    assert "absent" in sonde("status", jvm.pid, "--via", "env", status=1, env=missing).stderr
