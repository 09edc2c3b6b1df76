from collections.abc import Hashable, Iterator
from types import GenericAlias
from typing import Any, Generic, TypeVar

from typing_extensions import disjoint_base

__pyx_capi__: dict[str, object]

_Key = TypeVar("_Key", bound=Hashable)

@disjoint_base
class Keyed(Generic[_Key]):
    def __class_getitem__(cls, item: Any) -> GenericAlias: ...
    def __len__(self) -> int: ...
    def __contains__(self, key: object, /) -> bool: ...
    def __iter__(self) -> Iterator[_Key]: ...
