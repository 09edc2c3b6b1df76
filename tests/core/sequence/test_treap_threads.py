"""Threads that share treaps. Most of these can fail only on free-threaded Python."""

import copy
import sysconfig
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import pytest
from concurrency import ROUNDS, in_threads
from structures import TREAP_MAKERS, round_trip

from herring import ImplicitTreap, IntTreap, WeightedTreap

every_kind = pytest.mark.parametrize("kind", TREAP_MAKERS)


def attempt(call, *arguments):
    """None if another thread has taken away what the call needed."""
    try:
        return call(*arguments)
    except (IndexError, ValueError):
        return None


@every_kind
def test_threads_move_elements_between_treaps(kind, tiny_blocks):
    treaps = [kind(range(1000, 1100)), kind()]
    handles, iterator = [treaps[0].handle(index) for index in range(100)], iter(treaps[0])

    def step(rng):
        first, second = rng.sample(treaps, 2)
        second.join(first) if rng.random() < 0.1 else second.splice(0, first.split(0))
        second.rotate(rng.randrange(100) + 2**70)
        attempt(second.reverse, *sorted(rng.sample(range(100), 2)))
        assert attempt(second.position, rng.choice(handles)) in [None, *range(100)]
        assert handles[number := rng.randrange(100)].value == 1000 + number
        assert type(handles[number].owner) is type(first)
        assert next(iterator, 1000) >= 1000 and len(second[5:25]) in (0, 20)

    in_threads(step)
    treaps[0].join(treaps[1])
    treaps[0]._check()
    assert [treaps[0][treaps[0].position(handle)] for handle in handles] == list(range(1000, 1100))


@every_kind
def test_threads_delete_elements_that_have_handles(kind, tiny_blocks):
    seq, handles = kind(range(100)), []

    def step(rng):
        """It adds ten elements before it removes as many, so the first hundred places always exist."""
        start = rng.randrange(80)
        seq[start:start] = range(9)
        seq.insert(start, 9)
        handles.append(seq.handle(start))
        for index in range(start, start + 10):
            seq.handle(index)
        seq.pop(start)
        del seq[start], seq[start : start + 2], seq[start : start + 4 : 2]
        seq[start : start + 5] = [1, 2]
        assert len(seq.cut(start, start + 1)) == 1

    in_threads(step)
    assert sum(seq._check()[1]) == len(seq) == 100 and len(handles) == 4 * ROUNDS
    assert all(seq.handle(seq.position(handle)) is handle for handle in handles if handle.alive)


@every_kind
def test_threads_make_move_and_drop_cursors(kind, tiny_blocks):
    seq = kind(range(100))
    shared = [seq.cursor(0) for _ in range(30)]
    first, last = seq.cursor(0, gravity="left"), seq.cursor(100)

    def step(rng):
        start = rng.randrange(90)
        shared[rng.randrange(30)] = seq.cursor(start, gravity=rng.choice(["left", "right"]))
        seq[start:start] = [1, 2, 3]
        rng.choice(shared).index = rng.randrange(100)
        assert first.index == 0 and 0 <= rng.choice(shared).index <= 112 and 103 <= last.index <= 112
        del seq[start : start + 3]

    in_threads(step)
    seq._check()
    assert last.index == 100


def test_threads_share_weights_and_replace_their_function():
    seq = WeightedTreap([1] * 50, weight=abs)

    def step(rng):
        if rng.random() < 0.05:
            seq.__init__([1] * 50, weight=lambda number: abs(number))
        seq[rng.randrange(50)] = -1
        seq.move(0, 9, rng.randrange(40))
        assert (seq.sum(), seq.bisect_sum(20), seq[:7].sum()) == (50, 20, 7)

    in_threads(step)


def test_the_type_of_the_weights_changes_with_the_elements():
    seq = WeightedTreap([1] * 50, weight=abs)

    def step(rng):
        seq.__init__([1] * 50, weight=abs)
        seq[0] = 2.0
        for twin in seq[:], seq * 1, copy.copy(seq), round_trip(seq):
            assert type(twin[0]) is int or type(twin.sum()) is float

    in_threads(step)


def test_a_handle_gives_no_owner_that_another_thread_is_freeing():
    handles = [IntTreap([0]).handle(0)]

    def step(rng):
        seq = IntTreap([7] * 3)
        handle = seq.handle(1)
        owner, handles[0] = handles[0].owner, handle
        assert (owner is None or owner == [7, 7, 7]) and handle.owner is seq

    in_threads(step)
    assert handles[0].owner is None


def drain(pop):
    count = 0
    while attempt(pop) is not None:
        count += 1
    return count


@pytest.mark.parametrize("_round", range(40 if sysconfig.get_config_var("Py_GIL_DISABLED") else 1))
def test_a_dying_handle_does_not_let_another_thread_into_the_edit(_round):
    size = 100_000
    seq = IntTreap([1] * size)
    for index in range(size):
        seq.handle(index)
    # Freeing this thread's objects elsewhere contends for the mutex that freeing its handles needs.
    litter = deque([object() for _ in range(20)] for _ in range(size // 4))
    with ThreadPoolExecutor(8) as pool:
        poppers = [pool.submit(drain, lambda: seq.pop(0)) for _ in range(3)]
        sweepers = [pool.submit(drain, litter.pop) for _ in range(5)]
    assert sum(popper.result() for popper in poppers) == size
    assert sum(sweeper.result() for sweeper in sweepers) == size // 4


def test_threads_exhaust_one_iterator_that_alone_holds_its_treap():
    iterators = deque(iter(ImplicitTreap([[]] * 3)) for _ in range(ROUNDS))
    seen = []

    def step(rng):
        seen.extend(iterators[min(len(seen) // 3, ROUNDS - 1)])

    in_threads(step)
    assert len(seen) + sum(len(list(iterator)) for iterator in iterators) == 3 * ROUNDS
