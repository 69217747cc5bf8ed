"""The installed tree, completion, and the packages on a fresh Debian."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.java import default_jdk
from harness.product import BUILD, CACHE, CLASSES, ROOT, SONDE
from harness.steering import needs_root
from harness.tools import needed, output

TOOLCHAIN = "cc gcc cmake ctest cpack java javac javadoc javap jar jcmd mvn python3.15".split()
PROFILE = """cd "$(mktemp -d)" && "$SONDE" run -o a.sonde -- java -cp /work Busy 1 &&
    "$SONDE" report a.sonde methods | grep Busy.hot"""


def test_an_installed_tree_moves_and_its_desktop_files_are_valid(tmp_path):
    # A whole install would replace the manifest of the user's own, which may belong to root.
    for part in ("main", "viewer"):
        output("cmake", "--install", BUILD, "--component", part, "--prefix", tmp_path / "first")
    tree = (tmp_path / "first").rename(tmp_path / "moved here")
    assert output(tree / "bin/sonde", "agent-path") == f"{tree}/lib/sonde/libsonde.so\n"
    assert not any("gtk" in name for name in needed(tree / "bin/sonde"))

    assert output("desktop-file-validate", tree / "share/applications/sonde-viewer.desktop") == ""
    assert "successful." in output("appstreamcli", "validate", "--no-net", "--pedantic",
                                   *tree.rglob("*info.xml"))
    for page, words in [("sonde", ["sonde record", "--trigger"]), ("sonde-viewer", ["--via"])]:
        shown = subprocess.run(["man", "--warnings", "-l", tree / f"share/man/man1/{page}.1.gz"],
                               capture_output=True, text=True,
                               env={**os.environ, "LC_ALL": "C.UTF-8", "MANWIDTH": "200"})
        assert shown.stderr == "" and all(word in shown.stdout for word in words)


@pytest.mark.parametrize("start, expected", [
    (b"\x89SONDE\r\n", "x-sonde"), (b"JAVA PROFILE 1.0.2\0", "x-java-hprof"),
    (b"FLR\0", "x-java-flight-recording"),
])
def test_the_desktop_gives_our_files_to_the_viewer(start, expected, tmp_path):
    (tmp_path / "mime/packages").mkdir(parents=True)
    shutil.copy(ROOT / "packaging/sonde-mime.xml", tmp_path / "mime/packages")
    environment = {**os.environ, "XDG_DATA_HOME": str(tmp_path), "GIO_USE_VFS": "local"}
    output("update-mime-database", tmp_path / "mime", env=environment)
    (tmp_path / "file").write_bytes(start + bytes(100))
    assert f"application/{expected}\n" in output("gio", "info", "-a", "standard::content-type",
                                                 tmp_path / "file", env=environment)
    assert f"application/{expected};" in (ROOT / "packaging/sonde-viewer.desktop").read_text()


@pytest.mark.parametrize("line, expected", [
    ("rec", ["record"]), ("report a.sonde --limit 3 meth", ["methods"]),
    ("start 1 trac", ["tracing"]),
    ("report a.sonde tree --inv", ["--invert"]), ("ps --format j", ["json"]),
    ("report a.", ["a.sonde"]), ("integrate t", ["tomcat"]),
])
def test_bash_and_zsh_complete(line, expected, tmp_path):
    (tmp_path / "a.sonde").touch()
    bash = f""". {ROOT}/packaging/sonde.bash; COMP_WORDS=(sonde {line})
        COMP_CWORD={len(line.split())}
        _sonde {SONDE}; echo "${{COMPREPLY[@]}}" """
    assert output("bash", "-c", bash, cwd=tmp_path).split() == expected
    zsh = f"""_describe() {{ print -l -- ${{(P)2}} }}; _files() {{ print -l * }}
        words=({SONDE} {line}); CURRENT=$#words; () {{ . {ROOT}/packaging/sonde.zsh }}"""
    offered = [row.split(":")[0] for row in output("zsh", "-fc", zsh, cwd=tmp_path).splitlines()]
    assert expected[0] in offered


