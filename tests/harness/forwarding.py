"""What `sonde forward` talks to: a stand-in for a collector, and a scraper."""

import contextlib
import http.server
import re
import subprocess
import threading
import urllib.request
from typing import Any
from collections.abc import Iterator, Sequence

from harness.product import PATIENCE


class Collector(http.server.HTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Receiver)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.status = 200
        self.taken: list[bytes] = []
        self.refused: list[bytes] = []
        self.last: tuple[str, object] = "", None
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *unused: object) -> None:
        self.shutdown()
        self.server_close()


class Receiver(http.server.BaseHTTPRequestHandler):
    server: Collector

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"]))
        status = self.server.status
        self.server.last = self.path, self.headers
        (self.server.taken if status == 200 else self.server.refused).append(body)
        self.send_response(status)
        self.end_headers()

    def log_message(self, format: str, *unused: object) -> None:
        pass


@contextlib.contextmanager
def serving(command: Sequence[object], announcement: str) -> Iterator[Any]:
    """Runs a server, and gives the address that it announces."""
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.PIPE, text=True) as process:
        try:
            found = (re.search(announcement, line) for line in process.stderr or [])
            setattr(process, "address", next(filter(None, found))[1])
            yield process
        finally:
            process.terminate()


def get(url: str) -> str:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with contextlib.suppress(OSError):
        return str(direct.open(url, timeout=PATIENCE).read().decode())
    return ""


def metric(process: Any, name: str) -> float | None:
    found = re.search(rf"^{name}{{.*}} (\S+)$", get(f"http://{process.address}/metrics"), re.M)
    return float(found[1]) if found else None
