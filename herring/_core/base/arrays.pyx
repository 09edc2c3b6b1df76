"""Reading batches into arrays, and turning arrays into results."""

cimport cython
from cpython.buffer cimport PyBUF_RECORDS_RO, PyBuffer_Release, PyObject_CheckBuffer, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy

from herring._core.base.arguments cimport allow_interrupt, check_iterable, check_source_size, loaded, spelled
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport LITTLE_ENDIAN_HOST, read_small_int


cdef struct Layout:
    int width
    bint is_signed
    bint is_little_endian
    bint is_float


@cython.final
@cython.freelist(8)
@cython.no_gc
cdef class Array:
    def __dealloc__(self):
        cdef int64_t index
        if self.holds_references:
            for index in range(self.count):
                Py_XDECREF((<Item*>self.items)[index].reference)
        if self.items != self.nearby:
            free_array(self.items)

    cdef int reserve(self, int64_t capacity) except -1:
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


cdef object plain_values(object source):
    """Arrow's columns iterate over wrappers, which are neither numbers nor equal to what they hold."""
    return source.to_pylist() if hasattr(type(source), "to_pylist") else source


cdef object unwrap_scalar(object scalar):
    """It stays as it is where Python's own value would lose nanoseconds, or could be no key."""
    try:
        value = scalar.as_py()
        hash(value)
    except (OverflowError, TypeError, ValueError):
        return scalar
    return scalar if str(scalar.type) == "time64[ns]" else value


cdef Array read_objects(object source):
    cdef Array references = new_references()
    for item in sized_for(references, source):
        allow_interrupt(references.count)
        append_reference(references, <PyObject*>item)
    return references


cdef str arrow_type(object source):
    """The name of its items' type, if it is a column of pyarrow's and that type is a simple one, or "".

    Subclasses and extension types are not trusted: they can describe their buffers as they like.
    """
    name = str(type(source).__name__)
    if name.endswith("Array") and type(source) is loaded("pyarrow", name):
        if type(source.type) is loaded("pyarrow", "DataType"):
            return str(source.type)
    return ""


cdef Array read_arrow_strings(object source):
    """As places among the `distinct` strings. None unless the source is Arrow's text without nulls."""
    kind = type(source)
    if kind is list or kind is tuple or not isinstance(loaded("pyarrow", "Array"), type):
        return None
    if kind is loaded("pandas", "Series") and getattr(source.dtype, "storage", None) == "pyarrow":
        source = loaded("pyarrow", "array")(source)
    if arrow_type(source) not in ("string", "large_string") or source.null_count:
        return None
    check_source_size(source)
    if getattr(source, "num_chunks", 1) > 8 + len(source) // 32:
        return None  # a chunk costs as much as an object for each of 32 rows
    from herring._core.base.strings import number_strings

    return number_strings(source)


cdef object sized_for(Array array, object source):
    """Gives the array room for the source, if its length is sure, and returns that."""
    if type(source) is list or type(source) is tuple:
        array.reserve(len(source))
    return source


cdef Array read_integers(object source, str name, object too_large):
    """Copies an iterable or a buffer. An item past 64 bits raises the exception class `too_large`."""
    cdef int64_t value = 0
    cdef Array integers = read_buffer(source, name, too_large, NULL)
    if integers is not None:
        return integers
    check_iterable(source, name)
    if type(source) is not list and arrow_type(source).startswith(("int", "uint")):
        source = source.to_pylist()
    integers = new_integers(0)
    for item in sized_for(integers, source):
        if not read_small_int(item, &value):
            value = convert_item(item, name, integers.count, too_large)
        allow_interrupt(integers.count)
        append_integer(integers, value)
    return integers


cdef int64_t convert_item(object item, str name, int64_t index, object too_large) except? -1:
    cdef int overflow = 0
    plain = plain_scalar(item)
    if type(plain) is not bool:  # Arrow's masks are refused, as NumPy's are
        item = plain
    is_mask = type(item) is loaded("numpy", "bool_")  # before NumPy 2.3 it passes for an index
    if is_mask or not PyIndex_Check(item):
        kind = "NumPy's bool; for 0 and 1, use astype(int)" if is_mask else type(item).__name__
        raise TypeError(f"{name}[{index}] must be an integer, not {kind}")
    number = PyNumber_Index(item)
    cdef int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow:
        raise too_large(f"{name}[{index}] = {spelled(number)} does not fit in 64 bits")
    return value


