# Python objects, each with a weight beside it: a float that is not negative.


from herring._core.sequence.arithmetic cimport NumberSummary, no_numbers
from herring._core.sequence.kind cimport Kind, set_nothing
from herring._core.sequence.kinds.floats cimport combine_floats, sum_floats
from herring._core.sequence.kinds.objects cimport object_kind
from herring._core.sequence.node cimport Stretch, column_of

cdef enum:
    # The column of the weights.
    WEIGHT = 1


cdef inline void summarise_weights(void* stored, Stretch stretch) noexcept:
    """Nothing asks for their extremes, except to see that none is negative."""
    cdef NumberSummary* summary = <NumberSummary*>stored
    summary.least = summary.most = 0
    sum_floats(&summary.sum.real, &column_of(stretch, WEIGHT).integer, stretch.count)


cdef inline Kind weighted_kind() noexcept:
    cdef Kind kind = object_kind()
    cdef NumberSummary nothing = no_numbers()
    set_nothing(&kind, &nothing, sizeof(nothing))
    kind.columns, kind.summarise, kind.combine = 2, summarise_weights, combine_floats
    return kind
