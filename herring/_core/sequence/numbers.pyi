from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from herring._core.sequence.treap import TreapCore

_Number = TypeVar("_Number", int, float)

class NumberTreapCore(TreapCore[_Number]):
    def sum(
        self,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
        *,
        axis: SupportsIndex | None = None,
        out: None = None,
    ) -> _Number: ...
    min = sum
    max = sum
    def argmin(
        self,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
        *,
        axis: SupportsIndex | None = ...,
        out: None = None,
    ) -> int: ...
    argmax = argmin
    def fill(
        self, start: SupportsIndex, stop: SupportsIndex | None, value: _Number | SupportsIndex
    ) -> None: ...
    def bisect_sum(self, total: _Number | SupportsIndex) -> int: ...
    def bisect_sum_many(self, totals: Iterable[_Number | SupportsIndex]) -> NDArray[np.int64]: ...
    def bisect_left(self, x: SupportsFloat | SupportsIndex) -> int: ...
    def bisect_right(self, x: SupportsFloat | SupportsIndex) -> int: ...
    def _native_bytes(self) -> Any: ...
    def _payload(self) -> Any: ...
    def _restore(self, payload: Any, /) -> None: ...

@disjoint_base
class IntTreapCore(NumberTreapCore[int]):
    def add(self, start: SupportsIndex, stop: SupportsIndex | None, delta: SupportsIndex) -> None: ...

@disjoint_base
class FloatTreapCore(NumberTreapCore[float]): ...
