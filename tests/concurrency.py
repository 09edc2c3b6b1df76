"""Running a test's steps in threads, or under signals."""

import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

ROUNDS = 3000


def in_threads(step):
    """Calls `step(rng)` ROUNDS times in each of four threads."""

    def work(seed):
        rng = random.Random(seed)
        for _ in range(ROUNDS):
            step(rng)

    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(usual)


@contextmanager
def signalled(handler):
    """Calls `handler` after each millisecond of work."""
    if not hasattr(signal, "setitimer"):
        pytest.skip("needs interval timers")
    usual = signal.signal(signal.SIGALRM, lambda *_: handler())
    signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, usual)
