"""Totals for every node in exact arithmetic, for floats that a double-double cannot add up."""

from collections.abc import Iterable, Sequence


def exact_totals(
    parents: Sequence[int], places: Iterable[int], terms: Sequence[float], is_downward: bool
) -> list[float]:
    """Each term belongs to a place. Nodes are in preorder, and a root is its own parent."""
    scale = max(term.as_integer_ratio()[1] for term in terms)
    totals = [0] * len(parents)
    for place, term in zip(places, terms, strict=True):
        numerator, denominator = term.as_integer_ratio()
        totals[place] += numerator * (scale // denominator)
    for node in range(len(parents)) if is_downward else reversed(range(len(parents))):
        source, target = (parents[node], node) if is_downward else (node, parents[node])
        if source != target:
            totals[target] += totals[source]
    try:
        return [total / scale for total in totals]
    except OverflowError:
        raise OverflowError("a sum is too large for a float: scale the numbers down") from None
