# Searching a SortedTreap, which calls `<` only where the words cannot tell.
#
# The caller holds the treap's own lock, so no comparison can edit it. Its nodes have no tags and are never
# reversed, so a search needs the lock of all treaps only to move the finger or to refresh a summary.

cimport cython
from cpython.object cimport Py_EQ, Py_LT, PyObject, PyObject_RichCompareBool
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from cpython.unicode cimport PyUnicode_Compare
from libc.stdint cimport UINT64_MAX, int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport Range, allow_interrupt
from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport highest_bit, prefetch, prefetch_line_from, unlikely
from herring._core.sequence.abbreviations cimport IN_TUPLE, NO_WORD, TEXT, is_exact, may_have_parts
from herring._core.sequence.edits cimport Sequence, element_at
from herring._core.sequence.kind cimport Kind, stored_summary
from herring._core.sequence.kinds.entries cimport Entry, read_entry
from herring._core.sequence.nan_keys cimport are_unordered, check_ordered
from herring._core.sequence.node cimport BLOCK_STALE, Node, column_of, slots
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.summaries cimport block_summary

cdef enum:
    # The keys that three steps of a binary search may compare.
    PIVOTS = 7


cdef struct Probe:
    # What is searched for.
    Entry entry
    # The key type that it shares with all the treap's keys, or NO_WORD.
    int64_t key_type


cdef inline Entry entry_at(Sequence* sequence, int32_t index) noexcept:
    with cython.critical_section(treap_lock):
        return read_entry(element_at(sequence, index), sequence.kind.columns, 0)


cdef inline bint is_less(PyObject* key, PyObject* other) except -1:
    return key != other and PyObject_RichCompareBool(<object>key, <object>other, Py_LT)


cdef inline uint64_t first_word(Kind* kind, Node* node) noexcept:
    if unlikely(node.flags & BLOCK_STALE):
        with cython.critical_section(treap_lock):
            block_summary(kind, node)
    return (<uint64_t*>stored_summary(kind, node, True))[0]


cdef inline bint key_precedes(PyObject* key, Probe* probe, bint is_after_equals) except -1:
    """Whether it comes before the place that is searched for."""
    if probe.key_type == TEXT:  # in half the time of `<`
        return PyUnicode_Compare(<object>key, <object>probe.entry.key) < is_after_equals
    return not is_less(probe.entry.key, key) if is_after_equals else is_less(key, probe.entry.key)


cdef inline Item* keys_of_block(Node* node) noexcept:
    return column_of(slots(node, node.head, node.count), node.columns - 2)


cdef inline bint block_precedes(Kind* kind, Node* node, Probe* probe, bint is_after_equals) except -1:
    """Whether its first entry does."""
    cdef uint64_t word = first_word(kind, node)
    if not unlikely(probe.key_type == NO_WORD or word == probe.entry.word):
        return word < probe.entry.word
    if is_exact(probe.key_type, word):
        return is_after_equals
    return key_precedes(keys_of_block(node).reference, probe, is_after_equals)


cdef inline int32_t count_below(Item* words, int32_t count, uint64_t word) noexcept:
    """Among at least one."""
    cdef int32_t skipped = 0, half
    while count > 1:
        half = count // 2
        skipped += half * (<uint64_t>words[skipped + half - 1].integer < word)
        count -= half
    return skipped + (<uint64_t>words[skipped].integer < word)


cdef inline Range ties_in_block(Node* node, uint64_t word) noexcept:
    """The offsets of the entries that have that word."""
    cdef Item* words = column_of(slots(node, node.head, node.count), node.columns - 1)
    cdef int32_t offset
    for offset in range(0, node.count, 8):
        prefetch(words + offset)
        prefetch(node.items + node.head + offset)
    cdef int32_t stop = node.count if word == UINT64_MAX else count_below(words, node.count, word + 1)
    return Range(count_below(words, node.count, word), stop)


