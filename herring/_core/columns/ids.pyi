from typing import Any

__pyx_capi__: dict[str, object]

def label(given: Any, name: str, row: int) -> Any: ...
