"""Every batch of every class. A new one joins the matrix with one line of BATCHES."""

import inspect
import re
from copy import copy
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from functools import cached_property
from uuid import UUID

import numpy as np

import herring
from herring import Components, FloatTreap, Forest, IntTreap, KeyedDSU, PersistentDSU, SqrtParentArray

NOON, TICK = datetime(2026, 3, 1, 12), timedelta(microseconds=1)
WEST = timezone(timedelta(hours=-2))

# A structure starts with the first four ids, and the first two times.
IDS = {
    "int": [5, 0, 7, 100, 3, 12],
    "large": [2**63 - 1, 2**53 + 1, 2**53, -(2**63), -1, -2],
    "wide": [2**64 - 1, 2**63, 2**63 + 1, 2**63 + 5, 2**64 - 2, 2**63 + 2],
    "float": [3.0, 2.5, 2.0**53 - 1, -0.0, 0.1, -7.0],
    "float32": list(np.float32([3, 2.5, 2**24 - 1, 0, 0.1, -7])),
    "text": ["a", "\xe9", "longer than a view's twelve bytes", "b", "None", "nan"],
    "bytes": [b"a", b"\xff", b"ab", b"b", b"c", b"d"],
    "tuple": [("crm", 1), ("erp", 1), ("crm", 2**53 + 1), ("a", 0), ("b", 0), ("crm", -1)],
    "naive": [
        NOON,
        NOON + TICK,
        datetime(1960, 1, 1),
        NOON - TICK,
        datetime(2026, 3, 1),
        datetime(1970, 1, 1),
    ],
    "zoned": [NOON.replace(tzinfo=WEST) + TICK * step for step in (0, 1, 10**6, -1, 10**12, 7)],
    "uuid": [
        UUID(int=number) for number in (0, 2**128 - 1, 2**64, 2**63, 2**127 + 5, 0x0102030405060708090A)
    ],
    "day": [date(2026, 3, day) for day in range(1, 7)],
    "duration": [TICK * step for step in (0, 1, 10**6, -1, 10**12, 7)],
    "clock": [time(0), time(0, 0, 0, 1), time(12), time(23, 59, 59), time(1), time(2)],
}
TIMES = {
    "int": [-3, 2, 5, 9],
    "large": [2**53, 2**53 + 1, 2**53 + 3, 2**63 - 1],
    "float": [-0.25, 0.1, 0.95, 1e300],
    "float32": list(np.float32([0.1, 0.3, 0.95, 7])),
    "bool": [False, True, True, True],
    "decimal": list(map(Decimal, ["0.10", "0.30", "0.95", "7.00"])),
    "naive": [datetime(1960, 1, 1), NOON, NOON + TICK, datetime(2100, 1, 1)],
    "zoned": [NOON.replace(tzinfo=UTC), *(NOON.replace(tzinfo=WEST) + TICK * step for step in range(3))],
    "day": [date(2026, 3, day) for day in range(1, 5)],
    "nanoseconds": list(np.datetime64(NOON, "ns") + np.arange(1, 5).astype("m8[ns]")),
}
INTEGERS = {"int": [4, 0, 2], "large": [2**53 + 1, 0, 2**63 - 1], "bool": [True, False, True]}
FLOATS = {"int": [4, 0, 2], "float": [0.1, 0.0, 2.5], "float32": list(np.float32([0.1, 0, 2.5]))}
FLOATS["bool"] = INTEGERS["bool"]


@dataclass(frozen=True)
class Role:
    """What a column is for. Calling it picks the three rows of one batch from its samples."""

    name: str
    samples: dict
    # What a null raises, or None if the call gives it a meaning.
    null: type | None
    # Besides columns.
    takes: tuple = ()
    is_paired: bool = True
    rows: tuple = (0, 1, 2)
    may_be_one_value: bool = False
    may_be_table: bool = False

    def __call__(self, *rows):
        return replace(self, rows=rows)


