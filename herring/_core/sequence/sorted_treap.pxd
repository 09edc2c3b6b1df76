from libc.stdint cimport int64_t

from herring._core.base.lock cimport Lock
from herring._core.sequence.edits cimport Sequence


cdef class SortedTreapCore:
    cdef Sequence sequence
    # Every search and edit holds this, so that nothing moves while keys are compared. What only reads by
    # position needs just the lock of all treaps, which an edit takes too.
    cdef Lock lock
    # Or None. It changes together with the sequence's kind, under both locks.
    cdef object key_function
    # What all the keys share, or NO_WORD. It means nothing while the treap is empty.
    cdef int64_t key_type
