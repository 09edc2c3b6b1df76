"""Twin ids: which they are, that every call refuses them, and the table against a search of all its keys."""

import random
import re
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import permutations
from uuid import UUID

import numpy as np
import pytest

from herring import Components, Forest, KeyedDSU, SqrtParentArray

CODE, LETTERS = UUID("f2d81177-1135-499e-85b6-a251fde3ddf4"), UUID(bytes=b"customer-0000001")
DAY = date(2026, 3, 1)
# Two ids are twins if they are in one row, and have different types.
ALIKE = [
    [7, "7", "007", "7.0", " 7", "+7", "7.", "7\n", b"7"],
    [0, "0", "-0", "0.00"],
    [-(2**70), str(-(2**70)), f"{-(2**70)}.0"],
    [2**53 + 1, "9007199254740993.0"],
    [20.4, "20.4", "20.40", Decimal("20.4")],
    [1e-07, "1e-07", "0.0000001"],
    [CODE, str(CODE), str(CODE).upper(), CODE.hex, CODE.bytes, str(CODE).encode()],
    [LETTERS, str(LETTERS), LETTERS.bytes],
    ["caf\xe9", "caf\xe9".encode()],
    [DAY, datetime(2026, 3, 1), "2026-03-01", "2026-03-01 00:00:00", "2026-03-01T00:00:00.000000"],
    [100_000, "1e5", "1.0E5"],
    [
        datetime(2026, 3, 1, 12, tzinfo=UTC),
        datetime(2026, 3, 1, 12),
        "2026-03-01T12:00:00Z",
        "2026-03-01 14:00:00+02:00",
    ],
    *([key] for key in ("7a", "1_0", 10, "\u0668", 8, "2026-13-01", 20260301, b"\xff", "\udcff")),
]
ROWS = {(type(key), key): row for row, keys in enumerate(ALIKE) for key in keys}
SCALARS = [key for _, key in ROWS]


def are_twins(key, other):
    if type(key) is tuple or type(other) is tuple:
        if type(key) is not type(other) or len(key) != len(other) or key == other:
            return False
        return all(a == b or are_twins(a, b) for a, b in zip(key, other, strict=True))
    types = {(type(each), getattr(each, "tzinfo", None)) for each in (key, other)}
    return len(types) == 2 and ROWS[type(key), key] == ROWS[type(other), other]


def naming(*keys):
    return "|".join(
        rf"is {re.escape(repr(a))}, beside the id {re.escape(repr(b))}: give" for a, b in permutations(keys)
    )


@pytest.mark.parametrize("wrap", [lambda key: key, lambda key: (7, ("7", key))], ids=["alone", "in a tuple"])
def test_which_ids_are_twins(wrap):
    for first, second in permutations(map(wrap, SCALARS), 2):
        if are_twins(first, second):
            with pytest.raises(ValueError, match=naming(first, second)):
                KeyedDSU([first, second])
        else:
            assert list(KeyedDSU([first, second])) == [first, second]


def test_tuples_with_parts_that_are_two_ids_of_one_type_are_no_twins():
    assert len(KeyedDSU([("7", 1), ("007", "1"), ("crm", 7), ("erp", "7"), (7,), 7])) == 6


CALLS = """
    Components([one, twin], [0.5, 0.5])
    Components([one], [twin])
    Components([twin], [0.5], keys=[one])
    Components.from_groups([one, twin], [1, 2])
    Components.from_groups([1, 2], [one, twin])
    Forest([one, twin], [None, None])
    Forest([one, 0.5], [None, twin])
    Forest([twin], [None], roots=[one])
    KeyedDSU().union(one, twin)
    SqrtParentArray.from_edges([(0.5, one), (0.5, twin)], 0.5)
    twin in graph
    graph.add(twin)
    graph.add_edge("new", twin)
    graph.add_edges(["new"], [twin])
    graph.remove(twin)
    graph.has_edge(twin, "other")
    graph.remove_edges(["new"], [twin], missing_ok=True)
    graph.labels(keys=[twin])
    graph.constrained(one_per=(["other", one], [one, twin]))
    graph.merges(truth=(["other", one], [one, twin]))
    twin in dsu
    dsu.union_many(["new"], [twin])
    dsu.find(twin)
    twin in forest
    forest.add(twin)
    forest.move("other", twin)
    forest.rollup([twin], [1])
"""


@pytest.mark.parametrize("call", CALLS.strip().split("\n"), ids=str.strip)
@pytest.mark.parametrize(
    "pair", [(7, "7"), (CODE, CODE.bytes), (("crm", DAY), ("crm", "2026-03-01"))], ids=repr
)
def test_every_call_refuses_a_twin_and_changes_nothing(call, pair):
    for one, twin in permutations(pair):
        keys = [one, "other"]
        held = {"graph": Components(keys=keys), "dsu": KeyedDSU(keys), "forest": Forest(roots=keys)}
        with pytest.raises(ValueError, match=naming(one, twin)):
            eval(
                call.strip(),
                {**globals(), "SqrtParentArray": SqrtParentArray, **held, "one": one, "twin": twin},
            )
        assert all(list(structure) == keys for structure in held.values())


def test_columns_that_have_no_objects():
    pa = pytest.importorskip("pyarrow")
    for us, vs in [
        (np.arange(1000), pa.array([*"x" * 999, "0500"])),
        (np.array([DAY], "M8[D]"), np.array([DAY], "M8[ns]")),
        (pa.array([b"c1"]), pa.array(["c1"])),
    ]:
        with pytest.raises(ValueError, match="beside the id"):
            Components(us, vs)


@pytest.mark.parametrize("kind", [Components, Forest])
@pytest.mark.parametrize("seed", range(30))
def test_a_table_through_additions_refusals_removals_and_copies(kind, seed):
    rng = random.Random(seed)
    pool = rng.sample(SCALARS, rng.choice([6, 40]))
    pool += [tuple(rng.choices(ALIKE[0][:3], k=2)) for _ in range(rng.choice([0, 8]))]
    structure, keys = kind(), []
    for _ in range(200):
        batch = rng.choices(pool, k=rng.choice([1, 2, 4]) if kind is Components else 1)
        action = rng.random()
        if any(are_twins(key, other) for key in batch for other in keys + batch):
            with pytest.raises(ValueError, match="beside the id"):
                structure.add_edges(batch, batch) if len(batch) > 1 else structure.add(batch[0])
        elif action < 0.5 and batch[0] not in keys:
            assert batch[0] not in structure
            structure.add_edges(batch, batch) if len(batch) > 1 else structure.add(batch[0])
            keys = list(dict.fromkeys(keys + batch))
        elif action < 0.9 and keys:
            structure.remove(keys.pop(rng.randrange(len(keys))))
        else:
            structure = structure.copy()
        structure._check()
        assert list(structure) == keys


def test_refusals_leave_no_growing_index():
    dsu = KeyedDSU([*range(100), "a"])
    for number in range(1000, 3000):
        with pytest.raises(ValueError, match="beside the id 7"):
            dsu.union(str(number), "7")
    assert dsu.__sizeof__() < 50_000


def test_a_key_that_comes_and_goes_takes_one_entry():
    graph = Components(keys=[*range(20_000), "x", "-7"])
    graph.remove("-7"), graph.add("-7")
    before = graph.__sizeof__()
    for _ in range(1000):
        graph.remove("-7"), graph.add("-7")
    assert graph.__sizeof__() < before + 50_000
