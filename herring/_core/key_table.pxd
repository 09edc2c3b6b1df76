# A hash table from keys to their places in a list.
#
# A dict of ints takes four cache misses in a row for each key. This takes two, and a call can overlap
# those of its two keys. A slot only says which key to compare with, so an outdated one does no harm.

from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memset

from herring._core.memory cimport resize
from herring._core.portable cimport prefetch


cdef struct Slot:
    uint32_t tag
    # Negative while the slot is empty.
    int32_t number


cdef struct KeyTable:
    # Probed linearly, and at most half full. The capacity is a power of two, up to 2^32.
    Slot* slots
    int64_t capacity
    int64_t used


cdef inline uint32_t tag_of(object key) except? 0:
    return <uint32_t>(<uint64_t>hash(key) * 0x9E3779B97F4A7C15ULL >> 32)


cdef inline int64_t home_of(KeyTable* table, uint32_t tag) noexcept:
    return <int64_t>(tag * <uint64_t>table.capacity >> 32)


cdef inline void expect(KeyTable* table, uint32_t tag) noexcept:
    prefetch(table.slots + home_of(table, tag))


cdef inline void place(KeyTable* table, Slot slot) noexcept:
    cdef int64_t position = home_of(table, slot.tag)
    while table.slots[position].number >= 0:
        position = (position + 1) & (table.capacity - 1)
    table.slots[position] = slot
    table.used += 1


cdef inline int make_room(KeyTable* table, int64_t keys) except -1:
    """For one more slot. Those that point past the `keys` in the list are dropped on the way."""
    if 2 * table.used < table.capacity:
        return 0
    cdef KeyTable moved = KeyTable(NULL, 8, 0)
    cdef int64_t position, kept = 0
    for position in range(table.capacity):
        kept += 0 <= table.slots[position].number < keys
    while moved.capacity < min(3 * kept, <int64_t>1 << 32):
        moved.capacity *= 2
    moved.slots = <Slot*>resize(NULL, moved.capacity, sizeof(Slot))
    memset(moved.slots, 0xFF, moved.capacity * sizeof(Slot))
    for position in range(table.capacity):
        if 0 <= table.slots[position].number < keys:
            place(&moved, table.slots[position])
    PyMem_Free(table.slots)
    table[0] = moved
    return 0


cdef inline int64_t search(KeyTable* table, list keys, object key, uint32_t tag, int64_t limit) except -2:
    """The key's number if it is below `limit`, or -1. A comparison can run code that adds keys."""
    cdef int64_t capacity = table.capacity, position = home_of(table, tag)
    cdef Slot* slots = table.slots
    cdef Slot slot
    while slots[position].number >= 0:
        slot = slots[position]
        if slot.tag == tag and slot.number < limit:
            if keys[slot.number] is key or keys[slot.number] == key:
                return slot.number
            if table.slots != slots or table.capacity != capacity:
                slots, capacity, position = table.slots, table.capacity, home_of(table, tag)
                continue
        position = (position + 1) & (capacity - 1)
    return -1
