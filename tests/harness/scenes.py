"""Drives the workloads that play scenes on request."""

from typing import Any
from collections.abc import Callable

from pytest import approx

from harness.java import Jvm
from harness.product import Row, report, sonde

SECOND = 1_000_000_000


def play(jvm: Jvm, scene: str) -> str:
    """Returns the scene's answer."""
    jvm.send(scene)
    return jvm.expect("done").removeprefix("done").strip()


def rows_by(column: str, source: object, view: str, *arguments: object) -> dict[Any, Row]:
    return {row[column]: row for row in report(source, view, *arguments)}


def in_a_few_tries(check: Callable[[], None]) -> None:
    """For figures that sampling can miss when the machine keeps the agent from running."""
    for _ in range(5):
        try:
            return check()
        except (AssertionError, LookupError):
            continue
    return check()


def check_wait(jvm: Jvm, scene: str, lock: str, culprit: str) -> None:
    """Plays a scene of the workload Locks, in which one thread waits for another."""

    def check() -> None:
        sonde("reset", jvm.pid)
        waited = approx(int(play(jvm, scene)), rel=0.05)
        mine = ["--waiter", f"{scene}-waiter"]
        assert report(jvm.pid, "locks", *mine)[0] == {
            "class": lock, "waiter": f"{scene}-waiter", "owner": f"{scene}-owner",
            "wait_ns": waited, "count": 1,
        }
        stacks = report(jvm.pid, "lock-stacks", *mine)
        assert stacks[0]["method"].endswith(".guard")
        assert sum(row["wait_ns"] for row in stacks if culprit in row["owner_stack"]) == waited
        blamed = rows_by("method", jvm.pid, "methods", "--measure", "blame")
        assert blamed[culprit]["time_ns"] == waited

    in_a_few_tries(check)
