# All of a PersistentDSU's state, and its unchecked operations.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.memory cimport roomy
from herring._core.base.ordered cimport Ordered, float_in, ordered_float, is_after, is_narrow
from herring._core.base.portable cimport prefetch
from herring._core.columns.times cimport UNTYPED, Time
from herring._core.unions cimport value_sets
from herring._core.unions cimport merges as merging
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, catch_up, is_past, merge_of, root_at, step_at
from herring._core.unions.value_sets cimport EMPTY, Tally, TrieNode, ValueSets


cdef struct Split:
    # Splitting the trie of a step that was undone. It edits tries for each element of the smaller side, so
    # Ctrl-C can leave it half done. Only merging and parting read tries, and both finish it first.
    int32_t root
    int32_t child
    uint32_t overlaps
    # The walk over the smaller side: for each level, the next step to look into.
    int depth
    int32_t steps[32]


cdef struct History:
    Merges merges
    Time clock
    bint has_values
    ValueSets sets
    Split split


cdef inline int copy_history(History* twin, History* history) except -1:
    """The twin starts empty. After an error it is fit only to be released."""
    twin.clock, twin.has_values, twin.split = history.clock, history.has_values, history.split
    merging.copy_merges(&twin.merges, &history.merges)
    if history.has_values:
        value_sets.copy_values(&twin.sets, &history.sets, history.merges.size)
    return 0


cdef inline void release_history(History* history) noexcept:
    merging.release_merges(&history.merges)
    value_sets.release_values(&history.sets)


cdef inline int add_elements(History* history, int64_t count, const int64_t* values) except -1:
    """All or none. `values` is read only if the history has values."""
    cdef Merges* merges = &history.merges
    cdef int64_t index, size = merges.size + count, bits = history.sets.bits
    check_size(size)
    if size > merges.capacity:
        merging.reserve_elements(merges, <int32_t>roomy(size, merges.size))
    if history.has_values:
        for index in range(count):
            bits += value_sets.bits_for(values[index])
        value_sets.reserve_values(&history.sets, merges.capacity, bits)
        for index in range(count):
            value_sets.add_singleton(&history.sets, <int32_t>(merges.size + index), values[index])
    for index in range(merges.size, size):
        merges.up[index] = -1
    merges.size = <int32_t>size
    return 0


cdef inline void prefetch_element(History* history, int32_t element) noexcept:
    """A hint that a structure with values will soon be asked about this element."""
    prefetch(&history.merges.up[element])
    prefetch(&history.merges.links[element])
    prefetch(&history.sets.tries[element])


cdef inline bint unite(History* history, int32_t u, int32_t v, Ordered time) noexcept:
    """`time` must not be before the clock."""
    history.clock.value = time
    merging.find_roots(&history.merges, &u, &v, history.has_values)
    if u == v:
        return False
    merging.link_roots(&history.merges, u, v, time)
    if history.has_values:
        finish_split(&history.sets, &history.merges, &history.split)
        merge_values(&history.sets, &history.merges)
    return True


cdef inline Ordered own_value(Ordered time) noexcept:
    """A narrow float is stored a little before its value."""
    return ordered_float(float_in(time)) if is_narrow(time) else time


cdef inline int roll_back(History* history, Ordered time) except -1:
    """Runs signal handlers as it goes. The clock then shows the time of the last step undone."""
    cdef int64_t work = 0
    while is_splitting(&history.split) or is_past(&history.merges, time):
        if is_splitting(&history.split):
            continue_split(&history.sets, &history.merges, &history.split)
        else:
            history.clock.value = history.merges.latest
            if history.has_values:
                start_split(&history.sets, &history.merges, &history.split)
            merging.undo_step(&history.merges)
        allow_interrupt(work)
        work += 1
    if history.merges.steps and is_after(own_value(history.merges.latest), time):
        time = history.merges.latest
    if is_after(history.clock.value, time):
        history.clock = Time(time, UNTYPED if time.nearest == -INFINITY else history.clock.type)
    return 0


cdef inline Tally tally_at(History* history, int32_t element, Ordered at) noexcept:
    return tally_after(&history.sets, step_at(&history.merges, root_at(&history.merges, element, at), at))


cdef inline int32_t runs_at(History* history, int32_t element, Ordered at) noexcept:
    return tally_at(history, element, at).runs


cdef inline int32_t element_count(History* history) noexcept:
    return history.merges.size


# These keep the value sets in step with the merges, forward and back.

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
    sets.tries[root] = value_sets.merge_tries(sets, sets.tries[root], sets.tries[child], tally)


cdef inline void hand_back(ValueSets* sets, Split* split, int32_t element, int32_t step) noexcept:
    """Moves one value to the smaller side. The elements that were merged into this one come next."""
    sets.tries[split.root] = value_sets.edited(sets, sets.tries[split.root], sets.values[element], False)
    sets.tries[split.child] = value_sets.edited(sets, sets.tries[split.child], sets.values[element], True)
    split.steps[split.depth] = step
    split.depth += 1


cdef inline void start_split(ValueSets* sets, Merges* merges, Split* split) noexcept:
    """Comes before the last step is undone."""
    cdef Merge* merge = merge_of(merges, merges.steps - 1)
    split.root, split.child = merges.up[merge.child], merge.child
    split.overlaps = sets.overlap_count - sets.tallies[merges.steps - 1].overlaps_before
    sets.tries[merge.child] = EMPTY
    hand_back(sets, split, merge.child, merge.inner)


cdef inline bint is_splitting(Split* split) noexcept:
    return split.depth or split.overlaps


cdef inline void continue_split(ValueSets* sets, Merges* merges, Split* split) noexcept:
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


cdef inline void finish_split(ValueSets* sets, Merges* merges, Split* split) noexcept:
    while is_splitting(split):
        continue_split(sets, merges, split)
