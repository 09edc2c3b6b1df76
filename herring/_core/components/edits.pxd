from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered
from herring._core.columns.times cimport Time, Times
from herring._core.components.graph cimport Graph
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.lookups cimport Pair
from herring._core.keys.table cimport KeyTable

# `removed` gets the table's references, to be released after the lock. Keys may be ABSENT, or repeat.
cdef int remove_keys(Graph* graph, KeyTable table, Array keys, Array removed) except -1
cdef int trim_keys(Graph* graph, KeyTable table, Ordered at, Array removed) except -1
cdef bint remove_edge(Graph* graph, KeyTable table, Pair ends) except -1
# Returns the number of rows; or else the first that has no edge, and then removes nothing.
cdef int64_t remove_edges(Graph* graph, KeyTable table, KeyBatch batch, bint missing_ok) except -1
cdef int replace_edge(Graph* graph, KeyTable table, Pair ends, Time weight) except -1
cdef int replace_edges(Graph* graph, KeyTable table, KeyBatch batch, Times weights) except -1
cdef void trim_edges(Graph* graph, Ordered at) noexcept nogil
cdef void drop_edge(Graph* graph, int32_t index) noexcept nogil
cdef void compact_edges(Graph* graph, Ordered at) noexcept nogil
