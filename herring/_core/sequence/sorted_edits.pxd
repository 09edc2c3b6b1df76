# Edits of a SortedTreap, whose own lock the caller holds. Each succeeds, or raises and changes nothing.

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.arrays cimport Array, Item, new_integers
from herring._core.base.memory cimport require
from herring._core.sequence.edits cimport Sequence, element_at, insert_span, replace_in_block
from herring._core.sequence.elements cimport no_elements, one_element, retain
from herring._core.sequence.key_search cimport Probe, checked_bisect
from herring._core.sequence.kind cimport MOST_COLUMNS
from herring._core.sequence.kinds.entries cimport read_entry, write_entry
from herring._core.sequence.node cimport Span, column_of, part_of
from herring._core.sequence.shared cimport treap_lock


cdef inline int insert_entry(Sequence* sequence, Probe* probe) except -1:
    """After its equals. It retains the references."""
    cdef Item row[MOST_COLUMNS]
    cdef int32_t index = checked_bisect(sequence, probe, is_after_equals=True, is_to_store=True)
    check_size(<int64_t>sequence.size + 1)
    write_entry(one_element(row), sequence.kind.columns, 0, probe.entry)
    with cython.critical_section(treap_lock):
        require(insert_span(sequence, index, one_element(row)))
        retain(sequence.kind, row, sequence.kind.reference_columns)
    return 0


cdef inline int take_entry(Sequence* sequence, int32_t index, Item* references) noexcept:
    """Removes it, and hands over its references for the caller to release. Returns how many they are."""
    cdef int column
    with cython.critical_section(treap_lock):
        for column in range(1, sequence.kind.reference_columns):
            references[column] = column_of(element_at(sequence, index), column)[0]
        replace_in_block(sequence, index, 1, no_elements(), references, NULL)
    return sequence.kind.reference_columns


cdef inline Array places_of(Sequence* sequence, Span entries, int64_t key_type):
    """Where each of these sorted entries belongs. The places ascend, even if `<` contradicts itself."""
    cdef Array places = new_integers(entries.count)
    cdef int32_t index, place = 0
    cdef Probe probe
    for index in range(entries.count):
        probe = Probe(read_entry(entries, sequence.kind.columns, index), key_type)
        if place < sequence.size:
            place = max(place, checked_bisect(sequence, &probe, is_after_equals=True, is_to_store=True))
        places.items[index] = place
        allow_interrupt(index)
    return places


cdef inline int merge_entries(Sequence* sequence, Span entries, int64_t key_type) except -1:
    """Takes over the references of sorted entries. All the comparisons come before the first insertion."""
    check_size(<int64_t>sequence.size + entries.count)
    cdef Array places = places_of(sequence, entries, key_type)
    cdef int32_t stop, done = 0
    with cython.critical_section(treap_lock):
        for stop in range(1, entries.count + 1):
            if stop == entries.count or places.items[stop] != places.items[done]:
                run = part_of(entries, done, stop - done)
                if not insert_span(sequence, <int32_t>places.items[done] + done, run):
                    take_back(sequence, places, done)
                    raise MemoryError()
                done = stop
    return 0


cdef inline void take_back(Sequence* sequence, Array places, int32_t count) noexcept:
    cdef Item borrowed
    cdef int32_t index
    for index in range(count):
        replace_in_block(sequence, <int32_t>places.items[index], 1, no_elements(), &borrowed, NULL)
