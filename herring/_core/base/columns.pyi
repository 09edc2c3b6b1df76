# Everything in this module is for other compiled modules, through columns.pxd.

__pyx_capi__: dict[str, object]
