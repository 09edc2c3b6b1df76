"""`Handle.value` and `owner` lead to a treap without holding it, and the collector does not know."""

import gc
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from commands import run

from herring import FloatTreap, ImplicitTreap, IntTreap, WeightedTreap

every_class = pytest.mark.parametrize("base", [ImplicitTreap, WeightedTreap, IntTreap, FloatTreap])


def subclass_instance(base, *mixins):
    make = type("Subclass", (base, *mixins), {})
    return (partial(make, weight=abs) if base is WeightedTreap else make)([4, 5, 6])


def seen_through(handle):
    try:
        return handle.owner, handle.value
    except ValueError:
        return handle.owner, "dead"


@every_class
@pytest.mark.parametrize("is_cyclic", [False, True])
def test_a_dying_treap_gives_nothing_out(base, is_cyclic):
    class Late:
        def __del__(self):
            seen.append(seen_through(handle))

    class Early:
        def __del__(self):
            self.late = Late()  # too new to be finalised with the rest, so it sees them being emptied

    seq, seen = subclass_instance(base), []
    seq.early, seq.link, handle = Early(), seq if is_cyclic else None, seq.handle(1)
    assert seen_through(handle) == (seq, 5)
    del seq
    gc.collect()
    assert seen == [(None, "dead")] and not handle.alive
    with pytest.raises(ValueError, match="its element was deleted, or its treap freed"):
        _ = handle.value


def test_a_weak_references_callback_finds_no_owner():
    seq, seen = ImplicitTreap("abc"), []
    handle = seq.handle(1)
    watcher = weakref.ref(seq, lambda _: seen.append(seen_through(handle)))
    del seq
    assert (seen, watcher()) == ([(None, "dead")], None)


def test_a_function_that_the_collector_has_emptied_is_not_given_out():
    program = """
import gc
from herring import ImplicitTreap
gc.disable()
class Late:
    def __del__(self):
        try:
            print(handle.value(), end="")
        except ValueError:
            print("dead", end="")
class Early:
    def __del__(self):
        self.late = Late()
def make():
    def element():
        return len("abc")
    early = Early()
    early.link = early
    seq = ImplicitTreap([element])
    seq.append(seq)
    return seq.handle(0)
handle = make()
gc.collect()
"""
    assert run("python", "-c", program) == (0, "dead", "")


@every_class
@pytest.mark.parametrize("is_cyclic", [False, True])
def test_a_revived_treap_keeps_its_handles_until_it_dies_again(base, is_cyclic):
    class Reviving:
        def __del__(self):
            revived.append(self)

    class Witness:
        def __del__(self):
            seen.append(seen_through(handle))

    seq, revived, seen = subclass_instance(base, Reviving), [], []
    seq.link, handle = seq if is_cyclic else None, seq.handle(1)
    del seq
    gc.collect()
    assert handle.owner is revived[0] and (handle.value, revived[0].position(handle)) == (5, 1)
    revived.pop().witness = Witness()
    gc.collect()
    assert seen == [(None, "dead")] and not handle.alive and not revived


@pytest.mark.parametrize("moment", ["found", "finalised", "emptied"])
def test_an_element_is_not_emptied_under_a_thread_that_read_it(moment):
    """The collector waits for another thread's read, as its garbage is found, finalised or emptied."""

    def read(when):
        if when == moment:
            seen.append(pool.submit(seen_through, handle).result()[1])

    class Late:
        def __del__(self):
            read("emptied")

    class Early:
        def __del__(self):
            read("finalised")
            self.late = Late()

    row, seen = [1, 2, 3], []
    row += ImplicitTreap([row]), Early()
    handle, watcher = row[3].handle(0), weakref.ref(row[4], lambda _: read("found"))
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()  # the thread starts outside the collection
        del row
        gc.collect()
    (row,) = seen
    if row == "dead":
        assert moment != "found" and not handle.alive and watcher() is None
    else:
        assert moment != "emptied" and row[:3] == [1, 2, 3] and row[3][0] is row is handle.value
