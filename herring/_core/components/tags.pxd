# A union-find in which each component has a set of numbered *tags*, and knows how many of its keys have each.
#
# The smaller set merges into the larger, so a tag moves O(log n) times.

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport prefetch, scrambled
from herring._core.components.sweeps cimport root_of


cdef struct Mention:
    int32_t tag
    # 0 in an empty slot.
    int32_t bearers


cdef struct TagSet:
    # Probed linearly, and at most half full. A set of one needs no memory but its own two slots.
    Mention* mentions
    uint32_t last_slot
    int32_t different
    Mention own[2]


cdef struct Tagging:
    # By key. All zeros is an empty one.
    int32_t* up
    TagSet* sets
    int64_t opened


cdef inline int open_tagging(Tagging* tagging, int64_t keys) except -1:
    tagging.up = <int32_t*>resize(NULL, keys, sizeof(int32_t))
    tagging.sets = <TagSet*>resize(NULL, keys, sizeof(TagSet))
    while tagging.opened < keys:
        tagging.up[tagging.opened] = <int32_t>tagging.opened
        start_set(tagging.sets + tagging.opened)
        tagging.opened += 1
        allow_interrupt(tagging.opened)
    return 0


cdef inline void release_tagging(Tagging* tagging) noexcept:
    cdef int64_t key
    for key in range(tagging.opened):
        release_set(tagging.sets + key)
    free_array(tagging.up)
    free_array(tagging.sets)


cdef inline void start_set(TagSet* tags) noexcept:
    memset(tags, 0, sizeof(TagSet))
    tags.mentions, tags.last_slot = tags.own, 1


cdef inline void release_set(TagSet* tags) noexcept:
    if tags.mentions != tags.own:
        free_array(tags.mentions)


cdef inline Mention* slot_for(Mention* mentions, uint32_t last_slot, int32_t tag) noexcept:
    """Its own, or the empty one that it would take."""
    cdef uint32_t slot = <uint32_t>(scrambled(tag) >> 32) & last_slot
    while mentions[slot].bearers and mentions[slot].tag != tag:
        slot = (slot + 1) & last_slot
    return mentions + slot


cdef inline int reserve_tags(TagSet* tags, int64_t different) except -1:
    cdef int64_t slot, slots = <int64_t>tags.last_slot + 1
    if 2 * different <= slots:
        return 0
    while slots < max(2 * different, 8):
        slots *= 2
    cdef Mention* mentions = <Mention*>resize(NULL, slots, sizeof(Mention))
    memset(mentions, 0, slots * sizeof(Mention))
    for slot in range(<int64_t>tags.last_slot + 1):
        if tags.mentions[slot].bearers:
            slot_for(mentions, <uint32_t>(slots - 1), tags.mentions[slot].tag)[0] = tags.mentions[slot]
    release_set(tags)
    tags.mentions, tags.last_slot = mentions, <uint32_t>(slots - 1)
    return 0


cdef inline int32_t add_mention(TagSet* tags, Mention added) except -1:
    """Returns how many keys had that tag before."""
    cdef Mention* mention = slot_for(tags.mentions, tags.last_slot, added.tag)
    cdef int32_t before = mention.bearers
    if not before:
        reserve_tags(tags, <int64_t>tags.different + 1)
        mention = slot_for(tags.mentions, tags.last_slot, added.tag)
        tags.different += 1
    mention[0] = Mention(added.tag, before + added.bearers)
    return before


cdef inline bint has_tag(TagSet* tags, int32_t tag) noexcept:
    return slot_for(tags.mentions, tags.last_slot, tag).bearers > 0


cdef inline bint give_tag(Tagging* tagging, int64_t key, int64_t tag) except -1:
    """Before any merge. False if the key has it already."""
    if has_tag(tagging.sets + key, <int32_t>tag):
        return False
    add_mention(tagging.sets + key, Mention(<int32_t>tag, 1))
    return True


cdef inline void prefetch_tags(Tagging* tagging, int64_t key) noexcept:
    """The parent is mostly the root."""
    prefetch(tagging.sets + tagging.up[key])


cdef inline void find_both(Tagging* tagging, int32_t* larger, int32_t* smaller) noexcept:
    """Puts roots in the place of two keys, in order of their sets' sizes."""
    cdef int32_t u = root_of(tagging.up, larger[0]), v = root_of(tagging.up, smaller[0])
    cdef bint is_swapped = u != v and tagging.sets[u].different < tagging.sets[v].different
    larger[0], smaller[0] = (v, u) if is_swapped else (u, v)


cdef inline int32_t shared_tag(Tagging* tagging, int32_t larger, int32_t smaller) noexcept:
    """Any one, or -1."""
    cdef TagSet* tags = tagging.sets + smaller
    cdef int64_t slot
    for slot in range(<int64_t>tags.last_slot + 1):
        if tags.mentions[slot].bearers and has_tag(tagging.sets + larger, tags.mentions[slot].tag):
            return tags.mentions[slot].tag
    return -1


cdef inline int64_t merge_tags(Tagging* tagging, int32_t larger, int32_t smaller) except -1:
    """Returns how many pairs of keys with one tag it joins."""
    cdef TagSet* tags = tagging.sets + smaller
    cdef int64_t slot, pairs = 0
    for slot in range(<int64_t>tags.last_slot + 1):
        mention = tags.mentions[slot]
        if mention.bearers:
            pairs += <int64_t>mention.bearers * add_mention(tagging.sets + larger, mention)
    release_set(tags)
    start_set(tags)
    tagging.up[smaller] = larger
    return pairs
