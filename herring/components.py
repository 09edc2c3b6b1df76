"""The connected components of a graph at every threshold of its weights, while edges come and go."""

from herring._core.components.components import ComponentsCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Hashable
    from typing import Any, TypeVar

    from numpy import float64
    from numpy.typing import ArrayLike, NDArray

    _Key = TypeVar("_Key", bound=Hashable)

__all__ = ["Components"]


class Components(ComponentsCore["_Key"], Stored):
    """The clusters of a graph at every threshold of its weights, while edges come and go in any order.

    Row i of the columns is an edge between the keys `us[i]` and `vs[i]`. `keys` adds keys that may have no
    edge, ahead of the others. `at=t` sees the edges of weight `<= t`, which suits distances and dates. With
    `descending` it sees those `>= t`, which suits similarities. `at=None` sees them all.

    In the costs, there are n keys and m edges. Building takes O(n + m), and so does a *pass*. The last three
    passes are kept, and new edges are added to them. The edges are sorted, in O(m log m), after 16 passes
    with no edit between, or when a read needs their order.

    >>> people = Components(["ann", "anne"], ["anne", "annie"], [0.93, 0.81], descending=True, keys=["bo"])
    >>> people.groups(0.9)
    [['bo'], ['ann', 'anne'], ['annie']]
    >>> people.path("ann", "annie")
    [('ann', 'anne', 0.93), ('anne', 'annie', 0.81)]
    """

    __slots__ = ("__weakref__",)
    _plain_copy = ComponentsCore.copy
    _migration = "components_payload"

    def __repr__(self) -> str:
        keys, edges, is_descending = self._summary()
        direction = "descending" if is_descending else "ascending"
        return f"<{type(self).__name__}: {keys} keys, {edges} edges, {direction}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Components):
            return NotImplemented
        ours, theirs = self._numbered(), other._numbered()
        return ours[:2] == theirs[:2] and all(map(_are_equal, ours[2:], theirs[2:]))

    def linkage(
        self, *, height: "Callable[[Any], ArrayLike] | None" = None, fill: "float | None" = None
    ) -> "NDArray[float64]":
        """The merges as a matrix for `scipy.cluster.hierarchy`, with keys numbered as they were added.

        `height` maps the array of weights to heights, which must be numbers that start at 0 or more and never
        fall. For dates, `lambda t: abs(t - t[0]) / numpy.timedelta64(1, "h")` will do. Components that are
        still apart join at the height `fill`. O(n), once the edges are sorted.

        >>> Components(["a"], ["b"], [0.75], descending=True).linkage(height=lambda score: 1 - score).tolist()
        [[0.0, 1.0, 0.25, 2.0]]
        """
        import numpy as np

        is_descending, merges, matrix = self._linkage()
        weights = merges["weight"]
        if weights.dtype.kind == "f":  # a float32 can come just ahead of a float64 that rounds to it
            weights = (np.minimum if is_descending else np.maximum).accumulate(weights)
        heights = _checked_heights(weights if height is None else np.asarray(height(weights)), len(weights))
        if (wrong := _first_wrong(heights)) is not None:
            advice = _height_advice(np.asarray(weights[wrong]), is_descending)
            raise ValueError(
                f"the edge between {merges['u'].item(wrong)!r} and {merges['v'].item(wrong)!r} has the "
                f"weight {weights[wrong]!s} and the height {heights[wrong]}, but heights must be finite, "
                f"start at 0 or more, and never fall: {advice}"
            )
        _check_fill(fill, len(matrix) + 1 - len(heights), float(heights.max(initial=0)))
        matrix[: len(heights), 2] = heights
        if len(matrix) > len(heights):
            matrix[len(heights) :, 2] = fill
        return matrix


def _are_equal(ours: "NDArray[Any]", theirs: "NDArray[Any]") -> bool:
    """NumPy would round integers to compare them with floats, and Python compares exactly."""
    if len(ours) != len(theirs) or (ours.dtype.kind == "M") != (theirs.dtype.kind == "M"):
        return len(ours) == len(theirs) == 0
    return bool((ours == theirs).all() if ours.dtype == theirs.dtype else ours.tolist() == theirs.tolist())


_ADVICE = "give height= a function from the weights to rising numbers, such as lambda s: 1 - s for scores"


def _checked_heights(heights: "NDArray[Any]", count: int) -> "NDArray[float64]":
    if heights.shape != (count,):
        raise ValueError(f"there are {count} merges, but heights of shape {heights.shape}: {_ADVICE}")
    if count and heights.dtype.kind not in "biuf":
        raise ValueError(f"the heights are {heights.dtype}, not numbers: {_ADVICE}")
    return heights.astype("float64")


def _first_wrong(heights: "NDArray[float64]") -> "int | None":
    import numpy as np

    are_wrong = ~np.isfinite(heights) | (heights < np.append(0, heights)[:-1])
    return int(are_wrong.argmax()) if are_wrong.any() else None


def _height_advice(weight: "Any", is_descending: bool) -> str:
    if weight.dtype.kind == "f" and is_descending and 1 < weight < 1.001:
        return "if rounding has put it past 1, clip the weights, as in height=lambda s: 1 - s.clip(max=1)"
    if weight.dtype.kind == "f" and not is_descending and -0.001 < weight < 0:
        return "if rounding has put it below 0, clip the weights, as in height=lambda d: d.clip(min=0)"
    return _ADVICE


def _check_fill(fill: "Any", apart: int, highest: float) -> None:
    from numbers import Real

    if fill is None:
        if apart > 1:
            raise ValueError(
                f"{apart} components are still apart: give fill=, the height at which to join them"
            )
    elif not isinstance(fill, Real):
        raise TypeError(f"fill must be a number, not {type(fill).__name__}")
    elif apart > 1 and not highest <= float(fill) < float("inf"):
        raise ValueError(
            f"fill is {fill}, but must be finite and at least {highest}, the last merge's height"
        )
