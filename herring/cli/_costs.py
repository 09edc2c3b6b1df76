"""The most time and memory that the user's program took, beside the statement's limits."""

from collections.abc import Iterator
from math import ceil

from herring.cli._watching import Ending, Run
from herring.problems._problem import Problem

# A peak below this may be the launcher's own.
LEAST_MEGABYTES = 20


class Costs:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._runs: list[tuple[Run, str]] = []

    def add(self, run: Run, origin: str) -> None:
        """Only the slowest run and the largest are kept, in that order."""
        runs = [*self._runs, (run, origin)]
        self._runs = [
            max(runs, key=lambda each: each[0].seconds),
            max(runs, key=lambda each: each[0].peak_bytes or 0),
        ]

    def lines(self) -> Iterator[str]:
        (slowest, slowest_origin), (largest, largest_origin) = self._runs
        seconds = ceil(slowest.seconds * 100) / 100
        stopped = "" if slowest.ending is Ending.EXITED else "stopped after "
        excess = _excess(seconds, self._problem.seconds, "s")
        yield f"Slowest run: {stopped}{seconds:.2f} s, on {slowest_origin}.{excess}"
        if largest.peak_bytes is None:
            return
        megabytes = ceil(largest.peak_bytes / 2**20)
        if megabytes < LEAST_MEGABYTES:
            yield f"Peak memory: under {LEAST_MEGABYTES} MB."
        else:
            excess = _excess(megabytes, self._problem.megabytes, "MB")
            yield f"Peak memory: {megabytes} MB, on {largest_origin}.{excess}"


def _excess(used: float, limit: int, unit: str) -> str:
    return f" That is over the statement's limit of {limit} {unit}." if used > limit else ""
