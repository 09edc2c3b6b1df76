from collections.abc import Iterable
from typing import Any, final

__pyx_capi__: dict[str, object]

@final
class Column: ...

def listed(source: Any, name: str, count: int = -1) -> Iterable[Any]: ...
def plain_cells(cells: Iterable[Any]) -> list[Any]: ...
