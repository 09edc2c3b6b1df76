"""A rooted tree with range edits of its parents, and lowest common ancestors."""

from herring._core.columns.column import listed
from herring._core.parents.parent_array import ParentArrayCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable
    from typing import Self, TypeVar

    _Label = TypeVar("_Label", bound=Hashable)

__all__ = ["SqrtParentArray"]

_SHOWN = 10


class SqrtParentArray(ParentArrayCore, Stored):
    """A tree given by its parents: `parents[0]` is -1, and `0 <= parents[v] < v` otherwise.

    Building takes O(n). `tree[v]` is the parent of `v`, in O(1) amortised. `tree[v] = p` moves `v` and its
    subtree under `p`, in O(sqrt n) amortised, or up to O(n) where moves are mixed with long shifts.

    >>> tree = SqrtParentArray([-1, 0, 1, 2, 2])
    >>> tree.lca(3, 4)
    2
    >>> tree.shift(4, 5, 1)
    >>> tree, tree.lca(3, 4)
    (SqrtParentArray([-1, 0, 1, 2, 1]), 1)
    """

    __slots__ = ("__weakref__",)
    _plain_copy = ParentArrayCore.copy

    def __repr__(self) -> str:
        parents = [str(self[node]) for node in range(min(len(self), _SHOWN))]
        if len(self) > _SHOWN:
            return f"<{type(self).__name__} of {len(self)} nodes: [{', '.join(parents)}, ...]>"
        return f"{type(self).__name__}([{', '.join(parents)}])"

    @classmethod
    def from_edges(
        cls, edges: "Iterable[tuple[_Label, _Label]]", root: "_Label"
    ) -> "tuple[Self, list[_Label]]":
        """A tree from undirected pairs of labels, and the label of each of its nodes. O(n).

        Nodes are numbered breadth-first, with neighbours in the order of their edges.

        >>> SqrtParentArray.from_edges([("b", "a"), ("c", "b"), ("a", "d")], root="a")
        (SqrtParentArray([-1, 0, 0, 1]), ['a', 'b', 'd', 'c'])
        """
        from herring._core.columns.ids import label as as_label

        neighbours, root = _neighbours(edges), as_label(root, "root", -1)
        if neighbours and root not in neighbours:
            raise ValueError(f"the root {root!r} is in no edge")
        labels, parents, numbers = [root], [-1], {root: 0}
        for node, label in enumerate(labels):
            for neighbour in neighbours.get(label, ()):
                if neighbour not in numbers:
                    numbers[neighbour] = len(labels)
                    labels.append(neighbour)
                    parents.append(node)
                elif numbers[neighbour] != parents[node]:
                    raise ValueError(f"the edge between {label!r} and {neighbour!r} closes a cycle")
        for label in neighbours:
            if label not in numbers:
                raise ValueError(f"{label!r} is not connected to the root {root!r}")
        return cls(parents), labels

    def to_dot(self, labels: "Iterable[object] | None" = None) -> str:
        """Graphviz source, with an arrow from each parent to its child. O(n).

        `labels` has one entry a node, to be shown in place of its number.
        """
        from herring._dot import digraph

        parents = list(self)
        return digraph(parents, None if labels is None else list(listed(labels, "labels", len(parents))))


def _neighbours(edges: "Iterable[tuple[_Label, _Label]]") -> "dict[_Label, dict[_Label, None]]":
    from herring._core.columns.ids import label as as_label

    neighbours: dict[_Label, dict[_Label, None]] = {}
    is_matrix = getattr(edges, "ndim", 1) == 2 and not hasattr(edges, "columns")
    for index, edge in enumerate(edges if is_matrix else listed(edges, "edges")):
        try:
            first, second = edge
        except (TypeError, ValueError) as error:
            raise type(error)(f"edges[{index}] must be a pair of labels, but is {edge!r}") from None
        first, second = as_label(first, "edges", index), as_label(second, "edges", index)
        if second in neighbours.setdefault(first, {}):
            raise ValueError(f"the edge between {first!r} and {second!r} is repeated")
        neighbours[first][second] = neighbours.setdefault(second, {})[first] = None
    return neighbours
