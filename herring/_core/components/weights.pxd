# Weights of every sort as Moments, so that one order serves them all.
#
# A number is held as a time is. A date's `nearest` is its microseconds as a float, and its `residual` the
# nanoseconds from there, which fit in 16 bits up to 2^58 microseconds. A *rank* is a weight as a graph holds
# it: rounded if need be, and negated if the graph descends, so that the lower rank is always the stronger.

cimport cython
from cpython.float cimport PyFloat_AS_DOUBLE
from libc.math cimport INFINITY, isfinite
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport read_small_int
from herring._core.base.times cimport FOR_READ, Moment, Use, float_moment, integer_moment


cdef enum Sort:
    # A graph that has had no edge, or the threshold None.
    UNSETTLED
    UNWEIGHTED
    NUMBERS
    FLOAT32S
    # NumPy's, which go with either of the next two.
    DATES
    NAIVE_DATES
    ZONED_DATES


cdef struct Date:
    int64_t microseconds
    int64_t nanoseconds


cdef struct Weight:
    Moment moment
    Sort sort


cdef struct Scale:
    Sort sort
    bint is_descending
    # The dates that only nanoseconds can give back, and those that they cannot reach. One of these is 0.
    int32_t fine_dates
    int32_t far_dates


@cython.final
cdef class Weights:
    cdef Array moments
    cdef Sort sort
    # The row that settled the sort.
    cdef int64_t row


cdef int convert_weight(object given, Weight* weight, Use use, str name, int64_t row) except -1
cdef Weights read_weights(object source, str name)
cdef Weights read_thresholds(object at, int64_t queries)
cdef Weights no_weights(int64_t count)

cdef int blend_sort(Sort* held, Sort given, str name, int64_t row) except -1
cdef int check_special(Scale* scale, Moment weight, str name, int64_t row) except -1

cdef object weight_object(Scale scale, Moment rank)
cdef object weight_array(Scale scale, Array ranks)
cdef object meeting_array(Scale scale, Array ranks)
cdef tuple pack_weights(Scale scale, Array ranks)
cdef Weights unpack_weights(object packed)


cdef inline int as_weight(object given, Weight* weight, Use use, str name) except -1:
    cdef int64_t small = 0
    if given is None:
        weight[0] = Weight(integer_moment(0), UNSETTLED if use == FOR_READ else UNWEIGHTED)
    elif read_small_int(given, &small):
        weight[0] = Weight(Moment(<double>small, 0, True), NUMBERS)
    elif type(given) is float and isfinite(PyFloat_AS_DOUBLE(given)):
        weight[0] = Weight(float_moment(PyFloat_AS_DOUBLE(given)), NUMBERS)
    else:
        convert_weight(given, weight, use, name, -1)
    return 0


cdef inline Date date_of(Moment moment) noexcept:
    cdef int64_t nanoseconds = (moment.residual % 1000 + 1000) % 1000
    return Date(<int64_t>moment.nearest + (moment.residual - nanoseconds) // 1000, nanoseconds)


cdef inline bint fits_nanoseconds(Date date) noexcept:
    if date.microseconds < 0:
        return date.microseconds + (date.nanoseconds > 192) >= -(INT64_MAX // 1000)  # -2^63 is NaT
    return date.microseconds + (date.nanoseconds > 807) <= INT64_MAX // 1000


cdef inline void count_date(Scale* scale, Moment weight, int32_t change) noexcept:
    if scale.sort >= DATES:
        scale.fine_dates += change if date_of(weight).nanoseconds else 0
        scale.far_dates += 0 if fits_nanoseconds(date_of(weight)) else change


cdef inline Moment oriented(Scale scale, Moment moment) noexcept:
    """Its own inverse."""
    return Moment(-moment.nearest, -moment.residual, moment.is_integer) if scale.is_descending else moment


cdef inline Moment rank_for(Scale scale, Moment weight) noexcept:
    return oriented(scale, float_moment(<float>weight.nearest) if scale.sort == FLOAT32S else weight)


cdef inline int rank_weight(Scale* scale, Weight* weight, str name, int64_t row) except -1:
    """Turns a new edge's weight into its rank. `scale` is a copy, to be kept if the edge is."""
    if weight.sort != scale.sort:
        blend_sort(&scale.sort, weight.sort, name, row)
    if scale.sort > NUMBERS:
        check_special(scale, weight.moment, name, row)
    weight.moment = rank_for(scale[0], weight.moment)
    return 0


cdef inline int check_threshold(Scale scale, Sort sort, int64_t row) except -1:
    cdef Sort held = NUMBERS if scale.sort == UNWEIGHTED else scale.sort
    return 0 if sort == held or sort == UNSETTLED else blend_sort(&held, sort, "at", row)


cdef inline Moment threshold_rank(Scale scale, Weight at) except *:
    check_threshold(scale, at.sort, -1)
    return float_moment(INFINITY) if at.sort == UNSETTLED else rank_for(scale, at.moment)
