"""SqrtParentArray."""
