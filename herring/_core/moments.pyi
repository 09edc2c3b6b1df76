# Everything in this module is for other compiled modules, through moments.pxd.
