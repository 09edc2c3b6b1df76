# Takes the value sets through the merges, forward and back. They may lag behind, and catch up for a read.

from libc.stdint cimport int32_t, uint32_t

from herring._core.base.portable cimport prefetch
from herring._core.unions cimport value_sets
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, child_of, index_until, merge_of
from herring._core.unions.value_sets cimport EMPTY, Tally, TrieNode, ValueSets


cdef struct Split:
    # Splitting the trie that a step made. It edits tries for each element of the smaller side, so Ctrl-C can
    # leave it half done. Only merging and splitting read tries, and both finish it first.
    int32_t root
    int32_t child
    uint32_t overlaps
    # The walk over the smaller side: for each level, the next step to look into.
    int depth
    int32_t steps[32]


cdef inline Tally tally_after(ValueSets* sets, int32_t step) noexcept nogil:
    return Tally(1, 1, 0) if step == NO_STEP else sets.tallies[step]


cdef inline void merge_values(ValueSets* sets, Merges* merges) noexcept nogil:
    """For the first step that the sets lack."""
    cdef int32_t step = sets.steps, child = child_of(merges, step), root = merges.up[child]
    prefetch(&sets.nodes[sets.tries[root]])
    prefetch(&sets.nodes[sets.tries[child]])
    index_until(merges, step + 1)
    cdef Merge* merge = merge_of(merges, step)
    cdef Tally outer = tally_after(sets, merge.previous), inner = tally_after(sets, merge.inner)
    cdef Tally* tally = &sets.tallies[step]
    tally[0] = Tally(outer.runs + inner.runs, outer.distinct + inner.distinct, sets.overlap_count)
    sets.tries[root] = value_sets.merge_tries(sets, sets.tries[root], sets.tries[child], tally)
    sets.steps += 1


cdef inline void hand_back(ValueSets* sets, Split* split, int32_t element, int32_t step) noexcept nogil:
    """Moves one value to the smaller side. The elements that were merged into this one come next."""
    sets.tries[split.root] = value_sets.edited(sets, sets.tries[split.root], sets.values[element], False)
    sets.tries[split.child] = value_sets.edited(sets, sets.tries[split.child], sets.values[element], True)
    split.steps[split.depth] = step
    split.depth += 1


cdef inline void start_split(ValueSets* sets, Merges* merges, Split* split) noexcept nogil:
    """For the last step that the sets have. It must not be undone until the split is finished."""
    sets.steps -= 1
    cdef Merge* merge = merge_of(merges, sets.steps)
    split.root, split.child = merges.up[merge.child], merge.child
    split.overlaps = sets.overlap_count - sets.tallies[sets.steps].overlaps_before
    sets.tries[merge.child] = EMPTY
    hand_back(sets, split, merge.child, merge.inner)


cdef inline bint is_splitting(Split* split) noexcept nogil:
    return split.depth or split.overlaps


cdef inline void continue_split(ValueSets* sets, Merges* merges, Split* split) noexcept nogil:
    """Does one value's share. Last of all, what both sides held goes back into the larger."""
    cdef Merge* merge
    cdef TrieNode* shared
    if split.depth == 0:
        split.overlaps -= 1
        sets.overlap_count -= 1
        shared = &sets.overlaps[sets.overlap_count]
        trie = sets.tries[split.root]
        sets.tries[split.root] = value_sets.with_bits(sets, trie, shared.label, shared.content.bits)
    elif split.steps[split.depth - 1] == NO_STEP:
        split.depth -= 1
    else:
        merge = merge_of(merges, split.steps[split.depth - 1])
        split.steps[split.depth - 1] = merge.previous
        hand_back(sets, split, merge.child, merge.inner)


cdef inline void advance_values(ValueSets* sets, Merges* merges, Split* split) noexcept nogil:
    """Does a little toward catching up."""
    if is_splitting(split):
        continue_split(sets, merges, split)
    else:
        merge_values(sets, merges)
