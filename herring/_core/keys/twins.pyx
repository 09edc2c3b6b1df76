"""Finding a key's twin in a table, and refusing keys.

A twin either is the key's spelling, and is found as any key is; or has that spelling, and is in the table's
index of spellings. The index has only numbers, so it keeps no key alive. An entry may outlast its key, and
each is checked where it is used.
"""

from libc.stdint cimport int64_t, uint64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport scrambled
from herring._core.keys.table cimport (
    ABSENT,
    Key,
    KeyTable,
    hash_seed,
    is_live,
    is_object,
    key_at,
    key_object,
    number_if_any,
)


# Loaded on first use.
cdef object spell = None


cdef object spelling_of(Key key):
    global spell
    if spell is None:
        spell = lazy_import("columns.spelling").spelling
    return spell(<object>key.held) if is_object(key) else key_object(key)


cdef inline bint is_own_spelling(Key key, object spelling) noexcept:
    return not is_object(key) or spelling is <object>key.held


cdef inline int64_t first_code(object spelling) except -1:
    """The entries for one spelling have this code and the ones after it."""
    return <int64_t>(scrambled(<uint64_t>hash(spelling) + hash_seed) >> 4)


cdef inline bint is_indexed(KeyTable table, int64_t number) noexcept:
    return 0 <= number < table.spelled and is_live(table, number)


cdef int index_next(KeyTable table, object spelling) except -1:
    cdef int64_t code
    if not is_own_spelling(table.keys[table.spelled], spelling):
        code = first_code(spelling)
        while is_indexed(table, table.spellings.get(code, ABSENT)):
            code += 1
        table.spellings[code] = table.spelled
    table.spelled += 1
    return 0


cdef int index_up_to(KeyTable table, int64_t stop) except -1:
    if table.spellings is None or len(table.spellings) > 2 * table.spelled + 8:  # most outlasted their keys
        table.spellings, table.spelled = {}, 0
    while table.spelled < stop:
        if is_object(table.keys[table.spelled]):
            index_next(table, spelling_of(table.keys[table.spelled]))
        else:
            table.spelled += 1
        checkpoint(table.spelled)
    return 0


cdef bint is_twin(KeyTable table, Key key, int64_t number) except -1:
    if not is_indexed(table, number):
        return False
    return lazy_import("columns.spelling").are_twins(key_object(key), key_at(table, number))


cdef int64_t indexed_twin(KeyTable table, Key key, object spelling) except -2:
    """Among the keys that the index covers."""
    cdef int64_t code, number
    if not is_own_spelling(key, spelling):
        number = number_if_any(table, spelling)
        if is_twin(table, key, number):
            return number
    if table.spellings:
        code = first_code(spelling)
        while (number := table.spellings.get(code, ABSENT)) != ABSENT:
            if is_twin(table, key, number):
                return number
            code += 1
    return ABSENT


cdef int64_t find_twin(KeyTable table, Key key) except -2:
    if not may_have_twin(table, key):
        return ABSENT
    index_up_to(table, table.count + table.pending)
    return indexed_twin(table, key, spelling_of(key))


cdef int64_t find_earlier_twin(KeyTable table, int64_t number) except -2:
    index_up_to(table, number)
    spelling = spelling_of(table.keys[number])
    cdef int64_t twin = indexed_twin(table, table.keys[number], spelling)
    index_next(table, spelling)
    return twin


cdef int refuse_twins(KeyTable table, Key key, int64_t twin, str place) except -1:
    raise ValueError(
        f"{place or 'the id'} is {key_object(key)!r}, beside the id {key_at(table, twin)!r}: "
        "give all such ids one type, or if they differ, tag them as tuples such as ('crm', 7)"
    )


cdef int refuse_unknown(KeyTable table, Key key, str place) except -1:
    cdef int64_t twin = find_twin(table, key)
    if twin != ABSENT:
        refuse_twins(table, key, twin, place)
    error = KeyError(key_object(key))
    if place is not None:
        error.add_note(f"{place} is not known: add it first, or drop such rows")
    raise error
