from typing import Any, final

__pyx_capi__: dict[str, object]

@final
class Rooting: ...

def tree_from(us: list[Any], vs: list[Any], root: Any) -> tuple[list[int], list[Any]]: ...
