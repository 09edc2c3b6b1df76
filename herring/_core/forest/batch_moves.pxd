# Moving many subtrees at once, by cutting the tour into pieces and putting those in a new order.
#
# Each row makes three *cuts*: where its subtree starts, where it ends, and where it is to go. Piece i follows
# cut i. The new tour leaves the old at one of a row's cuts and goes on from another, so a subtree that would
# hang below itself is never reached.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.gil cimport checkpoint
from herring._core.base.sorting cimport SortKey, radix_sort, sort_key, sort_key_at
from herring._core.forest.batch_queries cimport positions_of
from herring._core.forest.queries cimport ForestQueries
from herring._core.forest.tour cimport CLOSING, NO_NODE, OPENING
from herring._core.sequence.tracked cimport length_of, rearrange


cdef enum:
    # In the order that they take at one position. The tour leaves at each, and goes on from the next.
    END = 0
    DESTINATION = 1
    START = 2
    CUTS = 3


cdef struct Refusal:
    # Or -1 if there is none.
    int64_t row
    # For a repeated id, its first row. For a cycle, -1.
    int64_t earlier


cdef inline int64_t name_of(Array cuts, int64_t index) noexcept:
    """CUTS times its row, plus which of the three it is."""
    return sort_key_at(cuts, index).words[1]


cdef inline Array sorted_cuts(ForestQueries forest, Array nodes, Array parents):
    cdef Array cuts = new_array(CUTS * nodes.count, sizeof(SortKey))
    cdef int64_t positions[CUTS]
    cdef int64_t row, which, last = length_of(&forest.tour.brackets)
    cdef Array starts = positions_of(forest, nodes, OPENING), ends = positions_of(forest, nodes, CLOSING)
    cdef Array destinations = positions_of(forest, parents, CLOSING)
    for row in range(nodes.count):
        node, parent = nodes.items[row], parents.items[row]
        is_root = parent < 0 or parent == node
        positions[START] = starts.items[row]
        positions[END] = ends.items[row] + 1
        positions[DESTINATION] = last if is_root else destinations.items[row]
        for which in range(CUTS):
            name = CUTS * row + which
            sort_key_at(cuts, name)[0] = sort_key(CUTS * positions[which] + which, name)
        checkpoint(row)
    radix_sort(cuts)
    return cuts


cdef inline Refusal first_repeat(Array cuts) noexcept:
    cdef Refusal refusal = Refusal(-1, -1)
    cdef int64_t index
    for index in range(1, cuts.count):
        row, is_start = name_of(cuts, index) // CUTS, name_of(cuts, index) % CUTS == START
        if is_start and sort_key_at(cuts, index).words[0] == sort_key_at(cuts, index - 1).words[0]:
            if refusal.row < 0 or row < refusal.row:
                refusal = Refusal(row, name_of(cuts, index - 1) // CUTS)
    return refusal


cdef inline Array new_order(Array cuts):
    """Of the pieces that are reached."""
    cdef Array places = new_integers(cuts.count), order = new_integers(0)
    cdef int64_t index
    for index in range(cuts.count):
        places.items[name_of(cuts, index)] = index
        checkpoint(index)
    index = 0
    while True:
        name = name_of(cuts, index)
        index = places.items[name - name % CUTS + (name + 1) % CUTS]
        if index == cuts.count - 1:
            return order
        append_integer(order, index)
        index += 1
        checkpoint(order.count)


cdef inline int64_t row_on_a_cycle(Array cuts, Array order) except -1:
    """Each row hangs below the moved subtree that holds its destination. One not reached leads to a cycle."""
    cdef Array hosts = new_integers(cuts.count // CUTS), open_rows = new_integers(0)
    cdef int64_t index, row = 0
    for index in range(cuts.count):
        row, which = name_of(cuts, index) // CUTS, name_of(cuts, index) % CUTS
        if which == START:
            append_integer(open_rows, row)
        elif which == END:
            open_rows.count -= 1
        else:
            hosts.items[row] = open_rows.items[open_rows.count - 1] if open_rows.count else NO_NODE
    for index in order.items[:order.count]:
        if name_of(cuts, index) % CUTS == START:
            hosts.items[name_of(cuts, index) // CUTS] = NO_NODE
    row = 0
    while hosts.items[row] == NO_NODE:
        row += 1
    while hosts.items[row] != NO_NODE:
        index, row = row, hosts.items[row]
        hosts.items[index] = NO_NODE
    return row


cdef inline Refusal move_all(ForestQueries forest, Array nodes, Array parents) except *:
    """For at least one row. A root's parent is negative, or itself. If it refuses, nothing moves."""
    cdef Array cuts = sorted_cuts(forest, nodes, parents)
    cdef Refusal refusal = first_repeat(cuts)
    cdef int64_t index
    if refusal.row >= 0:
        return refusal
    cdef Array order = new_order(cuts)
    if order.count < cuts.count - 1:
        return Refusal(row_on_a_cycle(cuts, order), -1)
    cdef Array positions = new_array(cuts.count, sizeof(int32_t))
    for index in range(cuts.count):
        (<int32_t*>positions.items)[index] = <int32_t>(sort_key_at(cuts, index).words[0] // CUTS)
    rearrange(&forest.tour.brackets, <int32_t*>positions.items, order)
    return refusal
