# A union-find in which each component has a set of numbered *tags*, and knows how many of its keys have each.
#
# The smaller set merges into the larger, so a tag moves O(log n) times.

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.gil cimport checkpoint
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport prefetch, scrambled
from herring._core.components.union_find cimport root_of


cdef struct TagCount:
    int32_t tag
    # 0 in an empty slot.
    int32_t keys


cdef struct TagSet:
    # Probed linearly, and at most half full. A set of one needs no memory but its own two slots.
    TagCount* entries
    uint32_t last_slot
    int32_t different
    TagCount own[2]


cdef struct TagSets:
    # By key. All zeros is an empty one.
    int32_t* up
    TagSet* sets
    int64_t opened


cdef inline int open_tag_sets(TagSets* tag_sets, int64_t keys) except -1 nogil:
    tag_sets.up = <int32_t*>resize(NULL, keys, sizeof(int32_t))
    tag_sets.sets = <TagSet*>resize(NULL, keys, sizeof(TagSet))
    while tag_sets.opened < keys:
        tag_sets.up[tag_sets.opened] = <int32_t>tag_sets.opened
        start_set(tag_sets.sets + tag_sets.opened)
        tag_sets.opened += 1
        checkpoint(tag_sets.opened)
    return 0


cdef inline void release_tag_sets(TagSets* tag_sets) noexcept nogil:
    cdef int64_t key
    for key in range(tag_sets.opened):
        release_set(tag_sets.sets + key)
    free_array(tag_sets.up)
    free_array(tag_sets.sets)


cdef inline void start_set(TagSet* tags) noexcept nogil:
    memset(tags, 0, sizeof(TagSet))
    tags.entries, tags.last_slot = tags.own, 1


cdef inline void release_set(TagSet* tags) noexcept nogil:
    if tags.entries != tags.own:
        free_array(tags.entries)


cdef inline TagCount* slot_for(TagCount* entries, uint32_t last_slot, int32_t tag) noexcept nogil:
    """Its own, or the empty one that it would take."""
    cdef uint32_t slot = <uint32_t>(scrambled(tag) >> 32) & last_slot
    while entries[slot].keys and entries[slot].tag != tag:
        slot = (slot + 1) & last_slot
    return entries + slot


cdef inline int reserve_tags(TagSet* tags, int64_t different) except -1 nogil:
    cdef int64_t slot, slots = <int64_t>tags.last_slot + 1
    if 2 * different <= slots:
        return 0
    while slots < max(2 * different, 8):
        slots *= 2
    cdef TagCount* entries = <TagCount*>resize(NULL, slots, sizeof(TagCount))
    memset(entries, 0, slots * sizeof(TagCount))
    for slot in range(<int64_t>tags.last_slot + 1):
        if tags.entries[slot].keys:
            slot_for(entries, <uint32_t>(slots - 1), tags.entries[slot].tag)[0] = tags.entries[slot]
    release_set(tags)
    tags.entries, tags.last_slot = entries, <uint32_t>(slots - 1)
    return 0


cdef inline int32_t add_count(TagSet* tags, TagCount added) except -1 nogil:
    """Returns how many keys had that tag before."""
    cdef TagCount* entry = slot_for(tags.entries, tags.last_slot, added.tag)
    cdef int32_t before = entry.keys
    if not before:
        reserve_tags(tags, <int64_t>tags.different + 1)
        entry = slot_for(tags.entries, tags.last_slot, added.tag)
        tags.different += 1
    entry[0] = TagCount(added.tag, before + added.keys)
    return before


cdef inline bint has_tag(TagSet* tags, int32_t tag) noexcept nogil:
    return slot_for(tags.entries, tags.last_slot, tag).keys > 0


cdef inline bint give_tag(TagSets* tag_sets, int64_t key, int64_t tag) except -1 nogil:
    """Before any merge. False if the key has it already."""
    if has_tag(tag_sets.sets + key, <int32_t>tag):
        return False
    add_count(tag_sets.sets + key, TagCount(<int32_t>tag, 1))
    return True


cdef inline void prefetch_tags(TagSets* tag_sets, int64_t key) noexcept nogil:
    """The parent is mostly the root."""
    prefetch(tag_sets.sets + tag_sets.up[key])


cdef inline void find_both(TagSets* tag_sets, int32_t* larger, int32_t* smaller) noexcept nogil:
    """Puts roots in the place of two keys, in order of their sets' sizes."""
    cdef int32_t u = root_of(tag_sets.up, larger[0]), v = root_of(tag_sets.up, smaller[0])
    cdef bint is_swapped = u != v and tag_sets.sets[u].different < tag_sets.sets[v].different
    larger[0], smaller[0] = (v, u) if is_swapped else (u, v)


cdef inline int32_t shared_tag(TagSets* tag_sets, int32_t larger, int32_t smaller) noexcept nogil:
    """Any one, or -1."""
    cdef TagSet* tags = tag_sets.sets + smaller
    cdef int64_t slot
    for slot in range(<int64_t>tags.last_slot + 1):
        if tags.entries[slot].keys and has_tag(tag_sets.sets + larger, tags.entries[slot].tag):
            return tags.entries[slot].tag
    return -1


cdef inline int64_t merge_tags(TagSets* tag_sets, int32_t larger, int32_t smaller) except -1 nogil:
    """Returns how many pairs of keys with one tag it joins."""
    cdef TagSet* tags = tag_sets.sets + smaller
    cdef int64_t slot, pairs = 0
    for slot in range(<int64_t>tags.last_slot + 1):
        entry = tags.entries[slot]
        if entry.keys:
            pairs += <int64_t>entry.keys * add_count(tag_sets.sets + larger, entry)
    release_set(tags)
    start_set(tags)
    tag_sets.up[smaller] = larger
    return pairs
