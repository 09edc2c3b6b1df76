cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.components.tag_sets cimport TagSets, give_tag
from herring._core.keys.batch cimport KeyBatch
from herring._core.keys.table cimport ABSENT


@cython.final
cdef class Tags:
    cdef TagSets sets


@cython.final
cdef class Memberships:
    # For each row, an id and the number of its group, or ABSENT. Those numbers are below `count`.
    cdef KeyBatch ids
    cdef Array groups
    cdef int64_t count


cdef Tags new_tags(int64_t keys)
# The ids have yet to be found. `stored` is as for `plain_id`.
cdef Memberships read_memberships(object ids, object groups, str name, object stored)
cdef tuple two_columns(object given, str name, str meaning)


cdef inline bint tag_row(TagSets* tags, Array keys, Array groups, int64_t row) except -1 nogil:
    """False if it has no group, or repeats an earlier row."""
    checkpoint(row)
    prefetch(tags.sets + keys.items[min(row + LOOKAHEAD, keys.count - 1)])
    return groups.items[row] != ABSENT and give_tag(tags, keys.items[row], groups.items[row])
