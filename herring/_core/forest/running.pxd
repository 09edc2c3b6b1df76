# Totals along a path, which the tour and the LCA index both get by adding more and taking it off again.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.portable cimport bits_float
from herring._core.base.wide cimport Wide, accumulate, wide_difference, wide_sum


cdef struct Running:
    Wide total
    # How many terms are not 0, plus 2^32 times how many are negative. This cancels even if the total rounds.
    int64_t signs


cdef inline Running no_terms() noexcept:
    return Running(Wide(0, 0), 0)


cdef inline void take_term(Running* running, int64_t bits, int64_t is_taken_off) noexcept:
    """For a float's bits, which are not those of -0.0. It has the limit of `accumulate`, and no branch."""
    cdef int64_t signs = (bits != 0) + <int64_t>(<uint64_t>bits >> 63 << 32)
    accumulate(&running.total, bits_float(bits ^ <int64_t>(<uint64_t>is_taken_off << 63)))
    running.signs += (signs ^ -is_taken_off) + is_taken_off


cdef inline Running plus(Running first, Running second) noexcept:
    return Running(wide_sum(first.total, second.total), first.signs + second.signs)


cdef inline Running minus(Running first, Running second) noexcept:
    return Running(wide_difference(first.total, second.total), first.signs - second.signs)


cdef inline Wide settled(Running path) noexcept:
    """For a result of those two. What the terms off the path left behind must not give it a false sign."""
    if path.signs == 0 or (path.signs >> 32 == 0 and -INFINITY < path.total.high < 0):
        return Wide(0, 0)
    return path.total
