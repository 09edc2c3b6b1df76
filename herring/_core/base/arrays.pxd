# The one growable array.

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.arguments cimport refuse_id

cdef enum:
    # Most edits are short. Up to this many integers or references need no allocation of their own.
    NEARBY = 16


cdef union Item:
    PyObject* reference
    int64_t integer


@cython.final
cdef class Array:
    # Private to one call, so no callback or other thread can change it. Items of another type than
    # integers are reached through a cast.
    cdef int64_t* items
    cdef int64_t count
    cdef int64_t capacity
    cdef size_t item_bytes
    # If set, the first `count` are Items that own references. They are released when the array is.
    cdef bint holds_references
    cdef bint is_unsigned
    # If not None, the items are places in that array.
    cdef Array distinct
    # If not None, the items are this object's. They are only read, and others may change them meanwhile.
    cdef object lender
    cdef int64_t nearby[NEARBY]

    cdef int reserve(self, int64_t capacity) except -1 nogil


# These two give `count` items that the caller must fill in.
cdef Array new_array(int64_t count, size_t item_bytes)
cdef Array new_integers(int64_t count)
cdef Array new_references()
cdef Array references_to(object listed)

cdef bytes pack_integers(Array integers, int width)
cdef Array unpack_integers(object packed, int width)
cdef Array unpack_places(object packed, int64_t count)
cdef list array_list(Array array)


cdef inline int set_count(Array array, int64_t count) except -1 nogil:
    """The caller must fill in the items that are new."""
    array.reserve(count)
    array.count = count
    return 0


cdef inline void* new_item(Array array) except NULL nogil:
    """Room for one more item at the end."""
    if array.count == array.capacity:
        array.reserve(2 * array.count + NEARBY)
    array.count += 1
    return <char*>array.items + (array.count - 1) * array.item_bytes


cdef inline int append_integer(Array integers, int64_t integer) except -1 nogil:
    (<int64_t*>new_item(integers))[0] = integer
    return 0


cdef inline int append_reference(Array references, PyObject* reference) except -1:
    (<Item*>new_item(references)).reference = reference
    Py_XINCREF(reference)
    return 0


cdef inline object object_at(Array array, int64_t index):
    """From an array of references, of integers, or of places among either."""
    if array.distinct is not None:
        array, index = array.distinct, array.items[index]
    if array.holds_references:
        return <object>(<Item*>array.items)[index].reference
    if array.is_unsigned:
        return <uint64_t>array.items[index]
    return array.items[index]


cdef inline int check_batch_id(str name, Array batch, int64_t index, int64_t size) except -1 nogil:
    if <uint64_t>batch.items[index] >= <uint64_t>size:
        with gil:
            refuse_id(f"{name}[{index}] =", batch.items[index], None, size)
    return 0
