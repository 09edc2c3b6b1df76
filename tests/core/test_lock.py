"""The one lock of a structure: who waits for it, and who is refused."""

import _thread
import os
import platform
import signal
import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
from commands import run
from concurrency import signalled

from herring import Components, Forest, KeyedDSU, PersistentDSU, SqrtParentArray

IN_THIS_THREAD = "in the middle of a call in this thread"
KEYED = {
    "KeyedDSU": lambda keys: KeyedDSU(keys),
    "Components": lambda keys: Components(keys=keys),
    "Forest": lambda keys: Forest(roots=keys),
}
BATCHES = {"KeyedDSU": "union_many", "Components": "add_edges", "Forest": "lca_many"}
each_keyed = pytest.mark.parametrize("kind", KEYED)


class Hooked:
    """Its hash is that of the key 1, so a lookup compares the two."""

    def __init__(self, hook):
        self.hook = hook

    def __hash__(self):
        return 1

    def __eq__(self, other):
        self.hook()
        return False


@contextmanager
def held_by_a_thread(structure):
    """Another thread is in the middle of adding a key. Yields the event that lets it go on."""
    inside, may_finish = threading.Event(), threading.Event()
    thread = threading.Thread(target=structure.add, args=[Hooked(lambda: (inside.set(), may_finish.wait()))])
    thread.start()
    inside.wait()
    try:
        yield may_finish
    finally:
        may_finish.set()
        thread.join()


@each_keyed
@pytest.mark.parametrize("inner", ["len(s)", "1 in s", "s.add(2)", "s.copy()", "s.__init__()", "list(s)"])
@pytest.mark.parametrize("outer", ["s.add(key)", "key in s", "batch([1, 1], [1, key])"])
def test_a_comparison_cannot_use_the_structure(kind, outer, inner):
    structure = KEYED[kind]([1])
    scope = {"s": structure, "batch": getattr(structure, BATCHES[kind])}
    scope["key"] = Hooked(lambda: exec(inner, scope))
    with pytest.raises(RuntimeError, match=IN_THIS_THREAD):
        exec(outer, scope)
    structure._check()
    assert list(structure) == [1]


@each_keyed
def test_a_comparison_may_use_another_structure(kind):
    structure, other = KEYED[kind]([1]), KEYED[kind]([])
    structure.add(Hooked(lambda: other.add(object())))
    assert len(structure) == 2 and len(other) >= 1


@each_keyed
def test_a_finalizer_that_runs_inside_a_call_is_refused(kind):
    class Finalized:
        def __del__(self):
            with pytest.raises(RuntimeError, match=IN_THIS_THREAD):
                structure.add(2)
            refusals.append(True)

    structure, garbage, refusals = KEYED[kind]([1]), [Finalized()], []
    structure.add(Hooked(garbage.clear))
    assert refusals and len(structure) == 2 and 2 not in structure


@pytest.mark.parametrize(
    ("kind", "call"),
    [
        *[(kind, "s.__init__()") for kind in KEYED],
        ("Components", "s.remove(Key())"),
        ("Forest", "s.remove(Key())"),
        ("Forest", "s.prune(Key())"),
    ],
)
def test_a_key_is_released_after_the_lock(kind, call):
    class Key:
        def __hash__(self):
            return 0

        def __eq__(self, other):
            return isinstance(other, Key)

        def __del__(self):
            sizes.append(len(structure))

    structure, sizes = KEYED[kind]([Key()]), []
    exec(call, {"s": structure, "Key": Key})
    assert sizes and set(sizes) == {0}


@each_keyed
def test_a_columns_iterator_may_use_the_structure(kind):
    def keys():
        for key in range(2, 5):
            structure.add(key)
            yield key

    structure = KEYED[kind]([1])
    getattr(structure, BATCHES[kind])(keys(), [1, 1, 1])
    assert list(structure) == [1, 2, 3, 4]


