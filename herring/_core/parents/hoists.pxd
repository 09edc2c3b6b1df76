# Hoisting a range: blocks whose parents all lie before it only count the hoist; the rest do it now.

from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.parents cimport blocks, debts
from herring._core.parents.blocks cimport Block, Tree, first_of, stop_of


cdef struct Hoist:
    int32_t start
    int32_t stop
    bint simultaneous
    # The blocks that the range covers.
    int32_t first_whole
    int32_t last_whole


cdef struct Window:
    # A range of nodes that holds the parents of this many blocks.
    int32_t low
    int32_t high
    int32_t blocks


cdef inline void stretch(Window* window, Block* block) noexcept:
    window.low = min(window.low, max(0, block.bounds.low - block.shift))
    window.high = max(window.high, block.bounds.high - block.shift)
    window.blocks += 1


cdef inline bint is_whole(Hoist* hoist, int32_t number) noexcept:
    return hoist.first_whole <= number <= hoist.last_whole


cdef inline int32_t pace_over(Tree* tree, Window window) noexcept:
    """One step from any node of the window goes back at most this far."""
    cdef int32_t number, pace = 0
    for number in range(window.low >> tree.bits, (window.high >> tree.bits) + 1):
        pace = max(pace, blocks.true_stride(&tree.blocks[number]))
    return pace


cdef inline void hoist_now(Tree* tree, Hoist* hoist, int32_t number, bint is_plain) noexcept:
    """`is_plain` promises that the block is whole, and that the parents' blocks have no shift and no debt."""
    cdef int32_t node
    cdef int32_t start = max(hoist.start, first_of(tree, number))
    cdef int32_t stop = min(hoist.stop, stop_of(tree, number))
    cdef Block* block = &tree.blocks[number]
    blocks.settle(tree, number)
    if is_plain and block.bounds.high < start:
        blocks.lift_block(tree, number)
        return
    if is_plain and hoist.simultaneous:
        debts.look_up_descending(tree.stored + start, stop - start, tree.stored, 0)
    elif is_plain:
        debts.look_up(tree.stored + start, stop - start, tree.stored, 0)
    elif hoist.simultaneous:
        for node in range(stop - 1, start - 1, -1):
            tree.stored[node] = debts.parent_of(tree, tree.stored[node])
    else:
        for node in range(start, stop):
            tree.stored[node] = debts.parent_of(tree, tree.stored[node])
    if is_whole(hoist, number):
        blocks.measure(tree, number)
    elif not block.owed:
        blocks.widen(&block.bounds, tree.stored, start, stop)
        blocks.forget_exits(block)


cdef inline bint make_plain(Tree* tree, Window window) noexcept:
    """Pays and settles over the window, if enough blocks read from it to make that worth while."""
    cdef int32_t number, most = 0
    cdef int64_t debtors = 0
    if window.blocks == 0:
        return False
    if tree.debtors:
        for number in range(window.low >> tree.bits, (window.high >> tree.bits) + 1):
            debtors += tree.blocks[number].owed != 0
            most = max(most, tree.blocks[number].owed)
        if debtors > 2 * <int64_t>window.blocks * most:
            return False
        debts.pay_within(tree, window.low, window.high)
    return debts.settle_window(tree, window.low, window.high, window.blocks)


cdef inline void hoist_eagerly(Tree* tree, Hoist* hoist, Window window, int32_t count) noexcept:
    """The blocks are the first `count` of the agenda, ascending."""
    cdef bint is_plain = make_plain(tree, window)
    cdef int32_t index, number
    for index in range(count):
        number = tree.agenda[count - 1 - index if hoist.simultaneous else index]
        hoist_now(tree, hoist, number, is_plain and is_whole(hoist, number))


cdef inline void defer(Tree* tree, Hoist* hoist, Window window, const int32_t* numbers) noexcept:
    """Adds to the debts. Hoists commute, so a partly covered block does its part now and keeps owing."""
    cdef int32_t index, most = 0
    cdef Block* block
    if window.blocks == 0:
        return
    debts.pay_within(tree, window.low, window.high)
    cdef int32_t pace = pace_over(tree, window)
    if not tree.debtors:
        tree.debt_low, tree.debt_high = INT32_MAX, 0
    tree.debt_low = min(tree.debt_low, max(0, window.low - pace))
    tree.debt_high = max(tree.debt_high, window.high)
    for index in range(window.blocks):
        block = &tree.blocks[numbers[index]]
        if not is_whole(hoist, numbers[index]):
            hoist_now(tree, hoist, numbers[index], False)
        else:
            if not block.owed:
                blocks.settle(tree, numbers[index])
                blocks.forget_exits(block)
                tree.debtors += 1
            block.owed += 1
            most = max(most, block.owed)
        block.bounds.low = max(0, block.bounds.low - pace)
    if most >> tree.bits:  # this cap keeps the climb for one read within O(sqrt n)
        debts.pay_within(tree, hoist.start, hoist.stop - 1)


cdef inline void hoist_blocks(Tree* tree, int32_t start, int32_t stop, bint simultaneous) noexcept:
    """Hoists a range that is not empty."""
    cdef int32_t first = start >> tree.bits, last = (stop - 1) >> tree.bits
    cdef bint cuts_first = start > first_of(tree, first), cuts_last = stop < stop_of(tree, last)
    cdef Hoist hoist = Hoist(start, stop, simultaneous, first + cuts_first, last - cuts_last)
    debts.pay_dependants(tree, start, stop - 1)

    # Eager blocks fill the agenda from its front, and waiting ones from its back.
    cdef Window waiting = Window(INT32_MAX, 0, 0), eager = Window(INT32_MAX, 0, 0)
    cdef int32_t count = 0, number = blocks.live_block(tree, first)
    cdef Block* block
    while number <= last:
        block = &tree.blocks[number]
        if block.owed or (block.bounds.high - block.shift < start and is_whole(&hoist, number)):
            tree.agenda[last - waiting.blocks] = number
            stretch(&waiting, block)
        else:
            tree.agenda[count] = number
            count += 1
            if is_whole(&hoist, number):
                stretch(&eager, block)
        number = blocks.live_block(tree, number + 1)

    # Waiting blocks depend on no node of the range. The others must see them before or after.
    if simultaneous:
        hoist_eagerly(tree, &hoist, eager, count)
    defer(tree, &hoist, waiting, tree.agenda + last + 1 - waiting.blocks)
    if not simultaneous:
        hoist_eagerly(tree, &hoist, eager, count)
