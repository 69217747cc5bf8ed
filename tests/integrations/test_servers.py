"""`sonde integrate` for Tomcat and systemd."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.java import Jvm, default_jdk
from harness.product import BUILD, CLASSES, SONDE, sonde, wait_for
from harness.steering import ask, method_times, needs_root, tree

TOMCAT = Path("/usr/share/tomcat10")
UNIT = "[Service]\nUser=nobody\nProtectSystem=strict\nProtectHome=yes\nExecStart=/bin/true\n"


def make_home(folder):
    shutil.copytree(TOMCAT / "bin", folder / "bin")
    (folder / "lib").symlink_to(TOMCAT / "lib")
    return folder


def make_base(folder):
    (folder / "conf").mkdir(parents=True)
    (folder / "conf/server.xml").write_text('<Server port="-1"><Service name="s"><Engine name="e" '
                                            'defaultHost="h"><Host name="h"/></Engine></Service>'
                                            '</Server>')
    return folder


def java_arguments(home, base, verb, tmp_path):
    """What catalina.sh gives to `java`."""
    java = tmp_path / "jre/bin/java"
    java.parent.mkdir(parents=True, exist_ok=True)
    java.write_text("#!/bin/sh\nprintf '%s\\0' \"$@\"\n")
    java.chmod(0o755)
    environment = {"PATH": os.environ["PATH"], "JRE_HOME": str(tmp_path / "jre"),
                   "CATALINA_HOME": str(home), "CATALINA_BASE": str(base)}
    return subprocess.run([home / "bin/catalina.sh", verb], env=environment, capture_output=True,
                          check=True).stdout.decode().split("\0")


def agent_flags(arguments):
    return [word for word in arguments if word.startswith("-agentpath:")]


@pytest.mark.parametrize("setenv", [
    None, b"", b'CATALINA_OPTS="-Dmine=1"\n', b'CATALINA_OPTS="-Dmine=1"',
    b'# caf\xe9\r\nCATALINA_OPTS="-Dmine=1 -Dx"\r\n', b'CATALINA_OPTS="-Dmine=1"\n# last',
])
def test_tomcat_keeps_the_users_options_and_undoes_exactly(setenv, tmp_path):
    home = make_base(make_home(tmp_path / "tomcat 10"))
    if setenv is not None:
        (home / "bin/setenv.sh").write_bytes(setenv)
        (home / "bin/setenv.sh").chmod(0o750)
    before = tree(home)
    name = "it's \"$(x)\" *"

    assert "+ " in sonde("integrate", "tomcat", home, "--dry-run").stdout and tree(home) == before
    sonde("integrate", "tomcat", home, "tracing")
    assert "setenv.sh" in sonde("integrate", "tomcat", home, "cpu", "--name", name).stdout
    once = tree(home)
    assert "nothing" in sonde("integrate", "tomcat", home, "cpu", "--name", name).stdout
    assert tree(home) == once

    arguments = java_arguments(home, home, "run", tmp_path)
    assert [flag.split("=", 1)[1] for flag in agent_flags(arguments)] == [f"name={name},cpu"]
    assert ("-Dmine=1" in arguments) == bool(setenv)
    assert not agent_flags(java_arguments(home, home, "stop", tmp_path))
    for _ in range(2):
        sonde("integrate", "tomcat", home, "--undo")
        assert tree(home) == before


def test_a_separate_base_still_gets_the_options_of_its_home(tmp_path):
    home, base = make_home(tmp_path / "home"), make_base(tmp_path / "base")
    (home / "bin/setenv.sh").write_text("CATALINA_OPTS=-Dmine=1\n")
    before = tree(base)
    sonde("integrate", "tomcat", base, "--name", "the shop")
    assert "-Dmine=1" in java_arguments(home, base, "run", tmp_path)

    jvm = Jvm([str(home / "bin/catalina.sh"), "run"],
              env={**os.environ, "CATALINA_BASE": str(base)})
    try:
        jvm.socket()
        assert ask("status", jvm.pid)["name"] == "the shop"
    finally:
        jvm.close()
    sonde("integrate", "tomcat", base, "--undo")
    assert not (base / "bin").exists() and before.items() <= tree(base).items()


def test_what_the_user_wrote_since_survives_an_undo(tmp_path):
    setenv = make_base(tmp_path) / "bin/setenv.sh"
    sonde("integrate", "tomcat", tmp_path)
    setenv.write_text(setenv.read_text() + "A=1\n")
    sonde("integrate", "tomcat", tmp_path, "--undo")
    assert setenv.read_text() == "A=1\n"


def test_bad_hosts_are_named_and_left_as_they_were(tmp_path):
    for host, cause in [("tomcat", "not a Tomcat folder"), ("eclipse", "not an Eclipse install"),
                        ("systemd", "not a service")]:
        assert cause in sonde("integrate", host, tmp_path, status=1).stderr
    assert not any(tmp_path.iterdir())

    setenv = make_home(tmp_path / "home") / "bin/setenv.sh"
    for text, mode, cause in [("A=1\n".encode("utf-16"), 0o644, "UTF-8"),
                              (b"", 0o444, "read-only")]:
        setenv.write_bytes(text)
        setenv.chmod(mode)
        before = tree(tmp_path)
        assert cause in sonde("integrate", "tomcat", tmp_path / "home", status=1).stderr
        assert tree(tmp_path) == before


@needs_root
def test_a_full_disk_leaves_no_half_of_the_change(tmp_path):
    script = f"""mount -t tmpfs -o size=64k none . && cd "$PWD" && printf '[Service]' > a.service
        ! {SONDE} integrate systemd ./a.service && find . -mindepth 1"""
    result = subprocess.run(["unshare", "--mount", "sh", "-ec", script], cwd=tmp_path,
                            capture_output=True, text=True, check=True)
    assert result.stdout == "./a.service\n" and "No space" in result.stderr


def test_the_drop_in_is_valid_and_leaves_the_services_variable_alone(tmp_path):
    unit = tmp_path / "my units" / "shop.service"
    unit.parent.mkdir()
    (tmp_path / "defaults").write_text("JAVA_TOOL_OPTIONS=-Dmine=1\n")
    unit.write_text(UNIT.replace("User=nobody", f"EnvironmentFile=-{tmp_path}/defaults"))
    before = tree(unit.parent)
    assert "--dir" in sonde("integrate", "systemd", unit, "--trigger", "oom", status=1).stderr
    shown = sonde("integrate", "systemd", unit, "--trigger", "heap:90%", "--dir", tmp_path).stdout
    for line in ('Environment="_JAVA_OPTIONS=', "heap:90%%", "PrivateTmp=yes", "ReadWritePaths="):
        assert line in shown

    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (checked.returncode, checked.stderr) == (0, "")
    sonde("integrate", "systemd", unit, "--undo")
    assert tree(unit.parent) == before


@needs_root
def test_a_service_works_in_its_sandbox(tmp_path):
    """Namespaces stand in for systemd's User, PrivateTmp, ProtectSystem and ProtectHome."""
    script = f"""
        mount -t tmpfs -o mode=755 none /etc/systemd/system
        cd /etc/systemd/system
        cp {CLASSES}/Busy.class .
        printf %s {shlex.quote(UNIT)} > shop.service
        (umask 077; {SONDE} integrate systemd shop cpu --name "shop's" >/dev/null)
        eval "export $(sed -n 's/^Environment=//p' shop.service.d/sonde.conf)"
        for private in /tmp /root /home {BUILD}; do
            ! test -d $private || mount -t tmpfs none $private
        done
        mount -o remount,bind,ro /etc/systemd/system
        mount -o remount,bind,ro /
        exec setpriv --reuid=54321 --regid=54321 --clear-groups --no-new-privs "$@"
    """
    jvm = Jvm(["unshare", "--mount", "sh", "-ec", script, "sh", default_jdk().tool("java"), "Busy"])
    try:
        jvm.expect("ready")
        wait_for(lambda: sonde("status", jvm.pid, status=None).returncode == 0)
        assert ask("status", jvm.pid)["name"] == "shop's"
        wait_for(lambda: "Busy.hot" in method_times(jvm.pid))
        sonde("snapshot", jvm.pid, "-o", tmp_path / "service.sonde")
    finally:
        jvm.close()
