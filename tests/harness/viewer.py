"""The real window, read through its accessible names and driven with the pointer and the keys."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path
from collections.abc import Callable, Iterator, Mapping

from PIL import Image, ImageGrab

from harness import accessible, desktop
from harness.accessible import Node
from harness.product import BUILD, PATIENCE, ROOT, VIEWER, wait_for

type Name = str | re.Pattern[str] | None

# All other roles need a name. A menu is named by the item that opens it.
LAYOUT = {"filler", "panel", "viewport", "scroll pane", "separator", "label", "icon", "menu bar",
          "menu", "window", "animation"}

WARNING = re.compile(r".*(?:WARNING|CRITICAL|ERROR) \*\*.*")


def _matches(wanted: Name, name: str) -> bool:
    if isinstance(wanted, re.Pattern):
        return bool(wanted.search(name))
    return wanted in (None, name)


class Viewer:
    """Runs sonde-viewer in `folder`, with settings of its own. A GTK warning fails the test.

    A name is an exact text or a compiled pattern. A role is AT-SPI's: "push button", "page tab",
    "label", "table", "menu item". Whatever looks for something waits for it.
    """

    def __init__(self, folder: Path, *arguments: object, dark: bool = False, scale: int = 1,
                 size: tuple[int, int] = desktop.LAPTOP,
                 environment: Mapping[str, str] | None = None) -> None:
        bus = desktop.accessibility_bus()
        self._bus = accessible.connect(bus)
        self.display = desktop.screen(size[0] * scale, size[1] * scale)
        self.scale = scale
        self._log = folder / f"viewer-{time.monotonic_ns()}.log"
        settings = folder / "config" / "gtk-3.0" / "settings.ini"
        settings.parent.mkdir(parents=True, exist_ok=True)
        settings.write_text(
            "[Settings]\ngtk-font-name=Cantarell 10\ngtk-enable-animations=0\ngtk-cursor-blink=0\n"
            "gtk-xft-hintstyle=hintslight\ngtk-xft-rgba=none\ngtk-double-click-time=300\n"
            f"gtk-application-prefer-dark-theme={int(dark)}\n")
        self._environment = {
            **os.environ, "DISPLAY": self.display, "GDK_BACKEND": "x11", "GDK_SCALE": str(scale),
            "AT_SPI_BUS_ADDRESS": bus, "DBUS_SESSION_BUS_ADDRESS": bus,
            "GTK3_MODULES": str(BUILD / "tests/lib/libreader-warnings.so"),
            "GSETTINGS_BACKEND": "memory", "GIO_USE_VFS": "local",
            "XDG_CONFIG_HOME": str(folder / "config"), "XDG_DATA_HOME": str(folder / "data"),
            "LC_ALL": "C.UTF-8", **(environment or {}),
        }
        self._environment.pop("NO_AT_BRIDGE", None)
        self._xdotool("mousemove", 0, 0)
        self.started = time.monotonic()
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [VIEWER, *map(str, arguments)], cwd=folder, env=self._environment,
                stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        self._root = self.wait(lambda: accessible.application(self._bus, self.process.pid))

    def _check_log(self) -> None:
        warnings = WARNING.findall(self._log.read_text(errors="replace"))
        assert not warnings, "\n".join(warnings)

    def wait[T](self, condition: Callable[[], T | None], what: str = "the window") -> T:
        """As wait_for(), but fails at once if the viewer has died or warned."""
        def attempt() -> T | None:
            assert self.process.poll() is None, f"The viewer ended:\n{self._log.read_text()}"
            self._check_log()
            try:
                return condition()
            except (accessible.Gone, LookupError):
                return None

        try:
            return wait_for(attempt, what)
        except TimeoutError as error:
            raise TimeoutError(f"{error}; see {self.screenshot('timeout')}") from None

    def _all(self, name: Name, role: str | None, within: Node | None = None
             ) -> Iterator[Node]:
        return (node for node in (within or self._root).walk(role)
                if name is None or _matches(name, node.name))

    def _one(self, name: Name, role: str | None, within: Node | None = None) -> Node:
        for node in self._all(name, role, within):
            return node
        raise LookupError(name)

    def find(self, name: Name, role: str | None = None, within: Node | None = None) -> Node:
        return self.wait(lambda: self._one(name, role, within), f"{role or 'a widget'} {name!r}")

    def shows(self, name: Name, role: str | None = None, within: Node | None = None) -> bool:
        """Whether it is on screen now."""
        return self.wait(lambda: [any(self._all(name, role, within))])[0]

    def dialog(self, title: Name) -> None:
        """Waits until that window takes the keys."""
        self.wait(lambda: any(_matches(title, each.name) and each.has("active")
                              for each in self._root.children()), f"the window {title!r}")

    def gone(self, name: Name, role: str | None = None) -> None:
        self.wait(lambda: not any(self._all(name, role)), f"{name!r} to go")

    def description(self, name: Name, containing: str = "") -> str:
        """What a chart or a flame graph tells a screen reader."""
        def read() -> str | None:
            text = str(self._one(name, "drawing area").get("Accessible", "Description"))
            return text if containing in text else None
        return self.wait(read, f"{name!r} to say {containing!r}")

    def _cells(self, table: Name, limit: int) -> Iterator[list[Node]]:
        node = self._one(table, "table")
        return map(node.row, range(min(node.get("Table", "NRows"), limit)))

    def rows(self, table: Name, limit: int = 30) -> list[list[str]]:
        """The texts of a table's first rows. A method reads "Class.name  package"."""
        return self.wait(lambda: [[cell.name for cell in row] for row in self._cells(table, limit)],
                         f"rows in {table!r}")

    def cell(self, table: Name, text: str, limit: int = 100) -> Node:
        """The first cell that contains the text."""
        return self.wait(lambda: next((cell for row in self._cells(table, limit) for cell in row
                                       if text in cell.name), None), f"{text!r} in {table!r}")

    def fits(self, table: Name) -> None:
        """Waits until its columns fill the table, and none lies beyond it."""
        def ends_together() -> bool:
            boxes = self.box(self._one(table, "table")), self.box(next(self._cells(table, 1))[-1])
            return abs(boxes[0][0] + boxes[0][2] - boxes[1][0] - boxes[1][2]) < 8
        self.wait(lambda: self.rows(table, 1) and ends_together(), f"{table!r} to fit")

    def selected(self, table: Name) -> list[str]:
        def read() -> list[str]:
            node = self._one(table, "table")
            return [cell.name for cell in node.row(node.call("Table.GetSelectedRows")[0])]
        return self.wait(read, f"a selection in {table!r}")

    def unnamed_controls(self) -> list[str]:
        return self.wait(lambda: [[f"{node.role} at {self.box(node)}" for node in self._root.walk()
                                   if node.role not in LAYOUT and not node.name]])[0]

    def _xdotool(self, *arguments: object) -> None:
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True,
                       timeout=PATIENCE)

    def box(self, node: Node) -> tuple[int, int, int, int]:
        """Left, top, width and height, in the screen's own pixels."""
        left, top, width, height = (self.scale * length
                                    for length in node.call("Component.GetExtents", "u", 0))
        return left, top, width, height

    def point(self, target: Name | Node, role: str | None = None,
              at: tuple[float, float] = (0.5, 0.5)) -> None:
        """Moves the pointer to a fraction of a widget's size, once that is enabled and at rest."""
        boxes = [(0, 0, 0, 0)]

        def is_ready() -> bool:
            node = target if isinstance(target, Node) else self._one(target, role)
            boxes.append(self.box(node))
            return boxes[-1] == boxes[-2] and boxes[-1][2] > 1 and node.has("sensitive")

        self.wait(is_ready, f"{role or 'a widget'} {target!r}")
        left, top, width, height = boxes[-1]
        self._xdotool("mousemove", int(left + width * at[0]), int(top + height * at[1]))

    def click(self, target: Name | Node, role: str | None = None, button: int = 1,
              times: int = 1, at: tuple[float, float] = (0.5, 0.5)) -> None:
        self.point(target, role, at)
        self._xdotool("click", "--repeat", times, "--delay", 20, button)

    def pick_jvm(self, pid: int) -> None:
        """Clicks on it in a list of JVMs, whose rows stay in place once the pointer is on them."""
        row = self.find(re.compile(rf"^Process {pid}\b"), "label")
        self.point(row)
        self.click(row)

    def sort(self, table: Name, title: str) -> None:
        """Clicks on a column's header."""
        def header() -> Node | None:
            node = self._one(table, "table")
            headers = (Node(self._bus, *node.call("Table.GetColumnHeader", "i", column))
                       for column in range(node.get("Table", "NColumns")))
            return next((each for each in headers if each.name == title), None)
        self.click(self.wait(header, f"the column {title!r}"))

    def drag(self, target: Name | Node, start: float, end: float) -> None:
        """Drags across a chart, between two fractions of its width."""
        self.point(target, at=(start, 0.3))
        self._xdotool("mousedown", 1)
        self.point(target, at=(end, 0.3))
        self._xdotool("mouseup", 1)

    def turn_wheel(self, key: str, button: int, times: int) -> None:
        """With a key held down, 30 steps a second. Button 4 is up and 5 is down."""
        self._xdotool("keydown", key, "click", "--repeat", times, "--delay", 33, button,
                      "keyup", key)

    def page(self, *tabs: str) -> None:
        """Turns to a page, and to a tab within it: page("CPU", "Methods")."""
        for tab in tabs:
            self.click(tab, "page tab")
            self.wait(lambda: self._one(tab, "page tab").has("selected"), f"the page {tab}")

    def tour(self, within: Node | None = None) -> Iterator[str]:
        """Turns to every page and to every tab within it, and gives the path of each."""
        tabs = self.wait(lambda: [next(self._all(None, "page tab list", within), None)])[0]
        for tab in self.tabs(tabs) if tabs else []:
            self.click(tab)
            self.wait(lambda: tab.has("selected"), f"the page {tab.name}")
            # A split pane shows its halves only once it is laid out.
            self.wait(lambda: any(node.role not in {"filler", "panel", "split pane"}
                                  for node in tab.walk()), f"the content of {tab.name}")
            yield from [tab.name] if not self.shows(None, "page tab list", tab) else (
                f"{tab.name}/{inner}" for inner in self.tour(tab))

    def tabs(self, row: Node) -> list[Node]:
        return [tab for tab in row.children() if tab.has("showing")]

    def menu(self, menu: str, item: Name) -> None:
        self.click(menu, "menu")
        self.click(self.find(item, within=self.find(menu, "menu")))

    def context_menu(self, target: Name | Node, item: Name,
                     at: tuple[float, float] = (0.5, 0.5)) -> None:
        self.click(target, button=3, at=at)
        self.click(item, "menu item")

    def press(self, *keys: str) -> None:
        """Keys as xdotool names them: "ctrl+f", "Return"."""
        self._xdotool("key", *keys)

    def type(self, text: str) -> None:
        self._xdotool("type", "--delay", 2, "--", text)

    def fill(self, entry: Name, text: str) -> None:
        self.wait(lambda: self._one(entry, "text").call("EditableText.SetTextContents", "s", text),
                  f"the entry {entry!r}")

    def choose(self, combo: Name, item: Name) -> None:
        """Picks an item of a drop-down list."""
        def pick() -> bool:
            node = self._one(combo, "combo box")
            return any(_matches(item, each.name) and node.call("Selection.SelectChild", "i", index)
                       for index, each in enumerate(node.children()[0].children()))
        self.wait(pick, f"{item!r} in {combo!r}")

    def choose_file(self, path: Path) -> None:
        """Answers the file chooser."""
        chooser = self.find(None, "file chooser")
        self.wait(lambda: chooser.has("active"), "the file chooser")
        if not any(self._all(None, "text", chooser)):
            self.press("ctrl+l")
        entry = self.find(None, "text", chooser)
        entry.call("EditableText.SetTextContents", "s", str(path))

        def accept() -> bool:
            if not any(self._all(None, "file chooser")):
                return True
            entry.call("Action.DoAction", "i", 0)
            time.sleep(0.2)
            return False
        self.wait(accept, "the file chooser to close")

    def grab(self) -> Image.Image:
        return ImageGrab.grab(xdisplay=self.display)

    def screenshot(self, name: str | Path) -> Path:
        """Saves the screen, once it is still, to a path or to build/screenshots/NAME.png."""
        path = name if isinstance(name, Path) else BUILD / "screenshots" / f"{name}.png"
        path.parent.mkdir(parents=True, exist_ok=True)
        picture = self.grab()
        for _ in range(10):
            time.sleep(0.1)
            before, picture = picture, self.grab()
            if picture.tobytes() == before.tobytes():
                break
        picture.save(path, optimize=isinstance(name, Path))
        return path

    def illustrate(self, name: str) -> None:
        """Saves docs/images/NAME.png, with the pointer out of the way."""
        self._xdotool("mousemove", 0, 0)
        self.screenshot(ROOT / "docs" / "images" / f"{name}.png")

    def close(self) -> None:
        died = self.process.poll()
        self.process.terminate()
        self.process.wait(PATIENCE)
        assert died in (None, 0, -signal.SIGTERM), \
            f"The viewer ended with {died}:\n{self._log.read_text()}"
        self._check_log()
