from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport Range
from herring._core.base.arrays cimport Array, Item
from herring._core.sequence.edits cimport Sequence


cdef class TreapCore:
    cdef Sequence sequence

    # A class for a kind of element sets `sequence.kind` in its __cinit__, and supplies these three.
    # An empty treap of the same class, whose __init__ has not run.
    cdef TreapCore blank(self)
    # A reference in the row is borrowed. These two set `has_floats` if the sums must become floats.
    cdef int read_element(self, object given, Item* row, bint* has_floats) except -1
    # `places` is the range of an extended slice that they must fill, or None.
    cdef Array read_elements(self, object source, object places, bint* has_floats)
    # A class may also let a column of positions be a subscript.
    cdef bint takes_as_positions(self, object index) except -1
    cdef object read_at(self, object indices)
    cdef int write_at(self, object indices, object values) except -1

    # These take the lock, and clamp their indices as a slice does. A reference in the row is borrowed.
    cdef int insert_row(self, int64_t index, Item* row, bint has_floats) except -1
    cdef int replace(self, Py_ssize_t start, Py_ssize_t stop, Array added, bint has_floats) except -1
    cdef int assign(self, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, object source) except -1
    cdef Array copy_elements(self)
    # Takes no lock, and needs a range that is in bounds.
    cdef int flip_range(self, int32_t start, int32_t stop) except -1


# Every class's tp_clear must call this, so that no handle leads to a treap that the collector has emptied.
cdef int clear_treap(object treap) noexcept
cdef int64_t as_subscript(object given) except? -1
# Over the positions in a range of the treap's sequence, as far as that has them when their turn comes.
cdef object iterate(object treap, Sequence* sequence, Range span, bint is_reversed)
