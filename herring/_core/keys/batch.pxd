cimport cython

from herring._core.base.arrays cimport Array
from herring._core.columns.column cimport Column
from herring._core.keys.lookups cimport Unknown
from herring._core.keys.table cimport KeyTable


@cython.final
cdef class KeyBatch:
    # One column of keys or two, as `read_ids` gives them, and what messages call them.
    cdef Array us
    cdef Array vs
    cdef str name
    cdef str other_name
    # Their numbers, once they are found. A missing key's is ABSENT.
    cdef Array firsts
    cdef Array seconds
    # The fields that the columns agree on, and the name of the first column that has any; or None.
    cdef tuple fields
    cdef str fields_name
    # The name of a column that was an array of booleans, or None.
    cdef str mask_name


# These come before the lock. `stored` is as for `plain_id`.
cdef KeyBatch batch_of(Array keys, str name)
# They have been aligned. `vs` may be None.
cdef KeyBatch read_keys(Column us, Column vs, object stored)
# Opens both, and aligns them with `beside`, which may be None.
cdef KeyBatch read_pairs(object us, object vs, Column beside, object stored, bint may_borrow=*)

# These need it. Pending keys are borrowed from the batch, so it must outlast the lock.
cdef int find_keys(KeyTable table, KeyBatch batch, Unknown unknown) except -1
# The same, without the rule for twins.
cdef int search_keys(KeyTable table, KeyBatch batch, Unknown unknown) except -1
# Reads, finds and commits, for a new table that nothing else can reach.
cdef KeyBatch load_keys(KeyTable table, Column keys)
