from libc.math cimport INFINITY
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.columns.times cimport Time
from herring._core.components.weights cimport Scale
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Action, Found
from herring._core.keys.table cimport KeyTable


cdef struct Meeting:
    Scale scale
    # As `bottleneck_rank` gives it.
    Ordered rank


# Keys are as `as_key` gives them, and the arrays that get keys are as for `gather`.
cdef Meeting meet(KeyTable table, object u, object v, Array stops, Array ranks) except *
cdef Scale meet_each(KeyBatch batch, Array ranks) except *
cdef object about_cluster(KeyTable table, Action question, object key, Time at, Array named)
cdef object ask_size(KeyTable table, Found* found, void* read)
cdef object ask_label(KeyTable table, Found* found, void* call)
cdef object ask_members(KeyTable table, Found* found, void* call)
cdef int64_t count_components(KeyTable table, Time at) except -1
cdef Array dense_labels(KeyTable table, Time at, Array keys)
cdef Array label_keys(KeyTable table, Time at, int64_t max_size, bint gives_codes, KeyBatch batch)
cdef bint has_edge(KeyTable table, object u, object v) except -1


cdef inline bint sees_meeting(Ordered at, Ordered rank) noexcept:
    return rank.nearest != INFINITY and not is_after(rank, at)
