import itertools
import math
import random
import re
import sys
from collections.abc import MutableSequence

import pytest
from structures import TREAP_MAKERS

from herring import FloatTreap, Handle, ImplicitTreap, IntTreap, WeightedTreap

every_kind = pytest.mark.parametrize("kind", TREAP_MAKERS)
one_column = pytest.mark.parametrize("kind", [ImplicitTreap, IntTreap, FloatTreap])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("seq[5]", IndexError, "index 5 is out of range: it must be between -5 and 4"),
        ("seq[1.0]", TypeError, "indices must be integers or slices, not float"),
        ("seq[::2] = [1]", ValueError, "the slice must have the same length, but have 1 and 3 items"),
        ("ImplicitTreap(seq)[::2] = [1]", ValueError, "sequence of size 1 to extended slice of size 3"),
        ("seq[1:3] = [7, 2**63]", OverflowError, f"items[1] is {2**63}, which does not fit in 64 bits"),
        ("seq.append(1.5)", TypeError, None),
        ("seq.extend(range(2**31))", OverflowError, "past the limit of 2147483647"),
        ("seq *= 2**30", OverflowError, "past the limit"),
        ("IntTreap().pop()", IndexError, "there are none"),
        ("seq.reverse(0, 6)", IndexError, "stop 6 is out of range: it must be between -5 and 5"),
        ("seq.reverse(-1, 2)", ValueError, "start 4 is past stop 2"),
        ("seq.rotate(1.0)", TypeError, None),
        ("seq.split(-6)", IndexError, "index -6"),
        ("seq.cut(3, 2)", ValueError, "start 3 is past stop 2"),
        ("seq.move(0, 2, 4)", IndexError, "to 4 is out of range: it must be between 0 and 3"),
        ("seq.join(seq)", ValueError, "into itself"),
        ("seq.splice(6, IntTreap([1]))", IndexError, "index 6"),
        ("seq.join(ImplicitTreap())", TypeError, "elements of ImplicitTreap into IntTreap"),
        ("seq.join([1])", TypeError, "elements of list"),
        ("seq.handle(5)", IndexError, "index 5"),
        ("seq.position(0)", TypeError, None),
        ("seq.position(IntTreap([1]).handle(0))", ValueError, "the handle is dead"),
        ("seq.position((other := seq[:]).handle(0))", ValueError, "in another treap"),
        ("Handle()", TypeError, "seq.handle(index)"),
        ("seq.min(2, 2)", ValueError, "an empty range has no min"),
        ("seq.add(0, 5, 2**63 - 3)", OverflowError, f"3 + {2**63 - 3} does not fit in 64 bits"),
        ("seq.fill(0, 5, 2**63)", OverflowError, "does not fit in 64 bits"),
        ("seq.bisect_sum(-1)", ValueError, "total is -1"),
        ("seq.bisect_sum(3)", ValueError, "one is -1"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    seq = IntTreap(range(-1, 4))
    with pytest.raises(error, match=message and re.escape(message)):
        exec(call, {"seq": seq, "Handle": Handle, "ImplicitTreap": ImplicitTreap, "IntTreap": IntTreap})
    assert seq == [-1, 0, 1, 2, 3]


@every_kind
def test_it_is_a_mutable_sequence(kind):
    seq = kind([1, 2])
    assert isinstance(seq, MutableSequence) and seq.__hash__ is None
    assert [1, 2] == seq == ImplicitTreap([1, 2]) and seq != (1, 2) and [1] < seq < [1, 3]
    match seq:
        case [first, second]:
            assert (first, second) == (1, 2)
        case _:
            pytest.fail("it did not match as a sequence")


@every_kind
def test_negative_positions_count_from_the_end(kind):
    seq = kind(range(8))
    seq.reverse(-3)
    seq.move(0, 1, -2)
    seq.splice(-1, seq.cut(-7, -6))
    seq.rotate(-(2**70) - 1)
    assert (seq.split(-2), seq) == ([5, 1], [3, 4, 7, 6, 0, 2])


@every_kind
def test_a_treap_as_its_own_argument(kind, tiny_blocks):
    seq, model = kind(range(7)), list(range(7))
    for subject in seq, model:
        subject[1:1] = subject
        subject.extend(subject)
        subject += subject
        subject[::-1] = subject
        subject *= 2
    assert seq == model


@every_kind
@pytest.mark.parametrize("start", [iter, reversed])
def test_iteration_goes_by_position_while_the_treap_is_edited(kind, start, tiny_blocks):
    def visited(subject):
        rng, seen = random.Random(1), []
        for element in start(subject):
            seen.append(element)
            index, action = rng.randrange(len(subject)), rng.randrange(5)
            if action < 3:
                subject[index : index + action] = [-len(seen)]
            elif action == 3:
                subject.reverse()
        return seen

    assert visited(kind(range(60))) == visited(list(range(60)))


def test_an_iterator_sees_range_updates():
    seq = IntTreap([1, 2, 3])
    iterator = iter(seq)
    next(iterator)
    seq.add(0, 3, 10)
    assert list(iterator) == [12, 13]


def test_sums_are_exact_at_the_edges_of_64_bits():
    low, high, count = -(2**63), 2**63 - 1, 3000
    seq = IntTreap([low] * count)
    assert seq.sum() == low * count
    seq.add(0, count, 2**64 - 1)
    assert (seq.sum(1, -1), seq.min()) == (high * (count - 2), high)
    assert [seq.bisect_sum(total) for total in (7 * high - 1, 7 * high, 10**100)] == [6, 7, count]
    seq.fill(0, count // 2, low)
    assert seq.sum() == -count // 2


@every_kind
def test_joining_a_treap_with_its_own_copy_twenty_times_stays_shallow(kind, tiny_blocks):
    seq = kind([0])
    for _ in range(20):
        seq.join(seq.copy())
    height, blocks = seq._check()
    assert len(seq) == 2**20 and height <= 5 * math.log2(len(blocks))


@one_column
def test_memory_holds_through_edits(kind):
    rng, seq = random.Random(1), kind(range(20_000))
    assert 8 * len(seq) < sys.getsizeof(seq) <= 11 * len(seq)
    for _ in range(10_000):
        seq.reverse(*sorted(rng.sample(range(len(seq)), 2)))
        seq.insert(rng.randrange(len(seq)), seq.pop(rng.randrange(len(seq))))
    assert sys.getsizeof(seq) <= 18 * len(seq)
    del seq[3:]
    assert sys.getsizeof(seq) < 500


def test_a_long_treap_has_a_short_repr():
    assert repr(IntTreap([1, 2])) == "IntTreap([1, 2])"
    assert repr(ImplicitTreap([0] * 10**5)) == f"<ImplicitTreap of 100000 elements: [{'0, ' * 20}...]>"


def test_no_class_can_be_two_kinds():
    for bases in [
        *itertools.permutations([ImplicitTreap, IntTreap, FloatTreap], 2),
        (WeightedTreap, FloatTreap),
    ]:
        with pytest.raises(TypeError):
            type("Both", bases, {})


@every_kind
@pytest.mark.parametrize("call", ["seq *= bad", "seq * bad", "bad * seq", "seq.rotate(bad)"])
@pytest.mark.parametrize("result", [0.0, -1.0, 2.0**40, None])
def test_an_index_that_is_no_integer_changes_nothing(kind, call, result):
    seq, bad = kind([1, 2]), type("Bad", (), {"__index__": lambda self: result})()
    with pytest.raises(TypeError):
        exec(call, {"seq": seq, "bad": bad})
    assert seq == [1, 2]


def test_a_repeat_count_is_read_once():
    counts = [2**40, 0.0]
    with pytest.raises(OverflowError, match=f"a size of {2**41} is past"):
        ImplicitTreap("ab") * type("Changing", (), {"__index__": lambda self: counts.pop(0)})()


@one_column
@pytest.mark.parametrize("with_handle", [False, True])
def test_sorting_makes_no_other_instance_of_a_subclass(kind, with_handle):
    finalised = []

    class Watched(kind):
        def __del__(self):
            finalised.append(list(self))

    seq = Watched([3, 1, 2])
    if with_handle:
        seq.handle(0)
    seq.sort()
    assert finalised == []
    del seq
    assert finalised == [[1, 2, 3]]


def test_objects_are_read_as_list_reads_them():
    class Column(list):
        def to_pylist(self):
            return ["plain"]

    assert ImplicitTreap(Column(["wrapped"])) == ["wrapped"]
