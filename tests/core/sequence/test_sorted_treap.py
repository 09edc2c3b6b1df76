"""SortedTreap's refusals and operators, and keys that raise, edit it or share it between threads."""

import gc
import itertools
import math
import operator
import sys
import time
import weakref
from collections.abc import MutableSequence
from contextlib import suppress
from decimal import Decimal
from random import Random

import numpy as np
import pytest
from commands import run
from concurrency import ctrl_c_at, in_threads
from structures import round_trip

from herring import ImplicitTreap, SortedTreap


def last_digit(number):
    return number % 10


def test_arguments_have_sortedcontainers_names():
    seq = SortedTreap(iterable=None, key=operator.neg)
    seq.update(iterable=range(6))
    seq.add(value=9)
    seq.remove(value=0)
    assert (seq.pop(index=0), seq.index(value=4, start=1, stop=None), seq.bisect_key(key=-4)) == (9, 1, 2)
    assert list(seq.irange(minimum=4, maximum=2, inclusive=(False, True), reverse=True)) == [2, 3]
    assert list(seq.irange_key(min_key=-2, max_key=None)) == list(seq.islice(start=-2, stop=2**70)) == [2, 1]
    assert seq.key is operator.neg and SortedTreap().key is None and isinstance(seq, MutableSequence)


@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("seq.append(9)", NotImplementedError),
        ("seq.extend([9])", NotImplementedError),
        ("seq.insert(0, 0)", NotImplementedError),
        ("seq.reverse()", NotImplementedError),
        ("seq[0] = 1", NotImplementedError),
        ("seq.remove(7)", ValueError),
        ("seq.index(1, 1)", ValueError),
        ("seq[::0]", ValueError),
        ("seq[3]", IndexError),
        ("seq.pop(-4)", IndexError),
        ("del seq[2**70]", IndexError),
        ("seq[1.0]", TypeError),
        ("seq.add('text')", TypeError),
        ("'text' in seq", TypeError),
        ("seq.update([0, None])", TypeError),
        ("seq.update(['a', 'b'])", TypeError),
        ("seq *= 1.5", TypeError),
        ("seq < 4", TypeError),
        ("hash(seq)", TypeError),
        ("seq.__init__([5], key=5)", TypeError),
        ("seq.update(range(2**31))", OverflowError),
        ("seq.key = abs", AttributeError),
    ],
)
def test_a_refusal_changes_nothing(call, error):
    seq = SortedTreap([3, 1, 2])
    with pytest.raises(error):
        exec(call, {"seq": seq})
    assert (list(seq), seq.key) == ([1, 2, 3], None)


@pytest.mark.parametrize(
    "nan", [math.nan, np.float64("nan"), np.float32("nan"), Decimal("nan"), (math.nan, 1)]
)
def test_nan_has_no_place(nan):
    seq = SortedTreap([1.0])
    for call in seq.add, seq.bisect_left, seq.irange, seq.remove, lambda nan: seq.update([2, nan]):
        with pytest.raises(ValueError, match=r"NaN|is not in"):
            call(nan)
    with pytest.raises(ValueError, match="NaN"):
        SortedTreap("a", key=lambda _: nan)
    seq.discard(nan)
    assert (list(seq), nan in seq, seq.count(nan)) == ([1.0], False, 0)


class Row(list):
    pass


@pytest.mark.parametrize("nan", [math.nan, np.float32("nan")])
@pytest.mark.parametrize(
    "row",
    [
        lambda a, b: (a, b),
        lambda a, b: [a, b],
        lambda a, b: Row([a, b]),
        lambda a, b: ((str(a), b), 0),
        lambda a, b: (Decimal(a), 0, b),
    ],
)
@pytest.mark.parametrize("key", [None, lambda row: row])
def test_a_nan_that_would_decide_an_order_is_refused(nan, row, key):
    rng = Random(1)
    rows = [row(league, rng.random()) for league in range(0, 12, 2) for _ in range(150)]
    for league in range(0, 12, 2):
        seq, bad = SortedTreap(rows, key=key), row(league, nan)
        for call in seq.add, seq.bisect_left, seq.bisect_right, seq.irange:
            with pytest.raises(ValueError, match="no order"):
                call(bad)
        with pytest.raises(ValueError, match="no order"):
            seq.update([row(-1, 0.0), bad])
        with pytest.raises(ValueError, match="no order"):
            SortedTreap(rng.sample([*rows, bad], len(rows) + 1), key=key)
        assert (bad in seq, seq.count(bad), seq == sorted(rows)) == (False, 0, True)

        seq.add(row(league + 1, nan))
        with pytest.raises(ValueError, match="no order"):
            seq.add(row(league + 1, 0.5))