@pytest.mark.usefixtures("loops")
@pytest.mark.parametrize(
    ("structure", "batch"),
    [
        ("PersistentDSU(size)", "union_many"),
        ("KeyedDSU(range(size))", "union_many"),
        ("Components(keys=range(size))", "add_edges"),
        ("Forest(roots=range(size))", "lca_many"),
        ("SqrtParentArray(range(-1, size))", "lca_many"),
    ],
)
def test_a_signal_handler_cannot_use_the_structure(structure, batch):
    kinds = {kind.__name__: kind for kind in (PersistentDSU, KeyedDSU, Components, Forest, SqrtParentArray)}
    nodes, subject = np.arange(20_000), eval(structure, {**kinds, "size": 20_000})
    before = subject._payload()
    with pytest.raises(RuntimeError, match=IN_THIS_THREAD), signalled(subject.__len__):
        getattr(subject, batch)(nodes, nodes // 2)
    assert subject._payload() == before


@each_keyed
def test_another_thread_waits_for_the_call(kind):
    structure = KEYED[kind]([1])
    with held_by_a_thread(structure) as may_finish:
        threading.Timer(0.05, may_finish.set).start()
        assert len(structure) == 2


@each_keyed
def test_ctrl_c_ends_a_wait(kind):
    structure = KEYED[kind]([1])
    with held_by_a_thread(structure), pytest.raises(KeyboardInterrupt):
        usual = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.05, _thread.interrupt_main).start()
            structure.add(2)
        finally:
            signal.signal(signal.SIGINT, usual)
    other = threading.Thread(target=structure.add, args=[3])
    other.start(), other.join()
    assert len(structure) == 3 and 2 not in structure


def test_a_loop_of_slow_calls_does_not_starve_another_thread():
    structure, served, slow = KeyedDSU([1]), threading.Event(), Hooked(lambda: time.sleep(0.002))

    def look_up_until_served():
        while not served.is_set():
            assert slow not in structure

    thread = threading.Thread(target=look_up_until_served)
    thread.start()
    for key in range(2, 12):
        time.sleep(0.003)
        structure.add(key)
    served.set(), thread.join()
    assert len(structure) == 11


def exit_code_of_child(check):
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            check()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1]


@each_keyed
@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_is_refused_only_what_another_thread_held(kind):
    def use_both():
        with pytest.raises(RuntimeError, match="when the process was forked"):
            len(held)
        with held_by_a_thread(free) as may_finish:
            threading.Timer(0.02, may_finish.set).start()
            assert len(free) == 2

    held, free = KEYED[kind]([1]), KEYED[kind]([1])
    with held_by_a_thread(held):
        assert exit_code_of_child(use_both) == 0
    assert exit_code_of_child(lambda: held.add(2)) == 0


def test_a_waiter_in_a_signal_handler_does_not_keep_the_lock_from_others():
    def join_a_worker(*_):
        may_finish.set()
        worker = threading.Thread(target=structure.add, args=[2], daemon=True)
        worker.start(), worker.join(60)
        assert not worker.is_alive()

    structure, usual = KeyedDSU([1]), signal.signal(signal.SIGINT, join_a_worker)
    try:
        with held_by_a_thread(structure) as may_finish:
            threading.Timer(0.1, _thread.interrupt_main).start()
            len(structure)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert len(structure) == 3


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="needs glibc's __cxa_atexit")
def test_python_exits_while_a_daemon_thread_is_in_a_long_call():
    """A slow exit handler lets the thread look for signals after the interpreter has gone."""
    program = (
        "import ctypes, threading, time, numpy as np, herring\n"
        "libc = ctypes.CDLL(None); libc.__cxa_atexit(libc.usleep, ctypes.c_void_p(400_000), None)\n"
        "graph = herring.Components(*np.random.default_rng(1).integers(10**6, size=(3, 4 * 10**6)))\n"
        "threading.Thread(target=graph.merges, daemon=True).start(); time.sleep(0.02)"
    )
    assert run("python", "-c", program)[:2] == (0, "")


def test_a_finalizer_can_make_a_long_call_as_python_exits():
    program = (
        "import os, herring\n"
        "class Saver:\n"
        "    def __del__(self, dsu=herring.PersistentDSU(100_000), write=os.write):\n"
        "        write(1, b'%d' % dsu.groups().__len__())\n"
        "os.saver = Saver()"
    )
    assert run("python", "-c", program)[:2] == (0, "100000")
