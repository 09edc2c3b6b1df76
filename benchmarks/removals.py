"""Removing an edge from a giant component: against networkit and NetworkX."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from benchmarks.measure import Comparison, Entrant
from herring import Components

Rows = list[tuple[int, int, Any]]


def random_graph(size: int) -> tuple[Any, Any, Any]:
    """With no loops or repeated pairs, since the rivals would treat those otherwise."""
    rng = np.random.default_rng(1)
    us, vs = np.sort(rng.integers(size, size=(2, 4 * size)), axis=0)
    us, vs = np.divmod(rng.permutation(np.unique((us * size + vs)[us != vs])), size)
    return us, vs, rng.random(len(us))


def grid(size: int) -> tuple[Any, Any]:
    width = int(size**0.5)
    cells = np.arange(width * width).reshape(width, width)
    return np.append(cells[:, :-1], cells[:-1]), np.append(cells[:, 1:], cells[1:])


def roads(size: int) -> tuple[Any, Any, None]:
    """A grid that keeps 65 in 100 of its streets, for a mean degree of 2.6."""
    us, vs = grid(size)
    kept = np.random.default_rng(1).random(len(us)) < 0.65
    return us[kept], vs[kept], None


def weighted_roads(size: int) -> tuple[Any, Any, Any]:
    us, vs, _ = roads(size)
    return us, vs, np.random.default_rng(3).random(len(us))


def random_tree(size: int) -> tuple[Any, Any, None]:
    """Aldous's uniform tree, which is about the square root of its size deep."""
    rng, later = np.random.default_rng(1), np.arange(1, size)
    names = rng.permutation(size)
    return names[later], names[np.minimum(later - 1, rng.integers(size, size=size - 1))], None


@dataclass(frozen=True)
class Job:
    """Rounds on one graph."""

    shape: Callable[[int], tuple[Any, Any, Any]]
    size: int
    play: Callable[[Any, Rows], list[Any]]
    calls: int

    @cache  # noqa: B019
    def data(self) -> tuple[tuple[Any, Any, Any], Rows]:
        """The columns, and a different edge for each round."""
        us, vs, weights = columns = self.shape(self.size)
        chosen = np.random.default_rng(2).permutation(len(us))[: self.calls]
        weights = [None] * len(chosen) if weights is None else weights[chosen].tolist()
        return columns, list(zip(us[chosen].tolist(), vs[chosen].tolist(), weights, strict=True))

    def entrant(
        self, name: str, build: Callable[..., Any], play: Callable[[Any, Rows], list[Any]], calls: int
    ) -> Entrant:
        columns, rows = self.data()
        return Entrant(
            name, lambda: build(self.size, *columns), lambda graph, count: play(graph, rows[:count]), calls
        )

    def ours(self, calls: int | None = None) -> Entrant:
        return self.entrant("herring", herring_graph, self.play, calls or self.calls)


def herring_graph(size: int, us: Any, vs: Any, weights: Any) -> Any:
    """Each side builds its indexes before the clock starts."""
    graph = Components(us, vs, weights, keys=np.arange(size))
    graph.path(us[0], vs[0])
    return graph


def herring_rounds(graph: Any, rows: Rows) -> list[bool]:
    answers = []
    for u, v, weight in rows:
        graph.remove_edge(u, v)
        answers.append(graph.connected(u, v))
        graph.add_edge(u, v, weight)
    return answers


def networkit_graph(size: int, us: Any, vs: Any, _: Any) -> Any:
    import networkit

    graph = networkit.Graph(size)
    graph.addEdges((us.astype(np.uint64), vs.astype(np.uint64)))
    components = networkit.components.DynConnectedComponents(graph)
    components.run()
    return graph, components


def networkit_rounds(state: Any, rows: Rows) -> list[bool]:
    from networkit.dynamics import GraphEvent, GraphEventType

    (graph, components), answers = state, []
    for u, v, _ in rows:
        graph.removeEdge(u, v)
        components.update(GraphEvent(GraphEventType.EDGE_REMOVAL, u, v, 1))
        answers.append(components.componentOfNode(u) == components.componentOfNode(v))
        graph.addEdge(u, v)
        components.update(GraphEvent(GraphEventType.EDGE_ADDITION, u, v, 1))
    return answers


def networkx_graph(_size: int, us: Any, vs: Any, _: Any) -> Any:
    import networkx

    return networkx.Graph(zip(us.tolist(), vs.tolist(), strict=True))


def networkx_rounds(graph: Any, rows: Rows) -> list[bool]:
    from networkx import has_path

    answers = []
    for u, v, _ in rows:
        graph.remove_edge(u, v)
        answers.append(has_path(graph, u, v))
        graph.add_edge(u, v)
    return answers


def comparisons(size: int) -> Iterator[Comparison]:
    job = Job(random_graph, size, herring_rounds, 5000)
    rival = job.entrant("networkit", networkit_graph, networkit_rounds, 1000)
    yield Comparison("a round in a giant random graph, with weights", job.ours(), rival, 5)
    job = Job(roads, size // 10, herring_rounds, size // 10)
    rival = job.entrant("NetworkX", networkx_graph, networkx_rounds, job.calls)
    yield Comparison("a round in a road-like graph of n / 10 keys", job.ours(), rival, 5)
    job = Job(weighted_roads, size // 10, herring_rounds, size // 50)
    rival = job.entrant("NetworkX", networkx_graph, networkx_rounds, job.calls)
    yield Comparison("the same with weights", job.ours(), rival)
