from herring._core.components.graph cimport Graph
from herring._core.keys.keyed cimport Keyed


cdef class ComponentsQueries(Keyed):
    cdef Graph graph
