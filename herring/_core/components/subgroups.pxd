# Splitting a group where rules keep its keys apart. Each key joins the first *subgroup* that it may.
#
# The subgroups of one group are in components that clash, and always will. So once a group has split, each of
# those components has a tag for it, whose count is the subgroup's number plus 1.

from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array, append_integer, new_item
from herring._core.components.tag_sets cimport TagCount, TagSets, add_count, slot_for
from herring._core.components.union_find cimport root_of
from herring._core.keys.table cimport ABSENT, Key, KeyTable, add_pending, find_key, integer_key, tag_of

cdef enum:
    NO_SUBGROUP = -1


cdef struct Subgroup:
    # The first of each group has the group's number.
    int32_t last_key
    int32_t later
    # Some of its component's bits.
    int64_t bits


cdef inline Subgroup* subgroup_at(Array subgroups, int64_t number) noexcept nogil:
    return <Subgroup*>subgroups.items + number


cdef inline int32_t subgroup_in(TagSets* sets, int32_t key, int32_t tag) noexcept nogil:
    """The one in the key's component, or NO_SUBGROUP."""
    tags = sets.sets + root_of(sets.up, key)
    return slot_for(tags.entries, tags.last_slot, tag).keys - 1


cdef inline int mark_subgroup(TagSets* sets, int32_t key, int32_t tag, int32_t number) except -1 nogil:
    add_count(sets.sets + root_of(sets.up, key), TagCount(tag, number + 1))
    return 0


cdef inline int32_t start_subgroup(Array subgroups, int32_t last, int32_t key) except -1 nogil:
    (<Subgroup*>new_item(subgroups))[0] = Subgroup(key, NO_SUBGROUP, 0)
    subgroup_at(subgroups, last).later = <int32_t>subgroups.count - 1
    return <int32_t>subgroups.count - 1


cdef inline int32_t last_in_run(Array subgroups, int32_t number, int64_t bits) noexcept nogil:
    """From that one on, the last before any that is not known to share a bit."""
    cdef int32_t later = subgroup_at(subgroups, number).later
    while later != NO_SUBGROUP and subgroup_at(subgroups, later).bits & bits:
        number, later = later, subgroup_at(subgroups, later).later
    return number


cdef inline int64_t number_for(KeyTable table, int64_t word) except -1 nogil:
    """In a table that only integers enter, and stay pending in."""
    cdef Key key = integer_key(word, False)
    cdef uint32_t tag = tag_of(key)
    cdef int64_t number = find_key(table, key, tag)
    return add_pending(table, key, tag) if number == ABSENT else number


cdef inline int64_t* memo_for(KeyTable table, Array memos, int64_t word) except NULL nogil:
    """An integer for that word, which is NO_SUBGROUP at first. It may move at the next call."""
    cdef int64_t number = number_for(table, word)
    while memos.count <= number:
        append_integer(memos, NO_SUBGROUP)
    return memos.items + number
