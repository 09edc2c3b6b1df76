from collections.abc import Iterable
from typing import TypeAlias, final

__pyx_capi__: dict[str, object]

_Fields: TypeAlias = tuple[tuple[str, ...], ...]

@final
class Record: ...

def nested_fields(names: Iterable[object], inner: Iterable[_Fields]) -> _Fields: ...
