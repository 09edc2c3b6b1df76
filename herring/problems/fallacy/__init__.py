"""The Red Herring Fallacy, solved on `SqrtParentArray`."""
