"""Ziftawi's Tree's inputs: their bounds, their form, and how to make one smaller."""

from collections.abc import Iterator
from itertools import count

from herring.problems._generating import Row
from herring.problems._problem import STATEMENT_SIZE, Case, Problem, Scene, integers
from herring.problems._reader import Reader
from herring.problems.ziftawi import _trace
from herring.problems.ziftawi.__main__ import _SOLVER
from herring.problems.ziftawi._generators import ADD, ASK, LARGEST_VALUE, REVERSE, SHAPES


class Ziftawi(Problem):
    solver, shapes, smallest_size, ask = _SOLVER, SHAPES, 1, ASK
    seconds, megabytes = 1, 256

    def check(self, reader: Reader) -> None:
        reader.integer("x", 1, LARGEST_VALUE)
        nodes = 1
        for reader.query in range(1, reader.integer("q", 1, STATEMENT_SIZE) + 1):  # noqa: B020
            kind = reader.integer("the query type", ADD, ASK)
            first = reader.integer("l" if kind == REVERSE else "u", 1, nodes)
            if kind == ADD:
                reader.integer("y", 1, LARGEST_VALUE)
                nodes += 1
            elif kind == REVERSE:
                reader.integer("r", first, nodes)

    def parse(self, reader: Reader) -> list[Case]:
        x, q = integers(reader, 2)
        case = Case([x], [])
        for _ in range(q):
            query = integers(reader, 2)
            case.queries.append(query + integers(reader, query[0] != ASK))
        return [case]

    def rows(self, cases: list[Case]) -> Iterator[Row]:
        (case,) = cases
        yield from ([*case.start, len(case.queries)], *case.queries)

    def words(self, query: Row) -> str:
        return _trace.words(query)

    def trace(self, case: Case, **flags: bool) -> Iterator[tuple[Scene, int | None]]:
        return _trace.trace(case)

    def without_queries(self, case: Case, start: int, stop: int) -> Case:
        """A node that is no longer added is replaced by its parent."""
        kept, nodes = [0, 1], 1
        queries: list[Row] = []
        for index, (kind, first, *rest) in enumerate(case.queries):
            stays = not start <= index < stop
            if kind == ADD:
                nodes += stays
                kept.append(nodes if stays else kept[first])
            if stays and kind == REVERSE:
                excess = max(0, rest[0] - nodes)
                queries.append([kind, max(1, first - excess), rest[0] - excess])
            elif stays:
                queries.append([kind, kept[first], *rest])
        return Case(case.start, queries)

    def plainer(self, case: Case) -> Iterator[Case]:
        values = (min(node, LARGEST_VALUE) for node in count(2))
        yield Case([1], [[*query[:2], next(values)] if query[0] == ADD else query for query in case.queries])


PROBLEM = Ziftawi()
