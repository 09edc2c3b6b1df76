# The entries of a SortedTreap: an item, its key unless the item is its own, and the key's abbreviation.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t

from herring._core.sequence.kind cimport Kind, plain_kind
from herring._core.sequence.node cimport Span, column_of


cdef struct Entry:
    # Both are borrowed.
    PyObject* item
    PyObject* key
    uint64_t word


cdef inline Kind entry_kind(bint has_keys) noexcept:
    cdef Kind kind = plain_kind()
    kind.reference_columns, kind.columns, kind.usual_block_limit = 1 + has_keys, 2 + has_keys, 128
    return kind


cdef inline Entry read_entry(Span span, int columns, int32_t index) noexcept:
    cdef Entry entry
    entry.item = span.items[index].reference
    entry.key = column_of(span, columns - 2)[index].reference
    entry.word = column_of(span, columns - 1)[index].integer
    return entry


cdef inline void write_entry(Span span, int columns, int32_t index, Entry entry) noexcept:
    span.items[index].reference = entry.item
    column_of(span, columns - 2)[index].reference = entry.key
    column_of(span, columns - 1)[index].integer = entry.word
