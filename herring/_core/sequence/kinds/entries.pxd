# The entries of a SortedTreap: an item, its key unless the item is its own, and the key's abbreviation.
#
# A block's summary is its first word, so that a search passes a node without reading its block. Subtrees'
# summaries are never asked for.

from cpython.object cimport PyObject
from libc.stdint cimport int32_t, uint64_t

from herring._core.sequence.kind cimport Kind, plain_kind
from herring._core.sequence.node cimport Span, column_of


cdef struct Entry:
    # Both are borrowed.
    PyObject* item
    PyObject* key
    uint64_t word


cdef inline void summarise_items(void* summary, Span span) noexcept nogil:
    (<uint64_t*>summary)[0] = column_of(span, 1).integer


cdef inline void summarise_keyed_items(void* summary, Span span) noexcept nogil:
    (<uint64_t*>summary)[0] = column_of(span, 2).integer


cdef inline Kind entry_kind(bint has_keys) noexcept:
    cdef Kind kind = plain_kind()
    kind.summary_bytes = sizeof(uint64_t)
    kind.summarise = summarise_keyed_items if has_keys else summarise_items
    kind.reference_columns, kind.columns, kind.usual_block_limit = 1 + has_keys, 2 + has_keys, 256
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
