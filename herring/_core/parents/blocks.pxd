# Edits that are done at once, block by block, with a lazy tag for shifts. They ignore the journal.

from libc.stdint cimport INT32_MAX, int32_t

from herring._core.parents.tree cimport (
    ASSIGNMENT,
    SHIFT,
    SIMULTANEOUS_HOIST,
    Block,
    Edit,
    Tree,
    block_count,
    first_of,
    stop_of,
)

cdef enum:
    # Pushing a block's lazy tag is this many times quicker than a hoist's reading through tags for a block.
    PUSHES_PER_HOIST = 8


cdef extern from "kernels.h":
    ctypedef struct Bounds "herring_bounds":
        int32_t low
        int32_t high

    void subtract_clamped "herring_subtract_clamped" (
        int32_t* items, Py_ssize_t count, int32_t by
    ) noexcept nogil
    void widen "herring_widen" (Bounds* bounds, const int32_t* items, Py_ssize_t count) noexcept nogil


cdef inline Bounds bounds_of(const int32_t* items, Py_ssize_t count) noexcept nogil:
    cdef Bounds bounds = Bounds(INT32_MAX, 0)
    widen(&bounds, items, count)
    return bounds


cdef inline int32_t stored_parent(Tree* tree, int32_t node) noexcept nogil:
    """The parent before the journal's edits."""
    return max(0, tree.stored[node] - tree.blocks[node >> tree.bits].shift)


cdef inline bint is_flat(Tree* tree, int32_t number) noexcept nogil:
    """Whether all the block's parents lie before it."""
    return tree.blocks[number].highest - tree.blocks[number].shift < first_of(tree, number)


cdef inline bint is_live(Tree* tree, int32_t number) noexcept nogil:
    """Whether the block may have a parent other than the root."""
    return tree.blocks[number].next_live == number


cdef inline int32_t live_block(Tree* tree, int32_t number) noexcept nogil:
    """The first from `number` on."""
    cdef Block* blocks = tree.blocks
    while blocks[number].next_live != number:
        blocks[number].next_live = blocks[blocks[number].next_live].next_live
        number = blocks[number].next_live
    return number


cdef inline void forget_exits(Block* block) noexcept nogil:
    block.walked = block.entry = 0


cdef inline void measure(Tree* tree, int32_t number) noexcept nogil:
    """Makes a live block's bound exact."""
    cdef Block* block = &tree.blocks[number]
    cdef int32_t first = first_of(tree, number)
    block.highest = bounds_of(tree.stored + first, stop_of(tree, number) - first).high
    if block.highest <= block.shift:
        block.next_live = number + 1


cdef inline void start_using(Tree* tree, int32_t size) noexcept nogil:
    """Follows `allocate_tree`, once `stored` is filled in."""
    cdef int32_t number
    tree.size = size
    for number in range(block_count(tree, size)):
        measure(tree, number)


cdef inline void push_shift(Tree* tree, int32_t number) noexcept nogil:
    """Applies the block's lazy tag to what it stores."""
    cdef Block* block = &tree.blocks[number]
    cdef int32_t first
    if block.shift:
        first = first_of(tree, number)
        subtract_clamped(tree.stored + first, stop_of(tree, number) - first, block.shift)
        block.highest, block.shift = max(0, block.highest - block.shift), 0


cdef inline void push_all_shifts(Tree* tree) noexcept nogil:
    cdef int32_t number
    if tree.has_shifts:
        for number in range(block_count(tree, tree.size)):
            push_shift(tree, number)
        tree.has_shifts = False


cdef inline void make_room_for_parent(Tree* tree, int32_t number, int32_t parent) noexcept nogil:
    """Readies the block for an assignment, the only edit that can raise a parent."""
    cdef Block* block = &tree.blocks[number]
    cdef int32_t earlier = number - 1
    push_shift(tree, number)
    forget_exits(block)
    block.highest, block.is_wholly_pending = max(block.highest, parent), False
    if not is_live(tree, number):
        block.next_live = number
        while earlier >= 0 and not is_live(tree, earlier):
            tree.blocks[earlier].next_live = number
            earlier -= 1


