# The one loop of a call that names keys: find them, take the lock, and act if they are still current.

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.portable cimport prefetch
from herring._core.columns.ids cimport missing_id
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.spelling cimport check_pair_spelling, check_spelling, refuse_unknown
from herring._core.keys.table cimport (
    ABSENT,
    TEXT,
    Key,
    KeyTable,
    Lookup,
    admit_key,
    find_key,
    home_slot,
    is_lookup_current,
    key_object,
    may_be_equal,
    type_of,
    start_lookup,
)


cdef struct Found:
    # Single keys. One that was left out has nothing `held`, and its number is ABSENT.
    Lookup ids[3]
    int count
    # How many of them, from the first, may be new; and whether two such are, and are equal.
    int admits
    bint is_one_newcomer
    # Or else a borrowed KeyBatch, and the rows of it that are wanted.
    PyObject* batch
    int64_t start
    int64_t stop


# It runs under the lock. If it lets signal handlers run before it uses the keys, it must ask `is_current`
# again, and if they are not, return `missing_id`. `call` has its other arguments.
ctypedef object (*Action)(KeyTable table, Found* found, void* call)


cdef inline object settle(KeyTable table, Found* found, Action action, void* call):
    while True:
        find_singles(table, found)
        with cython.critical_section(table.owner):
            result = action(table, found, call) if is_current(table, found) else missing_id
        if result is not missing_id:
            return result
        if found.batch != NULL:
            (<KeyBatch>found.batch).refresh()


cdef inline object perform(
    KeyTable table, Action action, void* call, int admits, object first, object second, object third
):
    """For keys that `as_key` has given, or `missing_id`."""
    cdef Found found
    found.count = 3 if third is not missing_id else 2 if second is not missing_id else 1
    found.admits, found.batch = admits, NULL
    start_single(first, &found.ids[0])
    start_single(second, &found.ids[1])
    start_single(third, &found.ids[2])
    return settle(table, &found, action, call)


cdef inline object perform_rows(KeyBatch batch, int64_t start, int64_t stop, Action action, void* call):
    cdef Found found
    found.count, found.admits, found.batch, found.start, found.stop = 0, 0, <PyObject*>batch, start, stop
    return settle(batch.table, &found, action, call)


cdef inline object perform_batch(KeyBatch batch, Action action, void* call):
    return perform_rows(batch, 0, batch.firsts.count, action, call)


cdef inline int start_single(object key, Lookup* lookup) except -1:
    lookup.key.held, lookup.tag, lookup.number = NULL, 0, ABSENT
    return 0 if key is missing_id else start_lookup(key, lookup)


cdef inline int find_singles(KeyTable table, Found* found) except -1:
    cdef int which
    found.is_one_newcomer = False
    if found.count > 1:
        with cython.critical_section(table.owner):
            prefetch(table.slots + home_slot(table, found.ids[1].tag))
    for which in range(found.count):
        if found.ids[which].key.held != NULL:
            find_key(table, &found.ids[which])
            if found.ids[which].number == ABSENT:
                meet_stranger(table, found, which)
    return 0


cdef inline int meet_stranger(KeyTable table, Found* found, int which) except -1:
    cdef Key key = found.ids[which].key, first = found.ids[0].key
    if which >= found.admits:
        refuse_unknown(table, key_object(key), None)
    if table.counts[<int>TEXT] == (0 if type_of(key) == TEXT else table.live):
        check_spelling(table, key_object(key), None)
    if found.admits == 2 and (type_of(first) == TEXT) != (type_of(found.ids[1].key) == TEXT):
        check_pair_spelling(key_object(first), key_object(found.ids[1].key))
    if which == 1 and found.ids[0].number == ABSENT and may_be_equal(first, key):
        found.is_one_newcomer = first.held == key.held or key_object(first) == key_object(key)
    return 0


# All that follow need the lock.

cdef inline bint is_current(KeyTable table, Found* found) noexcept:
    cdef int which
    for which in range(found.count):
        if found.ids[which].key.held != NULL and not is_lookup_current(table, &found.ids[which]):
            return False
    return found.batch == NULL or (<KeyBatch>found.batch).is_current(found.start, found.stop)


cdef inline int32_t number_of(Found* found, int which) noexcept:
    return <int32_t>found.ids[which].number


cdef inline Array firsts_of(Found* found):
    return None if found.batch == NULL else (<KeyBatch>found.batch).firsts


cdef inline Array seconds_of(Found* found):
    return (<KeyBatch>found.batch).seconds


cdef inline object id_of(Found* found, int which):
    return key_object(found.ids[which].key)


cdef inline int64_t make_room(KeyTable table, Found* found) except -1:
    """For the keys that are new. Returns how many they are."""
    cdef int64_t added = -found.is_one_newcomer if found.batch == NULL else (<KeyBatch>found.batch).added()
    cdef int which
    for which in range(found.admits):
        added += found.ids[which].number == ABSENT
    if added:
        table.reserve(added)
    return added


cdef inline void admit(KeyTable table, Found* found) noexcept:
    """Follows `make_room`."""
    cdef int which
    if found.batch != NULL:
        (<KeyBatch>found.batch).admit()
    for which in range(found.admits):
        if which and found.is_one_newcomer:
            found.ids[which].number = found.ids[0].number
        elif found.ids[which].number == ABSENT:
            found.ids[which].number = admit_key(table, found.ids[which].key, found.ids[which].tag)
