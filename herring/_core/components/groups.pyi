from typing import Any, final

__pyx_capi__: dict[str, object]

@final
class Tags: ...

@final
class Memberships: ...

def edges_of_groups(table: Any, groups: Any, ids: Any) -> tuple[Any, Any]: ...
