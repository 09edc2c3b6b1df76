"""Components."""

EXPORTS = ()
