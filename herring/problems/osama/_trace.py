"""Osama-utiful Components, step by step."""

from collections.abc import Iterator

from herring.problems._generating import Row
from herring.problems._problem import Case, Scene, abridged, spaced
from herring.problems.osama._coding import EDGE
from herring.problems.osama._naive import Graph


def words(query: Row) -> str:
    kind, *_, u, other = query
    if kind == EDGE:
        return f"add the edge between {u} and {other}"
    return f"the runs in the component of {u} after query {other}"


def trace(case: Case) -> Iterator[tuple[Scene, int | None]]:
    graph = Graph(case.start)
    labels = {vertex: f"{vertex}: {value}" for vertex, value in enumerate(case.start, 1)}
    edges: list[tuple[int, int]] = []
    yield Scene(f"values {spaced(case.start)}; {_components(graph)}", "", labels, [], set()), None
    for number, (kind, first, second, x, u, other) in enumerate(case.queries, 1):
        answer = graph.apply(kind, first, second, x)
        text, touched = _components(graph), [u, other]
        if kind == EDGE:
            edges = [*edges, (u, other)]
            excerpt = f"their component is {{{abridged(graph.component(u, number))}}}"
        else:
            touched = graph.component(u, other)
            values = sorted({case.start[vertex - 1] for vertex in touched})
            text += f"; it was {{{spaced(touched)}}}, with the values {spaced(values)}"
            excerpt = f"it was {{{abridged(touched)}}}, with the values {abridged(values)}"
        yield Scene(text, excerpt, labels, edges, set(touched)), answer


def _components(graph: Graph) -> str:
    members: dict[int, list[int]] = {}
    for vertex, label in enumerate(graph.labels_after[-1], 1):
        members.setdefault(label, []).append(vertex)
    return "components " + " ".join(f"{{{spaced(vertices)}}}" for vertices in members.values())
