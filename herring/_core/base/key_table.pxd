# A hash table from keys to their places in a list.
#
# A dict of ints takes four cache misses in a row for each key. This takes two, and a call can overlap
# those of its two keys.

from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.base.memory cimport resize
from herring._core.base.portable cimport prefetch


cdef struct Slot:
    uint32_t tag
    # Negative while the slot is empty.
    int32_t number


cdef struct KeyTable:
    # Probed linearly, and at most half full. The capacity is a power of two, up to 2^32.
    Slot* slots
    int64_t capacity
    int64_t used
    # Grows whenever slots move.
    uint64_t version


cdef inline uint32_t tag_of(object key) except? 0:
    return <uint32_t>(<uint64_t>hash(key) * 0x9E3779B97F4A7C15ULL >> 32)


cdef inline int64_t home_of(KeyTable* table, uint32_t tag) noexcept:
    return <int64_t>(tag * <uint64_t>table.capacity >> 32)


cdef inline void prefetch_slot(KeyTable* table, uint32_t tag) noexcept:
    prefetch(table.slots + home_of(table, tag))


cdef inline int64_t after(KeyTable* table, int64_t position) noexcept:
    return (position + 1) & (table.capacity - 1)


cdef inline void place(KeyTable* table, Slot slot) noexcept:
    cdef int64_t position = home_of(table, slot.tag)
    while table.slots[position].number >= 0:
        position = after(table, position)
    table.slots[position] = slot
    table.used += 1


cdef inline void remove(KeyTable* table, Slot slot) noexcept:
    """The slots that follow without a gap are placed again, since they may have passed this one."""
    cdef int64_t position = home_of(table, slot.tag)
    cdef int32_t removed = slot.number
    while table.slots[position].number != removed:
        position = after(table, position)
    while table.slots[position].number >= 0:
        slot = table.slots[position]
        table.slots[position].number = -1
        table.used -= 1
        if slot.number != removed:
            place(table, slot)
        position = after(table, position)
    table.version += 1


cdef inline int make_room_for_key(KeyTable* table) except -1:
    if 2 * table.used < table.capacity:
        return 0
    cdef KeyTable moved = KeyTable(NULL, max(8, 2 * table.capacity), 0, table.version + 1)
    cdef int64_t position
    moved.slots = <Slot*>resize(NULL, moved.capacity, sizeof(Slot))
    memset(moved.slots, 0xFF, moved.capacity * sizeof(Slot))
    for position in range(table.capacity):
        if table.slots[position].number >= 0:
            place(&moved, table.slots[position])
    PyMem_Free(table.slots)
    table[0] = moved
    return 0


cdef inline int64_t find_key(KeyTable* table, list keys, object key, uint32_t tag, int64_t limit) except -2:
    """The key's number if it is below `limit`, or -1. A comparison can run code that edits the table."""
    cdef int64_t position = home_of(table, tag)
    cdef uint64_t version = table.version
    cdef Slot slot
    while table.slots[position].number >= 0:
        slot = table.slots[position]
        if slot.tag == tag and slot.number < limit:
            if keys[slot.number] is key or keys[slot.number] == key:
                return slot.number
        position = after(table, position) if version == table.version else home_of(table, tag)
        version = table.version
    return -1
