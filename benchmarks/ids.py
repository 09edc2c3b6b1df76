"""What an id's type costs: each against the same ids as text, or against ids of one type."""

import uuid
from collections import namedtuple
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa

from benchmarks.measure import Comparison, Entrant, calling
from herring import Components, KeyedDSU

TARGET_SIZES = [10**6]
Pair = namedtuple("Pair", "source number")


def as_uuid(number: int) -> uuid.UUID:
    return uuid.UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128)


def uuid_bytes(numbers: Any) -> list[bytes]:
    return [as_uuid(number).bytes for number in numbers.tolist()]


COLUMNS: dict[str, Callable[[Any], Any]] = {
    "UUID": lambda numbers: pa.array(uuid_bytes(numbers), pa.uuid()),
    "binary": lambda numbers: pa.array(uuid_bytes(numbers)),
    "date": lambda numbers: pa.array(numbers.astype("int32"), pa.date32()),
    "timestamp": lambda numbers: pa.array(numbers * 10**9, pa.timestamp("ns")),
    "zoned timestamp": lambda numbers: pa.array(numbers * 10**6, pa.timestamp("us", "UTC")),
}
SCALARS: dict[str, Callable[[int], Any]] = {
    "`np.uint64`": np.uint64,
    "`np.str_`": lambda number: np.str_(f"id-{number}"),
    "`UUID`": as_uuid,
    "named-tuple": lambda number: Pair("crm", number),
}
CATEGORICALS: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "pandas": (lambda names: pd.Series(names, dtype="category"), pd.Series),
    "polars `Categorical`": (lambda names: pl.Series(names, dtype=pl.Categorical), pl.Series),
    "polars `Enum`": (lambda names: pl.Series(names, dtype=pl.Enum(names)), pl.Series),
    "pyarrow": (lambda names: pa.array(names).dictionary_encode(), pa.array),
}


def building(name: str, us: Any, vs: Any) -> Entrant:
    return Entrant(name, list, lambda *_: Components(us, vs), 1, lambda _, graph: graph.count())


def as_text(column: Any) -> Any:
    return pa.array([cell.hex() if isinstance(cell, bytes) else str(cell) for cell in column.to_pylist()])


def single_calls(name: str, make: Callable[[int], Any], size: int) -> Entrant:
    """Each argument is a new object, as it is when rows are read."""
    dsu, pairs = KeyedDSU(map(make, range(size))), np.random.default_rng(2).integers(size, size=(2, 50_000))
    return calling(name, lambda: dsu.connected, *([*map(make, ends)] for ends in pairs.tolist()))


def ten_rows(name: str, column: Any) -> Entrant:
    return Entrant(name, list, lambda _, calls: [len(KeyedDSU(column)) for _ in range(calls)], 100)


def comparisons(size: int) -> Iterator[Comparison]:
    ends = np.random.default_rng(1).integers(size, size=(2, size))
    for kind, make in COLUMNS.items():
        us, vs = map(make, ends)
        ours, rival = building("herring", us, vs), building("the same as text", as_text(us), as_text(vs))
        yield Comparison(f"`Components` from Arrow's {kind} ids", ours, rival, 1 / 1.5)
    products = [f"product-{number}" for number in ends[1]]
    ours = building("herring", ends[0].tolist(), products)
    rival = building("names on both sides", [f"user-{number}" for number in ends[0]], products)
    yield Comparison("`Components` from numbers and names", ours, rival, 1 / 2)
    rival = single_calls("`str` ids", "id-{}".format, size // 100)
    for kind, make in SCALARS.items():
        yield Comparison(
            f"`connected`, with {kind} ids", single_calls("herring", make, size // 100), rival, 1 / 3
        )
    names = [f"id-{number}" for number in range(size)]
    for library, (categorical, strings) in CATEGORICALS.items():
        ours, rival = (
            ten_rows("herring", categorical(names)[:10]),
            ten_rows("ten strings", strings(names[:10])),
        )
        yield Comparison(f"ten rows with n categories, {library}", ours, rival)
