# cython: cdivision=True, freethreading_compatible=True
"""A kind from outside the treaps' folder, which uses what theirs do not: order and arrival.

An element is a step up or down, with its own number beside it. The summary is the net rise, and the lowest
and highest points on the way.
"""

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.edits cimport (
    Sequence,
    insert_span,
    open_sequence,
    replace_in_block,
    swap_ranges,
)
from herring._core.sequence.elements cimport no_elements, one_element
from herring._core.sequence.kind cimport Kind, plain_kind, set_nothing
from herring._core.sequence.node cimport Node, Span, column_of, offset_of, slots
from herring._core.sequence.tree_search cimport Search, search_range
from herring._core.sequence.shared cimport register_kind
from herring._core.sequence.summaries cimport range_summary
from herring._core.sequence.tree cimport climb_from
from herring._core.sequence.traversals cimport free_tree


cdef struct Profile:
    int64_t rise
    int64_t lowest
    int64_t highest


cdef struct Walk:
    int64_t height
    int64_t goal
    bint is_from_end


cdef Node* leaf_pointers[10_000]


cdef void summarise(void* summary, Span span) noexcept nogil:
    cdef Profile profile = Profile(0, 0, 0)
    cdef int32_t index
    for index in range(span.count):
        profile.rise += span.items[index].integer
        profile.lowest = min(profile.lowest, profile.rise)
        profile.highest = max(profile.highest, profile.rise)
    (<Profile*>summary)[0] = profile


cdef void combine(void* total, const void* first, const void* second) noexcept nogil:
    cdef Profile one = (<Profile*>first)[0], other = (<Profile*>second)[0]
    (<Profile*>total)[0] = Profile(
        one.rise + other.rise,
        min(one.lowest, one.rise + other.lowest),
        max(one.highest, one.rise + other.highest),
    )


cdef void arrive(Node* node, Span span) noexcept:
    cdef int32_t index
    for index in range(span.count):
        leaf_pointers[column_of(span, 1)[index].integer] = node


cdef bint skip(void* state, const void* summary) noexcept nogil:
    cdef Walk* walk = <Walk*>state
    cdef Profile profile = (<Profile*>summary)[0]
    if walk.is_from_end:
        profile.lowest = profile.rise - profile.highest
    if walk.height + profile.lowest <= walk.goal:
        return False
    walk.height += profile.rise
    return True


cdef int32_t scan(void* state, Span span, bint is_backward) noexcept nogil:
    cdef Walk* walk = <Walk*>state
    cdef int32_t passed
    for passed in range(span.count):
        walk.height += span.items[span.count - 1 - passed if is_backward else passed].integer
        if walk.height <= walk.goal:
            return passed
    return span.count


cdef Kind* bracket_kind() except NULL:
    cdef Kind kind = plain_kind()
    cdef Profile nothing = Profile(0, 0, 0)
    set_nothing(&kind, &nothing, sizeof(nothing))
    kind.columns, kind.usual_block_limit = 2, 24
    kind.summarise, kind.combine, kind.arrive = summarise, combine, arrive
    return register_kind(kind)


cdef Kind* BRACKETS = bracket_kind()


cdef class Brackets:
    cdef Sequence sequence

    def __cinit__(self):
        open_sequence(&self.sequence, BRACKETS)

    def __dealloc__(self):
        free_tree(self.sequence.root, False)

    def insert(self, int32_t index, int64_t step, int64_t number):
        cdef Item row[2]
        row[0].integer, row[1].integer = step, number
        return insert_span(&self.sequence, index, one_element(row))

    def delete(self, int32_t index):
        cdef Item removed
        return replace_in_block(&self.sequence, index, 1, no_elements(), &removed, NULL)

    def swap(self, int32_t start, int32_t middle, int32_t stop):
        return swap_ranges(&self.sequence, start, middle, stop)

    def profile(self, int32_t start, int32_t stop):
        cdef Profile profile
        range_summary(BRACKETS, self.sequence.root, start, stop, &profile)
        return profile.rise, profile.lowest, profile.highest

    def descend(self, int32_t start, int32_t stop, int64_t depth, bint is_from_end):
        """Where the steps, from one end of a range, first add up to -depth."""
        cdef Walk walk = Walk(0, -depth, is_from_end)
        cdef Search search = Search(&walk, skip, scan, is_from_end)
        return search_range(self.sequence.root, start, stop, &search)

    def index(self, int64_t number):
        cdef Node* node = leaf_pointers[number]
        cdef int32_t slot, index = -1
        for slot in range(node.head, node.head + node.count):
            if column_of(slots(node, slot, 1), 1).integer == number:
                climb_from(node, offset_of(node, slot), &index)
        return index
