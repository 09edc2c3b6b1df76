"""A history's invariants, checked the slow way, for tests."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array, new_integers
from herring._core.base.lock cimport acquire, release
from herring._core.base.ordered cimport Ordered, ordered_float, is_after
from herring._core.keys.keyed cimport lock, unlock
from herring._core.unions.dsu cimport DSUCore
from herring._core.unions.history cimport History, update_values
from herring._core.unions.keyed_dsu cimport KeyedCore
from herring._core.unions.merges cimport NO_STEP, Entry, Merge, Merges, merge_of, root_now, step_time
from herring._core.unions.past cimport is_past
from herring._core.unions.timeline cimport Timeline
from herring._core.unions.value_sets cimport EMPTY, VALUES_PER_WORD, TrieNode, ValueSets, rank_of
from herring._core.unions.value_steps cimport is_splitting


cdef int check_indexed_step(Merges* merges, int32_t step, Array lasts) except -1:
    """`lasts` has each element's last step so far."""
    cdef Merge* merge = merge_of(merges, step)
    cdef int32_t _, skipped = step, root = merges.up[merge.child]
    assert merges.links[merge.child].step == step
    assert merge.inner == lasts.items[merge.child] and merge.previous == lasts.items[root]
    for _ in range((2 << merge.level) - 1):
        skipped = merge_of(merges, skipped).previous
    assert skipped == merge.jump
    lasts.items[merge.child] = lasts.items[root] = step
    return 0


cdef int32_t check_merges(Merges* merges) except -1:
    """Replays the steps. Returns the most links between an element and its root."""
    cdef Array sizes = new_integers(merges.size), lasts = new_integers(merges.size)
    cdef Array heights = new_integers(merges.size)
    cdef int32_t element, step, child, root, height = 0
    cdef Ordered time, before = ordered_float(-INFINITY)
    cdef Entry* entry
    assert merges.indexed_steps <= merges.steps and merges.indexed_elements <= merges.size <= merges.capacity
    for element in range(merges.size):
        sizes.items[element], lasts.items[element], heights.items[element] = 1, NO_STEP, 0
    for step in range(merges.steps):
        entry = &merges.records[step].entry  # its child and size lie where a Merge's do
        child, root = entry.child, merges.up[entry.child]
        assert root >= 0 and 0 < sizes.items[child] <= sizes.items[root]
        sizes.items[root], sizes.items[child] = sizes.items[root] + sizes.items[child], 0
        heights.items[root] = max(heights.items[root], heights.items[child] + 1)
        height = max(height, <int32_t>heights.items[root])
        time = Ordered(entry.nearest, entry.residual, entry.form)
        if step < merges.indexed_steps:
            check_indexed_step(merges, step, lasts)
            time = step_time(merges, step)
        assert entry.size == sizes.items[root] and not is_after(before, time)
        before = time
    assert merges.steps == 0 or not (is_after(before, merges.latest) or is_after(merges.latest, before))
    for element in range(merges.size):
        assert sizes.items[element] == max(0, -merges.up[element])
        assert element >= merges.indexed_elements or merges.links[element].step == lasts.items[element]
    return height


cdef int64_t list_trie(ValueSets* sets, uint32_t trie, list ranks) except -1:
    """Lists the ranks of its values in ascending order, and returns the number of its nodes."""
    cdef TrieNode node = sets.nodes[trie]
    cdef int bit
    if not node.label & 1:
        low_nodes = list_trie(sets, node.content.children[0], ranks)
        return 1 + low_nodes + list_trie(sets, node.content.children[1], ranks)
    assert node.content.bits
    for bit in range(VALUES_PER_WORD):
        if node.content.bits >> bit & 1:
            ranks.append(node.label // 2 * VALUES_PER_WORD + bit)
    return 1


cdef int check_values(ValueSets* sets, Merges* merges) except -1:
    """Each root's trie holds its component's values, and every other node is free."""
    cdef int32_t element, root
    cdef int64_t nodes = 0
    cdef uint32_t unused = sets.first_free
    cdef dict expected = {}
    for element in range(merges.size):
        expected.setdefault(root_now(merges, element), set()).add(rank_of(sets.values[element]))
    for root in expected:
        ranks = []
        nodes += list_trie(sets, sets.tries[root], ranks)
        assert ranks == sorted(expected[root])
    while unused != EMPTY:
        nodes, unused = nodes + 1, sets.nodes[unused].content.children[0]
    assert nodes == sets.nodes_used <= 2 * sets.bit_capacity and sets.overlap_count <= sets.bit_capacity
    return 0


cdef int check_timeline(Timeline* timeline) except -1:
    return check_merges(&timeline.history.merges)


cdef int32_t check_history(History* history) except -1:
    assert not is_past(&history.merges, history.clock.value)
    if history.has_values:
        assert history.sets.steps <= history.merges.indexed_steps
        update_values(history)
        assert not is_splitting(&history.split)
        check_values(&history.sets, &history.merges)
    return check_merges(&history.merges)


def check_dsu(DSUCore core not None):
    acquire(&core.lock)
    try:
        return check_history(&core.history)
    finally:
        release(&core.lock)


def check_keyed_dsu(KeyedCore core not None):
    lock(core)
    try:
        check_history(&core.history)
        assert core.table.live == core.table.count == core.history.merges.size
        return core.table.check()
    finally:
        unlock(core)
