"""Reading batches of integers, and the errors that all structures share."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.stdint cimport INT32_MAX, int64_t, uint64_t
from libc.string cimport memcpy

from herring._core.base.memory cimport resize
from herring._core.base.portable cimport LITTLE_ENDIAN_HOST, read_small_int

cdef int64_t INDEX_LIMIT = <int64_t>1 << 62


cdef struct Layout:
    int width
    bint is_signed
    bint is_little_endian


@cython.final
cdef class Integers:
    def __dealloc__(self):
        PyMem_Free(self.items)

    cdef int reserve(self, int64_t capacity) except -1:
        self.items = <int64_t*>resize(self.items, capacity, sizeof(int64_t))
        self.capacity = capacity
        return 0

    cdef int append(self, int64_t item) except -1:
        if self.count == self.capacity:
            self.reserve(2 * self.count + 8)
        self.items[self.count] = item
        self.count += 1
        return 0


cdef Integers new_integers(int64_t count):
    """`count` integers that the caller must fill in."""
    cdef Integers integers = Integers.__new__(Integers)
    integers.reserve(count)
    integers.count = count
    return integers


cdef Integers read_integers(object source, str name, object too_large):
    """Copies an iterable or a buffer. An item past 64 bits raises the exception class `too_large`."""
    cdef int64_t value = 0
    cdef Integers integers = read_integer_buffer(source, name, too_large)
    if integers is not None:
        return integers
    integers = new_integers(0)
    if type(source) is list or type(source) is tuple:
        integers.reserve(len(source))
    for item in source:
        if not read_small_int(item, &value):
            value = convert_item(item, name, integers.count, too_large)
        allow_interrupt(integers.count)
        integers.append(value)
    return integers


cdef int64_t convert_item(object item, str name, int64_t index, object too_large) except? -1:
    cdef int overflow = 0
    if not PyIndex_Check(item):
        raise TypeError(f"{name}[{index}] must be an integer, not {type(item).__name__}")
    number = PyNumber_Index(item)
    cdef int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow:
        raise too_large(f"{name}[{index}] = {spelled(number)} does not fit in 64 bits")
    return value


cdef Integers read_integer_buffer(object source, str name, object too_large):
    """Copies a buffer of integers. None for anything else, which is then read item by item."""
    cdef Py_buffer view
    cdef Layout layout = Layout(1, False, False)
    if not PyObject_CheckBuffer(source):
        return None
    try:
        PyObject_GetBuffer(source, &view, PyBUF_RECORDS_RO)
    except (BufferError, ValueError):
        return None  # NumPy has no buffer format for dates
    try:
        if view.ndim != 1:
            raise TypeError(f"{name} must be one-dimensional, but has {view.ndim} dimensions")
        if not read_layout(&view, &layout):
            return None
        return copy_buffer(&view, layout, name, too_large)
    finally:
        PyBuffer_Release(&view)


cdef bint read_layout(Py_buffer* view, Layout* layout) except -1:
    cdef bytes code = b"B" if view.format == NULL else <bytes>view.format
    order, letter = code[:-1], code[-1:]
    layout.width = <int>view.itemsize
    layout.is_signed = letter.islower()
    layout.is_little_endian = order == b"<" or (LITTLE_ENDIAN_HOST and order not in (b">", b"!"))
    return order in b"@=<>!" and letter in b"bBhHiIlLqQnN" and 1 <= layout.width <= 8


cdef Integers copy_buffer(Py_buffer* view, Layout layout, str name, object too_large):
    # ctypes leaves out the strides of its arrays.
    cdef Py_ssize_t stride = view.itemsize if view.strides == NULL else view.strides[0]
    cdef Integers integers = new_integers(view.shape[0])
    cdef int64_t index, value
    for index in range(integers.count):
        value = load_integer(<const unsigned char*>view.buf + index * stride, layout)
        if value < 0 and not layout.is_signed:
            raise too_large(f"{name}[{index}] = {<uint64_t>value} does not fit in 64 bits with a sign")
        integers.items[index] = value
        allow_interrupt(index)
    return integers


cdef inline int64_t load_integer(const unsigned char* item, Layout layout) noexcept:
    cdef uint64_t word = 0
    cdef uint64_t sign = <uint64_t>layout.is_signed << (8 * layout.width - 1)
    cdef int byte
    if layout.width == 8 and layout.is_little_endian == LITTLE_ENDIAN_HOST:
        memcpy(&word, item, 8)
        return <int64_t>word
    for byte in range(layout.width):
        word = word << 8 | item[layout.width - 1 - byte if layout.is_little_endian else byte]
    return <int64_t>((word ^ sign) - sign)


cdef bytes pack_integers(Integers integers, int width):
    """Little-endian two's complement, `width` bytes each: how pickles hold integers."""
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, integers.count * width)
    cdef unsigned char* target = <unsigned char*>PyBytes_AS_STRING(packed)
    cdef int64_t index
    cdef int byte
    for index in range(integers.count):
        for byte in range(width):
            target[index * width + byte] = <unsigned char>(<uint64_t>integers.items[index] >> (8 * byte))
    return packed


