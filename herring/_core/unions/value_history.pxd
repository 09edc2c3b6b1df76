# Keeps the value sets in step with the merges, forward and back.

from libc.stdint cimport int32_t, uint32_t

from herring._core.base.portable cimport prefetch
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, catch_up, merge_of
from herring._core.unions.value_sets cimport EMPTY, Tally, TrieNode, ValueSets, edited, merge_tries, with_bits


cdef struct Parting:
    # Splitting the trie of a step that was undone. It edits tries for each element of the smaller side, so
    # Ctrl-C can leave it half done. Only merging and parting read tries, and both finish it first.
    int32_t root
    int32_t child
    uint32_t overlaps
    # The walk over the smaller side: for each level, the next step to look into.
    int depth
    int32_t steps[32]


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


cdef inline void hand_back(ValueSets* sets, Parting* parting, int32_t element, int32_t step) noexcept:
    """Moves one value to the smaller side. The elements that were merged into this one come next."""
    sets.tries[parting.root] = edited(sets, sets.tries[parting.root], sets.values[element], False)
    sets.tries[parting.child] = edited(sets, sets.tries[parting.child], sets.values[element], True)
    parting.steps[parting.depth] = step
    parting.depth += 1


cdef inline void start_parting(ValueSets* sets, Merges* merges, Parting* parting) noexcept:
    """Comes before the last step is undone."""
    cdef Merge* merge = merge_of(merges, merges.steps - 1)
    parting.root, parting.child = merges.up[merge.child], merge.child
    parting.overlaps = sets.overlap_count - sets.tallies[merges.steps - 1].overlaps_before
    sets.tries[merge.child] = EMPTY
    hand_back(sets, parting, merge.child, merge.inner)


cdef inline bint is_parting(Parting* parting) noexcept:
    return parting.depth or parting.overlaps


cdef inline void continue_parting(ValueSets* sets, Merges* merges, Parting* parting) noexcept:
    """Does one value's share. Last of all, what both sides held goes back into the larger."""
    cdef Merge* merge
    cdef TrieNode* shared
    if parting.depth == 0:
        parting.overlaps -= 1
        sets.overlap_count -= 1
        shared = &sets.overlaps[sets.overlap_count]
        trie = sets.tries[parting.root]
        sets.tries[parting.root] = with_bits(sets, trie, shared.label, shared.content.bits)
    elif parting.steps[parting.depth - 1] == NO_STEP:
        parting.depth -= 1
    else:
        merge = merge_of(merges, parting.steps[parting.depth - 1])
        parting.steps[parting.depth - 1] = merge.previous
        hand_back(sets, parting, merge.child, merge.inner)


cdef inline void finish_parting(ValueSets* sets, Merges* merges, Parting* parting) noexcept:
    while is_parting(parting):
        continue_parting(sets, merges, parting)