class Debian:
    """A fresh root. Its commands have their own mounts and pids, so nothing outlives them.

    What they print goes to a log beside the root, which `tail -f` can follow.
    """

    def __init__(self, root):
        self.root = root
        self.lent = []
        self.log = root.with_suffix(".log")
        mirror, release = output("apt-get", "indextargets", "--format", "$(REPO_URI) $(RELEASE)",
                                 "Created-By: Packages", "Label: Debian").split()[:2]
        cached = CACHE / f"{release}-root.tar"
        if not cached.exists():
            output("debootstrap", "--variant=minbase", release, root, mirror)
            output("tar", "-C", root, "-cf", cached, ".")
        else:
            root.mkdir()
            output("tar", "-C", root, "-xf", cached)
        (root / "usr/sbin/policy-rc.d").write_text("#!/bin/sh\nexit 101\n")
        (root / "usr/sbin/policy-rc.d").chmod(0o755)
        (root / "etc/dpkg/dpkg.cfg.d/quick").write_text("force-unsafe-io\n")
        (root / "work").mkdir()
        shutil.copy(CLASSES / "Busy.class", root / "work")
        # As on any installed Debian. Newer compilers, such as clang-22, come from there.
        (root / "etc/apt/sources.list.d/security.list").write_text(output(
            "apt-get", "indextargets", "--format", "deb $(REPO_URI) $(RELEASE) main",
            "Created-By: Packages", "Label: Debian-Security") + "\n")
        self.run("apt-get update")

    def run(self, script, user="root"):
        lend = "".join(f'mount --bind -m -o ro {quoted} "$0"{quoted} && '
                       for quoted in map(shlex.quote, self.lent))
        enter = f"""mount --rbind "$0" "$0" && mount -t proc none "$0/proc" &&
            mount --rbind /dev "$0/dev" && {lend}
            exec chroot "$0" su -w SONDE_PATIENCE,PYTEST_ADDOPTS - "$1" --session-command "$2" """
        with self.log.open("a+", errors="replace") as log:
            print(f"{user}$ {script}", file=log, flush=True)
            start = log.tell()
            status = subprocess.call(
                ["unshare", "--mount", "--pid", "--fork", "sh", "-c", enter, self.root, user,
                 f"set -e; export DEBIAN_FRONTEND=noninteractive; {script}"],
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
            log.seek(start)
            printed = log.read()
        assert status == 0, f"{printed[-6000:]}\nThe rest is in {self.log}"
        return printed

    def lend_toolchain(self):
        """Debian's own is too old. This machine's is looked for in /usr/local/bin and /opt."""
        self.lent = ["/opt", str(default_jdk().home)]
        for name in TOOLCHAIN:
            if not (tool := Path("/usr/local/bin", name)).exists():
                pytest.skip(f"needs {tool}")
            shutil.copy(tool, self.root / "usr/local/bin", follow_symlinks=False)

    def lend_package_sources(self):
        """Python's packages come from where this machine gets them, trusted as it trusts them."""
        for path in map(Path, ["/usr/local/share/ca-certificates", "/etc/pip.conf"]):
            if path.exists():
                output("cp", "-a", "--parents", path, self.root)
        self.install("ca-certificates")
        self.run("update-ca-certificates")

    def install(self, *packages):
        self.run("apt-get install -y --no-install-recommends " + " ".join(packages))


@pytest.fixture
def debian(tmp_path, request):
    """The root takes gigabytes, so it is kept only after a failure."""
    failures = request.session.testsfailed
    yield Debian(tmp_path / "root")
    if request.session.testsfailed == failures:
        shutil.rmtree(tmp_path / "root")


@pytest.mark.slow
@needs_root
def test_the_packages_on_a_fresh_debian(debian):
    output("cpack", "-B", debian.root / "work", cwd=BUILD)
    debian.install("default-jre-headless")
    debian.run(f"tar -C /opt -xf /work/*.tar.gz; SONDE=$(echo /opt/*/bin/sonde); {PROFILE}")

    debian.install("/work/sonde_*.deb", "tomcat10")
    debian.run(f"SONDE=sonde; {PROFILE}; ! dpkg -s libgtk-3-0")
    assert "cpu" in debian.run("""
        sonde integrate tomcat tomcat10 cpu >/dev/null
        sed -i 's/<Connector port="8080"/<Connector address="127.0.0.1" port="0"/' \\
            /etc/tomcat10/server.xml
        CATALINA_HOME=/usr/share/tomcat10 CATALINA_BASE=/var/lib/tomcat10 CATALINA_TMPDIR=/tmp \\
            setpriv --reuid tomcat --regid tomcat --clear-groups \\
            sh /usr/libexec/tomcat10/tomcat-start.sh >/dev/null 2>&1 &
        timeout 100 sh -c 'until sonde status tomcat 2>/dev/null; do sleep 0.2; done'
        sonde integrate tomcat tomcat10 --undo >/dev/null; ! test -e /var/lib/tomcat10/bin""")

    debian.install("/work/sonde-viewer_*.deb")
    assert debian.run("sonde-viewer --version").startswith("sonde-viewer")


@pytest.mark.slow
@needs_root
def test_a_user_with_sudo_builds_from_git_and_runs_the_readmes_commands(debian):
    debian.install("sudo", "git")
    debian.lend_toolchain()
    debian.lend_package_sources()
    output("git", "clone", "--bare", "--no-local", ROOT, debian.root / "work/sonde.git")
    debian.run("useradd -m ann; echo 'ann ALL=NOPASSWD: ALL' > /etc/sudoers.d/ann")
    debian.run("chown -R ann /work")
    assert "shop." in debian.run("git clone -q file:///work/sonde.git; sonde/scripts/demo", "ann")
    debian.run(f"cd sonde; sudo cmake --install build; SONDE=sonde; {PROFILE}", "ann")
    debian.run("sonde/scripts/test", "ann")
