# All of a PersistentDSU's state, and its unchecked operations.

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.memory cimport roomy
from herring._core.base.moments cimport Moment, float_in, float_moment, is_after, is_narrow
from herring._core.base.portable cimport prefetch
from herring._core.columns.times cimport UNSETTLED, Time
from herring._core.unions cimport value_sets
from herring._core.unions cimport merges as merging
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, catch_up, is_past, merge_of, root_at, step_at
from herring._core.unions.value_sets cimport EMPTY, Tally, TrieNode, ValueSets


cdef struct Parting:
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
    Parting parting


cdef inline int copy_history(History* twin, History* history) except -1:
    """The twin starts empty. After an error it is fit only to be released."""
    twin.clock, twin.has_values, twin.parting = history.clock, history.has_values, history.parting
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


cdef inline bint unite(History* history, int32_t u, int32_t v, Moment time) noexcept:
    """`time` must not be before the clock."""
    history.clock.moment = time
    merging.find_roots(&history.merges, &u, &v, history.has_values)
    if u == v:
        return False
    merging.link_roots(&history.merges, u, v, time)
    if history.has_values:
        finish_parting(&history.sets, &history.merges, &history.parting)
        merge_values(&history.sets, &history.merges)
    return True


cdef inline Moment own_value(Moment time) noexcept:
    """A narrow float is stored a little before its value."""
    return float_moment(float_in(time)) if is_narrow(time) else time


cdef inline int roll_back(History* history, Moment time) except -1:
    """Runs signal handlers as it goes. The clock then shows the time of the last step undone."""
    cdef int64_t work = 0
    while is_parting(&history.parting) or is_past(&history.merges, time):
        if is_parting(&history.parting):
            continue_parting(&history.sets, &history.merges, &history.parting)
        else:
            history.clock.moment = history.merges.latest
            if history.has_values:
                start_parting(&history.sets, &history.merges, &history.parting)
            merging.undo_step(&history.merges)
        allow_interrupt(work)
        work += 1
    if history.merges.steps and is_after(own_value(history.merges.latest), time):
        time = history.merges.latest
    if is_after(history.clock.moment, time):
        history.clock = Time(time, UNSETTLED if time.nearest == -INFINITY else history.clock.sort)
    return 0


cdef inline Tally tally_at(History* history, int32_t element, Moment at) noexcept:
    return tally_after(&history.sets, step_at(&history.merges, root_at(&history.merges, element, at), at))


cdef inline int32_t runs_at(History* history, int32_t element, Moment at) noexcept:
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


cdef inline void hand_back(ValueSets* sets, Parting* parting, int32_t element, int32_t step) noexcept:
    """Moves one value to the smaller side. The elements that were merged into this one come next."""
    sets.tries[parting.root] = value_sets.edited(sets, sets.tries[parting.root], sets.values[element], False)
    sets.tries[parting.child] = value_sets.edited(sets, sets.tries[parting.child], sets.values[element], True)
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
        sets.tries[parting.root] = value_sets.with_bits(sets, trie, shared.label, shared.content.bits)
    elif parting.steps[parting.depth - 1] == NO_STEP:
        parting.depth -= 1
    else:
        merge = merge_of(merges, parting.steps[parting.depth - 1])
        parting.steps[parting.depth - 1] = merge.previous
        hand_back(sets, parting, merge.child, merge.inner)


cdef inline void finish_parting(ValueSets* sets, Merges* merges, Parting* parting) noexcept:
    while is_parting(parting):
        continue_parting(sets, merges, parting)