ID = Role("id", IDS, ValueError)
KEY = Role("id", IDS, ValueError, (set,), is_paired=False)
# Row 1 is alone in its group, which is as good as being in none.
GROUP = Role("group", IDS, None, rows=(0, 1, 0))
GROUPS = replace(GROUP, may_be_table=True)
PARENT = Role("id", IDS, None)
NODE = Role("node", {"int": [*range(6), -1]}, TypeError)
POSITION = replace(NODE(4, 0, -1), may_be_one_value=True)
WEIGHT = Role("time", TIMES, ValueError, rows=(1, 2, 3))
TIME = Role("time", TIMES, TypeError, rows=(1, 2, 3))
AT = Role("at", TIMES, ValueError, rows=(0, 0, 1), may_be_one_value=True)
VALUE = Role("integer", INTEGERS, TypeError)
MAPPED = replace(VALUE, takes=(dict,))
INTEGER = Role("integer", INTEGERS, TypeError, (set,), is_paired=False)
FLOAT = Role("float", FLOATS, TypeError, (set,), is_paired=False)
PLACED_INTEGER, PLACED_FLOAT = (replace(role, takes=(), is_paired=True) for role in (INTEGER, FLOAT))
NEW_INTEGER, NEW_FLOAT = (replace(role, may_be_one_value=True) for role in (PLACED_INTEGER, PLACED_FLOAT))
AMOUNT = Role("float", FLOATS, None)
NEW_AMOUNT = replace(AMOUNT, may_be_one_value=True)
LENGTH = replace(AMOUNT, null=ValueError)
LABEL = Role("label", {kind: IDS[kind] for kind in ("int", "large", "float", "text")}, None)
EDGE = Role("edge", {"tuple": [(5, 7), (2**53 + 1, 7), (5, 3)]}, TypeError, (set,), is_paired=False)


def nothing(ids, times):
    return None


def graph(ids, times):
    return Components(ids[:3], ids[1:4], [*times[:2], times[1]])


def keyed(ids, times):
    made = KeyedDSU(ids[:4])
    made.union_many(ids[:2], ids[1:3], times[:2])
    return made


def dsu(ids, times):
    made = PersistentDSU(6)
    made.union_many([0, 1], [1, 2], times[:2])
    return made


def forest(ids, times):
    return Forest(ids[:4], [None, ids[0], ids[0], ids[1]], lengths=[0, 1, 2.5, 4])


def tree(ids, times):
    return SqrtParentArray([-1, 0, 0, 1, 1, 3])


def twig(ids, times):
    return SqrtParentArray([-1, 0, 0])


def integers(ids, times):
    return IntTreap([1, 0, 2, 1, 5])


def floats(ids, times):
    return FloatTreap([0.5, 0, 1, 1, 5])


class Batch:
    """`call` is run on `it`, which `make` gives. `each` names the method that does the same for one row."""

    def __init__(self, make, call, each=None, **columns):
        self.make, self.call, self.each, self.columns = make, call, each, columns
        self.code = compile(call, call, "eval")


