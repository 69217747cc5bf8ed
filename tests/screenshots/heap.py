"""The pictures of docs/heap.md."""

import tempfile
from pathlib import Path

from harness.product import sonde


def take_heap(tomcat, viewer):
    server = tomcat(agent="name=Tomcat shop")
    server.get("/products")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "shop.sonde"
        sonde("snapshot", server.pid, "--kind", "memory", "-o", path)
        window = viewer(path, "--page", "memory")
        window.click(window.cell("Classes", "HashMap$Node"))
        window.page("Paths from Roots")
        window.rows("Paths from Roots")
        window.illustrate("classes")

        window.page("Treemap")
        window.description("Treemap", "Largest")
        window.click("Treemap", "drawing area", at=(0.05, 0.08))
        window.rows("Contents")
        window.illustrate("treemap")
