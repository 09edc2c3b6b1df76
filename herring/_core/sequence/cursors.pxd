# A treap's cursors: for each gravity, their indices in a sorted sequence. Each has a handle to its own index.

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.edits cimport (
    Sequence,
    apply_tag,
    insert_stretch,
    item_at,
    open_sequence,
    replace_in_block,
)
from herring._core.sequence.elements cimport no_elements, one_element
from herring._core.sequence.handles cimport give_handle, index_of_handle
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.kinds.integers cimport ADD, FILL
from herring._core.sequence.order cimport count_up_to
from herring._core.sequence.shared cimport Handle
from herring._core.sequence.walks cimport count_bytes

cdef enum:
    LEFT = 0
    RIGHT = 1


cdef inline void move_cursors(Sequence* places, int gravity, int32_t start, int32_t stop, int32_t added) noexcept:
    cdef int32_t last_unshifted = stop if start == stop and gravity == LEFT else stop - 1
    cdef int32_t unshifted = count_up_to(places, last_unshifted)
    if stop - start > 1:
        apply_tag(places, count_up_to(places, start), unshifted, Tag(start + added if gravity else start, FILL))
    apply_tag(places, unshifted, places.size, Tag(added - (stop - start), ADD))


cdef inline void follow_edit(Sequence* sequence, int64_t start, int64_t stop, int64_t added) noexcept:
    """Moves the cursors, once a range has been replaced by `added` elements."""
    cdef int gravity
    if sequence.cursors != NULL:
        for gravity in range(2):
            if sequence.cursors[gravity].size:
                move_cursors(sequence.cursors + gravity, gravity, <int32_t>start, <int32_t>stop, <int32_t>added)


cdef inline void close_if_unused(Sequence* sequence) noexcept:
    if sequence.cursors[LEFT].size == sequence.cursors[RIGHT].size == 0:
        PyMem_Free(sequence.cursors)
        sequence.cursors = NULL


cdef inline bint add_cursor(Sequence* sequence, Kind* kind, int gravity, int32_t index, PyObject* handle) noexcept:
    """The handle, which must be new, gets the cursor's index for its element."""
    cdef Item item
    if sequence.cursors == NULL:
        sequence.cursors = <Sequence*>PyMem_Malloc(2 * sizeof(Sequence))
        if sequence.cursors == NULL:
            return False
        open_sequence(sequence.cursors + LEFT, kind)
        open_sequence(sequence.cursors + RIGHT, kind)
    cdef Sequence* places = sequence.cursors + gravity
    cdef int32_t rank = count_up_to(places, index)
    item.integer = index
    if places.size < INT32_MAX and insert_stretch(places, rank, one_element(&item)):
        if give_handle(places, rank, handle):
            return True
        replace_in_block(places, rank, 1, no_elements(), &item, NULL)
    close_if_unused(sequence)
    return False


cdef inline void drop_cursor(Sequence* sequence, int gravity, PyObject* handle, PyObject** dead) noexcept:
    cdef Sequence* places = sequence.cursors + gravity
    cdef Item item
    replace_in_block(places, index_of_handle(places, <Handle>handle), 1, no_elements(), &item, dead)
    close_if_unused(sequence)


cdef inline int32_t cursor_index(Sequence* sequence, int gravity, PyObject* handle) noexcept:
    cdef Sequence* places = sequence.cursors + gravity
    return <int32_t>item_at(places, index_of_handle(places, <Handle>handle)).integer


cdef inline int64_t cursor_bytes(Sequence* sequence) noexcept:
    if sequence.cursors == NULL:
        return 0
    return 2 * sizeof(Sequence) + count_bytes(sequence.cursors[LEFT].root) + count_bytes(sequence.cursors[RIGHT].root)
