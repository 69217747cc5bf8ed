"""A link to a port on loopback that can be slow, be cut, and count its bytes."""

import contextlib
import queue
import socket
import threading
import time
from collections.abc import Callable


def _start(task: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=task, args=arguments, daemon=True).start()


def _hang_up(end: socket.socket) -> None:
    with contextlib.suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)


class Link:
    """Listens at `address`, and passes everything on to `target`, `delay` seconds late each way."""

    def __init__(self, target: str, delay: float = 0) -> None:
        self.received = 0
        self.is_up = True
        self._target, self._delay = ("127.0.0.1", int(target.split(":")[1])), delay
        self._ends: list[socket.socket] = []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        _start(self._accept)

    def _accept(self) -> None:
        with contextlib.suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self.is_up:
                    near.close()
                    continue
                far = socket.create_connection(self._target)
                self._ends += [near, far]
                _start(self._read, near, far, False)
                _start(self._read, far, near, True)

    def _read(self, source: socket.socket, sink: socket.socket, counts: bool) -> None:
        pending: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()
        _start(self._write, pending, sink)
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                self.received += len(data) * counts
                pending.put((time.monotonic() + self._delay, data))
        pending.put((0, b""))

    def _write(self, pending: queue.SimpleQueue[tuple[float, bytes]], sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while (item := pending.get())[1]:
                time.sleep(max(item[0] - time.monotonic(), 0))
                sink.sendall(item[1])
        _hang_up(sink)

    def cut(self) -> None:
        """Drops the connections, and refuses new ones until `is_up` is set again."""
        self.is_up = False
        for end in self._ends:
            _hang_up(end)

    def __enter__(self) -> Link:
        return self

    def __exit__(self, *unused: object) -> None:
        self.cut()
        _hang_up(self._listener)
        for end in [self._listener, *self._ends]:
            end.close()
