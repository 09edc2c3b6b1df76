from typing import Any

__pyx_capi__: dict[str, object]

def check_history(core: Any) -> int: ...
