# Totals along a path, which the tour and the LCA index both get by adding more and taking it off again.

from libc.math cimport INFINITY
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.portable cimport bits_float
from herring._core.base.double_double cimport DoubleDouble, accumulate, dd_difference, dd_sum


cdef struct PathSum:
    DoubleDouble total
    # How many terms are not 0, plus 2^32 times how many are negative. This cancels even if the total rounds.
    int64_t signs


cdef inline PathSum no_terms() noexcept nogil:
    return PathSum(DoubleDouble(0, 0), 0)


cdef inline void take_term(PathSum* path_sum, int64_t bits, int64_t is_taken_off) noexcept nogil:
    """For a float's bits, which are not those of -0.0. It has the limit of `accumulate`, and no branch."""
    cdef int64_t signs = (bits != 0) + <int64_t>(<uint64_t>bits >> 63 << 32)
    accumulate(&path_sum.total, bits_float(bits ^ <int64_t>(<uint64_t>is_taken_off << 63)))
    path_sum.signs += (signs ^ -is_taken_off) + is_taken_off


cdef inline PathSum plus(PathSum first, PathSum second) noexcept nogil:
    return PathSum(dd_sum(first.total, second.total), first.signs + second.signs)


cdef inline PathSum minus(PathSum first, PathSum second) noexcept nogil:
    return PathSum(dd_difference(first.total, second.total), first.signs - second.signs)


cdef inline DoubleDouble path_total(PathSum path) noexcept nogil:
    """For a result of those two. What the terms off the path left behind must not give it a false sign."""
    if path.signs == 0 or (path.signs >> 32 == 0 and -INFINITY < path.total.high < 0):
        return DoubleDouble(0, 0)
    return path.total
