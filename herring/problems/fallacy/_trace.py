"""The Red Herring Fallacy, step by step."""

from collections.abc import Iterator

from herring.problems._generating import Row
from herring.problems._problem import Case, Scene, abridged, spaced
from herring.problems.fallacy._generators import ASK, HOIST
from herring.problems.fallacy._naive import Tree


def words(query: Row) -> str:
    kind, first, second, *rest = query
    if kind == ASK:
        return f"the lowest common ancestor of {first} and {second}"
    return f"hoist {first}..{second}" if kind == HOIST else f"shift {first}..{second} by {rest[0]}"


def trace(case: Case, simultaneous: bool = False) -> Iterator[tuple[Scene, int | None]]:
    tree = Tree(case.start, simultaneous)
    yield _scene(tree, "", set()), None
    for query in case.queries:
        kind, first, second = query[:3]
        answer = tree.apply(*query)
        if answer is None:
            excerpt = f"a[{first}..{second}] = {abridged(tree.a[first : second + 1])}"
        else:
            excerpt = "paths up: " + " and ".join(_climb(tree, node, answer) for node in (first, second))
        yield _scene(tree, excerpt, {first, second} if kind == ASK else set(range(first, second + 1))), answer


def _climb(tree: Tree, node: int, top: int) -> str:
    path = [node]
    while path[-1] != top:
        path.append(tree.a[path[-1]])
    return abridged(path)


def _scene(tree: Tree, excerpt: str, touched: set[int]) -> Scene:
    nodes = range(1, len(tree.a))
    edges = [(tree.a[node], node) for node in nodes[1:]]
    return Scene(f"a = {spaced(tree.a[1:])}", excerpt, {node: str(node) for node in nodes}, edges, touched)
