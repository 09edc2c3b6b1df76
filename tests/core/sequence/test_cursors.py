"""What the model cannot see of cursors."""

import copy
import gc
import pickle
import sys
import weakref

import pytest
from allocation import check_every_failure

from herring import Cursor, ImplicitTreap, IntTreap


@pytest.mark.parametrize(
    ("edit", "left", "right"),
    [
        ("text.insert(2, 'x')", [0, 2, 4, 5, 7], [0, 3, 4, 5, 7]),
        ("del text[1:4]", [0, 1, 1, 1, 3], [0, 1, 1, 1, 3]),
        ("text[2:4] = 'xyz'", [0, 2, 2, 5, 7], [0, 2, 5, 5, 7]),
        ("text[2:3] = 'x'", [0, 2, 3, 4, 6], [0, 2, 3, 4, 6]),
        ("text[4:2] = 'x'", [0, 2, 3, 4, 7], [0, 2, 3, 5, 7]),
        ("text.remove('c')", [0, 2, 2, 3, 5], [0, 2, 2, 3, 5]),
        ("text.move(2, 4, 0)", [0, 4, 4, 4, 6], [2, 4, 4, 4, 6]),
        ("text.move(2, 4, 2)", [0, 2, 3, 4, 6], [0, 2, 3, 4, 6]),
        ("text += 'xy'", [0, 2, 3, 4, 6], [0, 2, 3, 4, 8]),
        ("text.clear()", [0] * 5, [0] * 5),
        ("text.__init__('xy')", [0, 0, 0, 0, 2], [0, 2, 2, 2, 2]),
    ],
)
def test_the_manuals_table(edit, left, right):
    text = ImplicitTreap("abcdef")
    cursors = [[text.cursor(index, gravity=side) for index in (0, 2, 3, 4, 6)] for side in ("left", "right")]
    exec(edit, {"text": text})
    assert [[cursor.index for cursor in side] for side in cursors] == [left, right]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("seq.cursor(4)", IndexError, "index 4 is out of range: it must be between 0 and 3"),
        ("seq.cursor(1.0)", TypeError, None),
        ("seq.cursor(1, gravity='up')", ValueError, "gravity is 'up', but must be 'left' or 'right'"),
        ("seq.cursor(-1)", IndexError, "index -1 is out of range"),
        ("cursor.index -= 3", IndexError, "index -1 is out of range: it must be between 0 and 3"),
        ("del cursor.index", AttributeError, "cannot be deleted"),
        ("cursor.gravity = 'left'", AttributeError, None),
        ("Cursor()", TypeError, r"seq.cursor\(index\)"),
        ("Cursor.__new__(Cursor).index", ValueError, r"seq.cursor\(index\)"),
        ("Cursor.__new__(Cursor).index = 0", ValueError, r"seq.cursor\(index\)"),
    ],
)
def test_a_bad_call_names_its_cause(call, error, message):
    seq = IntTreap([1, 2, 3])
    cursor = seq.cursor(2)
    with pytest.raises(error, match=message):
        exec(call, {"seq": seq, "cursor": cursor, "Cursor": Cursor})
    assert repr(cursor) == "<Cursor at index 2, with right gravity>"


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_cursor_stays_with_the_original(clone):
    seq = ImplicitTreap("abc")
    cursor = seq.cursor(2, gravity="left")
    with pytest.raises(TypeError, match="a cursor cannot be copied or pickled"):
        clone(cursor)
    copy.copy(seq).clear()
    assert clone(seq) and (cursor.index, cursor.gravity) == (2, "left")


def test_a_cursor_keeps_its_treap_alive():
    seq = IntTreap([1])
    cursor, watched = seq.cursor(1), weakref.ref(seq)
    del seq
    watched().insert(0, 5)
    assert cursor.index == 2
    del cursor
    assert watched() is None


def test_a_subclass_that_holds_its_own_cursor_is_collected():
    seq = type("Buffer", (IntTreap,), {})([1])
    seq.caret, watched = seq.cursor(0), weakref.ref(seq)
    del seq
    gc.collect()
    assert watched() is None


def test_dropped_cursors_cost_nothing():
    seq = IntTreap(range(100))
    plain = sys.getsizeof(seq)
    cursors = [seq.cursor(number % 100) for number in range(5000)]
    assert sys.getsizeof(seq) > plain + 5000 * 16
    del cursors
    assert sys.getsizeof(seq) == plain


@pytest.mark.parametrize(
    "call",
    [
        lambda seq, cursors: setattr(cursors[3], "index", 14),
        lambda seq, cursors: seq.__setitem__(slice(3, 9), range(20)),
        lambda seq, cursors: seq.move(2, 9, 11),
        lambda seq, cursors: seq.cut(2, 9),
    ],
)
def test_cursors_stay_put_when_memory_runs_out(call, tiny_blocks):
    def build():
        seq = IntTreap(range(20))
        return seq, [seq.cursor(index) for index in range(21)]

    def observe(state):
        state[0]._check()
        return [cursor.index for cursor in state[1]]

    assert check_every_failure(build, lambda state: call(state[0], state[1]), observe)
