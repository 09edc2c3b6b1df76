from herring._core.base.arrays import Array
from herring._core.columns.column import Column

def check_indexes(first: Column, second: Column | None, us: Array, vs: Array | None) -> None: ...
