# The rule for twin ids: a key is never admitted, or reported as absent, while its twin is there.

from libc.stdint cimport int64_t

from herring._core.keys.table cimport Key, KeyTable, types_of

# These give a twin's number, or ABSENT. The first is for a key that the table lacks, and the second for its
# own, which it tries against those before it.
cdef int64_t find_twin(KeyTable table, Key key) except -2
cdef int64_t find_earlier_twin(KeyTable table, int64_t number) except -2

# `place` is where the key was given, for a message; or None.
cdef int refuse_twins(KeyTable table, Key key, int64_t twin, str place) except -1
cdef int refuse_unknown(KeyTable table, Key key, str place) except -1


cdef inline bint is_mixed(KeyTable table) noexcept:
    return table.uniform < table.count + table.pending


cdef inline bint may_have_twin(KeyTable table, Key key) noexcept:
    return is_mixed(table) or (table.uniform and types_of(key) != table.types)