@pytest.mark.parametrize("second", [math.nan, float("nan")])
@pytest.mark.parametrize("row", [lambda nan, name: (1, nan, name), lambda nan, name: ((1, nan), name)])
def test_two_keys_that_tie_up_to_a_nan_in_each_are_refused(second, row):
    seq = SortedTreap([row(math.nan, "b")])
    calls = seq.add, lambda new: seq.update([new]), lambda new: SortedTreap([*seq, new])
    for call, name in itertools.product(calls, "abc"):
        with pytest.raises(ValueError, match="no order"):
            call(row(second, name))
    assert seq.count(row(second, "b")) == list(seq).count(row(second, "b"))


@pytest.mark.parametrize("key", [None, lambda row: (*row,)])
def test_a_nan_that_decides_nothing_is_kept(key):
    rows = [(1, 1, math.nan), (1, 2, 0.5), (1, 3, np.zeros(2)), (2, math.nan)]
    seq = SortedTreap(rows[::2], key=key)
    seq.update(rows[1::2])
    assert [(seq.bisect_left(row), seq.count(row)) for row in rows] == [(0, 1), (1, 1), (2, 1), (3, 1)]
    assert repr(list(round_trip(SortedTreap(seq)))) == repr(rows)


def test_a_bound_that_is_above_even_nan_is_searched_for():
    class Top:
        def __lt__(self, other):
            return False

        def __gt__(self, other):
            return True

    assert SortedTreap([(1, 2.0), (2, math.nan), (3, 1.0)]).bisect_right((2, Top())) == 2


def test_a_missing_date_has_no_place():
    pd = pytest.importorskip("pandas")
    for column in pd.to_datetime(["2020-03-01", None]), pd.to_timedelta(["1 day", None]):
        with pytest.raises(ValueError, match="NaT"):
            SortedTreap(column)


def test_a_product_past_the_limit_is_refused_at_once():
    for times in 2**30, 2**70:
        with pytest.raises(OverflowError, match="past the limit"):
            SortedTreap([1, 2]) * times
    assert SortedTreap() * 2**40 == []


def test_a_subclass_keeps_its_attributes_in_copies_sums_and_products():
    class Named(SortedTreap):
        name = None

    (seq := Named([1])).name = "mine"
    assert [each.name for each in (seq.copy(), seq + seq, seq * 2)] == ["mine"] * 3


def test_an_emptied_treap_takes_keys_of_another_type():
    seq = SortedTreap([1])
    seq.pop()
    seq.update("ba")
    seq.clear()
    seq.add(b"x")
    assert seq == [b"x"] and None not in SortedTreap(key=len)
    seq._check()


def test_items_are_never_compared_by_order_if_there_is_a_key():
    first, second = object(), object()
    seq = SortedTreap([first], key=lambda _: "same")
    seq.add(second)
    assert (seq.index(second), object() in seq, seq[:]) == (1, False, [first, second])


def test_an_equal_item_with_another_key_is_not_found():
    assert 1 not in SortedTreap([1.0], key=lambda number: ("number", repr(number)))


def test_sums_and_products_keep_the_key_and_the_order_of_arrival():
    seq = same = SortedTreap([21, 10, 11], key=last_digit)
    assert seq + [1, 20] == [1, 20] + seq == [10, 20, 21, 11, 1]  # noqa: RUF005
    assert seq * 2 == 2 * seq == [10, 10, 21, 11, 21, 11] and seq * -1 == [] and (seq * 0).key is last_digit
    seq += seq
    seq *= 1
    assert seq is same and seq == [10, 10, 21, 11, 21, 11]


