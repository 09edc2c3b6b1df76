from herring._core.keys.table cimport KeyTable


# Sorts have a bit for each KeyType.
cdef int types_in(KeyTable table) noexcept
cdef bint are_opposite(int types, int others) noexcept
cdef object twin_in(KeyTable table, object key)

# `place` is where the key was given, for a message.
cdef int refuse_twins(object key, object twin, str place) except -1
cdef int check_spelling(KeyTable table, object key, str place) except -1
cdef int check_pair_spelling(object u, object v) except -1
cdef int refuse_unknown(KeyTable table, object key, str place) except -1
