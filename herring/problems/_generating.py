"""What the problems' generators share: stable random numbers, and a table of named shapes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from random import Random
from typing import TypeVar

Row = Sequence[int]


class Dice:
    """Draws from the generator's raw bits, because `randint` and `sample` may change between Pythons."""

    def __init__(self, seed: int) -> None:
        self._bits = Random(seed).getrandbits

    def between(self, low: int, high: int) -> int:
        count = high - low + 1
        if count < 1:
            raise ValueError(f"no integer lies between {low} and {high}")
        width = count.bit_length()
        while (drawn := self._bits(width)) >= count:
            pass
        return low + drawn

    def one_in(self, count: int) -> bool:
        return self.between(1, count) == 1

    def extreme(self, low: int, high: int) -> int:
        """An end of `low..high` or its neighbour, two times in three."""
        choice = self.between(0, 5)
        if choice > 3:
            return self.between(low, high)
        return max(low, min(high, (low, low + 1, high - 1, high)[choice]))

    def span(self, low: int, high: int, longest: int | None = None) -> tuple[int, int]:
        """The two ends of a range within `low..high`."""
        first = self.between(low, high)
        if longest is not None:
            return first, min(high, first + self.between(0, longest - 1))
        second = self.between(low, high)
        return min(first, second), max(first, second)

    def sample(self, low: int, high: int, count: int) -> list[int]:
        """`count` different integers from `low..high`, in random order."""
        pool, drawn = list(range(low, high + 1)), []
        for _ in range(count):
            index = self.between(0, len(pool) - 1)
            drawn.append(pool[index])
            pool[index] = pool[-1]
            pool.pop()
        return drawn


Generator = Callable[[Dice, int], Iterator[Row]]
AnyGenerator = TypeVar("AnyGenerator", bound=Generator)


@dataclass(frozen=True)
class Shape:
    description: str
    rows: Generator
    # At the smallest size it reaches a lower bound of the statement.
    is_minimal: bool

    def generate(self, size: int, seed: int) -> bytes:
        return render(self.rows(Dice(seed), size))


class Shapes(dict[str, Shape]):
    """A problem's shapes by name, in the order of their definitions: varied, at the bounds, and hostile.

    `stress` keeps that order at full size, so that a time-out does not hide a failure at a bound.
    """

    def add(self, description: str, *, is_minimal: bool = False) -> Callable[[AnyGenerator], AnyGenerator]:
        def register(rows: AnyGenerator) -> AnyGenerator:
            self[rows.__name__.replace("_", "-")] = Shape(description, rows, is_minimal)
            return rows

        return register


def render(rows: Iterable[Row]) -> bytes:
    template = cache(lambda length: b" ".join([b"%d"] * length) + b"\n")
    return b"".join([template(len(row)) % tuple(row) for row in rows])


def generate(problem: str, shape: str, size: int = 100_000, seed: int = 1) -> bytes:
    """An input. Unlike `herring gen`, this takes sizes past the statement's largest."""
    shapes: Shapes = import_module(f"herring.problems.{problem}._generators").SHAPES
    return shapes[shape].generate(size, seed)
