"""How everything is timed: rivals take turns, answers are compared first, and the median round counts."""

import gc
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

ROUNDS = 21
SECONDS_PER_COMPARISON = 4


@dataclass(frozen=True)
class Entrant:
    """One way to do some work. Only `run(state, calls)` is timed, on a state fresh from `prepare`."""

    name: str
    prepare: Callable[[], Any]
    run: Callable[[Any, int], Any]
    calls: int
    # Turns the state and the result of `run` into something that a rival's can be compared with.
    answer: Callable[[Any, Any], object] = lambda state, result: result
    # The same calls as `run` makes, for checking, where keeping their results would distort the time.
    collect: Callable[[Any, int], Any] | None = None

    def outcome(self, calls: int) -> object:
        state = self.prepare()
        return self.answer(state, (self.collect or self.run)(state, calls))

    def seconds_per_call(self) -> float:
        state = self.prepare()
        gc.disable()
        try:
            began = time.perf_counter()
            self.run(state, self.calls)
            return (time.perf_counter() - began) / self.calls
        finally:
            gc.enable()


@dataclass(frozen=True)
class Comparison:
    work: str
    ours: Entrant
    rival: Entrant
    # The least speed-up aimed for, as the rival's time over ours: 1 / 3 is "within 3 times".
    target: float | None = None
    # Herring's right answer, where the rival answers another question.
    expected: Callable[[], object] | None = None

    def race(self) -> tuple[float, float]:
        """Our seconds per call and the rival's, from the round with the median ratio."""
        calls = self.ours.calls  # a slow rival is timed on fewer, but checks them all
        if self.ours.outcome(calls) != (self.expected() if self.expected else self.rival.outcome(calls)):
            raise SystemExit(f"{self.work}: herring and {self.rival.name} give different answers")
        rounds: list[tuple[float, float]] = []
        deadline = time.perf_counter() + SECONDS_PER_COMPARISON
        while len(rounds) < 3 or (len(rounds) < ROUNDS and time.perf_counter() < deadline):
            rounds.append((self.ours.seconds_per_call(), self.rival.seconds_per_call()))
        return sorted(rounds, key=lambda times: times[1] / times[0])[(len(rounds) - 1) // 2]


@dataclass(frozen=True)
class Footprint:
    state: str
    bytes_per_element: float
    target: float | None = None


@dataclass(frozen=True)
class Scaling:
    """A call to time at each size, beside the cost that the manual gives it."""

    work: str
    cost: str
    entrant: Entrant
    # Works out the entrant's answer for that many calls by other means, to check it before it is timed.
    expected: Callable[[int], object]


def draws(count: int, below: int, seed: int) -> list[int]:
    rng = Random(seed)
    return [rng.randrange(below) for _ in range(count)]


def spans(count: int, size: int, seed: int) -> list[tuple[int, int]]:
    """Random ranges that are not empty."""
    ends = zip(draws(count, size, seed), draws(count, size, seed + 1), strict=True)
    return [(min(pair), max(pair) + 1) for pair in ends]


def calling(name: str, prepare: Callable[[], Callable[..., Any]], *columns: Sequence[Any]) -> Entrant:
    """Calls what `prepare` returns from a Python loop, with one argument from each of 2 or 3 columns."""

    def run(call: Callable[..., Any], calls: int) -> None:
        rows = islice(zip(*columns, strict=True), calls)
        if len(columns) == 2:
            for first, second in rows:
                call(first, second)
        else:
            for first, second, third in rows:
                call(first, second, third)

    def collect(call: Callable[..., Any], calls: int) -> list[Any]:
        return list(islice(map(call, *columns), calls))

    return Entrant(name, prepare, run, len(columns[0]), collect=collect)
