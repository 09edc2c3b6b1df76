"""Ids as machine integers, in a small range or not, as Arrow's text or codes, and as objects.

One structure gets the columns, and its twin the same ids one by one, which takes none of those ways.
"""

import itertools
import pickle
import random

import numpy as np
import pytest
from allocation import check_every_failure
from concurrency import in_threads, signalled
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from herring import Components, Forest, KeyedDSU

try:
    import pyarrow as pa
except ImportError:
    pa = None


def integers(dtype):
    return lambda ids: np.array(ids, dtype)


WORDS = [f"a long prefix that all of them share/{number}" for number in range(9)]
# The ids to draw from, and what holds a column of them.
FORMS = {
    "dense": (range(9), integers("int64")),
    "narrow": (range(-4, 5), integers("int8")),
    "strided": (range(0, 9), lambda ids: np.repeat(np.array(ids, "int64"), 2)[::2]),
    "lowest": (range(-(2**63), 9 - 2**63), integers("int64")),
    "highest": (range(2**63 - 9, 2**63), integers("int64")),
    "across the sign bit": (range(2**63 - 4, 2**63 + 5), integers("uint64")),
    "the bits of negative ones": (range(2**64 - 9, 2**64), integers("uint64")),
    "whole floats": (range(-4, 5), integers("float64")),
    "floats": ([*range(8), 0.5], integers("float64")),
    "an outlier": ([*range(8), 2**40], integers("int64")),
    "high bits": (range(-(2**63), 2**63, 2**61), integers("int64")),
    "one hash": (range(0, 2**64, 2**61 - 1), integers("uint64")),
    "objects": ([0, True, 2.0, np.uint64(3), 2**70, -1, (1, 2), WORDS[0], 0.5], list),
}
if pa:
    FORMS["text"] = WORDS, lambda ids: pa.array(ids, pa.string())
    FORMS["codes"] = WORDS[::-1], lambda ids: pa.array(ids, pa.string()).dictionary_encode()
    FORMS["codes of integers"] = range(3, 12), lambda ids: pa.array(ids, pa.int64()).dictionary_encode()
FORM = st.sampled_from(list(FORMS))
ROWS = st.lists(st.tuples(st.integers(0, 8), st.integers(0, 8)), max_size=12)


def drawn(form, places):
    ids, hold = FORMS[form]
    return [ids[place % len(ids)] for place in places], hold([ids[place % len(ids)] for place in places])


def pairs(first, second, rows):
    """The rows, and the two columns. Mostly they have one form."""
    (us, left), (vs, right) = drawn(first, [u for u, _ in rows]), drawn(second or first, [v for _, v in rows])
    return list(zip(us, vs, strict=True)), left, right


