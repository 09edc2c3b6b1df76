from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered
from herring._core.components.graph cimport Graph
from herring._core.keys.table cimport KeyTable

# `removed` gets the table's reference, or NULL, to be released after the lock.
cdef int remove_key(Graph* graph, KeyTable table, int32_t key, PyObject** removed) except -1
cdef bint remove_edge(Graph* graph, int32_t u, int32_t v) except -1
# Returns the number of rows; or else the first that has no edge, and then removes nothing.
cdef int64_t remove_edges(Graph* graph, Array us, Array vs, bint missing_ok) except -1
cdef void trim_edges(Graph* graph, Ordered at) noexcept nogil
cdef void drop_edge(Graph* graph, int32_t index) noexcept nogil
cdef void compact_edges(Graph* graph, Ordered at) noexcept nogil