cdef Array read_buffer(object source, str name, object too_large, bint* has_floats):
    """Copies a buffer of integers, or of floats as doubles if `has_floats` is there to say so.

    None for anything else, which is then read item by item.
    """
    cdef Py_buffer view
    cdef Layout layout = Layout(1, False, False, False)
    if not PyObject_CheckBuffer(source):
        return None
    try:
        PyObject_GetBuffer(source, &view, PyBUF_RECORDS_RO)
    except (BufferError, ValueError):
        return None  # NumPy has no buffer format for an array of dates
    try:
        # A single NumPy date poses as eight bytes in a row.
        may_pose = view.ndim == 1 and not isinstance(source, bytes)
        dimensions = getattr(source, "ndim", 1) if may_pose else view.ndim
        if dimensions != 1:
            raise TypeError(f"{name} must be one-dimensional, but has {dimensions} dimensions")
        if not read_layout(&view, &layout) or (layout.is_float and has_floats == NULL):
            return None
        if has_floats != NULL:
            has_floats[0] = layout.is_float
        return copy_buffer(&view, layout, name, too_large)
    finally:
        PyBuffer_Release(&view)


cdef bint read_layout(Py_buffer* view, Layout* layout) except -1:
    cdef bytes code = b"B" if view.format == NULL else <bytes>view.format
    order, letter = code[:-1], code[-1:]
    layout.width = <int>view.itemsize
    layout.is_signed, layout.is_float = letter.islower(), letter in (b"f", b"d")
    layout.is_little_endian = order == b"<" or (LITTLE_ENDIAN_HOST and order not in (b">", b"!"))
    return order in b"@=<>!" and letter in b"bBhHiIlLqQnNfd" and 1 <= layout.width <= 8


cdef Array copy_buffer(Py_buffer* view, Layout layout, str name, object too_large):
    # ctypes leaves out the strides of its arrays.
    cdef Py_ssize_t stride = view.itemsize if view.strides == NULL else view.strides[0]
    cdef Array words = new_integers(view.shape[0])
    cdef int64_t index, word
    for index in range(words.count):
        word = load_integer(<const unsigned char*>view.buf + index * stride, layout)
        if word < 0 and not layout.is_signed:
            raise too_large(f"{name}[{index}] = {<uint64_t>word} does not fit in 64 bits with a sign")
        words.items[index] = widened(<uint32_t>word) if layout.is_float and layout.width == 4 else word
        allow_interrupt(index)
    return words


cdef inline int64_t widened(uint32_t bits) noexcept:
    """The bits of a double, from those of a float."""
    cdef float narrow = 0
    cdef int64_t word = 0
    memcpy(&narrow, &bits, sizeof(float))
    cdef double wide = narrow
    memcpy(&word, &wide, sizeof(double))
    return word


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


cdef bytes pack_integers(Array integers, int width):
    """Little-endian two's complement, `width` bytes each: how pickles hold integers."""
    cdef bytes packed = PyBytes_FromStringAndSize(NULL, integers.count * width)
    cdef unsigned char* target = <unsigned char*>PyBytes_AS_STRING(packed)
    cdef int64_t index
    cdef int byte
    for index in range(integers.count):
        for byte in range(width):
            target[index * width + byte] = <unsigned char>(<uint64_t>integers.items[index] >> (8 * byte))
    return packed


cdef Array unpack_integers(object packed, int width):
    if type(packed) is not bytes or len(packed) % width:
        raise ValueError(f"expected bytes that hold integers of {width} bytes each")
    cdef const unsigned char* source = <const unsigned char*>PyBytes_AS_STRING(packed)
    cdef Array integers = new_integers(len(packed) // width)
    cdef Layout layout = Layout(width, True, True, False)
    cdef int64_t index
    for index in range(integers.count):
        integers.items[index] = load_integer(source + index * width, layout)
    return integers


cdef Array unpack_places(object packed, int64_t count):
    """Integers of 4 bytes, each a place among `count` things."""
    cdef Array places = unpack_integers(packed, 4)
    cdef int64_t index
    for index in range(places.count):
        check_batch_id("its places", places, index, count)
    return places


cdef object integer_array(Array integers):
    from array import array  # not at the top: it takes longer to import than all of herring

    return array("q", PyBytes_FromStringAndSize(<char*>integers.items, integers.count * sizeof(int64_t)))


cdef list array_list(Array array):
    """Of references, or of integers."""
    cdef list listed = []
    cdef int64_t index
    for index in range(array.count):
        listed.append(object_at(array, index))
    return listed
