"""A widget as a screen reader sees it, through the AT-SPI interfaces on D-Bus."""

import functools
from dataclasses import dataclass
from typing import Any
from collections.abc import Iterator

from gi.repository import Gio, GLib

from harness.product import PATIENCE

Gone = GLib.Error  # what any call raises once the widget is destroyed

STATES = {"active": 1, "checked": 4, "focused": 12, "selected": 23, "sensitive": 24, "showing": 25}
LEAVES = {"table", "tree table", "label", "push button", "scroll bar", "icon", "separator",
          "drawing area"}
MENU_ROLES = {None, "menu", "menu item", "check menu item"}


@functools.cache
def _arguments(types: str, values: tuple[Any, ...]) -> Any:
    return GLib.Variant(f"({types})", values)


def _ask(bus: Any, owner: str, path: str, method: str, types: str = "", *values: Any) -> Any:
    """Returns the answer as a variant: unpacking one costs more than the call."""
    interface, name = method.rsplit(".", 1)
    return bus.call_sync(owner, path, interface, name, _arguments(types, values), None,
                         Gio.DBusCallFlags.NONE, PATIENCE * 1000).get_child_value(0)


def _call(bus: Any, owner: str, path: str, method: str, types: str = "", *values: Any) -> Any:
    return _ask(bus, owner, path, method, types, *values).unpack()


@functools.cache
def _role(node: Node) -> str:
    """A path is never given to another widget."""
    return str(node.ask("Accessible.GetRoleName").get_string())


@dataclass(frozen=True)
class Node:
    bus: Any
    owner: str
    path: str

    def ask(self, method: str, types: str = "", *values: Any) -> Any:
        return _ask(self.bus, self.owner, self.path, f"org.a11y.atspi.{method}", types, *values)

    def call(self, method: str, types: str = "", *values: Any) -> Any:
        return self.ask(method, types, *values).unpack()

    def get(self, interface: str, name: str) -> Any:
        return _ask(self.bus, self.owner, self.path, "org.freedesktop.DBus.Properties.Get", "ss",
                    f"org.a11y.atspi.{interface}", name).get_variant().unpack()

    def _node(self, reference: Any) -> Node:
        return Node(self.bus, self.owner, reference.get_child_value(1).get_string())

    @property
    def name(self) -> str:
        return str(self.get("Accessible", "Name"))

    @property
    def role(self) -> str:
        return _role(self)

    @property
    def text(self) -> str:
        """Of an entry or a text view."""
        return str(self.call("Text.GetText", "ii", 0, -1))

    def has(self, state: str) -> bool:
        return bool(self.ask("Accessible.GetState").get_child_value(0).get_uint32()
                    >> STATES[state] & 1)

    def children(self) -> list[Node]:
        found = self.ask("Accessible.GetChildren")
        return [self._node(found.get_child_value(i)) for i in range(found.n_children())]

    def row(self, index: int) -> list[Node]:
        return [self._node(self.ask("Table.GetAccessibleAt", "ii", index, column))
                for column in range(self.get("Table", "NColumns"))]

    def walk(self, role: str | None = None) -> Iterator[Node]:
        """What is on screen inside it, perhaps of one role only. Tables are not entered."""
        for child in self.children():
            own = child.role
            is_leaf = own in LEAVES or (own == "menu bar" and role not in MENU_ROLES)
            if (role in (None, own) or not is_leaf) and child.has("showing"):
                if role in (None, own):
                    yield child
                if not is_leaf:
                    yield from child.walk(role)


def connect(address: str) -> Any:
    flags = Gio.DBusConnectionFlags
    return Gio.DBusConnection.new_for_address_sync(
        address, flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION)


def application(bus: Any, pid: int) -> Node | None:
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
