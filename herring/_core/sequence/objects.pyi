from types import GenericAlias
from typing import Any, TypeVar

from typing_extensions import disjoint_base

from herring._core.sequence.treap import TreapCore

_Element = TypeVar("_Element")

@disjoint_base
class ObjectTreapCore(TreapCore[_Element]):
    def __class_getitem__(cls, item: Any) -> GenericAlias: ...
    def _payload(self) -> Any: ...
    def _restore(self, payload: Any, /) -> None: ...
