# The one growable array, and batches of arguments read into it.

cimport cython
from cpython.object cimport Py_TYPE, PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport strncmp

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
    # If not None, the items are places in this array of references, which is in order of first appearance.
    cdef Array distinct
    cdef int64_t nearby[NEARBY]

    cdef int reserve(self, int64_t capacity) except -1


# These two give `count` items that the caller must fill in.
cdef Array new_array(int64_t count, size_t item_bytes)
cdef Array new_integers(int64_t count)
cdef Array new_references()

cdef object plain_values(object source)
cdef object unwrap_scalar(object scalar)
cdef object sized_for(Array array, object source)
cdef Array read_objects(object source)
cdef Array read_arrow_strings(object source)
cdef Array read_integers(object source, str name, object too_large)
cdef Array read_buffer(object source, str name, object too_large, bint* has_floats)

cdef bytes pack_integers(Array integers, int width)
cdef Array unpack_integers(object packed, int width)
cdef Array unpack_places(object packed, int64_t count)
cdef object integer_array(Array integers)
cdef list array_list(Array array)


cdef inline object plain_scalar(object given):
    """What one of Arrow's wrappers holds. Anything else as it is."""
    cdef const char* name = Py_TYPE(given).tp_name
    if name[0] == c"p" and strncmp(name, b"pyarrow.lib.", 12) == 0 and hasattr(given, "as_py"):
        return unwrap_scalar(given)
    return given


cdef inline int set_count(Array array, int64_t count) except -1:
    """The caller must fill in the items that are new."""
    array.reserve(count)
    array.count = count
    return 0


cdef inline void* new_item(Array array) except NULL:
    """Room for one more item at the end."""
    if array.count == array.capacity:
        array.reserve(2 * array.count + NEARBY)
    array.count += 1
    return <char*>array.items + (array.count - 1) * array.item_bytes


cdef inline int append_integer(Array integers, int64_t integer) except -1:
    (<int64_t*>new_item(integers))[0] = integer
    return 0


cdef inline int append_reference(Array references, PyObject* reference) except -1:
    (<Item*>new_item(references)).reference = reference
    Py_XINCREF(reference)
    return 0


cdef inline object object_at(Array array, int64_t index):
    """From an array of references, of places among references, or of integers."""
    if array.distinct is not None:
        return <object>(<Item*>array.distinct.items)[array.items[index]].reference
    if array.holds_references:
        return <object>(<Item*>array.items)[index].reference
    return array.items[index]


cdef inline int check_batch_id(str name, Array batch, int64_t index, int64_t size) except -1:
    if <uint64_t>batch.items[index] >= <uint64_t>size:
        refuse_id(f"{name}[{index}] =", batch.items[index], None, size)
    return 0
