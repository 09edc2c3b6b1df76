# Queries on a tree that is being edited: a climb leaves each block in one hop.

from libc.stdint cimport int32_t, int64_t, uint16_t

from herring._core.parents.blocks cimport is_flat
from herring._core.parents.journal cimport parent_in, parent_of
from herring._core.parents.tree cimport FRESH, Block, Tree, first_of, stop_of


cdef inline void rebuild_exits(Tree* tree, int32_t number) noexcept nogil:
    cdef int32_t node, parent, first = first_of(tree, number)
    cdef Block* block = &tree.blocks[number]
    for node in range(first, stop_of(tree, number)):
        parent = parent_in(tree, block, node)
        if parent < first:
            tree.exits[node], tree.steps[node] = parent, 1
        else:
            tree.exits[node], tree.steps[node] = tree.exits[parent], tree.steps[parent] + 1
    block.walked = FRESH


cdef inline int32_t find_exit(Tree* tree, int32_t node) noexcept nogil:
    """Makes the node its block's entry. Walks, until walks have cost as much as new exits do."""
    cdef int32_t number = node >> tree.bits, first = first_of(tree, number), above = node, steps = 0
    cdef Block* block = &tree.blocks[number]
    if block.walked >= (1 << tree.bits) + block.pending:
        rebuild_exits(tree, number)
    if block.walked == FRESH:
        above, steps = tree.exits[node], tree.steps[node]
    elif block.pending:
        while above >= first:
            above, steps = parent_in(tree, block, above), steps + 1
        block.walked += steps
    else:
        while above >= first:
            above, steps = tree.stored[above] - block.shift, steps + 1
        block.walked += steps
    block.is_wholly_pending = False
    block.entry, block.entry_exit, block.entry_steps = node, max(0, above), <uint16_t>steps
    return block.entry_exit


cdef inline int32_t known_exit(Tree* tree, int32_t node) noexcept nogil:
    """The exit if it takes no walk, or else -1."""
    cdef Block* block = &tree.blocks[node >> tree.bits]
    if block.entry == node:
        return block.entry_exit
    cdef int32_t parent = max(0, tree.stored[node] - block.shift)
    return -1 if block.pending or parent >> tree.bits == node >> tree.bits else parent


cdef inline int32_t hop(Tree* tree, int32_t node) noexcept nogil:
    """The first ancestor before the block of `node`, which is not the root."""
    cdef int32_t above = known_exit(tree, node)
    return above if above >= 0 else find_exit(tree, node)


cdef inline int32_t hop_length(Tree* tree, int32_t node) noexcept nogil:
    """The steps in the hop that was just made from `node`."""
    cdef Block* block = &tree.blocks[node >> tree.bits]
    return block.entry_steps if block.entry == node else 1


cdef inline int32_t hop_until(Tree* tree, int32_t node, int32_t last) noexcept nogil:
    """The first ancestor up to `last`, which ends a block."""
    cdef int64_t hops = 0
    cdef Block* block
    while node > last:
        node = hop(tree, node)
        hops += 1
        # Guessing that a trunk goes on in the block before lets the processor run ahead.
        block = &tree.blocks[node >> tree.bits]
        while node > last and block.entry == node:
            node, block = block.entry_exit, block - 1
            hops += 1
    tree.work += hops
    return node


cdef inline int32_t meet_in_block(Tree* tree, int32_t u, int32_t v, int32_t exit_node) noexcept nogil:
    """For two nodes of one block that have the same exit."""
    cdef Block* block = &tree.blocks[u >> tree.bits]
    cdef int32_t steps = 0
    if is_flat(tree, u >> tree.bits):
        return exit_node
    while u != v:
        u, v = max(u, v), min(u, v)
        while u > v:
            u, steps = parent_in(tree, block, u), steps + 1
    tree.work += steps
    return u


cdef inline int32_t climb_to_lca(Tree* tree, int32_t u, int32_t v) noexcept nogil:
    cdef int32_t above_u, above_v, last
    cdef int64_t hops = 0
    while u != v and u and v:
        hops += 1
        u, v = max(u, v), min(u, v)
        last = v | ((1 << tree.bits) - 1)
        if u > last:
            u = hop_until(tree, u, last)
        else:
            above_u, above_v = hop(tree, u), hop(tree, v)
            if above_u == above_v:
                above_u = above_v = meet_in_block(tree, u, v, above_u)
            u, v = above_u, above_v
    tree.work += hops
    return min(u, v)


cdef inline int32_t climb_to_root(Tree* tree, int32_t node) noexcept nogil:
    """The depth."""
    cdef int32_t above, depth = 0
    while node:
        above = hop(tree, node)
        node, depth = above, depth + hop_length(tree, node)
        tree.work += 1
    return depth


cdef inline int32_t climb(Tree* tree, int32_t node, int64_t distance) noexcept nogil:
    """The ancestor at that distance, or -1."""
    cdef int32_t above, steps
    while node and distance > 1:
        above = hop(tree, node)
        steps = hop_length(tree, node)
        tree.work += 1
        if steps > distance:
            break
        node, distance = above, distance - steps
    while node and distance:
        node, distance = parent_of(tree, node), distance - 1
        tree.work += 1
    return -1 if distance else node
