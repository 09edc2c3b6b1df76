"""Between queries as they are written and as they are meant.

A decoded query is [type, u', v' or t', x, u, v or t]: what was written, and then what it means.
"""

from collections.abc import Iterable, Iterator
from math import gcd

from herring import PersistentDSU
from herring.problems._generating import Row

EDGE, ASK = 1, 2


class Coder:
    """Answers the queries one by one, because each is encoded with an earlier answer."""

    def __init__(self, values: list[int]) -> None:
        self._n = len(values)
        self._graph = PersistentDSU(self._n, values=values)
        self._keys = [1]

    def _moduli(self, kind: int) -> tuple[int, int]:
        return self._n, self._n if kind == EDGE else len(self._keys)

    def decode(self, kind: int, first: int, second: int, x: int) -> Row:
        pairs = zip((first, second), self._moduli(kind), strict=True)
        u, other = (written * self._keys[x] % modulus + 1 for written, modulus in pairs)
        if kind == EDGE:
            self._graph.union(u - 1, other - 1, len(self._keys))
        self._keys.append(1 if kind == EDGE else self._graph.runs(u - 1, other))
        return [kind, first, second, x, u, other]

    def working(self, kind: int, first: int, second: int, x: int) -> Iterator[str]:
        """The sums that decode the next query."""
        key = self._keys[x]
        yield f"k = {key}, from x = {x}"
        names = "uv" if kind == EDGE else "ut"
        for name, written, modulus in zip(names, (first, second), self._moduli(kind), strict=True):
            product = written * key
            note = f" (the product, {product}, is past 2^{31 if product < 2**32 else 32})" * (
                product >= 2**31
            )
            yield f"{name} = {written} * {key} mod {modulus} + 1 = {product % modulus + 1}{note}"

    def encode(self, query: Row) -> Row:
        """Keeps the meaning with the same x, or else with x = 0. The bounds can rule both out."""
        kind, first, second, x, u, other = query
        for source in x, 0:
            written = [
                spelling(meant, self._keys[source], modulus, self._n, hint)
                for hint, meant, modulus in zip((first, second), (u, other), self._moduli(kind), strict=True)
            ]
            if all(written):
                return self.decode(kind, written[0], written[1], source)
        return self.decode(kind, min(first, self._n), min(second, self._n), x)


def spelling(meant: int, key: int, modulus: int, n: int, hint: int) -> int:
    """A number in 1..n that decodes to `meant`, near `hint` in case its size matters; or 0."""
    common = gcd(key, modulus)
    if (meant - 1) % common:
        return 0
    period = modulus // common
    least = (meant - 1) // common * pow(key // common, -1, period) % period or period
    if least > n:
        return 0
    return least + max(0, min(hint, n) - least) // period * period


def encoded(values: list[int], queries: Iterable[Row]) -> Iterator[Row]:
    return map(Coder(values).encode, queries)
