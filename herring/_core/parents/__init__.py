"""SqrtParentArray."""

EXPORTS = ("parent_array", "static_index")
