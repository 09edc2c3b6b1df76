cimport cython
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.arrays cimport Array, new_array
from herring._core.base.portable cimport load_little_endian, lowest_bit

cdef enum:
    # The most nodes, queries or cases that a solver takes.
    COUNT_LIMIT = 100_000_000
    # The most items to set memory aside for on the word of a count. Past it, arrays grow as items arrive.
    TRUSTED_COUNT = 1 << 18


@cython.final
cdef class Reader:
    # Gives the next piece of the input, or no bytes at its end. None after that.
    cdef object source
    # The part of the input that is in memory. Its first byte is a space that has been read already.
    cdef bytes window
    cdef const unsigned char* text
    cdef Py_ssize_t length
    # One past the separator that follows the last token read; 1 if that token has left the window.
    cdef Py_ssize_t position
    cdef int64_t dropped_bytes
    cdef int64_t dropped_lines
    # The line of the last token that left the window, or 0 if none has.
    cdef int64_t earlier_line
    # What to raise if the input ends before it has this many bytes.
    cdef int64_t promised_bytes
    cdef object broken_promise
    # The numbers that a message gives, or 0 to leave them out.
    cdef public int64_t case
    cdef public int64_t query

    cdef int64_t read_any_spelling(self, str name, int64_t index) except? -1
    cdef int refuse_value(self, str name, int64_t index, int64_t value, int64_t low, int64_t high) except -1
    cdef int refuse_token(self, str name, int64_t index, Py_ssize_t start, str fault) except -1
    cdef int refuse_end(self, str name, int64_t index) except -1
    cdef Py_ssize_t next_token(self) except -1
    cdef int slide(self, Py_ssize_t start) except -1
    cdef int64_t line(self) noexcept
    cdef str quote(self, Py_ssize_t start)
    cdef int expect_integers(self, str name, int64_t count) except -1
    cpdef int finish(self) except -1
    cpdef object error(self, str cause)


cdef bytes as_lines(Array answers)


cdef inline Array announced_array(int64_t count, size_t item_bytes):
    """An empty array, for as many items as the input has announced."""
    cdef Array array = new_array(0, item_bytes)
    array.reserve(min(count, <int64_t>TRUSTED_COUNT))
    return array


cdef inline bint is_space(unsigned char byte) noexcept:
    return (byte == c" ") | (<unsigned char>(byte - c"\t") <= c"\r" - c"\t")


cdef inline int64_t read_short(Reader reader) noexcept:
    """The usual token, one to seven digits and a separator, from one load. -1 for anything else."""
    cdef Py_ssize_t position = reader.position
    if position + 8 > reader.length:
        return -1
    cdef uint64_t digits = load_little_endian(reader.text + position) ^ 0x3030303030303030ULL
    cdef uint64_t others = ((digits + 0x7676767676767676ULL) | digits) & 0x8080808080808080ULL
    if others == 0 or others & 0x80:
        return -1
    cdef int width = lowest_bit(others) >> 3
    if not is_space(reader.text[position + width]):
        return -1
    reader.position = position + width + 1
    # Each product joins neighbours: digits into pairs, pairs into fours, fours into the number.
    digits <<= 64 - 8 * width
    digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FFULL
    digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFFULL
    return <int64_t>((digits * 10000 + (digits >> 32)) & 0xFFFFFFFFULL)


cdef inline int64_t read_entry(Reader reader, str name, int64_t index, int64_t low, int64_t high) except? -1:
    """The next integer, which a message calls `name[index]`."""
    cdef int64_t value = read_short(reader)
    if value < 0:
        value = reader.read_any_spelling(name, index)
    if value < low or value > high:
        reader.refuse_value(name, index, value, low, high)
    return value


cdef inline int64_t read(Reader reader, str name, int64_t low, int64_t high) except? -1:
    return read_entry(reader, name, 0, low, high)
