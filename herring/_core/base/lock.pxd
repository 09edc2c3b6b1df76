# The one lock of a structure. A call converts its arguments, acquires it, looks its keys up, computes,
# releases it, and only then drops references.

from libc.stdint cimport uintptr_t

from herring._core.base.portable cimport load_word, store_word, swap_if_zero, unlikely


cdef extern from "Python.h":
    unsigned long PyThread_get_thread_ident() noexcept


cdef struct Lock:
    # All zeros is a free one. These two are threads, or 0.
    uintptr_t owner
    # One that has waited long, and gets the next turn. Without it, a loop of long calls would starve others.
    uintptr_t next_owner
    # What `forks` was when the lock was last taken.
    uintptr_t forks


# How many forks have led to this process.
cdef uintptr_t forks

cdef int wait_for(Lock* lock, uintptr_t thread) except -1


cdef inline bint try_acquire(Lock* lock, uintptr_t thread) noexcept:
    """With the GIL, this is a plain store."""
    if load_word(&lock.owner):
        return False
    if unlikely(load_word(&lock.forks) != forks):
        store_word(&lock.next_owner, 0)
        store_word(&lock.forks, forks)
    cdef uintptr_t next_owner = load_word(&lock.next_owner)
    return (next_owner == 0 or next_owner == thread) and swap_if_zero(&lock.owner, thread)


cdef inline int acquire(Lock* lock) except -1:
    cdef uintptr_t thread = PyThread_get_thread_ident()
    return 0 if try_acquire(lock, thread) else wait_for(lock, thread)


cdef inline void release(Lock* lock) noexcept:
    store_word(&lock.owner, 0)
