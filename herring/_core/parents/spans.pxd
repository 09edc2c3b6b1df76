# Cuts the nodes into spans, in each of which all nodes meet the same pending edits.

from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.portable cimport lowest_bit
from herring._core.parents.blocks cimport is_flat, is_live
from herring._core.parents.tree cimport ASSIGNMENT, NEVER, SHIFT, Edit, Tree, block_count

cdef enum:
    # Up to this many edits are quicker done than looked up.
    FEW_EDITS = 5


cdef enum SpanKind:
    # No edit changes it.
    UNCHANGED
    # Its edits are done one by one, on the stored parents.
    IN_PLACE
    # Its blocks are flat, so few hoists read its parents, and they need be right only at the end.
    DEFERRED


cdef struct Tally:
    int32_t hoists
    int32_t shifts
    int32_t assignments


cdef struct Span:
    # It ends where the next one starts.
    int32_t start
    SpanKind kind
    Tally edits
    # The spans around it that are all IN_PLACE, or all not, as it is.
    int32_t run_start
    int32_t run_stop
    # For `flush`: where its part of the distinct parents starts, and what its last lookup leaves to subtract.
    int32_t first_distinct
    int32_t last_shift


cdef struct Spans:
    # With one more at the end, which starts at the tree's size.
    Span* items
    int32_t count
    # By time: the spans that each edit covers.
    int32_t* firsts
    int32_t* stops
    # For each span, `words` words with a bit for each edit that covers it.
    uint64_t* masks
    int64_t words


cdef inline int64_t most_spans(Tree* tree) noexcept nogil:
    return 2 * tree.journal.capacity + block_count(tree, tree.capacity) + 1


cdef inline int64_t cut_words(Tree* tree) noexcept nogil:
    return tree.capacity // 64 + 1


cdef inline int64_t mask_words(int32_t edits) noexcept nogil:
    return edits // 64 + 1


cdef inline SpanKind kind_of_block(Tree* tree, int32_t number) noexcept nogil:
    if not (tree.blocks[number].pending and is_live(tree, number)):
        return UNCHANGED
    return DEFERRED if is_flat(tree, number) else IN_PLACE


cdef inline void cut_at(uint64_t* cuts, int32_t node) noexcept nogil:
    cuts[node >> 6] |= <uint64_t>1 << (node & 63)


cdef inline void find_cuts(Tree* tree, uint64_t* cuts) noexcept nogil:
    cdef int32_t time, number
    memset(cuts, 0, cut_words(tree) * sizeof(uint64_t))
    cut_at(cuts, 0)
    cut_at(cuts, tree.size)
    for time in range(tree.journal.count):
        cut_at(cuts, tree.journal.edits[time].start)
        cut_at(cuts, tree.journal.edits[time].stop)
    for number in range(1, block_count(tree, tree.size)):
        if kind_of_block(tree, number) != kind_of_block(tree, number - 1):
            cut_at(cuts, number << tree.bits)


cdef inline void list_spans(Tree* tree, Spans* spans, const uint64_t* cuts, int32_t* span_at) noexcept nogil:
    cdef int32_t node, count = 0
    cdef int64_t index
    cdef uint64_t word
    for index in range(cut_words(tree)):
        word = cuts[index]
        while word:
            node, word = <int32_t>(64 * index + lowest_bit(word)), word & (word - 1)
            spans.items[count].start, spans.items[count].edits = node, Tally(0, 0, 0)
            span_at[node] = count
            count += 1
    spans.count = count - 1


cdef inline void tally(Tally* edits, Edit* edit, int32_t step) noexcept nogil:
    if edit.kind == ASSIGNMENT:
        edits.assignments += step
    elif edit.kind == SHIFT:
        edits.shifts += step
    else:
        edits.hoists += step


cdef inline void count_edits(Tree* tree, Spans* spans, const int32_t* span_at) noexcept nogil:
    """By a difference array."""
    cdef int32_t time, index
    cdef Edit* edit
    for time in range(tree.journal.count):
        edit = &tree.journal.edits[time]
        spans.firsts[time], spans.stops[time] = span_at[edit.start], span_at[edit.stop]
        tally(&spans.items[spans.firsts[time]].edits, edit, 1)
        tally(&spans.items[spans.stops[time]].edits, edit, -1)
    for index in range(1, spans.count):
        spans.items[index].edits.hoists += spans.items[index - 1].edits.hoists
        spans.items[index].edits.shifts += spans.items[index - 1].edits.shifts
        spans.items[index].edits.assignments += spans.items[index - 1].edits.assignments


cdef inline void fill_masks(Spans* spans, int32_t edits) noexcept nogil:
    """Each edit's bit is flipped where it starts, and where it stops."""
    cdef int32_t time
    cdef int64_t index, words = mask_words(edits)
    spans.words = words
    memset(spans.masks, 0, (spans.count + 1) * words * sizeof(uint64_t))
    for time in range(edits):
        spans.masks[spans.firsts[time] * words + time // 64] ^= <uint64_t>1 << time % 64
        spans.masks[spans.stops[time] * words + time // 64] ^= <uint64_t>1 << time % 64
    for index in range(words, spans.count * words):
        spans.masks[index] ^= spans.masks[index - words]


cdef inline SpanKind kind_of_span(Tree* tree, Span* span) noexcept nogil:
    cdef SpanKind kind = kind_of_block(tree, span.start >> tree.bits)
    cdef int32_t edits = span.edits.hoists + span.edits.shifts + span.edits.assignments
    if kind == UNCHANGED or edits == 0:
        return UNCHANGED
    return IN_PLACE if edits <= FEW_EDITS or span.edits.assignments else kind


cdef inline void find_runs(Spans* spans) noexcept nogil:
    cdef int32_t start = 0, stop, index
    cdef bint is_in_place
    for stop in range(1, spans.count + 1):
        is_in_place = spans.items[start].kind == IN_PLACE
        if stop == spans.count or (spans.items[stop].kind == IN_PLACE) != is_in_place:
            for index in range(start, stop):
                spans.items[index].run_start, spans.items[index].run_stop = start, stop
            start = stop


cdef inline void cut_into_spans(Tree* tree, Spans* spans, uint64_t* cuts, int32_t* span_at) noexcept nogil:
    """The last two are scratch space: `cut_words` words, and one entry more than there are nodes."""
    cdef int32_t index
    find_cuts(tree, cuts)
    list_spans(tree, spans, cuts, span_at)
    count_edits(tree, spans, span_at)
    fill_masks(spans, tree.journal.count)
    for index in range(spans.count):
        spans.items[index].kind = kind_of_span(tree, &spans.items[index])
    find_runs(spans)


cdef inline int32_t length_of(Span* span) noexcept nogil:
    return span[1].start - span.start


cdef inline Span* span_holding(Spans* spans, int32_t node) noexcept nogil:
    cdef Span* span = spans.items
    cdef int32_t half, left = spans.count
    while left > 1:
        half = left // 2
        span, left = span + half * (span[half].start <= node), left - half
    return span


cdef inline int32_t next_edit(Spans* spans, Span* span, int32_t time) noexcept nogil:
    """The first from that time on that covers the span, or NEVER. The time is at most the edits' count."""
    cdef const uint64_t* mask = spans.masks + (span - spans.items) * spans.words
    cdef int64_t index = time // 64
    cdef uint64_t word = mask[index] >> time % 64 << time % 64
    while not word and index + 1 < spans.words:
        index += 1
        word = mask[index]
    return <int32_t>(64 * index + lowest_bit(word)) if word else NEVER
