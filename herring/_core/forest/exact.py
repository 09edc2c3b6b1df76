"""Totals in exact arithmetic, for floats that a double-double cannot add up."""

from typing import Any

import numpy as np


def exact_totals(parents: Any, places: Any, facts: Any, is_downward: bool, wanted: Any) -> Any:
    """For arrays, as `fold_facts` has them. Each fact is two terms, and is 0 if it is missing."""
    ratios = [term.as_integer_ratio() for term in np.nan_to_num(facts).tolist()]
    scale = max(denominator for _, denominator in ratios)
    # The last is for the place -1.
    totals = [0] * (len(parents) + 1)
    for place, (numerator, denominator) in zip(places.repeat(2).tolist(), ratios, strict=True):
        totals[place] += numerator * (scale // denominator)
    branches = [(node, parent) for node, parent in enumerate(parents.tolist()) if parent >= 0]
    for target, source in branches if is_downward else (branch[::-1] for branch in reversed(branches)):
        totals[target] += totals[source]
    totals[-1] = 0
    try:
        return np.array([totals[place] / scale for place in wanted.tolist()])
    except OverflowError:
        raise OverflowError("a sum is too large for a float: scale the numbers down") from None
