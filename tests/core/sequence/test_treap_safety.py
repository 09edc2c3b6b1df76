"""ImplicitTreap holds Python objects, whose methods can do anything in the middle of a call."""

import copy
import gc
import pickle
import sys
import weakref
from contextlib import suppress
from functools import partial
from itertools import repeat

import pytest
from commands import run
from concurrency import ctrl_c_at
from structures import round_trip

from herring import FloatTreap, Handle, ImplicitTreap, WeightedTreap

pytestmark = pytest.mark.usefixtures("tiny_blocks")


class Plain:
    pass


class Meddling(Exception):
    pass


def fail(seq):
    raise Meddling


MEDDLES = {
    "raise": fail,
    "clear": lambda seq: seq.clear(),
    "shrink": lambda seq: seq.__delitem__(slice(None, None, 2)),
    "grow": lambda seq: len(seq) < 200 and seq.extend(range(9)),
    "reverse": lambda seq: seq.reverse(),
    "split": lambda seq: seq.split(len(seq) // 2),
    "take handles": lambda seq: [seq.handle(index) for index in range(len(seq))],
    "drop a cursor": lambda seq: seq.cursor(len(seq)),
    "collect": lambda seq: gc.collect(0),
}
CALLS = [
    "seq.index(Meddler())",
    "seq.count(Meddler())",
    "seq.remove(Meddler())",
    "Meddler() in seq",
    "seq == [Meddler() for _ in seq]",
    "seq < ImplicitTreap(Meddler() for _ in range(30))",
    "seq.sort()",
    "seq.handle(3); seq.sort(key=lambda element: Meddler().__index__())",
    "repr(seq)",
    "seq[Meddler()]",
    "seq[Meddler()] = 1",
    "seq[3] = 1",
    "del seq[Meddler()]",
    "del seq[2:4]",
    "del seq[1:]",
    "del seq[::3]",
    "seq[Meddler() : 25]",
    "seq[2:Meddler()] = Meddler()",
    "seq[:6:2] = Meddler()",
    "seq.insert(Meddler(), 1)",
    "seq.pop(Meddler())",
    "seq.extend(Meddler())",
    "seq.__init__(Meddler())",
    "seq.clear()",
    "seq *= Meddler()",
    "seq * Meddler()",
    "seq.reverse(1, Meddler())",
    "seq.rotate(Meddler())",
    "seq.move(0, 3, Meddler())",
    "seq.cut(1, Meddler())",
    "seq.split(Meddler())",
    "seq.splice(Meddler(), seq[:1])",
    "seq.handle(Meddler())",
    "seq.cursor(Meddler())",
    "cursors[0].index = Meddler()",
]
WEIGHING_CALLS = [
    "seq.append(1)",
    "seq.insert(15, 1)",
    "seq[19] = 1",
    "seq[15:18] = 'a'",
    "seq[15:18] = 'abcde'",
    "seq[14::2] = 'abc'",
    "seq + [1]",
    "seq.__init__('ab', weight=weigh)",
    "seq.weight(Meddler())",
    "seq.sum(1, Meddler())",
    "seq.bisect_sum(Meddler())",
    "seq.bisect_sum_many(Meddler())",
]


@pytest.mark.parametrize("meddle", MEDDLES)
@pytest.mark.parametrize(
    ("call", "is_weighted"),
    [(call, False) for call in CALLS]
    + [(call, True) for call in CALLS + WEIGHING_CALLS if "__init__(M" not in call],
)
def test_a_callback_that_raises_or_edits_leaves_the_treap_sound(call, is_weighted, meddle):
    def weigh(item):
        return interfere(2)

    seq, armed, callbacks = WeightedTreap(weight=weigh) if is_weighted else ImplicitTreap(), [], []

    def interfere(result):
        if armed:
            callbacks.append(armed.pop())  # so that the meddling does not set off more of itself
            try:
                MEDDLES[meddle](seq)
            finally:
                armed.append(True)
        return result

    class Meddler:
        def __eq__(self, other):
            return interfere(len(callbacks) % 5 == 4)

        def __lt__(self, other):
            return interfere(False)

        def __repr__(self):
            return interfere("meddler")

        def __index__(self):
            return interfere(17)

        def __iter__(self):
            return (interfere(number) for number in range(3))

        def __del__(self):
            with suppress(Meddling):
                interfere(None)

    seq.extend(Meddler() for _ in range(20))
    cursors = [seq.cursor(index) for index in range(0, 21, 4)]
    armed.append(True)
    with suppress(Meddling, IndexError, ValueError, TypeError):
        exec(call, {**globals(), "seq": seq, "Meddler": Meddler, "cursors": cursors, "weigh": weigh})
    armed.clear()
    assert callbacks
    assert sum(seq._check()[1]) == len(list(seq))
    assert [seq.position(seq.handle(index)) for index in range(len(seq))] == list(range(len(seq)))
    assert not is_weighted or seq.sum() == 2 * len(seq)


def test_a_sort_that_fails_changes_nothing():
    seq = ImplicitTreap([3, 1, "two", 0])
    with pytest.raises(TypeError):
        seq.sort()
    assert seq == [3, 1, "two", 0]


@pytest.mark.parametrize(
    "link", [lambda seq: seq, iter, reversed, lambda seq: [seq], lambda seq: seq.cursor(2)]
)
@pytest.mark.parametrize("kind", [ImplicitTreap, partial(WeightedTreap, weight=bool)])
def test_a_cycle_is_collected(kind, link):
    seq = kind([Plain() for _ in range(9)])
    seq.insert(4, link(seq))
    watched, handle = weakref.ref(seq[0]), seq.handle(0)
    del seq
    gc.collect()
    assert watched() is None and not handle.alive


@pytest.mark.parametrize("kind", [ImplicitTreap, partial(WeightedTreap, weight=bool)])
def test_no_reference_is_leaked_or_lost(kind):
    element = Plain()
    before = sys.getrefcount(element)
    seq = kind([element] * 50)
    seq.append(element)
    seq[3], seq[5:8], seq[10:40], seq[:4:2] = element, [element], [element] * 33, [element] * 2
    seq.handle(2)
    seq.sort(key=id)
    seq.join((seq * 2 + seq)[::3].cut(2, 30))
    seq.pop(), seq.remove(element), seq.count(element), repr(seq), list(reversed(seq))
    del seq[0], seq[::4], seq[3:5]
    with pytest.raises(ValueError):
        seq[::2] = [element]
    with pytest.raises(ZeroDivisionError):
        seq.extend(element if 1 / number else None for number in range(-20, 1))
    assert sys.getrefcount(element) == before + len(seq)
    del seq
    assert sys.getrefcount(element) == before


def test_a_million_deep_nest_frees_without_overflowing_the_stack():
    program = """
from herring import ImplicitTreap
nest = ImplicitTreap()
for depth in range(10**6):
    nest = ImplicitTreap([(nest, iter(nest), nest.cursor(0))[depth % 3]])
del nest
print("freed", end="")
"""
    assert run("python", "-c", program) == (0, "freed", "")


def test_a_treap_that_contains_itself():
    seq = ImplicitTreap([1])
    seq.append(seq)
    assert repr(seq) == "ImplicitTreap([1, ImplicitTreap([...])])"
    for twin in copy.deepcopy(seq), round_trip(seq):
        assert twin is not seq and twin[1] is twin


def test_a_handle_outlives_its_treap_and_follows_its_element_into_another():
    seq = ImplicitTreap("abcdefgh")
    staying, leaving = seq.handle(0), seq.handle(6)
    tail = seq.split(5)
    del seq
    assert (staying.alive, tail.position(leaving)) == (False, 1)
    assert not Handle.__new__(Handle).alive
    for clone in copy.copy, copy.deepcopy, pickle.dumps:
        with pytest.raises(TypeError, match="a handle cannot be copied or pickled"):
            clone(leaving)


def test_an_iterator_keeps_its_treap_but_not_elements_that_move_away():
    iterator = iter(seq := ImplicitTreap("abcdefgh"))
    assert next(iterator) == "a"
    seq.split(3)
    del seq
    assert list(iterator) == ["b", "c"]


@pytest.mark.parametrize("meddle", MEDDLES)
@pytest.mark.parametrize(
    "call",
    [
        "seq.append(real)",
        "seq.insert(19, real)",
        "seq[19] = real",
        "seq[15:18] = [real] * 5",
        "seq[14::2] = [real] * 3",
        "seq.extend([2, real, real])",
        "seq.bisect_sum(real)",
        "seq.bisect_sum_many([1, real, real])",
        "seq.fill(3, 19, real) if type(seq) is FloatTreap else seq + [real]",
    ],
)
@pytest.mark.parametrize("kind", [FloatTreap, partial(WeightedTreap, weight=lambda item: item)])
def test_a_float_that_raises_or_edits_leaves_the_treap_sound(kind, call, meddle):
    class Real:
        def __float__(self):
            callbacks.append(self)
            if meddle == "grow":
                seq.extend([2] * 9)
            else:
                MEDDLES[meddle](seq)
            return 2.0

    seq, callbacks = kind([2] * 20), []
    cursor = seq.cursor(20)
    with suppress(Meddling, IndexError, ValueError):
        exec(call, {"seq": seq, "real": Real(), "FloatTreap": FloatTreap})
    assert callbacks and sum(seq._check()[1]) == len(list(seq)) == cursor.index
    assert seq.sum() == 2 * len(seq) and (meddle != "raise" or seq == [2] * 20)


@pytest.mark.parametrize(
    "call",
    [
        "floats.extend(repeat(0.5, 10**6))",
        "floats.bisect_sum_many(repeat(0.5, 10**6))",
        "weighted.bisect_sum_many(repeat(0.5, 10**6))",
        "weighted.extend([[1]] * 10**5)",
    ],
)
def test_ctrl_c_stops_a_long_call_and_changes_nothing(call):
    floats, weighted = FloatTreap([1, 2]), WeightedTreap([[1], [2]], weight=sum)
    code = compile(call, "call", "eval")
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(5):
        eval(code, {"floats": floats, "weighted": weighted, "repeat": repeat})
    assert (floats, weighted, floats.sum(), weighted.sum()) == ([1, 2], [[1], [2]], 3, 3)
