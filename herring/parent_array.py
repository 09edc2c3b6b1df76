"""A rooted tree with range edits of its parents, and lowest common ancestors."""

from herring._core.columns.column import listed
from herring._core.parents.parent_array import ParentArrayCore, label_text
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
        from herring._core.parents.rooting import tree_from

        parents, labels = tree_from(*_ends(edges), root)
        return cls(parents), labels

    def to_dot(self, labels: "Iterable[object] | None" = None) -> str:
        """Graphviz source, with an arrow from each parent to its child. O(n).

        `labels` has one entry a node, to be shown in place of its number. A missing one is left blank.
        """
        from herring._dot import digraph

        parents = list(self)
        if labels is None:
            return digraph(parents, None)
        return digraph(parents, [label_text(label) for label in listed(labels, "labels", len(parents))])


def _ends(edges: "Iterable[tuple[_Label, _Label]]") -> "tuple[list[_Label], list[_Label]]":
    from collections.abc import Mapping

    kind, dimensions = type(edges), getattr(edges, "ndim", None)
    if hasattr(kind, "columns") and dimensions != 1:
        raise TypeError(f"edges must be pairs, not a whole {kind.__name__}: pass zip(table['u'], table['v'])")
    us, vs = [], []
    for index, edge in enumerate(edges if dimensions == 2 else listed(edges, "edges")):
        try:
            if type(edge) is not tuple and isinstance(edge, (str, bytes, bytearray, Mapping)):
                raise TypeError  # it would give its letters, or its keys
            first, second = edge
        except (TypeError, ValueError) as error:
            raise type(error)(f"edges[{index}] must be a pair of labels, but is {edge!r}") from None
        us.append(first)
        vs.append(second)
    return us, vs
