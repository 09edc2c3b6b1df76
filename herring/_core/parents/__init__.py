"""SqrtParentArray."""

EXPORTS = ("parent_array", "lca_index", "rooting")
