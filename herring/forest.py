"""Ordered, rooted trees over any ids, in which any subtree can move anywhere."""

from herring._core.forest.forest import ForestCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable, Iterable
    from typing import Any, Literal, SupportsIndex, TypeVar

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
        from herring._core.forest.exports import table_of

        return table_of(self)

    def rollup(
        self,
        ids: "Iterable[Any]",
        values: "Iterable[Any]",
        how: "Literal['sum', 'min', 'max', 'count']" = "sum",
        *,
        keys: "Iterable[Any] | None" = None,
        fill: "Any" = None,
        missing_ok: bool = False,
    ) -> "dict[str, NDArray[Any]]":
        """The `sum`, `min`, `max` or `count` of a table of facts, over each node's subtree.

        Row i gives `values[i]` to the node `ids[i]`, and ids may repeat. The result is a `dict` of the arrays
        `id` and `value`, in preorder. Missing values are passed over, and nodes with none at or below them
        are left out. Integers stay exact, and the extremes of booleans are booleans. O(log n) for each row in
        and out, and O(1) in a large batch.

        `keys` gives a row for each of those ids, in their order, with `fill` where there is no value. By
        default that is 0 for a sum or a count, and otherwise NaN among floats and None among others. With
        `missing_ok`, an unknown or missing id is passed over among the facts, and gets `fill` among the keys.

        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> table = tree.rollup(["c", "b", "c", "d"], [1, 20, 300, None])
        >>> table["id"].tolist(), table["value"].tolist()
        (['a', 'b', 'c'], [321, 321, 301])
        """
        from herring._core.forest.reports import folded

        return folded(self, ids, values, how, keys, fill, missing_ok, is_downward=False)

    def inherit(
        self,
        ids: "Iterable[Any]",
        values: "Iterable[Any]",
        how: "Literal['nearest', 'sum', 'product', 'min', 'max']" = "nearest",
        *,
        keys: "Iterable[Any] | None" = None,
        fill: "Any" = None,
        missing_ok: bool = False,
    ) -> "dict[str, NDArray[Any]]":
        """As `rollup`, but from the top down: for each node, over the facts at or above it.

        `"nearest"` takes values of any type, and gives the last row of the deepest such node. The others take
        numbers, and an integer that does not fit in 64 bits is an `OverflowError`. A product's default `fill`
        is 1, and one of floats is rounded at each step. Zoned dates come back in UTC, and naive ones as
        `datetime64`, whose default `fill` is `NaT`. O(log n) for each row in and out, and O(1) in a large
        batch.

        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.inherit(["a", "b"], ["read", "write"], keys=["c", "d"])["value"].tolist()
        ['write', 'read']
        """
        from herring._core.forest.reports import folded

        return folded(self, ids, values, how, keys, fill, missing_ok, is_downward=True)

    def levels(
        self,
        vs: "Iterable[Any] | None" = None,
        *,
        max_depth: "SupportsIndex | None" = None,
        fill: "Any" = None,
        missing_ok: bool = False,
    ) -> "dict[str, NDArray[Any]]":
        """The table `level_0`, `level_1` and so on: `ancestor_at_many` for every depth at once.

        It has a row for each of `vs`, or for each node in preorder. It goes down to the deepest of them, but
        not past `max_depth`. Over 1,000 columns is a `ValueError`. O(log n) for each cell, and O(1) in a
        large batch.

        >>> tree = Forest(["a", "b", "c"], [None, "a", "b"])
        >>> [column.tolist() for column in tree.levels(["c", "a"], fill="").values()]
        [['a', 'a'], ['b', ''], ['c', '']]
        """
        from herring._core.forest.reports import level_table

        return level_table(self, vs, max_depth, fill, missing_ok)

    def ancestor_at_many(
        self, vs: "Iterable[Any]", depth: "SupportsIndex", *, fill: "Any" = None, missing_ok: bool = False
    ) -> "NDArray[Any]":
        """`ancestor_at` for each row, as a NumPy array. O(log n) for each, and O(1) in a large batch.

        `fill` stands in for None, so that a column of integers or strings keeps its type. With `missing_ok`,
        it also stands where an id is unknown or missing.

        >>> tree = Forest([1, 2, 3, 4], [None, 1, 2, 1])
        >>> tree.ancestor_at_many([3, 4, 1], 1, fill=-1).tolist()
        [2, 4, -1]
        """
        from herring._core.forest.reports import ancestor_column

        return ancestor_column(self, vs, depth, fill, missing_ok)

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
