from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered
from herring._core.columns.column cimport Column
from herring._core.columns.times cimport Time, Times
from herring._core.components.graph cimport Graph
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.table cimport KeyTable

# Keys are as `as_key` gives them. `weights` is None for edges that have none.
cdef int add_key(KeyTable table, object key) except -1
cdef int add_edge(KeyTable table, object u, object v, Time weight) except -1
cdef int add_edges(KeyBatch batch, Times weights) except -1
# For a new graph, whose keys are in its table. The first uses its batch up.
cdef int load_columns(KeyBatch batch, Column weights) except -1
cdef int load_edges(KeyTable table, Array us, Array vs, Times weights) except -1
cdef KeyTable copy_graph(KeyTable table)

cdef int remove_key(KeyTable table, object key) except -1
cdef bint remove_edge(KeyTable table, object u, object v) except -1
# Returns the number of rows; or else the first that has no edge, and then removes nothing. If the batch's
# strangers are WAITING, such rows are passed over.
cdef int64_t remove_edges(KeyBatch batch) except -1
cdef int trim_edges(KeyTable table, Time at) except -1
# These need the lock.
cdef void drop_edge(Graph* graph, int32_t index) noexcept
cdef void compact_edges(Graph* graph, Ordered at) noexcept
