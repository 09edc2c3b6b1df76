# Everything in this module is for other compiled modules, through key_table.pxd.

from typing import final

__pyx_capi__: dict[str, object]

@final
class KeyTable: ...
