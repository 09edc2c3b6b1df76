# Abbreviated keys: a 64-bit word that sorts as its key does, as far as it can tell.
#
# Among keys of one *key type*, a smaller word means a smaller key. Equal words say nothing, unless the word
# is exact. Words of different key types must not be compared.

from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsDouble, PyLong_AsLongLongAndOverflow
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from libc.float cimport DBL_MAX
from libc.math cimport INFINITY, isnan
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.portable cimport EXACT_LIMIT, read_small_int
from herring._core.sequence.kinds.floats cimport float_rank
from herring._core.sequence.nan_keys cimport compares_as_tuple, is_nan

cdef enum:
    # The key types. A NaN has no place in any order.
    NAN_KEY = -1
    NO_WORD = 0
    NUMBER = 1
    TEXT = 2
    BYTES = 3
    # A tuple's key type is that of its first part, plus this.
    IN_TUPLE = 4


cdef inline uint64_t number_word(double number) noexcept:
    """Adding 0.0 turns -0.0 into the 0.0 that it equals."""
    return <uint64_t>float_rank(number + 0.0) ^ (<uint64_t>1 << 63)


cdef inline double nearest_double(object integer) except? -1:
    """Rounding keeps the order."""
    cdef int64_t small = 0
    if read_small_int(integer, &small):
        return small
    cdef int overflow = 0
    small = PyLong_AsLongLongAndOverflow(integer, &overflow)
    if not overflow:
        return <double>small
    return overflow * INFINITY if abs(integer) > DBL_MAX else PyLong_AsDouble(integer)


cdef inline uint64_t text_word(str text) except? 0:
    """Each code point takes one to three bytes, whose first bits rise with their number, as in UTF-8."""
    cdef uint64_t word = 0, code
    cdef int room = 64
    cdef Py_UCS4 letter
    for letter in text:
        code = <uint64_t>letter
        if code < 0x80:
            room -= 8
        elif code < 0x4000:
            room, code = room - 16, code | 0x8000
        else:
            room, code = room - 24, code | 0xC00000
        if room <= 0:
            return word | code >> -room
        word |= code << room
    return word


cdef inline uint64_t bytes_word(bytes text) except? 0:
    cdef const unsigned char* letters = text
    cdef uint64_t word = 0
    cdef Py_ssize_t index
    for index in range(min(len(text), 8)):
        word |= <uint64_t>letters[index] << (56 - 8 * index)
    return word


cdef inline int64_t abbreviate(object key, uint64_t* word) except -2:
    """Returns the key type. It can run the key's `!=`."""
    cdef int64_t nesting = 0
    while compares_as_tuple(key) and PyTuple_GET_SIZE(key):
        key, nesting = <object>PyTuple_GET_ITEM(key, 0), nesting + IN_TUPLE
    if type(key) is int or type(key) is bool:
        word[0] = number_word(nearest_double(key))
        return nesting + NUMBER
    if type(key) is float:
        word[0] = number_word(PyFloat_AS_DOUBLE(key))
        return NAN_KEY if isnan(PyFloat_AS_DOUBLE(key)) else nesting + NUMBER
    if type(key) is str:
        word[0] = text_word(<str>key)
        return nesting + TEXT
    if type(key) is bytes:
        word[0] = bytes_word(<bytes>key)
        return nesting + BYTES
    word[0] = 0
    return NAN_KEY if is_nan(key) else NO_WORD


cdef inline bint is_exact(int64_t key_type, uint64_t word) noexcept:
    """Whether all keys with this word are equal."""
    return key_type == NUMBER and number_word(-EXACT_LIMIT) < word < number_word(EXACT_LIMIT)


cdef inline bint may_have_parts(int64_t key_type) noexcept:
    return key_type == NO_WORD or key_type > IN_TUPLE


cdef inline int64_t common_type(int64_t key_type, int64_t other) noexcept:
    return key_type if key_type == other else NO_WORD


cdef inline int check_has_place(int64_t key_type) except -1:
    if key_type == NAN_KEY:
        raise ValueError("a key is NaN or NaT, or begins with one, so it has no place in a sorted order")
    return 0
