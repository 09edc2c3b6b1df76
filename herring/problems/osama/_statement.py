"""Osama-utiful Components' inputs: their bounds, their form, and how to make one smaller."""

from collections.abc import Iterator
from itertools import pairwise

from herring.problems._generating import Row
from herring.problems._problem import STATEMENT_SIZE, Case, Problem, Scene, integers, renumbered
from herring.problems._reader import Reader
from herring.problems.osama import _trace
from herring.problems.osama.__main__ import _SOLVER
from herring.problems.osama._coding import ASK, EDGE, Coder, encoded
from herring.problems.osama._generators import SHAPES


class Osama(Problem):
    solver, shapes, smallest_size, ask = _SOLVER, SHAPES, 1, ASK
    seconds, megabytes = 4, 1024

    def check(self, reader: Reader) -> None:
        n, q = reader.integer("n", 1, STATEMENT_SIZE), reader.integer("q", 1, 2 * STATEMENT_SIZE)
        for vertex in range(1, n + 1):
            reader.integer("a", 1, n, vertex)
        for reader.query in range(1, q + 1):
            kind = reader.integer("the query type", EDGE, ASK)
            reader.integer("u'", 1, n)
            reader.integer("v'" if kind == EDGE else "t'", 1, n)
            reader.integer("x", 0, reader.query - 1)

    def parse(self, reader: Reader) -> list[Case]:
        n, q = integers(reader, 2)
        coder = Coder(values := integers(reader, n))
        return [Case(values, [coder.decode(*integers(reader, 4)) for _ in range(q)])]

    def rows(self, cases: list[Case]) -> Iterator[Row]:
        (case,) = cases
        yield from ([len(case.start), len(case.queries)], case.start)
        yield from map(self.written, case.queries)

    def words(self, query: Row) -> str:
        return _trace.words(query)

    def written(self, query: Row) -> Row:
        return query[:4]

    def decoding(self, case: Case, number: int) -> Iterator[str]:
        coder = Coder(case.start)
        for query in case.queries[: number - 1]:
            coder.decode(*self.written(query))
        return coder.working(*self.written(case.queries[number - 1]))

    def trace(self, case: Case, **flags: bool) -> Iterator[tuple[Scene, int | None]]:
        return _trace.trace(case)

    def without_queries(self, case: Case, start: int, stop: int) -> Case:
        queries: list[Row] = []
        for kind, first, second, x, u, other in case.queries[:start] + case.queries[stop:]:
            source = 0 if start < x <= stop else renumbered(x, start, stop)
            meant = other if kind == EDGE else max(1, renumbered(other, start, stop))
            queries.append([kind, first, second, source, u, meant])
        return _encoded_case(case.start, queries)

    def without_nodes(self, case: Case, start: int, stop: int) -> Case:
        values = case.start[:start] + case.start[stop:]
        if not values:
            return case
        queries: list[Row] = []
        for *written, u, other in case.queries:
            meant = max(1, renumbered(other, start, stop)) if written[0] == EDGE else other
            queries.append([*written, max(1, renumbered(u, start, stop)), meant])
        return _encoded_case(_packed(values) if max(values) > len(values) else values, queries)

    def plainer(self, case: Case) -> Iterator[Case]:
        yield _encoded_case(case.start, [[*query[:3], 0, *query[4:]] for query in case.queries])
        yield _encoded_case(_packed(case.start), case.queries)


def _encoded_case(values: list[int], queries: list[Row]) -> Case:
    return Case(values, list(encoded(values, queries)))


def _packed(values: list[int]) -> list[int]:
    """Values within 1..n that form the same runs, as far as there is room."""
    ordered = sorted(set(values))
    packed = {ordered[0]: 1}
    for lower, value in pairwise(ordered):
        packed[value] = min(len(values), packed[lower] + min(2, value - lower))
    return [packed[value] for value in values]


PROBLEM = Osama()
