"""The Red Herring Fallacy's inputs: their bounds, their form, and how to make one smaller."""

from collections.abc import Iterator

from herring.problems._generating import Row
from herring.problems._problem import STATEMENT_SIZE, Case, Problem, Scene, integers, renumbered
from herring.problems._reader import Reader
from herring.problems.fallacy import _trace
from herring.problems.fallacy.__main__ import _SOLVER
from herring.problems.fallacy._generators import ASK, HOIST, MOST_CASES, SHAPES, SHIFT


class Fallacy(Problem):
    solver, shapes, smallest_size, ask = _SOLVER, SHAPES, 2, ASK
    seconds, megabytes = 1, 1024

    def check(self, reader: Reader) -> None:
        cases, totals = reader.integer("the number of cases", 1, MOST_CASES), {"n": 0, "q": 0}

        def count(name: str, least: int) -> int:
            value = reader.integer(name, least, STATEMENT_SIZE)
            totals[name] += value
            if totals[name] > STATEMENT_SIZE:
                raise reader.error(f"{name} adds up to {totals[name]}, but must be at most {STATEMENT_SIZE}")
            return value

        for case in range(1, cases + 1):
            reader.case, reader.query = case if cases > 1 else 0, 0
            n, q = count("n", 2), count("q", 1)
            reader.integer("a", -1, -1, 1)
            for node in range(2, n + 1):
                reader.integer("a", 1, node - 1, node)
            for reader.query in range(1, q + 1):
                _check_query(reader, n)

    def parse(self, reader: Reader) -> list[Case]:
        cases = []
        for _ in range(*integers(reader, 1)):
            n, q = integers(reader, 2)
            cases.append(case := Case(integers(reader, n), []))
            for _ in range(q):
                query = integers(reader, 3)
                case.queries.append(query + integers(reader, query[0] == SHIFT))
        return cases

    def rows(self, cases: list[Case]) -> Iterator[Row]:
        yield [len(cases)]
        for case in cases:
            yield from ([len(case.start), len(case.queries)], case.start, *case.queries)

    def words(self, query: Row) -> str:
        return _trace.words(query)

    def trace(self, case: Case, **flags: bool) -> Iterator[tuple[Scene, int | None]]:
        return _trace.trace(case, **flags)

    def without_queries(self, case: Case, start: int, stop: int) -> Case:
        return Case(case.start, case.queries[:start] + case.queries[stop:])

    def without_nodes(self, case: Case, start: int, stop: int) -> Case:
        """Children of the nodes that go move up to the nearest ancestor that stays."""
        start = max(start, 1)
        n = len(case.start) - (stop - start)
        if n < 2:
            return case
        kept = [-1, 1]  # by old number: the new one of the node, or of that ancestor
        for node, parent in enumerate(case.start[1:], 2):
            kept.append(kept[parent] if start < node <= stop else renumbered(node, start, stop))
        queries: list[Row] = []
        for kind, *ends in case.queries:
            first, second = (max(1 if kind == ASK else 2, renumbered(end, start, stop)) for end in ends[:2])
            queries.append([kind, first, second, *(min(x, n - 1) for x in ends[2:])])
        return Case([-1, *(kept[parent] for parent in case.start[1:start] + case.start[stop:])], queries)

    def plainer(self, case: Case) -> Iterator[Case]:
        yield Case(case.start, [[*query[:3], 1] if query[0] == SHIFT else query for query in case.queries])


def _check_query(reader: Reader, n: int) -> None:
    kind = reader.integer("the query type", HOIST, ASK)
    if kind == ASK:
        reader.integer("u", 1, n)
        reader.integer("v", 1, n)
    else:
        reader.integer("r", reader.integer("l", 2, n), n)
    if kind == SHIFT:
        reader.integer("x", 1, n - 1)


PROBLEM = Fallacy()
