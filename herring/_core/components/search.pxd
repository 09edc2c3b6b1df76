from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport Ordered
from herring._core.components.adjacency cimport Adjacency
from herring._core.components.edges cimport Edges
from herring._core.components.groups cimport Groups


cdef struct Search:
    # They list every edge.
    Adjacency* lists
    Edges* edges
    # The steps that it may still take, one for each half. Below 0 once they have run out.
    int64_t budget


cdef struct Outcome:
    # The rank at which the ends of a cut edge join without it. Infinite if the component has split.
    Ordered level
    # How many keys have split off, and an end that is not among them.
    int32_t parted
    int32_t stayer


# These return keys; or None if the budget runs out.
cdef Array find_cluster(Search* search, int32_t key, Ordered at)
cdef Array find_chain(Search* search, Groups* groups, int32_t u, int32_t v, Ordered at)
cdef Array find_replacement(Search* search, int32_t cut_edge, Outcome* outcome)
