from collections.abc import Callable, Iterable
from types import GenericAlias
from typing import Any, Never, SupportsFloat, SupportsIndex, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray
from typing_extensions import disjoint_base

from herring._core.sequence.treap import TreapCore

_Element = TypeVar("_Element")
# An int while only integers have been given, and then a float.
_Total: TypeAlias = Any

@disjoint_base
class ObjectTreapCore(TreapCore[_Element]):
    def __class_getitem__(cls, item: Any) -> GenericAlias: ...
    def _payload(self) -> Any: ...
    def _restore(self, payload: Any, /) -> None: ...

@disjoint_base
class WeightedTreapCore(ObjectTreapCore[_Element]):
    def __init__(
        self, items: Iterable[_Element] = (), *, weight: Callable[[_Element], SupportsFloat]
    ) -> None: ...
    def weight(self, index: SupportsIndex) -> _Total: ...
    def sum(
        self,
        start: SupportsIndex = 0,
        stop: SupportsIndex | None = None,
        *,
        axis: Never = ...,
        out: None = None,
    ) -> _Total: ...
    def bisect_sum(self, total: SupportsFloat) -> int: ...
    def bisect_sum_many(self, totals: Iterable[SupportsFloat]) -> NDArray[np.int64]: ...
