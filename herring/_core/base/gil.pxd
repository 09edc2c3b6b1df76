# Letting other threads run during a long loop.
#
# A `nogil` function here runs with the GIL or without it. One that has a long loop releases the GIL itself:
#
#     cdef PyThreadState* released = release_gil(rows)
#     try:
#         for row in range(rows):
#             checkpoint(row)
#     finally:
#         retake_gil(released)
#
# That does nothing if the loop is short, or if a caller has released it already. Retaking the GIL can cost a
# switch interval, so a function that runs several long loops releases it once around them all.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL
from herring._core.base.portable cimport unlikely

cdef enum:
    # A step that misses the cache takes about as long as this many that go through memory in order.
    SCANS_PER_STEP = 8


# The steps from which a loop is long.
cdef int64_t long_loop

cdef PyThreadState* release_if_held() noexcept nogil
cdef void restore(PyThreadState* released) noexcept nogil
cdef int attend(int64_t done) except -1 nogil


cdef inline PyThreadState* release_gil(int64_t steps) noexcept nogil:
    return release_if_held() if unlikely(steps >= long_loop) else NULL


cdef inline PyThreadState* release_gil_to_scan(int64_t items) noexcept nogil:
    return release_gil(items // SCANS_PER_STEP)


cdef inline void retake_gil(PyThreadState* released) noexcept nogil:
    if unlikely(released != NULL):
        restore(released)


cdef inline int checkpoint(int64_t done) except -1 nogil:
    """Now and then, runs signal handlers and lets other threads run. For data that they cannot reach."""
    return attend(done) if unlikely((done + 1) & (SIGNAL_INTERVAL - 1) == 0) else 0


cdef inline int checkpoint_after(int64_t start, int64_t stop) except -1 nogil:
    """The same for a loop that has just done those items together."""
    return attend(stop - 1) if start // SIGNAL_INTERVAL != stop // SIGNAL_INTERVAL else 0
