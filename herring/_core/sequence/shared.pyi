from types import GenericAlias
from typing import Any, Generic, Never, NoReturn, final

from typing_extensions import TypeVar

from herring.treap import FloatTreap, ImplicitTreap, IntTreap, WeightedTreap

__pyx_capi__: dict[str, object]
_Element = TypeVar("_Element", default=Any)
_Owner_co = TypeVar(
    "_Owner_co", covariant=True, default=ImplicitTreap[Any] | WeightedTreap[Any] | IntTreap | FloatTreap
)

@final
class Handle(Generic[_Element, _Owner_co]):
    def __class_getitem__(cls, item: Any) -> GenericAlias: ...
    def __init__(self, *args: Never, **kwargs: Never) -> None: ...
    @property
    def alive(self) -> bool: ...
    @property
    def value(self) -> _Element: ...
    @property
    def owner(self) -> _Owner_co | None: ...
    def __reduce__(self) -> NoReturn: ...

def _use_blocks_of(limit: int) -> int: ...
