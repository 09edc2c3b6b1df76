# Searching a SortedTreap, which calls `<` only where the words cannot tell.
#
# The caller holds the treap's own lock, so no comparison can edit it. Its nodes have no tags and are never
# reversed, so a search writes to none, and needs the lock of all treaps only for the finger.

cimport cython
from cpython.object cimport Py_EQ, Py_LT, PyObject, PyObject_RichCompareBool
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport Range, allow_interrupt
from herring._core.base.portable cimport unlikely
from herring._core.sequence.abbreviations cimport NO_WORD, is_exact
from herring._core.sequence.edits cimport Sequence, element_at
from herring._core.sequence.kinds.entries cimport Entry, read_entry
from herring._core.sequence.node cimport Node, column_of, slots
from herring._core.sequence.shared cimport treap_lock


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


cdef inline bint precedes(Node* node, int32_t offset, Probe* probe, bint is_after_equals) except -1:
    """Whether the block's entry at that offset comes before the place that is searched for."""
    entries = slots(node, node.head + offset, 1)
    cdef uint64_t word = column_of(entries, node.columns - 1).integer
    if not unlikely(probe.key_type == NO_WORD or word == probe.entry.word):
        return word < probe.entry.word
    if is_exact(probe.key_type, word):
        return is_after_equals
    cdef PyObject* key = column_of(entries, node.columns - 2).reference
    return not is_less(probe.entry.key, key) if is_after_equals else is_less(key, probe.entry.key)


cdef inline int32_t bisect_block(Node* node, Probe* probe, bint is_after_equals) except -1:
    """For a block whose first entry precedes the place."""
    cdef int32_t last = 0, half, left = node.count
    while left > 1:
        half = left // 2
        last += half * precedes(node, last + half, probe, is_after_equals)
        left -= half
    return last + 1


cdef inline int32_t bisect(Sequence* sequence, Probe* probe, bint is_after_equals) except -1:
    """The finger is left near the place."""
    cdef Node* node = sequence.root
    cdef Node* last = NULL
    cdef int32_t skipped = 0, last_start = 0
    while node != NULL:
        if precedes(node, 0, probe, is_after_equals):
            last, last_start = node, skipped + node.before
            skipped, node = last_start + node.count, node.children[1]
        else:
            node = node.children[0]
    if last == NULL:
        return 0
    with cython.critical_section(treap_lock):
        sequence.finger, sequence.finger_start = last, last_start
    return last_start + bisect_block(last, probe, is_after_equals)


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
        return max(0, bisect(sequence, probe, True) - index)
    index = find_among_ties(sequence, probe, Range(index, sequence.size))
    while index >= 0:
        allow_interrupt(count)
        count, index = count + 1, find_among_ties(sequence, probe, Range(index + 1, sequence.size))
    return count
