# Everything in this module is for other compiled modules, through arguments.pxd.
