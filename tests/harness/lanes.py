"""Finds things on the threads' timeline by their colours."""


from harness.viewer import Viewer

AREA = "Thread States"
BLOCKED = (0xE0, 0x55, 0x5B)
LANE_HEIGHT = 20


def click_longest_wait(window: Viewer, first_lane: int = 0) -> None:
    def find() -> tuple[float, float] | None:
        left, top, width, height = window.box(window.find(AREA))
        picture = window.grab().convert("RGB")
        best = (0, 0, 0)
        for y in range(LANE_HEIGHT * first_lane + 5, height, LANE_HEIGHT):
            run = 0
            for x in range(width):
                pixel = picture.getpixel((left + x, top + y))
                assert isinstance(pixel, tuple)
                run = run + 1 if all(abs(a - b) < 4 for a, b in zip(pixel, BLOCKED)) else 0
                best = max(best, (run, x - run // 2, y))
        return (best[1] / width, best[2] / height) if best[0] > 4 else None

    window.click(AREA, at=window.wait(find, "a blocked thread"))
