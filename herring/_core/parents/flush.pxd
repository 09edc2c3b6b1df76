# Does a journal's edits in bulk.
#
# The nodes of DEFERRED spans climb by binary lifting. Those that end at the sentinel are blocked: they are
# replayed edit by edit, beside the IN_PLACE spans, but only once for each distinct parent in a span.

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from herring._core.base.memory cimport free_array, try_resize
from herring._core.base.portable cimport highest_bit
from herring._core.parents cimport lifting
from herring._core.parents.blocks cimport Bounds, bounds_of, look_up, push_all_shifts, subtract_clamped, widen
from herring._core.parents.lifting cimport LANES, Climb, Tables
from herring._core.parents.replay cimport Replay, replay_edit
from herring._core.parents.spans cimport (
    DEFERRED,
    Span,
    Spans,
    cut_into_spans,
    cut_words,
    length_of,
    mask_words,
    most_spans,
)
from herring._core.parents.tree cimport LEAST_HOIST_LIMIT, SHIFT, Buffer, Journal, Tree

cdef enum:
    # The tables reach this far below the lowest parent for each edit. Longer steps soon end at the root.
    STEP_ALLOWANCE = 32
    # A table's entry costs about as much as this many lookups.
    ENTRY_COST = 3
    # From this many lookups on, merging equal parents first costs little beside them.
    LONG_CLIMB = 24
    # Steps of replay for each node, at which they cost about as much as the rest of a flush.
    FAIR_REPLAY = 4


cdef struct Flush:
    Tree* tree
    Spans spans
    Tables jumps
    Climb climb
    # By deferred node: where its climb ended, or for a blocked one, ~(its place in `distinct`).
    int32_t* landings
    int32_t* blocked
    int32_t blocked_count
    # Span by span, in the order of their first nodes.
    int32_t* distinct
    int32_t distinct_count
    # Scratch space for one span's blocked nodes.
    int32_t* places
    # By entry of the tables: a number that grows with each that `merge_equal` lists.
    uint32_t* stamps
    uint32_t next_stamp
    int64_t replay_steps


