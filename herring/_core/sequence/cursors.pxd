# A treap's cursors: for each gravity, their indices in a sorted sequence. Each has a handle to its own index.

from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.object cimport PyObject
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence cimport edits
from herring._core.sequence.edits cimport Sequence, item_at
from herring._core.sequence.elements cimport no_elements, one_element
from herring._core.sequence.kind cimport Kind, Tag, plain_kind
from herring._core.sequence.kinds.integers cimport ADD, FILL, compose_tags, tag_integers
from herring._core.sequence.value_search cimport count_up_to
from herring._core.sequence.shared cimport Handle
from herring._core.sequence.traversals cimport count_bytes

cdef enum:
    LEFT = 0
    RIGHT = 1


cdef struct CursorList:
    # The cursors of one gravity.
    Sequence indices
    # Edits mostly follow each other between the same two cursors. Those from `rank` on have a lazy shift.
    int32_t rank
    int64_t lazy_shift
    # The true indices of those two. If `below` is INT32_MAX, they are not known.
    int64_t below
    int64_t above


cdef inline Kind position_kind() noexcept:
    """The indices are integers with tags, and without summaries."""
    cdef Kind kind = plain_kind()
    kind.usual_block_limit, kind.compose, kind.tag_items = 128, compose_tags, tag_integers
    return kind


cdef inline CursorList* cursor_list_of(Sequence* sequence, int gravity) noexcept:
    return <CursorList*>sequence.cursors + gravity


cdef inline Sequence* flushed(CursorList* places) noexcept:
    """The indices, with the lazy shift applied."""
    if places.lazy_shift:
        edits.apply_tag(&places.indices, places.rank, places.indices.size, Tag(places.lazy_shift, ADD))
    places.lazy_shift, places.below = 0, INT32_MAX
    return &places.indices


cdef inline void move_cursors(
    CursorList* places, int gravity, int64_t start, int64_t stop, int64_t added
) noexcept:
    cdef int64_t last_unshifted = stop if start == stop and gravity == LEFT else stop - 1
    cdef Sequence* indices
    cdef Tag inside = Tag(start if gravity == LEFT else start + added, FILL)
    if places.below > min(start, last_unshifted) or places.above <= last_unshifted:
        indices = flushed(places)
        places.rank = count_up_to(indices, last_unshifted)
        if stop - start > 1:
            edits.apply_tag(indices, count_up_to(indices, start), places.rank, inside)
        places.below = item_at(indices, places.rank - 1).integer if places.rank else -1
        places.above = item_at(indices, places.rank).integer if places.rank < indices.size else INT64_MAX // 2
    places.lazy_shift += added - (stop - start)
    places.above += added - (stop - start)


cdef inline void follow_edit(Sequence* sequence, int64_t start, int64_t stop, int64_t added) noexcept:
    """Moves the cursors, once a range has been replaced by `added` elements."""
    cdef int gravity
    if sequence.cursors != NULL:
        for gravity in range(2):
            move_cursors(cursor_list_of(sequence, gravity), gravity, start, stop, added)


cdef inline bint open_cursor_lists(Sequence* sequence, Kind* kind) noexcept:
    cdef int gravity
    if sequence.cursors == NULL:
        sequence.cursors = PyMem_Calloc(2, sizeof(CursorList))
        if sequence.cursors == NULL:
            return False
        for gravity in range(2):
            edits.open_sequence(flushed(cursor_list_of(sequence, gravity)), kind)
    return True


cdef inline void close_if_unused(Sequence* sequence) noexcept:
    if cursor_list_of(sequence, LEFT).indices.size == cursor_list_of(sequence, RIGHT).indices.size == 0:
        PyMem_Free(sequence.cursors)
        sequence.cursors = NULL


cdef inline bint add_cursor(
    Sequence* sequence, Kind* kind, int gravity, int32_t index, PyObject* handle
) noexcept:
    """The handle, which must be new, gets the cursor's index for its element."""
    cdef Item item
    if not open_cursor_lists(sequence, kind):
        return False
    cdef Sequence* indices = flushed(cursor_list_of(sequence, gravity))
    cdef int32_t rank = count_up_to(indices, index)
    item.integer = index
    if indices.size < INT32_MAX and edits.insert_span(indices, rank, one_element(&item)):
        if edits.give_handle(indices, rank, handle):
            return True
        edits.replace_in_block(indices, rank, 1, no_elements(), &item, NULL)
    close_if_unused(sequence)
    return False


cdef inline void drop_cursor(Sequence* sequence, int gravity, PyObject* handle, PyObject** dead) noexcept:
    cdef Sequence* indices = flushed(cursor_list_of(sequence, gravity))
    cdef Item item
    cdef int32_t rank = edits.index_of_handle(indices, <Handle>handle)
    edits.replace_in_block(indices, rank, 1, no_elements(), &item, dead)
    close_if_unused(sequence)


cdef inline int64_t index_by_rank(CursorList* places, int32_t rank) noexcept:
    return item_at(&places.indices, rank).integer + (places.lazy_shift if rank >= places.rank else 0)


cdef inline int64_t cursor_index(Sequence* sequence, int gravity, PyObject* handle) noexcept:
    cdef CursorList* places = cursor_list_of(sequence, gravity)
    return index_by_rank(places, edits.index_of_handle(&places.indices, <Handle>handle))


cdef inline int64_t cursor_bytes(Sequence* sequence) noexcept:
    cdef CursorList* both = <CursorList*>sequence.cursors
    if both == NULL:
        return 0
    cdef int64_t used = count_bytes(both[LEFT].indices.root) + count_bytes(both[RIGHT].indices.root)
    return 2 * sizeof(CursorList) + used