BATCHES = [
    Batch(nothing, "Components(us, vs, weights)", us=ID(0, 1, 4), vs=ID(1, 2, 4), weights=WEIGHT),
    Batch(nothing, "Components(us, vs, keys=keys)", us=ID(0, 1, 4), vs=ID(1, 2, 4), keys=KEY(5, 1, 5)),
    Batch(graph, "it.add_edges(us, vs, weights)", "add_edge", us=ID(4, 0, 5), vs=ID(5, 3, 1), weights=WEIGHT),
    Batch(graph, "it.remove_edges(us, vs)", "remove_edge", us=ID(0, 2, 2), vs=ID(1, 1, 3)),
    Batch(
        graph, "it.set_weights(us, vs, weights)", "set_weight", us=ID(4, 0, 1), vs=ID(5, 3, 0), weights=WEIGHT
    ),
    Batch(graph, "it.add_many(keys)", "add", keys=KEY(5, 1, 4)),
    Batch(graph, "it.remove_many(keys)", "remove", keys=KEY(3, 0, 1)),
    Batch(graph, "it.remove_many(keys, missing_ok=True)", keys=KEY(3, 5, 3)),
    Batch(graph, "it.labels(previous=(ids, labels))", ids=ID(0, 2, 4), labels=GROUP(5, 4, 1)),
    Batch(graph, "it.constrained(apart=(us, vs), missing_ok=True)", us=ID(0, 4, 1), vs=ID(2, 0, 5)),
    Batch(graph, "it.connected_many(us, vs, at)", "connected", us=ID(0, 0, 3), vs=ID(1, 2, 0), at=AT),
    Batch(graph, "it.joined_at_many(us, vs)", us=ID(0, 0, 3), vs=ID(1, 2, 0)),
    Batch(graph, "it.labels(keys=keys)", "label", keys=KEY(3, 1, 3)),
    Batch(graph, "it.labels(keys=keys, codes=True)", keys=KEY(3, 1, 3)),
    Batch(graph, "it.edges(keys)", keys=KEY(3, 0, 3)),
    Batch(graph, "it.remove_edges(us, vs, missing_ok=True)", us=ID(0, 2, 4), vs=ID(1, 0, 3)),
    Batch(nothing, "Components.from_groups(groups, ids)", groups=GROUPS, ids=ID(0, 1, 4)),
    Batch(nothing, "Components.from_groups([], [], keys=keys)", keys=KEY(5, 1, 5)),
    Batch(graph, "it.constrained(apart=(us, vs))", us=ID(0, 3, 1), vs=ID(2, 0, 3)),
    Batch(graph, "it.constrained(one_per=(ids, groups))", ids=ID(0, 1, 2), groups=GROUP),
    Batch(graph, "it.merges(truth=(ids, classes))['recall']", ids=ID(0, 1, 2), classes=GROUP),
    Batch(nothing, "KeyedDSU(keys)", keys=KEY(2, 1, 2)),
    Batch(nothing, "KeyedDSU(keys, values=values)", keys=ID, values=MAPPED),
    Batch(keyed, "it.union_many(us, vs, times)", "union", us=ID(4, 0, 5), vs=ID(5, 3, 1), times=TIME),
    Batch(keyed, "it.find_many(us)", "find", us=KEY(3, 1, 2)),
    Batch(keyed, "it.find_many(us, at)", "find", us=ID(1, 2, 2), at=AT),
    Batch(keyed, "it.connected_many(us, vs, at)", "connected", us=ID(0, 0, 2), vs=ID(1, 2, 0), at=AT),
    Batch(nothing, "PersistentDSU(3, values=values)", values=VALUE),
    Batch(dsu, "it.union_many(us, vs, times)", "union", us=NODE(4, 0, 5), vs=NODE(5, 3, 1), times=TIME),
    Batch(dsu, "it.find_many(us, at)", "find", us=NODE(1, 2, 2), at=AT),
    Batch(dsu, "it.connected_many(us, vs, at)", "connected", us=NODE(0, 0, 2), vs=NODE(1, 2, 0), at=AT),
    Batch(nothing, "Forest(ids, parents, lengths=lengths)", ids=ID, parents=PARENT(1, 1, 0), lengths=AMOUNT),
    Batch(nothing, "Forest(ids, parents, values=values)", ids=ID, parents=PARENT(1, 1, 0), values=AMOUNT),
    Batch(nothing, "Forest(roots=roots)", roots=KEY),
    Batch(forest, "it.lca_many(us, vs)", "lca", us=ID(3, 3, 2), vs=ID(1, 2, 2)),
    Batch(forest, "it.distance_many(us, vs)", "distance", us=ID(3, 3, 2), vs=ID(1, 2, 2)),
    Batch(forest, "it.depth_many(vs)", "depth", vs=KEY(3, 0, 2)),
    Batch(forest, "it.ancestor_at_many(vs, 1)", vs=KEY(3, 0, 2)),
    Batch(forest, "it.is_ancestor_many(us, vs)", "is_ancestor", us=ID(1, 3, 2), vs=ID(3, 1, 2)),
    Batch(forest, "it.rollup(ids, values)", ids=ID(3, 3, 2), values=AMOUNT),
    Batch(forest, "it.rollup(ids, values, 'max', missing_ok=True)", ids=PARENT(3, 4, 2), values=AMOUNT),
    Batch(forest, "it.rollup([], [], keys=keys)", keys=KEY(3, 0, 3)),
    Batch(forest, "it.inherit(ids, values, 'sum')", ids=ID(1, 1, 2), values=AMOUNT),
    Batch(forest, "it.inherit(ids, values)", ids=ID(1, 1, 2), values=LABEL),
    Batch(forest, "it.inherit([], [], keys=keys, fill=0)", keys=KEY(3, 0, 3)),
    Batch(forest, "it.levels(vs)", vs=KEY(3, 0, 2)),
    Batch(forest, "it.value_many(vs)", "value", vs=KEY(3, 0, 2)),
    Batch(forest, "it.set_value_many(vs, values)", vs=ID(3, 0, 3), values=NEW_AMOUNT),
    Batch(nothing, "Forest.from_edges(us, vs, lengths=lengths)", us=ID, vs=ID(1, 3, 1), lengths=LENGTH),
    Batch(nothing, "Forest.from_edges([], [], roots=roots)", roots=KEY),
    Batch(forest, "it.spanned(ids)", ids=KEY(3, 2, 3)),
    Batch(forest, "it.move_many(vs, parents)", vs=ID(3, 1, 2), parents=PARENT(0, 0, 3)),
    Batch(nothing, "SqrtParentArray(parents)", parents=NODE(-1, 0, 1)),
    Batch(nothing, "SqrtParentArray.from_edges(edges, 7)", edges=EDGE),
    Batch(tree, "it.lca_many(us, vs)", "lca", us=NODE(5, 3, 2), vs=NODE(4, 2, 2)),
    Batch(twig, "it.to_dot(labels)", labels=LABEL),
    Batch(nothing, "IntTreap(items)", items=INTEGER),
    Batch(integers, "it.extend(items)", "append", items=INTEGER),
    Batch(integers, "it.__iadd__(items)", items=INTEGER),
    Batch(integers, "it.__setitem__(slice(1, 2), items)", items=INTEGER),
    Batch(integers, "it.__setitem__(slice(None, None, -2), items)", items=PLACED_INTEGER),
    Batch(integers, "it.bisect_sum_many(totals)", "bisect_sum", totals=replace(INTEGER, takes=())),
    Batch(integers, "it[indices]", indices=POSITION),
    Batch(integers, "it.__setitem__(indices, values)", indices=POSITION, values=NEW_INTEGER),
    Batch(floats, "it[indices]", indices=POSITION),
    Batch(floats, "it.__setitem__(indices, values)", indices=POSITION, values=NEW_FLOAT),
    Batch(nothing, "FloatTreap(items)", items=FLOAT),
    Batch(floats, "it.extend(items)", "append", items=FLOAT),
    Batch(floats, "it.__iadd__(items)", items=FLOAT),
    Batch(floats, "it.__setitem__(slice(1, 2), items)", items=FLOAT),
    Batch(floats, "it.__setitem__(slice(None, None, -2), items)", items=PLACED_FLOAT),
    Batch(floats, "it.bisect_sum_many(totals)", "bisect_sum", totals=replace(FLOAT, takes=())),
]
CLASSES = {name: getattr(herring, name) for name in herring.__all__}


