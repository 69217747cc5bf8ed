import contextlib

import pytest

from harness.viewer import Viewer


@pytest.fixture
def viewer(tmp_path):
    """Opens the window, with the arguments and options of Viewer()."""
    with contextlib.ExitStack() as windows:
        yield lambda *arguments, **options: windows.enter_context(
            contextlib.closing(Viewer(tmp_path, *arguments, **options)))
