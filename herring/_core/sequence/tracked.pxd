# A sequence inside another family's structure, which keeps track of the block that holds each element.
#
# Its elements hold no references, and no range of it is reversed. The owner locks it, and checks the indices.
# An edit succeeds, or raises MemoryError and changes nothing. Other families cimport the types from here too.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, Item, new_array, new_integers
from herring._core.base.memory cimport require
from herring._core.sequence cimport edits
from herring._core.sequence.blocks cimport notify_arrival
from herring._core.sequence.edits cimport Sequence, element_at, open_sequence, point_at  # no-cython-lint
from herring._core.sequence.elements cimport no_elements, room_for
from herring._core.sequence.kind cimport Arrive, Combine, Kind, Summarise, plain_kind, set_nothing
from herring._core.sequence.node cimport Node, Span, part_of, slots
from herring._core.sequence.node cimport column_of  # no-cython-lint
from herring._core.sequence.tree_search cimport Scan, Search, Skip, search_range
from herring._core.sequence.shared cimport register_kind
from herring._core.sequence.summaries cimport range_summary, subtree_summary
from herring._core.sequence.tree cimport climb_from, mark_stale
from herring._core.sequence.traversals cimport copy_range, count_bytes, free_tree

cdef enum:
    # Cutting out a piece and linking it in again costs about as much as copying this many elements.
    CUT_PRICE = 32
    # Finding an element scans its block, and each that moves is announced. A forest's sums allow no more.
    TRACKED_BLOCK_LIMIT = 64


cdef inline Kind* tracked_kind(
    int columns, const void* nothing, size_t size, Summarise summarise, Combine combine, Arrive arrive
) except NULL:
    cdef Kind kind = plain_kind()
    set_nothing(&kind, nothing, size)
    kind.columns, kind.usual_block_limit = columns, TRACKED_BLOCK_LIMIT
    kind.summarise, kind.combine, kind.arrive = summarise, combine, arrive
    return register_kind(kind)


cdef inline void close_sequence(Sequence* sequence) noexcept:
    free_tree(sequence.root, False)


cdef inline void note_moved(Sequence* sequence) noexcept:
    """Follows copying a sequence to another address."""
    edits.set_root(sequence, sequence.root)


cdef inline int64_t sequence_bytes(Sequence* sequence) noexcept:
    return count_bytes(sequence.root)


cdef inline int32_t length_of(Sequence* sequence) noexcept nogil:
    return sequence.size


cdef inline int32_t count_of(Span span) noexcept nogil:
    return span.count


cdef inline Span span_over(Item* columns, int32_t count) noexcept nogil:
    return Span(columns, count, count)


cdef inline Node* block_at(Sequence* sequence, int32_t index) noexcept nogil:
    point_at(sequence, index)
    return sequence.finger


cdef inline Span elements_of(Node* block) noexcept nogil:
    return slots(block, block.head, block.count)


cdef inline Span elements_from(Sequence* sequence, int32_t start, int32_t stop) noexcept nogil:
    """As many of that range as lie in its first block."""
    cdef int32_t offset = point_at(sequence, start)
    return part_of(elements_of(sequence.finger), offset, min(stop - start, sequence.finger.count - offset))


cdef inline Span find_element(Node* block, int64_t first_column) noexcept nogil:
    """For an element that is there."""
    cdef int32_t slot = block.head
    while block.items[slot].integer != first_column:
        slot += 1
    return slots(block, slot, 1)


cdef inline int32_t index_of_element(Node* block, Span element) noexcept nogil:
    cdef int32_t index = 0
    climb_from(block, <int32_t>(element.items - block.items) - block.head, &index)
    return index


cdef inline void note_rewritten(Node* block) noexcept:
    mark_stale(block)


cdef inline Kind view_of(Kind* kind, Summarise summarise, Combine combine) noexcept:
    """For reads that need only some fields of a summary, which are all that those two work out."""
    cdef Kind view = kind[0]
    view.summarise, view.combine, view.viewed = summarise, combine, kind
    return view


cdef inline void refresh_summaries(Sequence* sequence) noexcept nogil:
    subtree_summary(sequence.kind, sequence.root)


cdef inline void summarise_range(
    Sequence* sequence, Kind* view, int32_t start, int32_t stop, void* summary
) noexcept nogil:
    range_summary(view, sequence.root, start, stop, summary)


cdef inline int32_t search_before(
    Sequence* sequence, int32_t stop, void* state, Skip skip, Scan scan, int side
) noexcept nogil:
    cdef Search search = Search(state, skip, scan, side)
    return search_range(sequence.root, 0, stop, &search)


cdef inline int insert_elements(Sequence* sequence, int32_t index, Span added) except -1:
    return require(added.count == 0 or edits.insert_span(sequence, index, added))


cdef inline void copy_elements(Sequence* sequence, int32_t start, Span target) noexcept:
    copy_range(sequence.root, start, start + target.count, target)


cdef inline void remove_one(Sequence* sequence, int32_t index) noexcept:
    cdef Item removed
    edits.replace_in_block(sequence, index, 1, no_elements(), &removed, NULL)


cdef inline int remove_range(Sequence* sequence, int32_t start, int32_t stop) except -1:
    cdef Node* piece = NULL
    require(edits.exchange(sequence, start, stop, &piece))
    free_tree(piece, False)
    return 0


cdef inline int move_range(Sequence* sequence, int32_t start, int32_t stop, int32_t index) except -1:
    """To an index that is not inside it."""
    if index <= start:
        return require(edits.swap_ranges(sequence, index, start, stop))
    return require(edits.swap_ranges(sequence, start, stop, index))


cdef inline int rearrange(Sequence* sequence, const int32_t* cuts, Array order) except -1:
    """Puts pieces in a new order. Piece i lies between cuts i and i + 1."""
    if cuts[order.count] - cuts[0] < CUT_PRICE * order.count:
        return rearrange_by_copying(sequence, cuts, order)
    cdef Array room = new_array(2 * (order.count + 2), sizeof(Node*))
    cdef Node** parts = <Node**>room.items
    cdef Node** arranged = parts + order.count + 2
    cdef int64_t index
    require(edits.take_apart(sequence, cuts, <int>order.count + 1, parts))
    arranged[0], arranged[order.count + 1] = parts[0], parts[order.count + 1]
    for index in range(order.count):
        arranged[index + 1] = parts[order.items[index] + 1]
    edits.assemble(sequence, arranged, <int>order.count + 2)
    return 0


cdef inline int rearrange_by_copying(Sequence* sequence, const int32_t* cuts, Array order) except -1:
    """For pieces so small that a block for each would take far more memory than the sequence."""
    cdef Array columns = new_integers(0)
    cdef Span arranged = room_for(sequence.kind, columns, cuts[order.count] - cuts[0])
    cdef int32_t start, stop, done = 0
    cdef int64_t index
    cdef Node* old = NULL
    for index in range(order.count):
        start, stop = cuts[order.items[index]], cuts[order.items[index] + 1]
        copy_range(sequence.root, start, stop, part_of(arranged, done, stop - start))
        done += stop - start
    had_memory = edits.replace_range(sequence, cuts[0], cuts[order.count], arranged, &old, NULL)
    free_tree(old, False)
    # For a while there were two of each element, and either may have been the last to be announced.
    for start in range(cuts[0], cuts[order.count]):
        offset = point_at(sequence, start)
        notify_arrival(sequence.finger, sequence.finger.head + offset, 1)
    return require(had_memory)
