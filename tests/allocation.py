"""Fails each of a call's allocations in turn."""

import gc
import itertools
import tracemalloc

import pytest


def check_every_failure(build, call, observe):
    """`call(build())` must do its whole job or raise MemoryError and change nothing that `observe` sees.

    Returns how many attempts raised.
    """
    testcapi = pytest.importorskip("_testcapi")
    before = observe(build())
    call(subject := build())
    after = observe(subject)
    failures = last_failure = 0
    for attempt in itertools.count():
        subject = build()
        raised = _fails(testcapi, attempt, call, subject)
        assert observe(subject) == (before if raised else after), f"allocation {attempt}"
        if raised:
            failures, last_failure = failures + 1, attempt
        elif attempt > last_failure + 20:  # a call can survive one failure and not the next
            return failures


def leaked_bytes(work):
    """What a round of `work` leaves allocated, once caches have filled. The least of a few rounds."""
    tracemalloc.start()
    try:
        totals = []
        for _ in range(8):
            work()
            gc.collect(0)
            totals.append(tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()
    return min(later - earlier for earlier, later in itertools.pairwise(totals[2:]))


def _fails(testcapi, attempt, call, subject):
    gc.disable()  # a collection would hand the failure to some other object's finalizer
    try:
        testcapi.set_nomemory(attempt, attempt + 1)
        try:
            call(subject)
        finally:
            testcapi.remove_mem_hooks()
    except MemoryError:
        return True
    finally:
        gc.enable()
    return False