def seen(result):
    """All that there is to a result or a structure, with the type of each value."""
    if hasattr(result, "_payload"):
        result._check()
        # NumPy's dates leave it open whether they have a zone, and only some columns name their fields.
        return re.sub(r"\(\('\w+', '\w+'\),\)", "()", repr(result._payload())).replace("naive dates", "dates")
    if isinstance(result, np.ndarray):
        return result.dtype.name, repr(result.tolist())
    if isinstance(result, dict):
        return {name: seen(column) for name, column in result.items()}
    return tuple(map(seen, result)) if isinstance(result, tuple) else repr(result)


@dataclass
class Place:
    """One column of one batch, with one sample in it. The others are lists that suit it."""

    batch: Batch
    name: str
    sample: str
    role: Role = field(init=False)

    def __post_init__(self):
        self.role = self.batch.columns[self.name]
        self.lists = {name: self._cells(role) for name, role in self.batch.columns.items()}
        self.cells = self.lists[self.name]

    def __str__(self):
        return f"{self.name} ({self.sample}) of {self.batch.call} on {self.batch.make.__name__}"

    def _sample(self, samples):
        return samples[self.sample if samples is self.role.samples else "int"]

    def _cells(self, role):
        return [self._sample(role.samples)[row] for row in role.rows]

    def fresh(self):
        return self.batch.make(self._sample(IDS), self._sample(TIMES))

    def call(self, it, column):
        if self.name == "indices" and type(column) is tuple:  # which is no subscript
            column = list(column)
        return eval(self.batch.code, CLASSES, {"it": it, **self.lists, self.name: column})

    def outcome(self, column):
        it = self.fresh()
        return seen(self.call(it, column)), seen(it)

    def call_one(self, it, row, cell):
        cells = {name: cells[row] for name, cells in self.lists.items()} | {self.name: cell}
        return getattr(it, self.batch.each)(*cells.values())

    @cached_property
    def at_first(self):
        return seen(self.fresh())

    @cached_property
    def from_a_list(self):
        return self.outcome(self.cells)

    def beside(self, change):
        """The same place, with each of the other columns changed."""
        twin = copy(self)
        twin.lists = {name: change(cells) for name, cells in self.lists.items()}
        return twin

    @cached_property
    def single_name(self):
        """What a refusal calls the argument, as a pattern."""
        parameters = inspect.signature(getattr(self.fresh(), self.batch.each)).parameters
        if "more" in parameters or self.batch.each == "append":
            return r"(the element|\S+)"
        return list(parameters)[list(self.lists).index(self.name)]

    def with_cell(self, cell):
        return [self.cells[0], cell, self.cells[2]]


PLACES = [
    Place(batch, name, sample)
    for batch in BATCHES
    for name, role in batch.columns.items()
    for sample in role.samples
]


def places(*roles, samples=None):
    """By default, of every role and with every sample."""
    return [
        place
        for place in PLACES
        if (not roles or place.role.name in roles) and (samples is None or place.sample in samples)
    ]
