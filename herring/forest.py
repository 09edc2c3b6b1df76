"""Ordered, rooted trees over any ids, in which any subtree can move anywhere."""

from herring._core.forest.forest import ForestCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from typing import Any, SupportsIndex, TypeVar

    from numpy.typing import NDArray

    _Id = TypeVar("_Id", bound=Hashable)

__all__ = ["Forest"]


class Forest(ForestCore["_Id"], Stored):
    """A hierarchy from a column of ids and a column of their parents. Rows come in any order.

    A row whose parent is missing, or itself, is a root; `roots` adds roots that have no row. Each node has a
    value, 0 by default, and the branch above it has a length, 1 by default.

    Building n nodes takes O(n). So does iteration, which is in preorder: each node before those below it.
    The other costs are amortised: the first query after building also takes O(n).

    >>> staff = Forest(["ann", "cto", "ceo", "cfo"], ["cto", "ceo", None, "ceo"], values=[5, 8, 9, 7])
    >>> staff.move("cto", "cfo")
    >>> staff.path("ann", "ceo"), staff.sum("cfo")
    (['ann', 'cto', 'cfo', 'ceo'], 20)
    """

    __slots__ = ("__weakref__",)
    _plain_copy = ForestCore.copy
    _migration = "forest_payload"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} nodes>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Forest):
            return NotImplemented
        return bool(self._payload()[:4] == other._payload()[:4])

    def table(self) -> "dict[str, NDArray[Any]]":
        """A row for each node, in preorder, as a `dict` of arrays that a DataFrame can take. O(n).

        The columns are `id, parent, depth, length, root_distance, value, subtree_size, subtree_sum`. A root
        is its own parent, so that the column keeps its type.

        >>> table = Forest(["b", "a"], ["a", None], values=[2, 5]).table()
        >>> table["id"].tolist(), table["parent"].tolist(), table["subtree_sum"].tolist()
        (['a', 'b'], ['a', 'a'], [7, 2])
        """
        return self._table()

    def render(self, v: "_Id | None" = None, *, max_depth: "SupportsIndex | None" = None) -> str:
        """The subtree of `v`, or every tree, as text: a line for each node, as `tree` draws folders.

        It stops `max_depth` branches down. O(log n) for each node drawn, plus the length of the text.

        >>> print(Forest([1, 2, 3, 4], [None, 1, 2, 1]).render())
        1
        ├── 2
        │   └── 3
        └── 4
        """
        ids, parents = self._outline(v, max_depth)
        last_children = {parent: place for place, parent in enumerate(parents)}
        lines: list[str] = []
        margins: list[str] = []
        for place, (node, parent) in enumerate(zip(ids, parents, strict=True)):
            branch, margin = ("└── ", "    ") if last_children[parent] == place else ("├── ", "│   ")
            margins.append("" if parent == place else margins[parent] + margin)
            lines.append(("" if parent == place else margins[parent] + branch) + _on_one_line(str(node)))
        return "\n".join(lines)

    def to_dot(self) -> str:
        """Graphviz source, with an arrow from each parent to its child. Ids are shown as they are. O(n)."""
        from herring._dot import digraph

        ids, parents = self._outline(None, None)
        return digraph(parents, ids)


def _on_one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in text)
