# Looking up single keys, as `as_key` has given them.

from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.portable cimport prefetch
from herring._core.keys.spelling cimport check_pair_spelling, check_spelling, refuse_unknown
from herring._core.keys.table cimport (
    ABSENT,
    TEXT,
    Key,
    KeyTable,
    add_pending,
    find_key,
    home_slot,
    key_object,
    read_key,
    tag_of,
    type_of,
)


cdef enum Unknown:
    # What becomes of a key that the table lacks: a KeyError; the number ABSENT; or it is pending.
    REFUSE
    SKIP
    ADMIT


cdef struct Pair:
    int32_t u
    int32_t v


cdef inline int32_t look_up(KeyTable table, Key key, uint32_t tag, Unknown unknown) except -2:
    cdef int64_t number = find_key(table, key, tag)
    if number != ABSENT:
        return <int32_t>number
    if unknown == REFUSE:
        refuse_unknown(table, key_object(key), None)
    if table.counts[<int>TEXT] == (0 if type_of(key) == TEXT else table.live):
        check_spelling(table, key_object(key), None)
    return ABSENT if unknown == SKIP else <int32_t>add_pending(table, key, tag)


cdef inline int32_t find_one(KeyTable table, object given, Unknown unknown) except -2:
    cdef Key key
    read_key(given, &key)
    return look_up(table, key, tag_of(key), unknown)


cdef inline int32_t number_of(KeyTable table, object given) except -2:
    return find_one(table, given, REFUSE)


cdef inline int find_pair(KeyTable table, object u, object v, Unknown unknown, Pair* pair) except -1:
    """Their cache misses overlap."""
    cdef Key first, second
    read_key(u, &first)
    read_key(v, &second)
    cdef uint32_t tag = tag_of(second)
    prefetch(table.slots + home_slot(table, tag))
    pair.u = look_up(table, first, tag_of(first), unknown)
    pair.v = look_up(table, second, tag, unknown)
    cdef bint are_known = 0 <= min(pair.u, pair.v) and max(pair.u, pair.v) < table.count
    if not are_known and (type_of(first) == TEXT) != (type_of(second) == TEXT):
        check_pair_spelling(u, v)
    return 0
