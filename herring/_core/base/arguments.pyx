"""The slow paths of converting an argument, and the errors that all structures share."""

import sys

from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyNumber_Index
from libc.stdint cimport INT32_MAX, int64_t

cdef int64_t INDEX_LIMIT = <int64_t>1 << 62
cdef dict imported_modules = {}


cdef object lazy_import(str name):
    """A module under `_core`, loaded on first use. An import statement would slow a small call."""
    if name not in imported_modules:
        imported_modules[name] = __import__(f"herring._core.{name}", fromlist=["__name__"])
    return imported_modules[name]


cdef bint is_from(object given, str library, str name) except -1:
    """Whether it is an instance of the library's class. If the library is not loaded, it cannot be."""
    kind = getattr(sys.modules.get(library), name, None)
    return kind is not None and isinstance(given, kind)


cdef object tensor_item(object given):
    """The number in a tensor's single cell, which may have `__index__` whatever it holds. Else `given`."""
    if not (hasattr(given, "__dlpack__") and hasattr(given, "item")) or getattr(given, "ndim", 0):
        return given
    return given if is_from(given, "numpy", "generic") or is_from(given, "numpy", "ndarray") else given.item()


cdef int64_t as_count(object given, str name) except -1:
    cdef int64_t count = as_index(given)
    if count < 0:
        raise ValueError(f"{name} is {shown(count, given)}, but must not be negative")
    return count


cdef int64_t clamp_large(object given) except? -1:
    cdef int overflow = 0
    cdef int64_t value = PyLong_AsLongLongAndOverflow(PyNumber_Index(given), &overflow)
    return overflow * INDEX_LIMIT if overflow else max(-INDEX_LIMIT, min(value, INDEX_LIMIT))


cdef int64_t convert_node(object given) except? -1:
    given = tensor_item(given)
    if type(given) is bool or (type(given).__name__.startswith("bool") and is_from(given, "numpy", "bool_")):
        raise TypeError(f"{given} is a boolean, not the number of a node or an element")
    return clamp_large(given)


cdef str subscripted(str name, int64_t index):
    return name if index < 0 else f"{name}[{index}]"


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
