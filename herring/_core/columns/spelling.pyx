"""Which ids are *twins*: of different types, but almost surely one id that was read in two ways."""

import re
from contextlib import suppress
from datetime import date, datetime, timezone
from decimal import Decimal
from uuid import UUID

from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from cpython.unicode cimport PyUnicode_GET_LENGTH, PyUnicode_READ_CHAR

cdef object match_text = re.compile(
    r"""\s*(?:
        (?P<integer> [+-]?\d{1,100} )
      | (?P<number> [+-]?(?:\d{1,100}\.?\d{0,100}|\.\d{1,100}) (?:e[+-]?\d{1,3})? )
      | (?P<uuid> \{?[0-9a-f]{8} (?:-?[0-9a-f]{4}){4} [0-9a-f]{8}\}? )
      | (?P<date> \d{4}-\d\d-\d\d (?:[T ]\d\d:[\d:.+\-Z]+)? )
    )\s*""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
).fullmatch
# A datetime is a date too.
cdef tuple TYPES = (str, bytes, UUID, datetime, date, Decimal)


cpdef object spelling(object key):
    """The value that an id shares with all its twins. Most ids are their own, and so is every spelling."""
    if isinstance(key, (int, float)):
        return key
    if isinstance(key, str):
        return text_spelling(key) if may_spell(key) else key
    if isinstance(key, tuple):
        return tuple_spelling(key)
    if isinstance(key, bytes):
        text = key.decode(errors="ignore")
        return spelling(text) if text.encode() == key else key
    if isinstance(key, UUID):
        return spelling(key.bytes)
    if isinstance(key, Decimal):
        return float(key)
    if is_zoned(key):
        with suppress(OverflowError):
            return key.astimezone(timezone.utc).replace(tzinfo=None)  # as NumPy holds it
    is_day = isinstance(key, date) and not isinstance(key, datetime)
    return datetime(key.year, key.month, key.day) if is_day else key


cdef bint is_zoned(object key) except -1:
    return isinstance(key, datetime) and key.utcoffset() is not None


cdef bint may_spell(object text) except -1:
    """Only a UUID starts with a letter. This spares most names the pattern."""
    cdef Py_UCS4 first = PyUnicode_READ_CHAR(text, 0) if PyUnicode_GET_LENGTH(text) else 0
    return not first.isalpha() or PyUnicode_GET_LENGTH(text) >= 32


cdef object text_spelling(object text):
    match = match_text(text)
    if match is None:
        return text
    if match.lastgroup == "integer":
        return int(text)
    if match.lastgroup == "number":
        number = Decimal(text)
        return int(number) if number == int(number) else float(number)
    if match.lastgroup == "uuid":
        return spelling(UUID(match["uuid"]))
    with suppress(ValueError):
        return spelling(datetime.fromisoformat(match["date"]))
    return text


cdef object tuple_spelling(object key):
    cdef list parts = []
    cdef bint is_changed = False
    cdef Py_ssize_t index
    for index in range(PyTuple_GET_SIZE(key)):
        part = <object>PyTuple_GET_ITEM(key, index)
        parts.append(spelling(part))
        is_changed |= parts[index] is not part
    return tuple(parts) if is_changed else key


def are_twins(key, other):
    if not (isinstance(key, tuple) and isinstance(other, tuple)):
        return type_of(key) is not type_of(other) and key != other and spelling(key) == spelling(other)
    for part, other_part in zip(key, other):
        if not (part == other_part or are_twins(part, other_part)):
            return False
    return len(key) == len(other) and key != other


cdef object type_of(object key):
    if is_zoned(key):
        return timezone
    for kind in TYPES:
        if isinstance(key, kind):
            return kind
    return object