cdef inline bint reserve(Buffer* buffer, int64_t size) noexcept nogil:
    """Keeps nothing that it held."""
    if size > buffer.size:
        free_array(buffer.bytes)
        buffer.bytes = <char*>try_resize(NULL, size + size // 8, 1)
        buffer.size = 0 if buffer.bytes == NULL else size + size // 8
    return buffer.bytes != NULL


cdef inline bint find_spans(Flush* flush) noexcept nogil:
    """False if there is no memory."""
    cdef Tree* tree = flush.tree
    cdef int64_t edits = tree.journal.capacity, nodes = <int64_t>tree.capacity + LANES
    cdef int64_t masks = most_spans(tree) * mask_words(tree.journal.capacity)
    cdef int64_t size = (cut_words(tree) + masks) * sizeof(uint64_t) + edits * sizeof(int32_t*)
    size += most_spans(tree) * sizeof(Span) + (2 * edits + 4 * nodes) * sizeof(int32_t)
    if not reserve(&tree.journal.span_buffer, size):
        return False
    cdef uint64_t* cuts = <uint64_t*>tree.journal.span_buffer.bytes
    flush.spans.masks = cuts + cut_words(tree)
    flush.climb.lookups = <const int32_t**>(flush.spans.masks + masks)
    flush.spans.items = <Span*>(flush.climb.lookups + edits)
    flush.spans.firsts = <int32_t*>(flush.spans.items + most_spans(tree))
    flush.spans.stops = flush.spans.firsts + edits
    flush.landings = flush.spans.stops + edits
    flush.blocked = flush.landings + nodes
    flush.distinct = flush.blocked + nodes
    flush.places = flush.distinct + nodes
    cut_into_spans(tree, &flush.spans, cuts, flush.landings)
    return True


cdef inline void size_tables(Flush* flush) noexcept nogil:
    """The window holds every deferred node's parent. A level is added while it saves more than it costs."""
    cdef Tree* tree = flush.tree
    cdef Tables* tables = &flush.jumps
    cdef Bounds parents = Bounds(tree.size, 0)
    cdef int64_t hoists = 0, runs = 0, shifted = 0
    cdef int32_t index
    cdef Span* span
    for index in range(flush.spans.count):
        span = &flush.spans.items[index]
        if span.kind == DEFERRED:
            widen(&parents, tree.stored + span.start, length_of(span))
            hoists += <int64_t>length_of(span) * span.edits.hoists
            runs += <int64_t>length_of(span) * (min(span.edits.hoists, span.edits.shifts) + 1)
    for index in range(tree.journal.count):
        if tree.journal.edits[index].kind == SHIFT:
            shifted += tree.journal.edits[index].operand
    tables.base = max(0, min(parents.low, parents.high) - STEP_ALLOWANCE * tree.journal.count)
    tables.width = parents.high - tables.base + 1
    tables.padding = <int32_t>min(shifted, <int64_t>tables.width)
    tables.levels = 1 + highest_bit(1 | 2 * hoists // max(runs, 2 * ENTRY_COST * <int64_t>tables.width))


cdef inline bint make_tables(Flush* flush) noexcept nogil:
    """False if there is no memory."""
    cdef Tables* tables = &flush.jumps
    cdef Buffer* buffer = &flush.tree.journal.table_buffer
    size_tables(flush)
    cdef int64_t entries = tables.levels * lifting.entries_per_level(tables)
    if not reserve(buffer, (tables.width + entries) * sizeof(int32_t)):
        return False
    flush.stamps, flush.next_stamp = <uint32_t*>buffer.bytes, 1
    memset(flush.stamps, 0, tables.width * sizeof(uint32_t))
    tables.entries = <int32_t*>flush.stamps + tables.width
    lifting.build_tables(flush.tree, tables, &flush.spans)
    return True


cdef inline int32_t merge_equal(
    Flush* flush, int32_t* entries, Py_ssize_t count, int32_t* distinct
) noexcept nogil:
    """Lists the distinct entries in the order of their first use, and replaces each by its place there."""
    cdef uint32_t* stamps = flush.stamps
    cdef uint32_t first = flush.next_stamp, unused = first
    cdef Py_ssize_t index
    for index in range(count):
        if stamps[entries[index]] < first:
            stamps[entries[index]], distinct[unused - first] = unused, entries[index]
            unused += 1
        entries[index] = stamps[entries[index]] - first
    flush.next_stamp = unused
    return unused - first


cdef inline void lift_span(Flush* flush, Span* span) noexcept nogil:
    cdef int32_t* landings = flush.landings + span.start
    cdef int32_t* distinct = flush.distinct + flush.distinct_count
    memcpy(landings, flush.tree.stored + span.start, length_of(span) * sizeof(int32_t))
    subtract_clamped(landings, length_of(span), flush.jumps.base)
    lifting.plan_climb(&flush.climb, flush.tree, &flush.jumps, &flush.spans, span)
    span.last_shift = <int32_t>min(flush.climb.shift, <int64_t>INT32_MAX)
    if flush.climb.count < LONG_CLIMB:
        lifting.take_climb(&flush.climb, landings, length_of(span))
    else:
        lifting.take_climb(&flush.climb, distinct, merge_equal(flush, landings, length_of(span), distinct))
        look_up(landings, length_of(span), 1, distinct)


cdef inline void merge_blocked(Flush* flush, Span* span) noexcept nogil:
    """Lists the span's blocked nodes, and their distinct parents."""
    cdef const int32_t* stored = flush.tree.stored
    cdef int32_t* landings = flush.landings
    cdef int32_t* blocked = flush.blocked + flush.blocked_count
    cdef int32_t* distinct = flush.distinct + flush.distinct_count
    cdef int32_t* places = flush.places
    cdef int32_t node, found, base = flush.jumps.base
    cdef Py_ssize_t index, count = 0
    for node in range(span.start, span[1].start):
        blocked[count], places[count] = node, stored[node] - base
        count += landings[node] == 0
    found = merge_equal(flush, places, count, distinct)
    subtract_clamped(distinct, found, -base)
    for index in range(count):
        landings[blocked[index]] = ~(span.first_distinct + places[index])
    flush.blocked_count += count
    flush.distinct_count += found
    flush.replay_steps += <int64_t>found * span.edits.hoists


cdef inline void defer_spans(Flush* flush) noexcept nogil:
    """Afterwards a deferred node stores the complement of its parent, so that the replay can tell."""
    cdef int32_t* stored
    cdef int32_t index
    cdef Py_ssize_t offset
    cdef Span* span
    for index in range(flush.spans.count):
        span = &flush.spans.items[index]
        span.first_distinct = flush.distinct_count
        if span.kind == DEFERRED:
            lift_span(flush, span)
            if bounds_of(flush.landings + span.start, length_of(span)).low == 0:
                merge_blocked(flush, span)
            stored = flush.tree.stored + span.start
            for offset in range(length_of(span)):
                stored[offset] = ~stored[offset]
    flush.spans.items[flush.spans.count].first_distinct = flush.distinct_count


cdef inline void store_deferred(Flush* flush) noexcept nogil:
    cdef int32_t* stored = flush.tree.stored
    cdef int32_t index, node
    cdef Span* span
    for index in range(flush.spans.count):
        span = &flush.spans.items[index]
        if span.kind == DEFERRED:
            memcpy(stored + span.start, flush.landings + span.start, length_of(span) * sizeof(int32_t))
            subtract_clamped(stored + span.start, length_of(span), -flush.jumps.base)
            subtract_clamped(stored + span.start, length_of(span), span.last_shift)
    for index in range(flush.blocked_count):
        node = flush.blocked[index]
        stored[node] = flush.distinct[~flush.landings[node]]


cdef inline void adapt_limit(Journal* journal, int64_t replay_steps, int64_t size) noexcept nogil:
    """A longer journal makes flushes rarer, but blocks more of the nodes."""
    cdef int32_t hoists = <int32_t>(journal.hoisted // size)
    if replay_steps > 2 * FAIR_REPLAY * size:
        journal.hoist_limit = max(<int32_t>LEAST_HOIST_LIMIT, hoists - hoists // 3)
    elif replay_steps < FAIR_REPLAY * size:
        journal.hoist_limit = min(journal.capacity, journal.hoist_limit + journal.hoist_limit // 4 + 1)


cdef inline bint flush_in_bulk(Tree* tree) noexcept nogil:
    """Leaves the blocks to be measured. False, with no edit done, if there is no memory."""
    cdef Flush flush
    cdef int32_t time
    flush.tree = tree
    flush.blocked_count = flush.distinct_count = flush.replay_steps = 0
    push_all_shifts(tree)
    if not (find_spans(&flush) and make_tables(&flush)):
        return False
    defer_spans(&flush)
    cdef Replay replay = Replay(tree, &flush.spans, flush.landings, flush.distinct, 0)
    for time in range(tree.journal.count):
        replay_edit(&replay, time)
    store_deferred(&flush)
    adapt_limit(&tree.journal, flush.replay_steps + replay.read_cost, tree.size)
    return True
