"""Running a test's steps in threads, or under signals."""

import _thread
import itertools
import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

ROUNDS = 3000


@contextmanager
def switching_often():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        yield
    finally:
        sys.setswitchinterval(usual)


def in_threads(step):
    """Calls `step(rng)` ROUNDS times in each of four threads."""

    def work(seed):
        rng = random.Random(seed)
        for _ in range(ROUNDS):
            step(rng)

    with switching_often(), ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


class _NextSignal:
    """Sends SIGINT as it is freed.

    A handler that sent one itself would be interrupted by it. This, as a handler's result, is freed once the
    handler has returned, and runs no bytecode, so the signal waits for whatever looks next.
    """

    __del__ = staticmethod(partial(_thread.interrupt_main, signal.SIGINT))


@contextmanager
def signalled(handler):
    """Calls `handler` each time that compiled code looks for signals, until it raises. No clock is involved.

    A signal is always waiting. The interpreter looks for it too, but at most once in an instruction, so the
    first look in each is passed over. A call that looks n times reaches `handler` n times, of which the last
    may come just after the call. CPython's own looks count too, as in `repr`, and so does a Python loop that
    comes back to one instruction: keep the block to the one call that is tested.
    """
    previous, is_over = None, False

    def on_signal(_, frame):
        nonlocal previous
        if is_over:
            return None
        place = frame, frame.f_lasti
        if place == previous:
            handler()
        previous = place
        return _NextSignal()

    usual = signal.signal(signal.SIGINT, on_signal)
    try:
        _NextSignal()
        yield
    finally:
        is_over, previous = True, None
        signal.signal(signal.SIGINT, usual)


def ctrl_c_at(look):
    """Raises KeyboardInterrupt the `look`th time that compiled code looks for signals."""
    looks = itertools.count(1)

    def interrupt():
        if next(looks) == look:
            raise KeyboardInterrupt

    return signalled(interrupt)
