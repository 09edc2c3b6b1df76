# Everything in this module is for other compiled modules, through snapshots.pxd.

from typing import final

__pyx_capi__: dict[str, object]

@final
class Snapshot: ...
