# Does a journal's edits one by one, for the nodes that binary lifting cannot serve.
#
# Those are the IN_PLACE spans, and the distinct parents of each DEFERRED span's blocked nodes.

from libc.stdint cimport int16_t, int32_t, int64_t

from herring._core.parents.blocks cimport subtract_clamped
from herring._core.parents.spans cimport IN_PLACE, Span, Spans, next_edit, span_holding
from herring._core.parents.tree cimport HOIST, READ_COST, SHIFT, SIMULTANEOUS_HOIST, Edit, Tree


cdef struct Replay:
    # Meanwhile a deferred node stores the complement of its parent as it is before its first edit.
    # A read moves both on, so that no node goes through an edit twice.
    Tree* tree
    Spans* spans
    # By deferred node: negative if it is blocked, and then the complement of its place in `distinct`.
    const int32_t* landings
    int32_t* distinct
    # The cost of reading deferred nodes, in hoists of one node.
    int64_t read_cost


cdef inline int32_t deferred_parent(Replay* replay, int32_t node, int32_t time) noexcept nogil:
    """The parent that the hoist at that time reads from a deferred node."""
    if replay.landings[node] < 0:
        return replay.distinct[~replay.landings[node]]
    cdef int32_t* stored = replay.tree.stored
    cdef Edit* edits = replay.tree.journal.edits
    cdef int16_t* reached = replay.tree.journal.first_edit_times + node
    cdef int32_t parent = ~stored[node], seen = time + (edits[time].kind == HOIST)
    if reached[0] >= seen:
        return parent
    cdef Span* span = span_holding(replay.spans, node)
    time = next_edit(replay.spans, span, reached[0])
    while time < seen:
        # It is not blocked, so its hoists pass only nodes that never change.
        parent = max(0, parent - edits[time].operand) if edits[time].kind == SHIFT else stored[parent]
        time = next_edit(replay.spans, span, time + 1)
        replay.read_cost += READ_COST
    stored[node], reached[0] = ~parent, <int16_t>time
    return parent


cdef inline void hoist_one(
    Replay* replay, const int32_t* stored, int32_t* parent, int32_t time
) noexcept nogil:
    cdef int32_t above = stored[parent[0]]
    parent[0] = above if above >= 0 else deferred_parent(replay, parent[0], time)


cdef inline void hoist_each(
    Replay* replay, int32_t* parents, Py_ssize_t count, int step, int32_t time
) noexcept nogil:
    """Upward, or with a step of -1, from the last one down."""
    cdef const int32_t* stored = replay.tree.stored
    cdef Py_ssize_t index, lane, first = 0 if step > 0 else count - 1
    for index in range(0, count - 3, 4):
        for lane in range(4):
            hoist_one(replay, stored, parents + first + (index + lane) * step, time)
    for index in range(count - count % 4, count):
        hoist_one(replay, stored, parents + first + index * step, time)


cdef inline void edit_each(Replay* replay, int32_t* parents, Py_ssize_t count, int32_t time) noexcept nogil:
    cdef Edit edit = replay.tree.journal.edits[time]
    if edit.kind == HOIST:
        hoist_each(replay, parents, count, 1, time)
    elif edit.kind == SIMULTANEOUS_HOIST:
        hoist_each(replay, parents, count, -1, time)
    elif edit.kind == SHIFT:
        subtract_clamped(parents, count, edit.operand)
    else:
        parents[0] = edit.operand


cdef inline void edit_run(Replay* replay, int32_t first, int32_t stop, int32_t time) noexcept nogil:
    cdef Span* span = &replay.spans.items[first]
    cdef Span* end = &replay.spans.items[stop]
    cdef int32_t place = span.first_distinct
    if span.kind == IN_PLACE:
        edit_each(replay, replay.tree.stored + span.start, end.start - span.start, time)
    else:
        edit_each(replay, replay.distinct + place, end.first_distinct - place, time)


cdef inline void replay_edit(Replay* replay, int32_t time) noexcept nogil:
    """Follows the order of the nodes.

    That holds for distinct parents too: one that is a blocked node comes after that node's own parent.
    """
    cdef int32_t first = replay.spans.firsts[time], stop = replay.spans.stops[time], middle
    while first < stop:
        if replay.tree.journal.edits[time].kind == SIMULTANEOUS_HOIST:
            middle = max(first, replay.spans.items[stop - 1].run_start)
            edit_run(replay, middle, stop, time)
            stop = middle
        else:
            middle = min(stop, replay.spans.items[first].run_stop)
            edit_run(replay, first, middle, time)
            first = middle
