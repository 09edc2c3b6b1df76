from collections.abc import Hashable, Iterable, Mapping
from typing import Any, SupportsIndex, TypeVar

from numpy.typing import NDArray
from typing_extensions import disjoint_base

from herring._core.keys.keyed import Keyed
from herring._core.unions.dsu import _Time, _Times, _UnionFind

_Key = TypeVar("_Key", bound=Hashable)

@disjoint_base
class KeyedCore(Keyed[_Key], _UnionFind[_Key, _Key]):
    def __init__(
        self,
        keys: Iterable[_Key] = (),
        *,
        values: Mapping[_Key, SupportsIndex] | Iterable[SupportsIndex] | None = None,
    ) -> None: ...
    def add(self, key: _Key, value: SupportsIndex | None = None) -> _Key: ...
    def find_many(self, us: Iterable[_Key], at: _Times = None) -> NDArray[Any]: ...
    def labels(self, at: _Time | None = None) -> dict[_Key, _Key]: ...
