"""Arrays' storage, and how pickles hold their integers."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int64_t, uint64_t
from libc.string cimport memcpy

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.gil cimport checkpoint
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport load_little_endian


@cython.final
@cython.freelist(8)
@cython.no_gc
cdef class Array:
    def __dealloc__(self):
        cdef int64_t index
        if self.holds_references:
            for index in range(self.count):
                Py_XDECREF((<Item*>self.items)[index].reference)
        if self.items != self.nearby and self.lender is None:
            free_array(self.items)

    def __getbuffer__(self, Py_buffer* view, int flags):
        """For NumPy, and not for references. The array must not grow while a view lasts."""
        PyBuffer_FillInfo(view, self, self.items, self.count * self.item_bytes, False, flags)

    cdef int reserve(self, int64_t capacity) except -1 nogil:
        cdef bint is_nearby = self.items == self.nearby
        if capacity > self.capacity:
            self.items = <int64_t*>resize(NULL if is_nearby else self.items, capacity, self.item_bytes)
            if is_nearby:
                memcpy(self.items, self.nearby, self.count * self.item_bytes)
            self.capacity = capacity
        return 0


cdef Array new_array(int64_t count, size_t item_bytes):
    cdef Array array = Array.__new__(Array)
    array.items, array.item_bytes = array.nearby, item_bytes
    array.capacity = NEARBY * sizeof(int64_t) // item_bytes
    set_count(array, count)
    return array


cdef Array new_integers(int64_t count):
    return new_array(count, sizeof(int64_t))


cdef Array new_references():
    cdef Array references = new_array(0, sizeof(Item))
    references.holds_references = True
    return references


cdef Array references_to(object listed):
    """Whatever iterating gives, up to the limit of size."""
    cdef Array references = new_references()
    for item in listed:
        append_reference(references, <PyObject*>item)
        check_size(references.count)
        allow_interrupt(references.count)
    return references


cdef bytes pack_integers(Array integers, int width):
    """Little-endian two's complement, `width` bytes each: how pickles hold integers."""
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, integers.count * width)
    cdef unsigned char* target = <unsigned char*>PyBytes_AS_STRING(packed)
    cdef int64_t index
    cdef int byte
    for index in range(integers.count):
        for byte in range(width):
            target[index * width + byte] = <unsigned char>(<uint64_t>integers.items[index] >> (8 * byte))
        checkpoint(index)
    return packed


cdef Array unpack_integers(object packed, int width):
    if type(packed) is not bytes or len(packed) % width:
        raise ValueError(f"expected bytes that hold integers of {width} bytes each")
    cdef const unsigned char* source = <const unsigned char*>PyBytes_AS_STRING(packed)
    cdef Array integers = new_integers(len(packed) // width)
    cdef uint64_t word, sign = <uint64_t>1 << (8 * width - 1)
    cdef int64_t index
    cdef int byte
    for index in range(integers.count):
        word = load_little_endian(source + 8 * index) if width == 8 else 0
        for byte in range(width % 8):
            word |= <uint64_t>source[index * width + byte] << (8 * byte)
        integers.items[index] = <int64_t>((word ^ sign) - sign)
        checkpoint(index)
    return integers


cdef Array unpack_places(object packed, int64_t count):
    """Integers of 4 bytes, each a place among `count` things."""
    cdef Array places = unpack_integers(packed, 4)
    cdef int64_t index
    for index in range(places.count):
        check_batch_id("its places", places, index, count)
    return places


cdef list array_list(Array array):
    """Of references, or of integers."""
    cdef list listed = []
    cdef int64_t index
    for index in range(array.count):
        listed.append(object_at(array, index))
        checkpoint(index)
    return listed
