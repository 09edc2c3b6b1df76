# Sums, extremes, additions and fills over ranges of integers. None changes the tree's shape.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.portable cimport prefetch
from herring._core.sequence.kinds.integers cimport (
    IntegerNode,
    Summary,
    Tag,
    add_copies,
    apply_block_tag,
    empty_summary,
    fold,
    summarise,
    tag_block,
    tag_items,
    tag_subtree,
)
from herring._core.sequence.node cimport BLOCK_STALE, STALE, Node, slot_of
from herring._core.sequence.tree cimport common_node, locate, push


cdef inline int64_t* integers_at(Node* node, int32_t offset, int32_t count) noexcept:
    apply_block_tag(node)
    return <int64_t*>(node.items + slot_of(node, offset, count))


cdef inline Summary* block_summary(Node* node) noexcept:
    if node.flags & BLOCK_STALE:
        summarise(&(<IntegerNode*>node).block, integers_at(node, 0, node.count), node.count)
        node.flags &= ~BLOCK_STALE
    return &(<IntegerNode*>node).block


cdef inline Summary* subtree_summary(Node* node) noexcept:
    cdef Summary* summary = &(<IntegerNode*>node).subtree
    cdef int side
    if node.flags & STALE:
        push(node)
        summary[0] = block_summary(node)[0]
        for side in range(2):
            if node.children[side] != NULL:
                fold(summary, subtree_summary(node.children[side]))
        node.flags &= ~STALE
    return summary


cdef struct Stretch:
    int64_t* items
    int32_t count


cdef inline Stretch stretch_of(Node* node, int32_t offset, int32_t count) noexcept:
    """Asks for the items now, so that they arrive while the tree is climbed."""
    cdef Stretch stretch = Stretch(integers_at(node, offset, count), count)
    cdef int32_t index
    for index in range(0, count, 8):
        prefetch(stretch.items + index)
    return stretch


cdef inline void fold_stretch(Summary* total, Stretch stretch) noexcept:
    cdef Summary part
    summarise(&part, stretch.items, stretch.count)
    fold(total, &part)


cdef inline void fold_inner_side(Summary* total, Node* node, int side, Node* top) noexcept:
    """Folds in what lies between a node's block and that of `top`, which is on that side of it."""
    if node == top:
        return
    if node.children[side] != NULL:
        fold(total, subtree_summary(node.children[side]))
    while node.parent != top:
        if node.parent.children[side] != node:
            fold(total, block_summary(node.parent))
            if node.parent.children[side] != NULL:
                fold(total, subtree_summary(node.parent.children[side]))
        node = node.parent


cdef inline Summary range_summary(Node* top, int32_t start, int32_t stop) noexcept:
    cdef Summary total = empty_summary()
    cdef int32_t offset = 0, last_offset = 0
    if start == stop:
        return total
    if stop - start == top.size:
        return subtree_summary(top)[0]
    top = common_node(top, &start, &stop)
    cdef Node* first = locate(top, start, &offset)
    cdef Stretch head = stretch_of(first, offset, min(first.count - offset, stop - start))
    cdef Node* last = locate(top, stop - 1, &last_offset)
    if first != last:
        tail = stretch_of(last, 0, last_offset + 1)
        fold_inner_side(&total, first, 1, top)
        fold_inner_side(&total, last, 0, top)
        if first != top and last != top:
            fold(&total, block_summary(top))
        fold_stretch(&total, tail)
    fold_stretch(&total, head)
    return total


cdef inline void tag_range(Node* node, int32_t start, int32_t stop, Tag tag) noexcept:
    if start >= stop:
        return
    if stop - start == node.size:
        tag_subtree(node, tag)
        return
    push(node)
    node.flags |= STALE
    cdef int32_t after = node.before + node.count
    cdef int32_t first = max(start, node.before), count = min(stop, after) - first
    tag_range(node.children[0], start, min(stop, node.before), tag)
    if count == node.count:
        tag_block(node, tag)
    elif count > 0:
        tag_items(integers_at(node, first - node.before, count), count, tag)
        node.flags |= BLOCK_STALE
    tag_range(node.children[1], max(0, start - after), stop - after, tag)


cdef inline bint spend(Summary* budget, Summary* cost) noexcept:
    """Takes one sum from the other, if it is no larger."""
    if cost.high > budget.high or (cost.high == budget.high and cost.low > budget.low):
        return False
    budget.high -= cost.high
    add_copies(budget, cost.low, -1)
    return True


cdef inline int32_t longest_prefix(Node* node, Summary budget) noexcept:
    """The most elements whose sum is within the budget's. None may be negative."""
    cdef int32_t offset, length = 0
    while node != NULL:
        push(node)
        if node.before and not spend(&budget, subtree_summary(node.children[0])):
            node = node.children[0]
        elif spend(&budget, block_summary(node)):
            length += node.before + node.count
            node = node.children[1]
        else:
            for offset in range(node.count):
                add_copies(&budget, integers_at(node, offset, 1)[0], -1)
                if budget.high < 0:
                    return length + node.before + offset
    return length
