"""A widget as a screen reader sees it, through the AT-SPI interfaces on D-Bus."""

from dataclasses import dataclass
from typing import Any, Iterator, Optional

from gi.repository import Gio, GLib

from harness.product import PATIENCE

Gone = GLib.Error  # what any call raises once the widget is destroyed

STATES = {"active": 1, "checked": 4, "focused": 12, "selected": 23, "sensitive": 24, "showing": 25}


def _call(bus: Any, owner: str, path: str, method: str, types: str = "", *values: Any) -> Any:
    interface, name = method.rsplit(".", 1)
    return bus.call_sync(owner, path, interface, name, GLib.Variant(f"({types})", values), None,
                         Gio.DBusCallFlags.NONE, PATIENCE * 1000).unpack()[0]


@dataclass(frozen=True)
class Node:
    bus: Any
    owner: str
    path: str

    def call(self, method: str, types: str = "", *values: Any) -> Any:
        return _call(self.bus, self.owner, self.path, f"org.a11y.atspi.{method}", types, *values)

    def get(self, interface: str, name: str) -> Any:
        return _call(self.bus, self.owner, self.path, "org.freedesktop.DBus.Properties.Get", "ss",
                     f"org.a11y.atspi.{interface}", name)

    @property
    def name(self) -> str:
        return str(self.get("Accessible", "Name"))

    @property
    def role(self) -> str:
        return str(self.call("Accessible.GetRoleName"))

    @property
    def text(self) -> str:
        """Of an entry or a text view."""
        return str(self.call("Text.GetText", "ii", 0, -1))

    def has(self, state: str) -> bool:
        return bool(self.call("Accessible.GetState")[0] >> STATES[state] & 1)

    def children(self) -> list["Node"]:
        return [Node(self.bus, *child) for child in self.call("Accessible.GetChildren")]

    def row(self, index: int) -> list["Node"]:
        return [Node(self.bus, *self.call("Table.GetAccessibleAt", "ii", index, column))
                for column in range(self.get("Table", "NColumns"))]

    def walk(self) -> Iterator[tuple["Node", str]]:
        """What is on screen inside it, with each one's role. Tables are not entered."""
        for child in self.children():
            if child.has("showing"):
                role = child.role
                yield child, role
                if role not in ("table", "tree table", "label", "push button", "scroll bar"):
                    yield from child.walk()


def connect(address: str) -> Any:
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION)


def application(bus: Any, pid: int) -> Optional[Node]:
    daemon = (bus, "org.freedesktop.DBus", "/")
    for owner in _call(*daemon, "org.freedesktop.DBus.ListNames"):
        if _call(*daemon, "org.freedesktop.DBus.GetConnectionUnixProcessID", "s", owner) == pid:
            root = Node(bus, owner, "/org/a11y/atspi/accessible/root")
            try:
                if root.children():
                    return root
            except Gone:  # its other connection, or one that is not ready
                continue
    return None
