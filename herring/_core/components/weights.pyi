# Everything in this module is for other compiled modules, through weights.pxd.

from typing import final

__pyx_capi__: dict[str, object]

@final
class Weights: ...
