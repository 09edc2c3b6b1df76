"""Waiting for a lock. A waiter sleeps and tries again, so a release has nobody to wake."""

import sys
import time

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uintptr_t

from herring._core.base.portable cimport load_word, store_word, swap_if_zero


cdef extern from "portable.h":
    bint call_after_fork "herring_call_after_fork" (void (*function)() noexcept nogil)


cdef double SHORTEST_PAUSE = 1e-5, LONGEST_PAUSE = 1e-3
# A next owner loses its turn if it leaves the lock free for this many pauses, as in a slow signal handler.
cdef int PAUSES_FOR_A_TURN = 30
# Unlike a module's globals, these are still there for a __del__ that runs as Python exits.
cdef object sleep = time.sleep, is_finalizing = sys.is_finalizing


cdef void count_fork() noexcept nogil:
    global forks
    forks += 1


if not call_after_fork(count_fork):
    raise MemoryError()


cdef int wait_for(Lock* lock, uintptr_t thread) except -1:
    """`sleep` lets go of the GIL. It runs signal handlers only if a signal happens to wake it."""
    cdef double pause = SHORTEST_PAUSE
    cdef int idle_pauses = 0
    try:
        while not try_acquire(lock, thread):
            check_can_end(lock, thread)
            idle_pauses = 0 if load_word(&lock.owner) else idle_pauses + 1
            if idle_pauses > PAUSES_FOR_A_TURN:
                store_word(&lock.next_owner, 0)
            if pause == LONGEST_PAUSE:
                swap_if_zero(&lock.next_owner, thread)
            sleep(pause)
            PyErr_CheckSignals()
            pause = min(2 * pause, LONGEST_PAUSE)
    finally:
        if load_word(&lock.next_owner) == thread:
            store_word(&lock.next_owner, 0)
    return 0


cdef int check_can_end(Lock* lock, uintptr_t thread) except -1:
    cdef uintptr_t owner = load_word(&lock.owner)
    if owner and load_word(&lock.forks) != forks:
        raise RuntimeError(
            "this structure was in the middle of a call when the process was forked, so it cannot be used "
            "here: fork while no thread is using it"
        )
    if owner == thread:
        raise RuntimeError(
            "this structure is in the middle of a call in this thread: a key's methods, a __del__ "
            "or a signal handler cannot use it until that call has returned"
        )
    if is_finalizing():
        raise RuntimeError("a daemon thread was using this structure when Python began to exit")
    return 0
