# Binary lifting over the nodes that no pending edit changes.
#
# The tables cover a window of nodes, and number them from its `base`. Entry 0 is a sentinel that leads to
# itself. It stands for a node that an edit changes, for one at or below the base, and so for the root. A
# climb that ends anywhere else has read only parents that stayed as they were, so its result is exact.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from herring._core.parents.blocks cimport subtract_clamped
from herring._core.parents.spans cimport UNCHANGED, Span, Spans, next_edit
from herring._core.parents.tree cimport NEVER, SHIFT, Tree

cdef enum:
    # A lookup waits for the one before it, so this many nodes climb side by side.
    LANES = 12


cdef struct Tables:
    int32_t base
    int32_t width
    # Sentinels before each table, so that a shift is only an offset to the next lookup.
    int32_t padding
    int levels
    int32_t* entries


cdef struct Climb:
    # What a span's edits do to a parent: lookups, each in a table less an offset, and then a shift.
    const int32_t** lookups
    int32_t count
    int64_t shift


cdef inline int64_t entries_per_level(Tables* tables) noexcept nogil:
    return <int64_t>tables.padding + tables.width


cdef inline int32_t* table_of(Tables* tables, int level) noexcept nogil:
    """It leads 2^level steps up."""
    return tables.entries + level * entries_per_level(tables) + tables.padding


cdef inline void take_climb(Climb* climb, int32_t* entries, int64_t count) noexcept nogil:
    """Does the lookups, in place. It also writes to up to LANES items past the last."""
    cdef int32_t[LANES] lanes
    cdef const int32_t* table
    cdef int32_t step, lane
    memset(entries + count, 0, sizeof(lanes))
    while count > 0:
        for lane in range(LANES):
            lanes[lane] = entries[lane]
        for step in range(climb.count):
            table = climb.lookups[step]
            for lane in range(LANES):
                lanes[lane] = table[lanes[lane]]
        for lane in range(LANES):
            entries[lane] = lanes[lane]
        entries, count = entries + LANES, count - LANES


cdef inline void build_first_table(Tree* tree, Tables* tables, Spans* spans) noexcept nogil:
    cdef int32_t* table = table_of(tables, 0)
    cdef int32_t index, start, stop
    memset(table - tables.padding, 0, entries_per_level(tables) * sizeof(int32_t))
    for index in range(spans.count):
        start = max(spans.items[index].start, tables.base)
        stop = min(spans.items[index + 1].start, tables.base + tables.width)
        if start < stop and spans.items[index].kind == UNCHANGED:
            memcpy(table + start - tables.base, tree.stored + start, (stop - start) * sizeof(int32_t))
            subtract_clamped(table + start - tables.base, stop - start, tables.base)


cdef inline void build_tables(Tree* tree, Tables* tables, Spans* spans) noexcept nogil:
    cdef int level
    cdef int32_t* table
    cdef const int32_t* below
    cdef Py_ssize_t index
    build_first_table(tree, tables, spans)
    for level in range(1, tables.levels):
        table, below = table_of(tables, level), table_of(tables, level - 1)
        memset(table - tables.padding, 0, tables.padding * sizeof(int32_t))
        for index in range(tables.width):
            table[index] = below[below[index]]


cdef inline void add_hoists(Climb* climb, Tables* tables, int32_t hoists) noexcept nogil:
    cdef int level = tables.levels - 1
    while hoists:
        while hoists < 1 << level:
            level -= 1
        climb.lookups[climb.count] = table_of(tables, level) - min(climb.shift, <int64_t>tables.padding)
        climb.count, climb.shift, hoists = climb.count + 1, 0, hoists - (1 << level)


cdef inline void plan_climb(
    Climb* climb, Tree* tree, Tables* tables, Spans* spans, Span* span
) noexcept nogil:
    cdef int32_t hoists = 0, time = next_edit(spans, span, 0)
    climb.count = climb.shift = 0
    if span.edits.shifts == 0:
        add_hoists(climb, tables, span.edits.hoists)
        return
    while time != NEVER:
        if tree.journal.edits[time].kind == SHIFT:
            add_hoists(climb, tables, hoists)
            climb.shift, hoists = climb.shift + tree.journal.edits[time].operand, 0
        else:
            hoists += 1
        time = next_edit(spans, span, time + 1)
    add_hoists(climb, tables, hoists)
