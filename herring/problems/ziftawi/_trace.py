"""Ziftawi's Tree, step by step."""

from collections.abc import Iterator

from herring.problems._generating import Row
from herring.problems._problem import Case, Scene, abridged, spaced
from herring.problems.ziftawi._generators import ADD, REVERSE
from herring.problems.ziftawi._naive import Tree


def words(query: Row) -> str:
    if query[0] == ADD:
        return f"add a child with the value {query[2]} under node {query[1]}"
    if query[0] == REVERSE:
        return f"reverse the values at positions {query[1]}..{query[2]}"
    return f"the value of node {query[1]}"


def trace(case: Case) -> Iterator[tuple[Scene, int | None]]:
    tree = Tree(case.start[0])
    yield _scene(tree, []), None
    for query in case.queries:
        answer = tree.apply(*query)
        touched = [len(tree.values) if query[0] == ADD else query[1]]
        yield _scene(tree, tree.order()[query[1] - 1 : query[2]] if query[0] == REVERSE else touched), answer


def _scene(tree: Tree, touched: list[int]) -> Scene:
    order = tree.order()
    excerpt = ""
    if len(touched) > 1:
        excerpt = f"nodes {abridged(touched)}; values {abridged([tree.values[node] for node in touched])}"
    elif touched:
        (node,) = touched
        excerpt = f"node {node} is at position {order.index(node) + 1}, with the value {tree.values[node]}"
    return Scene(
        f"order {spaced(order)}; values {spaced([tree.values[node] for node in order])}",
        excerpt,
        {node: f"{node}: {tree.values[node]}" for node in order},
        [(node, child) for node in order for child in tree.children[node]],
        set(touched),
    )
