"""As much of a debugger as the soak needs. It speaks JDWP, with HotSpot's ids of 8 bytes."""

import socket
import struct

from harness.java import Jvm
from harness.product import PATIENCE

HANDSHAKE = b"JDWP-Handshake"
CLASSES_BY_SIGNATURE, ALL_THREADS, RESUME = (1, 2), (1, 4), (1, 9)
METHODS, FRAMES, SET_REQUEST, CLEAR_REQUEST = (2, 5), (11, 6), (15, 1), (15, 2)
STEP, BREAKPOINT = 1, 2
SUSPEND_ALL, AT_LOCATION, AS_STEP, CLASS, BY_LINE, INTO = 2, 7, 10, 1, 1, 0
IS_REPLY = 0x80


def text(value: str) -> bytes:
    return struct.pack(">I", len(value)) + value.encode()


class Debugger:
    """Connects to a JVM that has the debugger's flag, and whose output nobody has read yet."""

    def __init__(self, jvm: Jvm) -> None:
        port = int(jvm.expect("Listening for transport").split()[-1])
        self._socket = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._input = self._socket.makefile("rb")
        self._events: list[bytes] = []
        self._socket.sendall(HANDSHAKE)
        assert self._input.read(len(HANDSHAKE)) == HANDSHAKE

    def _read(self) -> tuple[bool, int, bytes]:
        size, _, flags, code = struct.unpack(">IIBH", self._input.read(11))
        return flags == IS_REPLY, code, self._input.read(size - 11)

    def _ask(self, command: tuple[int, int], body: bytes = b"", may_fail: bool = False) -> bytes:
        self._socket.sendall(struct.pack(">IIBBB", 11 + len(body), 1, 0, *command) + body)
        while not (packet := self._read())[0]:
            self._events.append(packet[2])
        assert may_fail or not packet[1], f"JDWP error {packet[1]} for {command}"
        return packet[2]

    def _run_until(self, kind: int, modifier: bytes) -> bytes:
        """Returns the thread that had the event. All threads are then suspended."""
        request = self._ask(SET_REQUEST, struct.pack(">BBI", kind, SUSPEND_ALL, 1) + modifier)
        if kind == STEP:
            self.resume()
        while True:
            event = self._events.pop(0) if self._events else self._read()[2]
            if event[5:10] == bytes([kind]) + request:
                self._ask(CLEAR_REQUEST, bytes([kind]) + request)
                return event[10:18]

    def stop_in(self, class_name: str, method: str) -> bytes:
        owner = self._ask(CLASSES_BY_SIGNATURE, text(f"L{class_name};"))[5:13]
        method_id = self._ask(METHODS, owner).partition(text(method))[0][-8:]
        location = bytes([CLASS]) + owner + method_id + bytes(8)
        return self._run_until(BREAKPOINT, bytes([AT_LOCATION]) + location)

    def step(self, thread: bytes) -> None:
        self._run_until(STEP, struct.pack(">B8sII", AS_STEP, thread, BY_LINE, INTO))

    def read_stacks(self) -> None:
        for (thread,) in struct.iter_unpack("8s", self._ask(ALL_THREADS)[4:]):
            self._ask(FRAMES, thread + struct.pack(">ii", 0, -1), may_fail=True)

    def resume(self) -> None:
        self._ask(RESUME)

    def close(self) -> None:
        self._input.close()
        self._socket.close()