cdef inline void prefetch_keys(Item* keys, Range span, int64_t stride, bint are_tuples) noexcept:
    """Every `stride`th, and the first parts of tuples, so that the comparisons do not each wait in turn."""
    cdef int64_t turn, part, count = min((span.stop - span.start) // stride, PIVOTS)
    keys += span.start + stride - 1 if count else 0
    for turn in range(count):
        prefetch_line_from(keys[turn * stride].reference)
    for turn in range(count if are_tuples else 0):
        for part in range(min(PyTuple_GET_SIZE(<object>keys[turn * stride].reference), 2)):
            prefetch_line_from(PyTuple_GET_ITEM(<object>keys[turn * stride].reference, part))


cdef inline int32_t bisect_keys(Item* keys, Range span, Probe* probe, bint is_after_equals) except -1:
    """Its steps are powers of two, so that it knows which keys the next three may compare."""
    cdef int64_t step = 1 << highest_bit(span.stop - span.start), taken = 0
    while step:
        if taken % 3 == 0:
            prefetch_keys(keys, span, max(step // 4, 1), probe.key_type > IN_TUPLE)
        if span.start + step <= span.stop:
            if key_precedes(keys[span.start + step - 1].reference, probe, is_after_equals):
                span.start += step
            else:
                span.stop = span.start + step - 1
        step, taken = step // 2, taken + 1
    return <int32_t>span.start


cdef inline int32_t bisect_block(Node* node, Probe* probe, bint is_after_equals) except -1:
    """For a block whose first entry precedes the place."""
    cdef bint has_word = probe.key_type != NO_WORD
    cdef Range ties = ties_in_block(node, probe.entry.word) if has_word else Range(1, node.count)
    if ties.start == ties.stop or is_exact(probe.key_type, probe.entry.word):
        return <int32_t>(ties.stop if is_after_equals else ties.start)
    return bisect_keys(keys_of_block(node), ties, probe, is_after_equals)


cdef inline int32_t bisect(Sequence* sequence, Probe* probe, bint is_after_equals) except -1:
    """The finger is left near the place."""
    cdef Node* node = sequence.root
    cdef Node* last = NULL
    cdef int32_t skipped = 0, last_start = 0
    while node != NULL:
        if block_precedes(sequence.kind, node, probe, is_after_equals):
            last, last_start = node, skipped + node.before
            skipped, node = last_start + node.count, node.children[1]
        else:
            node = node.children[0]
    if last == NULL:
        return 0
    with cython.critical_section(treap_lock):
        sequence.finger, sequence.finger_start = last, last_start
    return last_start + bisect_block(last, probe, is_after_equals)


cdef inline object possible_tie(Sequence* sequence, Probe* probe, int32_t index):
    """The key at the index, if it could tie with the probe's in its first parts; or else None."""
    if not may_have_parts(probe.key_type) or not 0 <= index < sequence.size:
        return None
    cdef Entry entry = entry_at(sequence, index)
    return <object>entry.key if probe.key_type == NO_WORD or entry.word == probe.entry.word else None


cdef inline int32_t checked_bisect(
    Sequence* sequence, Probe* probe, bint is_after_equals, bint is_to_store
) except -1:
    """Keys that tie up to a NaN lie together, so only the place's two neighbours need a check."""
    cdef int32_t neighbour, index = bisect(sequence, probe, is_after_equals)
    for neighbour in range(index - 1, index + 1):
        check_ordered(<object>probe.entry.key, possible_tie(sequence, probe, neighbour), is_to_store)
    return index


cdef inline int32_t find_among_ties(Sequence* sequence, Probe* probe, Range span) except -2:
    """The first item there that equals the probe's and ties with it, or -1. No key there is less."""
    cdef bint has_keys = sequence.kind.reference_columns > 1
    cdef bint is_tie_sure = is_exact(probe.key_type, probe.entry.word)
    cdef Entry entry
    cdef int64_t index
    for index in range(span.start, span.stop):
        entry = entry_at(sequence, <int32_t>index)
        if probe.key_type != NO_WORD and entry.word != probe.entry.word:
            break
        if not has_keys and (is_tie_sure or has_equal_item(entry, probe)):
            return <int32_t>index
        if not is_tie_sure and is_less(probe.entry.key, entry.key):
            break
        if has_keys and has_equal_item(entry, probe):
            return <int32_t>index
        allow_interrupt(index - span.start)
    return -1


cdef inline bint has_equal_item(Entry entry, Probe* probe) except -1:
    return PyObject_RichCompareBool(<object>entry.item, <object>probe.entry.item, Py_EQ)


cdef inline int32_t find(Sequence* sequence, Probe* probe, Range span) except -2:
    """The first item in the range that equals the probe's, or -1."""
    span.start = max(span.start, bisect(sequence, probe, False))
    return find_among_ties(sequence, probe, span)


cdef inline int32_t count_equal(Sequence* sequence, Probe* probe) except -1:
    """Items that are their own keys are taken to be equal if they tie."""
    cdef int32_t count = 0, index = bisect(sequence, probe, False)
    if sequence.kind.reference_columns == 1:
        if are_unordered(<object>probe.entry.key, possible_tie(sequence, probe, index), False):
            return 0
        return max(0, bisect(sequence, probe, True) - index)
    index = find_among_ties(sequence, probe, Range(index, sequence.size))
    while index >= 0:
        allow_interrupt(count)
        count, index = count + 1, find_among_ties(sequence, probe, Range(index + 1, sequence.size))
    return count
