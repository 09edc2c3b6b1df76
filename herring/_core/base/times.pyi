# Everything in this module is for other compiled modules, through times.pxd.

__pyx_capi__: dict[str, object]
