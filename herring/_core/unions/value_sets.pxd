# Mergeable sets of 64-bit integers that count their distinct values and their runs.
#
# A set is a Patricia trie whose leaves are words. A word holds 63 consecutive values and a copy of
# the next one, so the ends of runs can be counted within each word. Only words that both sides hold
# change the counts in a merge.

from libc.stdint cimport INT64_MAX, UINT32_MAX, int32_t, int64_t, uint32_t, uint64_t

from herring._core.base.memory cimport copy_array, free_array, resize
from herring._core.base.portable cimport count_ones, highest_bit

cdef enum:
    EMPTY = 0
    VALUES_PER_WORD = 63


cdef union Content:
    uint64_t bits
    uint32_t children[2]


cdef struct TrieNode:
    # The shared prefix of the word numbers below, then a one, then zeros. A leaf's label is odd.
    uint64_t label
    Content content


cdef struct Tally:
    int32_t runs
    int32_t distinct
    # How many overlaps there were before this step.
    uint32_t overlaps_before


cdef struct ValueSets:
    # By element: its value, and its component's trie while it is a root.
    int64_t* values
    uint32_t* tries
    # For each of the steps that the tries have been taken through.
    Tally* tallies
    int32_t steps
    int32_t capacity
    # Every value sets one or two bits. Tries never need more than two nodes a bit, nor the log more
    # than one entry, so merging and undoing never allocate. Node 0 stands for EMPTY.
    int64_t bits
    int64_t bit_capacity
    TrieNode* nodes
    uint32_t nodes_used
    uint32_t first_free
    # The bits that both sides of each step held, as leaves: all that undoing it needs to know.
    TrieNode* overlaps
    uint32_t overlap_count


cdef inline uint64_t rank_of(int64_t value) noexcept nogil:
    return <uint64_t>value ^ (<uint64_t>1 << 63)


cdef inline int bits_for(int64_t value) noexcept nogil:
    return 1 + (rank_of(value) % VALUES_PER_WORD == 0 and rank_of(value) != 0)