cdef Integers unpack_integers(object packed, int width):
    if type(packed) is not bytes or len(packed) % width:
        raise ValueError(f"expected bytes that hold integers of {width} bytes each")
    cdef const unsigned char* source = <const unsigned char*>PyBytes_AS_STRING(packed)
    cdef Integers integers = new_integers(len(packed) // width)
    cdef Layout layout = Layout(width, True, True)
    cdef int64_t index
    for index in range(integers.count):
        integers.items[index] = load_integer(source + index * width, layout)
    return integers


cdef object integer_array(Integers integers):
    from array import array  # not at the top: it takes longer to import than all of herring

    return array("q", PyBytes_FromStringAndSize(<char*>integers.items, integers.count * sizeof(int64_t)))


cdef list integer_list(Integers integers):
    cdef list numbers = []
    cdef int64_t index
    for index in range(integers.count):
        numbers.append(integers.items[index])
    return numbers


cdef int64_t clamp_large(object given) except? -1:
    cdef int overflow = 0
    cdef int64_t value = PyLong_AsLongLongAndOverflow(PyNumber_Index(given), &overflow)
    return overflow * INDEX_LIMIT if overflow else max(-INDEX_LIMIT, min(value, INDEX_LIMIT))


cdef int64_t convert_large(object given, str name) except? -1:
    cdef int overflow = 0
    number = PyNumber_Index(given)
    cdef int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow:
        raise OverflowError(f"{name} {spelled(number)} does not fit in 64 bits")
    return value


cdef str spelled(object number):
    """Python refuses to print thousands of digits, and nobody would read them."""
    return str(number) if number.bit_length() <= 256 else f"(an integer of {number.bit_length()} bits)"


cdef str shown(int64_t value, object given):
    """What `as_index` was given, for a message."""
    if given is None or -INDEX_LIMIT < value < INDEX_LIMIT:
        return str(value)
    return spelled(PyNumber_Index(given))


cdef int refuse_id(str name, int64_t value, object given, int64_t size) except -1:
    return refuse_bound(name, value, given, 0, size - 1)


cdef int refuse_bound(str name, int64_t value, object given, int64_t low, int64_t high) except -1:
    bounds = f"it must be between {low} and {high}" if low <= high else "there are none"
    raise IndexError(f"{name} {shown(value, given)} is out of range: {bounds}")


cdef int refuse_size(object size) except -1:
    raise OverflowError(f"a size of {spelled(size)} is past the limit of {INT32_MAX}")


cdef int check_source_size(object source) except -1:
    """Refuses a collection that is too large before any of it is read."""
    if hasattr(type(source), "__len__"):
        check_size(len(source))
    return 0


cdef int check_same_length(str name, int64_t length, str other_name, int64_t other_length) except -1:
    if length != other_length:
        raise ValueError(
            f"{name} and {other_name} must have the same length, but have {length} and {other_length} items"
        )
    return 0
