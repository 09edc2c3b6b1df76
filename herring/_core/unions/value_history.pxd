# Keeps the value sets in step with the merges, forward and back.

from libc.stdint cimport int32_t, uint32_t

from herring._core.base.portable cimport prefetch
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, catch_up, merge_of
from herring._core.unions.value_sets cimport EMPTY, Tally, TrieNode, ValueSets, edited, merge_tries, with_bits


cdef inline Tally tally_after(ValueSets* sets, int32_t step) noexcept:
    return Tally(1, 1, 0) if step == NO_STEP else sets.tallies[step]


cdef inline void merge_values(ValueSets* sets, Merges* merges) noexcept:
    """Follows each step."""
    cdef int32_t step = merges.steps - 1, child = merges.records[step].entry.child, root = merges.up[child]
    prefetch(&sets.nodes[sets.tries[root]])
    prefetch(&sets.nodes[sets.tries[child]])
    catch_up(merges)
    cdef Merge* merge = merge_of(merges, step)
    cdef Tally outer = tally_after(sets, merge.previous), inner = tally_after(sets, merge.inner)
    cdef Tally* tally = &sets.tallies[step]
    tally[0] = Tally(outer.runs + inner.runs, outer.distinct + inner.distinct, sets.overlap_count)
    sets.tries[root] = merge_tries(sets, sets.tries[root], sets.tries[child], tally)


cdef inline uint32_t edited_with_component(
    ValueSets* sets, Merges* merges, uint32_t trie, int32_t root, int32_t step, bint is_added
) noexcept:
    cdef Merge* merge
    trie = edited(sets, trie, sets.values[root], is_added)
    while step != NO_STEP:
        merge = merge_of(merges, step)
        trie = edited_with_component(sets, merges, trie, merge.child, merge.inner, is_added)
        step = merge.previous
    return trie


cdef inline void part_values(ValueSets* sets, Merges* merges) noexcept:
    """Comes before the last step is undone. Costs one trie edit for each element of its smaller side."""
    cdef Merge* merge = merge_of(merges, merges.steps - 1)
    cdef int32_t root = merges.up[merge.child]
    cdef uint32_t trie = sets.tries[root]
    cdef TrieNode* shared
    trie = edited_with_component(sets, merges, trie, merge.child, merge.inner, False)
    while sets.overlap_count > sets.tallies[merges.steps - 1].overlaps_before:
        sets.overlap_count -= 1
        shared = &sets.overlaps[sets.overlap_count]
        trie = with_bits(sets, trie, shared.label, shared.content.bits)
    sets.tries[root] = trie
    sets.tries[merge.child] = edited_with_component(sets, merges, EMPTY, merge.child, merge.inner, True)