@pytest.mark.parametrize("name", ["eq", "ne", "lt", "le", "gt", "ge"])
@pytest.mark.parametrize("kind", [list, tuple, bytes, SortedTreap, ImplicitTreap])
def test_it_compares_with_any_sequence(name, kind):
    compare = getattr(operator, name)
    for ours, theirs in itertools.product([[], [1], [1, 2], [1, 2, 3, 4], [2]], repeat=2):
        assert compare(SortedTreap(ours), kind(theirs)) == compare(ours, theirs)
        assert compare(kind(theirs), SortedTreap(ours)) == compare(theirs, ours)
    assert SortedTreap([0]) != {0} and SortedTreap([0]) < range(10**12)


def test_repr():
    nested = SortedTreap(key=id)
    nested.add(nested)
    assert repr(nested) == "SortedTreap([...], key=<built-in function id>)"
    assert repr(SortedTreap("ba")) == "SortedTreap(['a', 'b'])"
    assert repr(SortedTreap(range(21), abs)) == f"SortedTreap({[*range(21)]}, key={abs!r})"


def test_an_iterator_ends_where_the_treap_now_does():
    seq = SortedTreap(range(9))
    forward, backward = seq.islice(2, 7), seq.irange(2, 6, reverse=True)
    assert (next(forward), next(backward), operator.length_hint(forward)) == (2, 6, 4)
    del seq[4:]
    assert (list(forward), list(backward)) == ([3], [])


def test_it_loads_no_numpy():
    program = (
        "import sys, herring; herring.SortedTreap(range(9), abs).add(0.5); sys.exit('numpy' in sys.modules)"
    )
    assert run("python", "-c", program) == (0, "", "")


@pytest.mark.parametrize(("key", "most"), [(None, 20), (abs, 30)])
def test_its_size_as_built(key, most):
    assert sys.getsizeof(SortedTreap(range(50_000), key)) <= most * 50_000


class Owned:
    def __init__(self, owner):
        self.owner = owner

    def key(self, item):
        return 0


@pytest.mark.parametrize("link", ["item", "key", "function", "iterator"])
def test_a_cycle_is_collected(link):
    owned = Owned(None)
    keys = {"key": lambda _: alive(), "function": owned.key}
    alive = weakref.ref(owned)
    seq = SortedTreap([owned if link in ("item", "iterator") else 1], keys.get(link))
    owned.owner = seq.islice() if link == "iterator" else seq
    del seq, owned, keys
    assert alive()
    gc.collect()
    assert alive() is None


REMOVALS = [
    "seq.pop(3)",
    "seq.remove(seq[3])",
    "del seq[3:6]",
    "del seq[3:30]",
    "del seq[::2]",
    "seq.clear()",
]


@pytest.mark.parametrize("call", [*REMOVALS, "seq.__init__(key=seq.key)"])
def test_a_removed_key_is_freed_at_once_and_may_edit_the_treap(call, tiny_blocks):
    class Key(int):
        def __del__(self):
            freed.append(int(self))
            seq.discard(-1)

    freed = []
    seq = SortedTreap(range(40), key=lambda number: number if number < 0 else Key(number))
    exec(call, {"seq": seq})
    assert {*freed} == {*range(40)} - {*seq} != set()
    seq.clear()


@pytest.mark.parametrize("key", [None, lambda item: item])
def test_references_balance(key, tiny_blocks):
    item = (1.5, object())
    before, seq = sys.getrefcount(item), SortedTreap([item] * 30, key)
    seq.add(item)
    seq += seq.copy()
    with pytest.raises(TypeError):
        seq.update([item, (1.5, None)])
    seq.remove(item)
    del seq[1:40], seq[::2]
    assert sys.getrefcount(item) == before + len(seq) * (2 if key else 1)
    del seq
    assert sys.getrefcount(item) == before


class Meddling(Exception):
    pass


def fail(seq):
    raise Meddling


