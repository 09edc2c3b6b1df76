# Many entries on their way into a SortedTreap. They are sorted by their words, and Python breaks the ties.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, Item, append_reference, new_array, new_references, object_at
from herring._core.base.sorting cimport SortKey, radix_sort, sort_key, sort_key_at
from herring._core.sequence.abbreviations cimport NO_WORD, abbreviate, check_has_place, common_type
from herring._core.sequence.abbreviations cimport is_exact, may_have_parts
from herring._core.sequence.elements cimport room_for
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.kinds.entries cimport Entry, read_entry, write_entry
from herring._core.sequence.nan_keys cimport check_ordered
from herring._core.sequence.node cimport Span, column_of, part_of


cdef struct Batch:
    # In order. Their references are borrowed.
    Span entries
    int64_t key_type


cdef inline Array keys_of(Array items, object key_function):
    if key_function is None:
        return items
    cdef Array keys = new_references()
    cdef int64_t index
    keys.reserve(items.count)
    for index in range(items.count):
        key = key_function(object_at(items, index))
        append_reference(keys, <PyObject*>key)
        allow_interrupt(index)
    return keys


cdef inline Array order_by_word(Array keys, int64_t* shared_type):
    """Each key's word and index. Keys of several types all get the word 0."""
    cdef Array order = new_array(keys.count, sizeof(SortKey))
    cdef uint64_t word = 0
    cdef int64_t index, key_type
    for index in range(keys.count):
        key_type = abbreviate(object_at(keys, index), &word)
        check_has_place(key_type)
        shared_type[0] = common_type(shared_type[0], key_type) if index else key_type
        sort_key_at(order, index)[0] = sort_key(word, index)
        allow_interrupt(index)
    for index in range(keys.count if shared_type[0] == NO_WORD else 0):
        sort_key_at(order, index).words[0] = 0
    radix_sort(order)
    return order


cdef inline list listed_column(Span entries, int column):
    cdef list listed = []
    for cell in column_of(entries, column)[:entries.count]:
        listed.append(<object>cell.reference)
    return listed


cdef inline int sort_ties(Span ties, int columns) except -1:
    """Stably. Their words are all the same. A comparison cannot change a tuple, nor the list being sorted."""
    cdef list order
    cdef int32_t index
    if columns == 2:
        order = listed_column(ties, 0)
        order.sort()
        for index in range(ties.count):
            ties.items[index].reference = <PyObject*>order[index]
        return 0
    cdef tuple items = tuple(listed_column(ties, 0)), keys = tuple(listed_column(ties, 1))
    order = list(range(ties.count))
    order.sort(key=keys.__getitem__)
    for index in range(ties.count):
        item, key = items[order[index]], keys[order[index]]
        write_entry(ties, columns, index, Entry(<PyObject*>item, <PyObject*>key, word_at(ties, columns, 0)))
    return 0


cdef inline uint64_t word_at(Span entries, int columns, int32_t index) noexcept:
    return read_entry(entries, columns, index).word


cdef inline int check_neighbours(Span ties, int columns) except -1:
    """Sorting leaves together the keys that tie up to a NaN, so two with no order are then side by side."""
    cdef Item* keys = column_of(ties, columns - 2)
    cdef int32_t index
    for index in range(1, ties.count):
        check_ordered(<object>keys[index - 1].reference, <object>keys[index].reference, are_stored=True)
        allow_interrupt(index)
    return 0


cdef inline int break_ties(Batch batch, int columns) except -1:
    cdef int32_t index, start = 0
    cdef uint64_t word
    for index in range(batch.entries.count):
        word = word_at(batch.entries, columns, index)
        if index + 1 == batch.entries.count or word_at(batch.entries, columns, index + 1) != word:
            if index > start and not is_exact(batch.key_type, word):
                ties = part_of(batch.entries, start, index + 1 - start)
                sort_ties(ties, columns)
                if may_have_parts(batch.key_type):
                    check_neighbours(ties, columns)
            start = index + 1
        allow_interrupt(index)
    return 0


cdef inline Batch sorted_batch(Kind* kind, Array items, Array keys, Array room) except *:
    """The entries lie in `room`, which must be empty."""
    cdef Batch batch = Batch(room_for(kind, room, items.count), NO_WORD)
    cdef Array order = order_by_word(keys, &batch.key_type)
    cdef Entry entry
    cdef int32_t index
    for index in range(batch.entries.count):
        entry.word, origin = sort_key_at(order, index).words[0], sort_key_at(order, index).words[1]
        entry.item, entry.key = (<Item*>items.items)[origin].reference, (<Item*>keys.items)[origin].reference
        write_entry(batch.entries, kind.columns, index, entry)
        allow_interrupt(index)
    order = None
    break_ties(batch, kind.columns)
    return batch