cdef inline int reserve_values(ValueSets* sets, int32_t capacity, int64_t bits) except -1 nogil:
    if capacity > sets.capacity:
        sets.values = <int64_t*>resize(sets.values, capacity, sizeof(int64_t))
        sets.tries = <uint32_t*>resize(sets.tries, capacity, sizeof(uint32_t))
        sets.tallies = <Tally*>resize(sets.tallies, capacity, sizeof(Tally))
        sets.capacity = capacity
    if bits > sets.bit_capacity:
        if 2 * bits >= UINT32_MAX:
            with gil:
                raise MemoryError()
        bits = min(bits + sets.bits // 8, <int64_t>UINT32_MAX // 2)
        sets.nodes = <TrieNode*>resize(sets.nodes, 2 * bits + 1, sizeof(TrieNode))
        sets.overlaps = <TrieNode*>resize(sets.overlaps, bits, sizeof(TrieNode))
        sets.bit_capacity = bits
    return 0


cdef inline int copy_values(ValueSets* twin, ValueSets* sets, int32_t size) except -1 nogil:
    """The twin starts empty."""
    reserve_values(twin, size, sets.bits)
    twin.bits, twin.overlap_count, twin.steps = sets.bits, sets.overlap_count, sets.steps
    twin.nodes_used, twin.first_free = sets.nodes_used, sets.first_free
    copy_array(twin.values, sets.values, size, sizeof(int64_t))
    copy_array(twin.tries, sets.tries, size, sizeof(uint32_t))
    copy_array(twin.tallies, sets.tallies, sets.steps, sizeof(Tally))
    copy_array(twin.nodes, sets.nodes, <int64_t>sets.nodes_used + 1 if size else 0, sizeof(TrieNode))
    copy_array(twin.overlaps, sets.overlaps, sets.overlap_count, sizeof(TrieNode))
    return 0


cdef inline void release_values(ValueSets* sets) noexcept nogil:
    free_array(sets.values)
    free_array(sets.tries)
    free_array(sets.tallies)
    free_array(sets.nodes)
    free_array(sets.overlaps)


cdef inline int64_t value_bytes(ValueSets* sets) noexcept nogil:
    cdef int64_t element_bytes = sizeof(int64_t) + sizeof(uint32_t) + sizeof(Tally)
    return sets.capacity * element_bytes + sets.bit_capacity * 3 * <int64_t>sizeof(TrieNode)


cdef inline uint32_t new_trie_node(ValueSets* sets, uint64_t label) noexcept nogil:
    cdef uint32_t node = sets.first_free
    if node == EMPTY:
        sets.nodes_used += 1
        node = sets.nodes_used
    else:
        sets.first_free = sets.nodes[node].content.children[0]
    sets.nodes[node].label = label
    return node


cdef inline void free_trie_node(ValueSets* sets, uint32_t node) noexcept nogil:
    sets.nodes[node].content.children[0] = sets.first_free
    sets.first_free = node


cdef inline uint64_t reach_of(uint64_t label) noexcept nogil:
    """The labels below a node differ from its own by less than this."""
    return label & (0 - label)


cdef inline int run_ends(uint64_t bits) noexcept nogil:
    return count_ones(bits & ~(bits >> 1) & <uint64_t>INT64_MAX)


cdef inline void count_collision(
    ValueSets* sets, TrieNode* kept, uint64_t added, Tally* tally
) noexcept nogil:
    cdef uint64_t held = kept.content.bits
    tally.runs += run_ends(held | added) - run_ends(held) - run_ends(added)
    if held & added:
        tally.distinct -= count_ones(held & added & <uint64_t>INT64_MAX)
        sets.overlaps[sets.overlap_count].label = kept.label
        sets.overlaps[sets.overlap_count].content.bits = held & added
        sets.overlap_count += 1


cdef inline uint32_t merge_tries(
    ValueSets* sets, uint32_t first, uint32_t second, Tally* tally
) noexcept nogil:
    """Uses both up. `tally` may be NULL. Recurses once for each bit of a label at most."""
    cdef TrieNode* nodes = sets.nodes
    cdef uint32_t branch
    cdef uint64_t reach
    cdef int side
    if first == EMPTY:
        return second
    # Of two equal nodes the earlier stays, so that a large trie gathers in one part of the pool.
    first, second = min(first, second), max(first, second)
    if reach_of(nodes[first].label) < reach_of(nodes[second].label):
        first, second = second, first
    cdef uint64_t label = nodes[first].label, other = nodes[second].label
    cdef uint32_t* children = nodes[first].content.children
    cdef Content taken = nodes[second].content
    if label == other:
        free_trie_node(sets, second)  # now, since the pool has no other node for a new branch below
        if label & 1:
            if tally != NULL:
                count_collision(sets, &nodes[first], taken.bits, tally)
            nodes[first].content.bits |= taken.bits
        else:
            for side in range(2):
                children[side] = merge_tries(sets, children[side], taken.children[side], tally)
    elif (label ^ other) >> 1 < reach_of(label):
        children[other > label] = merge_tries(sets, children[other > label], second, tally)
    else:
        reach = <uint64_t>1 << highest_bit(label ^ other)
        branch = new_trie_node(sets, (label | reach) & (0 - reach))
        nodes[branch].content.children[label > other] = first
        nodes[branch].content.children[label < other] = second
        return branch
    return first


cdef inline uint32_t with_bits(ValueSets* sets, uint32_t trie, uint64_t label, uint64_t bits) noexcept nogil:
    cdef uint32_t leaf = new_trie_node(sets, label)
    sets.nodes[leaf].content.bits = bits
    return merge_tries(sets, trie, leaf, NULL)


cdef inline uint32_t without_bits(
    ValueSets* sets, uint32_t trie, uint64_t label, uint64_t bits
) noexcept nogil:
    if trie == EMPTY:
        return EMPTY
    cdef TrieNode* node = &sets.nodes[trie]
    cdef uint32_t rest = EMPTY
    cdef int side = label > node.label
    if node.label & 1:
        if node.label == label:
            node.content.bits &= ~bits
        if node.content.bits:
            return trie
    else:
        node.content.children[side] = without_bits(sets, node.content.children[side], label, bits)
        if node.content.children[side] != EMPTY:
            return trie
        rest = node.content.children[1 - side]
    free_trie_node(sets, trie)
    return rest


cdef inline uint32_t edited(ValueSets* sets, uint32_t trie, int64_t value, bint is_added) noexcept nogil:
    """The trie with the value added, or removed."""
    cdef uint64_t label = rank_of(value) // VALUES_PER_WORD * 2 + 1
    cdef uint64_t bit = <uint64_t>1 << (rank_of(value) % VALUES_PER_WORD)
    cdef int _
    for _ in range(bits_for(value)):
        trie = with_bits(sets, trie, label, bit) if is_added else without_bits(sets, trie, label, bit)
        label, bit = label - 2, <uint64_t>1 << VALUES_PER_WORD
    return trie


cdef inline void add_singleton(ValueSets* sets, int32_t element, int64_t value) noexcept nogil:
    sets.values[element] = value
    sets.tries[element] = edited(sets, EMPTY, value, True)
    sets.bits += bits_for(value)
