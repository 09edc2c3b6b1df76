# Queries on a tree that is being edited: a climb leaves each block in one hop.

from libc.stdint cimport int32_t, int64_t

from herring._core.parents.blocks cimport FRESH, Block, Tree, first_of, settle, stop_of
from herring._core.parents.debts cimport owed_parent, parent_of


cdef inline void rebuild_exits(Tree* tree, int32_t number) noexcept:
    cdef int32_t node, parent, first = first_of(tree, number)
    settle(tree, number)
    for node in range(first, stop_of(tree, number)):
        parent = tree.stored[node]
        if parent < first:
            tree.exits[node], tree.steps[node] = parent, 1
        else:
            tree.exits[node], tree.steps[node] = tree.exits[parent], tree.steps[parent] + 1
    tree.blocks[number].rent = FRESH


cdef inline void find_exit(Tree* tree, int32_t node) noexcept:
    """Makes the node its block's entry. Walks, until walks have cost as much as new exits do."""
    cdef int32_t number = node >> tree.bits, first = first_of(tree, number), steps = 0
    cdef Block* block = &tree.blocks[number]
    block.entry = node
    if block.rent >= 1 << tree.bits:
        rebuild_exits(tree, number)
    if block.rent == FRESH:
        block.entry_exit, block.entry_steps = tree.exits[node], tree.steps[node]
        return
    while node >= first:
        node = tree.stored[node] - block.shift
        steps += 1
    block.entry_exit, block.entry_steps = max(0, node), steps
    block.rent += steps


cdef inline int32_t hop(Tree* tree, int32_t node, int32_t* steps) noexcept:
    """The first ancestor before the block of `node`, which is not the root."""
    cdef Block* block = &tree.blocks[node >> tree.bits]
    cdef int32_t parent
    if block.entry != node:
        steps[0] = 1
        if block.owed:
            return owed_parent(tree, node)
        parent = max(0, tree.stored[node] - block.shift)
        if parent >> tree.bits != node >> tree.bits:
            return parent
        find_exit(tree, node)
    steps[0] = block.entry_steps
    return block.entry_exit


cdef inline int32_t hop_until(Tree* tree, int32_t node, int32_t last) noexcept:
    """The first ancestor up to `last`, which ends a block."""
    cdef int32_t steps
    cdef int64_t hops = 0
    cdef Block* block
    while node > last:
        node = hop(tree, node, &steps)
        hops += 1
        # Guessing that a trunk goes on in the block before lets the processor run ahead.
        block = &tree.blocks[node >> tree.bits]
        while node > last and block.entry == node:
            node, block = block.entry_exit, block - 1
            hops += 1
    tree.work += hops
    return node


cdef inline int32_t meet_in_block(Tree* tree, int32_t u, int32_t v, int32_t exit_node) noexcept:
    """For two nodes of one block that have the same exit."""
    if tree.blocks[u >> tree.bits].owed:
        return exit_node
    cdef int32_t shift = tree.blocks[u >> tree.bits].shift, steps = 0
    while u != v:
        u, v = max(u, v), min(u, v)
        while u > v:
            u, steps = max(0, tree.stored[u] - shift), steps + 1
    tree.work += steps
    return u


cdef inline int32_t climb_to_lca(Tree* tree, int32_t u, int32_t v) noexcept:
    cdef int32_t above_u, above_v, steps, last
    cdef int64_t hops = 0
    while u != v and u and v:
        hops += 1
        u, v = max(u, v), min(u, v)
        last = v | ((1 << tree.bits) - 1)
        if u > last:
            u = hop_until(tree, u, last)
        else:
            above_u, above_v = hop(tree, u, &steps), hop(tree, v, &steps)
            if above_u == above_v:
                above_u = above_v = meet_in_block(tree, u, v, above_u)
            u, v = above_u, above_v
    tree.work += hops
    return min(u, v)


cdef inline int32_t climb_to_root(Tree* tree, int32_t node) noexcept:
    """The depth."""
    cdef int32_t steps, depth = 0
    while node:
        node = hop(tree, node, &steps)
        depth += steps
        tree.work += 1
    return depth


cdef inline int32_t climb(Tree* tree, int32_t node, int64_t distance) noexcept:
    """The ancestor at that distance, or -1."""
    cdef int32_t above, steps
    while node and distance > 1:
        above = hop(tree, node, &steps)
        tree.work += 1
        if steps > distance:
            break
        node, distance = above, distance - steps
    while node and distance:
        node, distance = parent_of(tree, node), distance - 1
        tree.work += 1
    return -1 if distance else node