MEDDLES = {
    "raise": fail,
    "clear": lambda seq: seq.clear(),
    "pop": lambda seq: seq.pop(),
    "grow": lambda seq: seq.update(list(seq)),
    "another key": lambda seq: seq.__init__(list(seq), None if seq.key else lambda item: item),
    "read": lambda seq: (seq[4], list(seq), repr(seq)),
}
CALLS = [
    "seq.add(Key(5))",
    "seq.update(map(Key, [20, 3, 7]))",
    "seq.remove(Key(5))",
    "seq.count(Key(5))",
    "seq.index(Key(5))",
    "seq.irange(Key(2), Key(7))",
    "seq.__init__(map(Key, [3, 1, 2]), seq.key)",
]


def meddled_with(call, meddle, has_key, turn):
    """Meddles in that callback. Returns the treap, the error, and whether there were so many callbacks."""

    def interfere(result):
        if next(callbacks) == turn:
            meddle(seq)
        return result

    class Key(int):
        def __lt__(self, other):
            return interfere(int(self) < int(other))

        def __eq__(self, other):
            return interfere(int(self) == int(other))

    callbacks, error = itertools.repeat(None), None
    seq = SortedTreap(map(Key, range(12)), interfere if has_key else None)
    callbacks = itertools.count()
    try:
        exec(call, {"seq": seq, "Key": Key})
    except (Meddling, RuntimeError, ValueError) as raised:
        error = raised
    did_meddle, callbacks = next(callbacks) > turn, itertools.repeat(None)
    return seq, error, did_meddle


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("meddle", MEDDLES)
@pytest.mark.parametrize("call", CALLS)
def test_a_callback_that_raises_or_edits_leaves_it_sound(call, meddle, has_key, tiny_blocks):
    undisturbed, *_ = meddled_with(call, None, has_key, math.inf)
    for turn in itertools.count():
        seq, error, did_meddle = meddled_with(call, MEDDLES[meddle], has_key, turn)
        seq._check()
        if not did_meddle:
            break
        if meddle == "raise":
            assert isinstance(error, Meddling) and list(map(int, seq)) == list(range(12))
        if meddle == "read":
            assert error is None and list(map(int, seq)) == list(map(int, undisturbed))
    assert turn > 1


@pytest.mark.parametrize("meddle", [SortedTreap.clear, lambda seq: 1 in seq])
def test_a_comparison_may_not_edit_or_search_but_a_key_function_may(meddle):
    class Meddling(int):
        def __lt__(self, other):
            meddle(seq)

    seq = SortedTreap([1, 2], key=lambda item: item or (seq.pop(), 0)[1])
    seq.add(0)
    with pytest.raises(RuntimeError, match="in the middle of a call"):
        seq.add(Meddling(5))
    assert seq == [0, 1]


def test_an_order_that_contradicts_itself_loses_no_item(tiny_blocks):
    class Fickle(int):
        def __lt__(self, other):
            return rng.random() < 0.5

    rng, seq = Random(1), SortedTreap()
    for start in range(0, 300, 10):
        seq.update((number % 3, Fickle(number)) for number in range(start, start + 10))
        assert seq.count(seq[-1]) >= 0
    assert sorted(int(number) for _, number in seq) == list(range(300))
    assert [first for first, _ in seq] == sorted([0, 1, 2] * 100)


def test_ctrl_c_stops_an_update_whole():
    items = [str(number) for number in range(10_000)]
    for look in itertools.count(1):
        seq = SortedTreap(items[::100], key=str.upper)
        with suppress(KeyboardInterrupt), ctrl_c_at(look):
            seq.update(items)
        if len(seq) != 100:
            break
    assert look > 5 and seq == sorted(items + items[::100])


class Yielding(int):
    def __lt__(self, other):
        if self % 512 == 511:
            time.sleep(0)
        return int(self) < int(other)


@pytest.mark.parametrize("kind", [int, Yielding])
def test_threads_lose_nothing(kind, tiny_blocks):
    seq = SortedTreap(map(kind, range(0, 1000, 10)))

    def step(rng):
        mine = [kind(rng.randrange(1000)) for _ in range(2)]
        seq.update(mine) if rng.random() < 0.5 else [*map(seq.add, mine)]
        assert mine[0] in seq and seq[0] == 0
        for item in mine:
            seq.remove(item)

    in_threads(step)
    seq._check()
    assert round_trip(seq) == range(0, 1000, 10)
