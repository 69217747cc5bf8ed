"""Writes small HPROF files, for what no JVM would write on request."""

import struct
from collections.abc import Sequence

OBJECT, BYTE, INT = 2, 8, 10


class Dump:
    """One dump's records. Ids are the caller's choice."""

    def __init__(self, id_size: int = 8) -> None:
        self.id_size = id_size
        self.names = b""
        self.records: list[bytes] = []
        self._texts = 0

    def ids(self, *values: int) -> bytes:
        return b"".join(value.to_bytes(self.id_size, "big") for value in values)

    @staticmethod
    def record(tag: int, body: bytes) -> bytes:
        return struct.pack(">BII", tag, 0, len(body)) + body

    def _text(self, text: str) -> int:
        self._texts += 1
        self.names += self.record(0x01, self.ids(self._texts) + text.encode())
        return self._texts

    def add_class(self, address: int, name: str, references: Sequence[str] = (),
                  superclass: int = 0, loader: int = 0,
                  statics: Sequence[tuple[str, int]] = ()) -> None:
        text = self._text(name)
        self.names += self.record(
            0x02, struct.pack(">I", text) + self.ids(address) + bytes(4) + self.ids(text))
        self.records.append(
            b"\x20" + self.ids(address) + bytes(4) + self.ids(superclass, loader, 0, 0, 0, 0)
            + struct.pack(">IHH", 0, 0, len(statics))
            + b"".join(self.ids(self._text(field)) + bytes([OBJECT]) + self.ids(value)
                       for field, value in statics)
            + struct.pack(">H", len(references))
            + b"".join(self.ids(self._text(field)) + bytes([OBJECT]) for field in references))

    def add_instance(self, address: int, class_id: int, *references: int) -> None:
        self.records.append(b"\x21" + self.ids(address) + bytes(4) + self.ids(class_id)
                            + struct.pack(">I", len(references) * self.id_size)
                            + self.ids(*references))

    def add_array(self, address: int, class_id: int, *elements: int) -> None:
        self.records.append(b"\x22" + self.ids(address) + struct.pack(">II", 0, len(elements))
                            + self.ids(class_id, *elements))

    def add_bytes_head(self, address: int, length: int) -> None:
        """A byte array without its elements, which the caller supplies or leaves out."""
        self.records.append(b"\x23" + self.ids(address) + struct.pack(">IIB", 0, length, BYTE))

    def add_root(self, address: int) -> None:
        self.records.append(b"\xff" + self.ids(address))

    def head(self) -> bytes:
        return b"JAVA PROFILE 1.0.2\0" + struct.pack(">IQ", self.id_size, 0) + self.names

    def file(self, records_per_segment: int = 1000) -> bytes:
        segments = [self.records[at:at + records_per_segment]
                    for at in range(0, len(self.records), records_per_segment)]
        return (self.head() + b"".join(self.record(0x1c, b"".join(each)) for each in segments)
                + self.record(0x2c, b""))
