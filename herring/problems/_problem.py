"""What the `herring` command needs to know about a problem."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import import_module

from herring.problems._entry import Solver
from herring.problems._generating import Row, Shapes
from herring.problems._reader import Reader

STATEMENT_SIZE = 100_000
MOST_LISTED = 12


@dataclass(frozen=True)
class Case:
    # The parents or the values that the queries start from.
    start: list[int]
    queries: list[Row]


@dataclass(frozen=True)
class Scene:
    """A state: in words, and as a graph of labelled nodes with the ones that the query touched."""

    text: str
    # Only what the query touched, in a line or so, for a state that is too long to repeat.
    excerpt: str
    labels: dict[int, str]
    edges: list[tuple[int, int]]
    touched: set[int]


class Problem(ABC):
    solver: Solver
    shapes: Shapes
    smallest_size: int
    # The statement's limits.
    seconds: int
    megabytes: int
    # The first integer of a query that prints an answer.
    ask: int

    @abstractmethod
    def check(self, reader: Reader) -> None:
        """Reads up to the last query, and raises `InputError` for anything past the statement's bounds."""

    def check_whole(self, source: Callable[[int], bytes]) -> None:
        self.check(reader := Reader(source))
        reader.finish()

    @abstractmethod
    def parse(self, reader: Reader) -> list[Case]:
        """For an input that the solver accepts."""

    @abstractmethod
    def rows(self, cases: list[Case]) -> Iterator[Row]:
        """The lines of the input again."""

    @abstractmethod
    def words(self, query: Row) -> str:
        """What a query means."""

    def written(self, query: Row) -> Row:
        """A query as the input has it."""
        return query

    def decoding(self, case: Case, number: int) -> Iterator[str]:
        """How the query with this number, from 1, gets its arguments, if they are encoded."""
        yield from ()

    @abstractmethod
    def trace(self, case: Case, **flags: bool) -> Iterator[tuple[Scene, int | None]]:
        """The state at the start, and then the state and the answer after each query."""

    @abstractmethod
    def without_queries(self, case: Case, start: int, stop: int) -> Case:
        """A valid case that lacks `queries[start:stop]`, which is not all of them."""

    def without_nodes(self, case: Case, start: int, stop: int) -> Case:
        """A valid case that lacks `start[start:stop]`, or the same case if it cannot."""
        return case

    @abstractmethod
    def plainer(self, case: Case) -> Iterator[Case]:
        """Valid cases of the same size with simpler numbers."""


def load(name: str) -> Problem:
    problem: Problem = import_module(f"herring.problems.{name}._statement").PROBLEM
    return problem


def up_to(cases: list[Case], index: int, number: int) -> list[Case]:
    """The input that ends with this query, counted from 1, of `cases[index]`."""
    return [*cases[:index], Case(cases[index].start, cases[index].queries[:number])]


def integers(reader: Reader, count: int) -> list[int]:
    return [reader.integer("an integer", -(2**63), 2**63 - 1) for _ in range(count)]


def renumbered(number: int, start: int, stop: int) -> int:
    """A number that counts from 1, once items[start:stop] are gone. Theirs becomes the last one before."""
    return number - (stop - start) if number > stop else min(number, start)


def spaced(numbers: Row) -> str:
    return " ".join(map(str, numbers))


def abridged(numbers: Row) -> str:
    if len(numbers) <= MOST_LISTED:
        return spaced(numbers)
    half = MOST_LISTED // 2
    return f"{spaced(numbers[:half])} [{len(numbers) - 2 * half} more] {spaced(numbers[-half:])}"
