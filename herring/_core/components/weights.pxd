# A *rank* is a weight as a graph holds it: negated if the graph descends, so that the lower rank is always
# the stronger, and then widened.

from libc.stdint cimport INT64_MAX, int32_t

from herring._core.base.ordered cimport Date, Ordered, date_of, widened
from herring._core.columns.times cimport DATES, UNTYPED, TimeType, Time, check_threshold


cdef struct Scale:
    TimeType type
    bint is_descending
    # The dates that only nanoseconds can give back, and those that they cannot reach. One of these is 0.
    int32_t fine_dates
    int32_t far_dates


cdef inline bint fits_nanoseconds(Date date) noexcept nogil:
    if date.microseconds < 0:
        return date.microseconds + (date.nanoseconds > 192) >= -(INT64_MAX // 1000)  # -2^63 is NaT
    return date.microseconds + (date.nanoseconds > 807) <= INT64_MAX // 1000


cdef inline void count_date(Scale* scale, Ordered weight, int32_t change) noexcept nogil:
    if scale.type >= DATES:
        scale.fine_dates += change if date_of(weight).nanoseconds else 0
        scale.far_dates += 0 if fits_nanoseconds(date_of(weight)) else change


cdef inline Ordered oriented(Scale scale, Ordered value) noexcept nogil:
    """Its own inverse. It gives a rank's weight back."""
    return Ordered(-value.nearest, -value.residual, value.form) if scale.is_descending else value


cdef inline Ordered rank_for(Scale scale, Ordered weight) noexcept nogil:
    return widened(oriented(scale, weight))


cdef inline Ordered threshold_rank(Scale scale, Time at) except *:
    check_threshold(scale.type, at, -1)
    return at.value if at.type == UNTYPED else oriented(scale, at.value)
