cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.columns.column cimport Column
from herring._core.keys.table cimport KeyTable


cdef enum Strangers:
    # What becomes of a key that the table lacks. It is a KeyError, though a missing one is ABSENT; or waits
    # among the newcomers; or, for a table that nothing else can reach, goes straight in.
    REFUSED
    WAITING
    ADMITTED


@cython.final
cdef class KeyBatch:
    # The numbers of one column of keys, or of two.
    cdef Array firsts
    cdef Array seconds
    cdef KeyTable table
    # The keys themselves, as `read_ids` gives them; and for each column, a bit for each KeyType in it.
    cdef str name
    cdef str other_name
    cdef Array us
    cdef Array vs
    cdef int types[2]
    # What the table's `fields` will be, once the newcomers are in.
    cdef tuple fields
    # The unknown keys in order of appearance, row by row. Until `admit`, the one with the number j here
    # stands as ~j in the columns. It is None if they are REFUSED, and `table` itself if they are ADMITTED.
    cdef KeyTable newcomers
    # By number in `newcomers`: its number in `table`, or ABSENT. Others may admit it first.
    cdef Array places
    # The keys of `table` below this number have been looked for among the newcomers.
    cdef int64_t seen
    # The gaps in the table's numbers when last looked at, and whether one has opened under the batch.
    cdef int64_t gaps
    cdef bint is_lost
    # Whether others have removed one of its keys, or admitted one. If not, `admitted_number` holds.
    cdef bint is_disturbed

    # Call this after `is_current` says no. It needs the lock to be free. Only the keys that have
    # changed are looked up again, so that a long batch ends however busy the table is.
    cdef int refresh(self) except -1
    # These need the lock. `admit` follows `table.reserve(self.added())`.
    cdef bint is_current(self, int64_t start, int64_t stop) noexcept
    cdef int64_t added(self) noexcept
    cdef void admit(self) noexcept


# `vs` may be None. Messages call the columns `name` and `other`. They have been aligned.
cdef KeyBatch find_keys(KeyTable table, str name, Array us, Array vs, Strangers strangers, str other=*)
cdef KeyBatch find_columns(KeyTable table, Column us, Column vs, Strangers strangers)
# Opens both, and aligns them with `beside`, which may be None. If strangers are ADMITTED, `us` and `vs` may
# be borrowed, and the caller must drop them before it runs any Python code.
cdef KeyBatch find_pairs(KeyTable table, object us, object vs, Column beside, Strangers strangers)
# For a new table. It takes a pickle's list as it is.
cdef Array admit_stored(KeyTable table, object listed)


cdef inline int64_t admitted_number(int64_t number, int64_t first) noexcept:
    """For a number in a batch's column, if its first newcomer gets the number `first`."""
    return number if number >= 0 else first + ~number


cdef inline int64_t number_now(KeyBatch batch, int64_t number) noexcept:
    """For a number in a current batch's column, before `admit`: the key's number in the table, or ABSENT."""
    return number if number >= 0 else batch.places.items[~number]
