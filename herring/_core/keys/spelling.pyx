"""Refusing a key: one that is unknown, or an integer and the string that spells it.

Those are two keys. But where all of one column are of the one sort, and all that they meet of the other, one
table was read as text and another as numbers.
"""

from herring._core.keys.table cimport (
    ABSENT,
    HUGE,
    KEY_TYPES,
    NATURAL,
    NEGATIVE,
    TEXT,
    UNSIGNED,
    KeyTable,
    number_if_any,
)

cdef enum:
    TEXTS = 1 << TEXT
    INTEGERS = 1 << NEGATIVE | 1 << NATURAL | 1 << UNSIGNED | 1 << HUGE


cdef int types_in(KeyTable table) noexcept:
    cdef int key_type, types = 0
    for key_type in range(<int>KEY_TYPES):
        types |= (table.counts[key_type] > 0) << key_type
    return types


cdef bint are_opposite(int types, int others) noexcept:
    cdef int integers = types if others == TEXTS else others if types == TEXTS else 0
    return integers != 0 and not integers & ~INTEGERS


cdef object spelled_number(object text):
    text = text.removesuffix(".0")  # from a column that an empty cell had turned into floats
    if len(text) < 64 and text.isascii() and text.removeprefix("-").isdecimal():
        return int(text)


cdef bint holds(KeyTable table, object key) except -1:
    return number_if_any(table, key) != ABSENT


cdef object twin_in(KeyTable table, object key):
    """The table's key of the other sort that spells this one, or that it spells; or None."""
    cdef int length
    if type(key) is str:
        twin = spelled_number(key)
        return twin if twin is not None and holds(table, twin) else None
    if type(key) is int and key.bit_length() < 200:
        for length in range(64):
            if (length == 0 or table.padded_lengths >> length & 1) and holds(table, str(key).zfill(length)):
                return str(key).zfill(length)
        return f"{key}.0" if holds(table, f"{key}.0") else None


cdef int refuse_twins(object key, object twin, str place) except -1:
    raise ValueError(
        f"{place or 'the id'} is {key!r}, beside the id {twin!r}: "
        "give all such ids one type, or if they differ, tag them as tuples such as ('crm', 7)"
    )


cdef int check_spelling(KeyTable table, object key, str place) except -1:
    if are_opposite(TEXTS if type(key) is str else INTEGERS, types_in(table)):
        twin = twin_in(table, key)
        if twin is not None:
            refuse_twins(key, twin, place)
    return 0


cdef int check_pair_spelling(object u, object v) except -1:
    text, other = (u, v) if type(u) is str else (v, u)
    return refuse_twins(v, u, None) if type(other) is int and other == spelled_number(text) else 0


cdef int refuse_unknown(KeyTable table, object key, str place) except -1:
    check_spelling(table, key, place)
    error = KeyError(key)
    if place is not None:
        error.add_note(f"{place} is not known: add it first, or drop such rows")
    raise error
