"""Forest."""

EXPORTS = ()