cdef inline void assign(Tree* tree, int32_t node, int32_t parent) noexcept nogil:
    make_room_for_parent(tree, node >> tree.bits, parent)
    tree.stored[node] = parent


cdef inline void shift_part(Tree* tree, int32_t start, int32_t stop, int32_t amount) noexcept nogil:
    if start < stop and is_live(tree, start >> tree.bits):
        subtract_clamped(tree.stored + start, stop - start, amount)
        forget_exits(&tree.blocks[start >> tree.bits])


cdef inline void shift(Tree* tree, int32_t start, int32_t stop, int32_t amount) noexcept nogil:
    cdef int32_t number = start >> tree.bits
    cdef int32_t last = (stop - 1) >> tree.bits
    cdef Block* block
    if start > first_of(tree, number):
        shift_part(tree, start, min(stop, stop_of(tree, number)), amount)
        number += 1
    if number <= last and stop < stop_of(tree, last):
        shift_part(tree, first_of(tree, last), stop, amount)
        last -= 1
    while number <= last:
        block, tree.has_shifts = &tree.blocks[number], True
        while number <= last and amount < block.highest - block.shift:
            block.shift += amount
            forget_exits(block)
            number, block = number + 1, block + 1
        if number <= last:
            block.shift = block.highest
            block.next_live = max(block.next_live, number + 1)
            forget_exits(block)
            number = live_block(tree, number)


cdef inline void look_up(int32_t* items, Py_ssize_t count, int step, const int32_t* table) noexcept nogil:
    """In place, so the items may lie in the table: upward, or with a step of -1, from the last one down."""
    cdef Py_ssize_t index, lane, first = 0 if step > 0 else count - 1
    for index in range(0, count - 3, 4):
        for lane in range(4):
            items[first + (index + lane) * step] = table[items[first + (index + lane) * step]]
    for index in range(count - count % 4, count):
        items[first + index * step] = table[items[first + index * step]]


cdef inline void hoist_in_block(Tree* tree, Edit edit, int32_t number, int step) noexcept nogil:
    cdef int32_t start = max(edit.start, first_of(tree, number)), stop = min(edit.stop, stop_of(tree, number))
    cdef int32_t* stored = tree.stored
    cdef Block* blocks = tree.blocks
    cdef int bits = tree.bits
    cdef int32_t _, node = start if step > 0 else stop - 1
    if tree.has_shifts:
        push_shift(tree, number)
        for _ in range(stop - start):
            stored[node] = max(0, stored[stored[node]] - blocks[stored[node] >> bits].shift)
            node += step
    else:
        look_up(stored + start, stop - start, step, stored)
    forget_exits(&blocks[number])
    if stop - start == stop_of(tree, number) - first_of(tree, number):
        measure(tree, number)


cdef inline void hoist(Tree* tree, Edit edit) noexcept nogil:
    """A simultaneous hoist goes downward, so that each node reads a parent that has not moved yet."""
    cdef int32_t number = live_block(tree, edit.start >> tree.bits), last = (edit.stop - 1) >> tree.bits
    if (last - number) * PUSHES_PER_HOIST > block_count(tree, tree.size):
        push_all_shifts(tree)
    if edit.kind == SIMULTANEOUS_HOIST:
        for number in range(last, number - 1, -1):
            if is_live(tree, number):
                hoist_in_block(tree, edit, number, -1)
        return
    while number <= last:
        hoist_in_block(tree, edit, number, 1)
        number = live_block(tree, number + 1)


cdef inline void apply_at_once(Tree* tree, Edit edit) noexcept nogil:
    """Its range must not be empty."""
    if edit.kind == ASSIGNMENT:
        assign(tree, edit.start, edit.operand)
    elif edit.kind == SHIFT:
        shift(tree, edit.start, edit.stop, edit.operand)
    else:
        hoist(tree, edit)