class Machine(RuleBasedStateMachine):
    @initialize(first=FORM, second=st.none() | FORM, rows=ROWS)
    def build(self, first, second, rows):
        rows, us, vs = pairs(first, second, rows)
        self.graph, self.unions = Components(us, vs), KeyedDSU()
        self.twin, self.keys, self.every_key = Components(), {}, {}
        self.unions.union_many(us, vs)
        self.note(rows)

    def note(self, rows):
        for row in rows:
            self.twin.add_edge(*row)
            self.keys.update(dict.fromkeys(row))
            self.every_key.update(dict.fromkeys(row))

    @rule(first=FORM, second=st.none() | FORM, rows=ROWS)
    def add_edges(self, first, second, rows):
        rows, us, vs = pairs(first, second, rows)
        self.graph.add_edges(us, vs)
        self.unions.union_many(us, vs)
        self.note(rows)
        assert self.graph.connected_many(us, vs).all() and self.unions.connected_many(vs, us).all()

    @rule(choice=st.integers(0, 99))
    def remove(self, choice):
        for key in list(self.keys)[choice % 3 :: 1 + choice // 3]:
            self.graph.remove(key), self.twin.remove(key), self.keys.pop(key)

    @rule(form=FORM, places=st.lists(st.integers(0, 8), max_size=12))
    def read(self, form, places):
        ids, column = drawn(form, places)
        if all(key in self.keys for key in ids):
            assert self.graph.labels(keys=column).tolist() == list(map(self.twin.label, ids))
        else:
            with pytest.raises(KeyError):
                self.graph.labels(keys=column)

    @rule()
    def store(self):
        self.graph, self.unions = pickle.loads(pickle.dumps((self.graph, self.unions)))

    @invariant()
    def agrees(self):
        self.graph._check(), self.unions._check()
        assert list(self.graph) == list(self.keys) and list(self.unions) == list(self.every_key)
        assert self.graph == self.twin and self.graph.labels().tolist() == self.twin.labels().tolist()


TestMachine = Machine.TestCase


@pytest.mark.parametrize("later", FORMS)
@pytest.mark.parametrize("form", FORMS)
def test_a_forest_of_one_form_takes_ids_of_another(form, later):
    count = len(FORMS[form][0])
    (ids, column), (parents, above) = (
        drawn(form, range(count)),
        drawn(form, [row // 2 for row in range(count)]),
    )
    forest, (others, more) = Forest(column, above), drawn(later, range(9))
    assert list(map(forest.parent, ids)) == [None, *parents[1:]]
    for key in others:
        if key not in forest:
            forest.add(key, ids[-1])
    forest._check()
    assert len(forest) == len({*ids, *others}) and forest.lca_many(more, more).tolist() == others


@pytest.mark.parametrize("form", FORMS)
def test_columns_longer_than_a_block(form):
    rng = random.Random(1)
    rows, us, vs = pairs(form, None, [(rng.randrange(1 + row // 200),) * 2 for row in range(1800)])
    assert list(Components(us, vs)) == list(dict.fromkeys(u for u, _ in rows))


@pytest.mark.parametrize("stride", [1, 2**40])
@pytest.mark.parametrize("call", [Components.__init__, Components.add_edges])
def test_running_out_of_memory(call, stride, monkeypatch):
    """The columns are opened beforehand, since NumPy can lose a failed allocation's error."""
    from herring._core.columns import tables

    us, vs = np.arange(40) * stride, np.arange(40) // 2 * stride
    opened = {"us": tables.plain_column(us, "us", False), "vs": tables.plain_column(vs, "vs", False)}
    monkeypatch.setattr(tables, "plain_column", lambda source, name, may_be_masked: opened[name])
    assert check_every_failure(
        lambda: Components([0], ["a"]), lambda graph: call(graph, us, vs), Components.groups
    )


def test_a_column_is_not_kept():
    us = np.arange(9)
    graph = Components(us, us // 2)
    us[:] = 0
    us.resize(99)  # NumPy refuses this while anything else refers to it
    assert list(graph) == list(range(9))


@pytest.mark.parametrize(
    "call",
    [
        "Components(column, [Shortener(1)] * SIZE)",
        "Components(column, ones, keys=[Shortener(1)])",
        "Components(column, ones, [Shortener(1)] * SIZE)",
        "Components(keys=[Shortener(1)]).add_edges(column, ones)",
        "KeyedDSU(column, values=[Shortener(1)] * SIZE)",
        "Forest(column, [Shortener(1)] * SIZE)",
    ],
)
def test_a_column_that_a_callback_frees_is_not_read(call):
    """The sanitizers would notice."""

    class Shortener(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            column.resize(1, refcheck=False)
            return int(self) == other

    class Number:
        def __init__(self, _):
            pass

        def __index__(self):
            return column.resize(1, refcheck=False) or 1

    column, kind = np.arange(600), Number if "values" in call or ", ones, [" in call else Shortener
    built = eval(
        call, {**globals(), "column": column, "ones": column * 0 + 1, "SIZE": 600, "Shortener": kind}
    )
    assert len(column) == 1 and (built is None or sorted(built) == list(range(600)))


@pytest.mark.usefixtures("loops")
def test_a_column_that_a_signal_handler_changes_is_not_read_out_of_range():
    refusals = []
    for look in range(20):
        us, looks = np.arange(20_000), itertools.count()
        try:
            with signalled(lambda: next(looks) == look and us.fill(2**40)):  # noqa: B023
                graph = Components(us, us)
            graph._check()
        except ValueError as error:
            refusals.append(str(error))
    assert set(refusals) == {"a column was changed while it was read"}


def test_the_constructor_takes_what_add_edges_does():
    graph = Components(keys=["a"])
    graph.add_edges([1, 2], ["x", 3])
    assert graph == Components([1, 2], ["x", 3], keys=["a"])


def test_threads_admit_columns_of_every_form():
    graph, unions = Components(), KeyedDSU()

    def step(rng):
        if rng.random() < 0.1:
            _, us, vs = pairs(rng.choice(list(FORMS)), None, [(row, rng.randrange(9)) for row in range(9)])
            graph.add_edges(us, vs), unions.union_many(us, vs)
            assert graph.connected_many(us, vs).all() and len(graph.labels()) >= 8

    in_threads(step)
    graph._check(), unions._check()
    assert set(graph) == set(unions) == {key for ids, _ in FORMS.values() for key in ids}
    assert len(graph) == len(unions) == len(set(graph))
