from typing import Any

__pyx_capi__: dict[str, object]

def check_treap(treap: Any) -> tuple[int, list[int]]: ...
