# Everything in this module is for other compiled modules, through arguments.pxd.

__pyx_capi__: dict[str, object]
