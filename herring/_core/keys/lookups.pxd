# Looking up single keys, as `as_key` has given them.

from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.portable cimport prefetch, unlikely
from herring._core.columns.ids cimport Record
from herring._core.keys.table cimport (
    ABSENT,
    Key,
    KeyTable,
    add_pending,
    find_key,
    home_slot,
    read_key,
    tag_of,
)
from herring._core.keys.twins cimport (
    find_earlier_twin,
    find_twin,
    is_mixed,
    may_have_twin,
    refuse_twins,
    refuse_unknown,
)


cdef enum Unknown:
    # What becomes of a key that the table lacks: a KeyError; the number ABSENT; or it is pending.
    REFUSE
    SKIP
    ADMIT


cdef struct Pair:
    int32_t u
    int32_t v


cdef inline int read_single(KeyTable table, object given, Key* key) except -1:
    if unlikely(type(given) is Record):
        table.add_fields((<Record>given).fields, "the id")
        return read_key((<Record>given).parts, key)
    return read_key(given, key)


cdef inline int32_t look_up(KeyTable table, Key key, uint32_t tag, Unknown unknown) except -2:
    cdef int64_t twin, number = find_key(table, key, tag)
    if number != ABSENT:
        return <int32_t>number
    if unknown == REFUSE:
        refuse_unknown(table, key, None)
    if unknown == SKIP:
        twin = find_twin(table, key) if may_have_twin(table, key) else ABSENT
    else:
        number = add_pending(table, key, tag)
        twin = find_earlier_twin(table, number) if is_mixed(table) else ABSENT
    if twin != ABSENT:
        refuse_twins(table, key, twin, None)
    return <int32_t>number


cdef inline int32_t find_one(KeyTable table, object given, Unknown unknown) except -2:
    cdef Key key
    read_single(table, given, &key)
    return look_up(table, key, tag_of(key), unknown)


cdef inline int32_t number_of(KeyTable table, object given) except -2:
    return find_one(table, given, REFUSE)


cdef inline int find_pair(KeyTable table, object u, object v, Unknown unknown, Pair* pair) except -1:
    """Their cache misses overlap."""
    cdef Key first, second
    read_single(table, u, &first)
    read_single(table, v, &second)
    cdef uint32_t tag = tag_of(second)
    prefetch(table.slots + home_slot(table, tag))
    pair.u = look_up(table, first, tag_of(first), unknown)
    pair.v = look_up(table, second, tag, unknown)
    return 0
