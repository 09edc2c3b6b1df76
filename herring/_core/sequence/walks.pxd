# What visits a whole tree, or a whole range of one.

from cpython.object cimport PyObject, visitproc
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.batch cimport let_go
from herring._core.sequence.blocks cimport copy_items, free_node, kill_handles, new_node, node_bytes
from herring._core.sequence.kinds.integers cimport apply_block_tag
from herring._core.sequence.node cimport BACKWARD, Node, slot_of
from herring._core.sequence.shared cimport settings
from herring._core.sequence.tree cimport link_trees, push


cdef inline Node* build(int kind, const Item* items, int64_t count) noexcept:
    """A tree of at least one item, or NULL. It does not retain them."""
    # Blocks start with room to spare, or the first insertion into each would halve it.
    cdef int64_t blocks = (count - 1) // (settings.block_limit - settings.block_limit // 8) + 1
    cdef int64_t block, start, stop
    cdef Node* root = NULL
    cdef Node* node
    for block in range(blocks):
        start, stop = count * block // blocks, count * (block + 1) // blocks
        node = new_node(kind, <int32_t>min(<int64_t>settings.block_limit, (stop - start) * 8 // 7 + 1))
        if node == NULL:
            free_tree(root, False)
            return NULL
        node.size = node.count = stop - start
        node.head = (node.capacity - node.count) // 2
        copy_items(node.items + node.head, items + start, node.count, False)
        root = link_trees(root, node)
    return root


cdef inline void free_tree(Node* node, bint owns_items) noexcept:
    """For a tree without live handles that nothing can reach. With `owns_items` it can run any code."""
    if node != NULL:
        free_tree(node.children[0], owns_items)
        if owns_items:
            let_go(node.kind, node.items + node.head, node.count)
        free_tree(node.children[1], owns_items)
        free_node(node)


cdef inline void kill_all_handles(Node* node) noexcept:
    if node != NULL:
        kill_handles(node, node.head, node.count)
        kill_all_handles(node.children[0])
        kill_all_handles(node.children[1])


cdef inline int64_t count_handles(Node* node) noexcept:
    if node == NULL:
        return 0
    return node.held + count_handles(node.children[0]) + count_handles(node.children[1])


cdef inline int64_t count_bytes(Node* node) noexcept:
    if node == NULL:
        return 0
    cdef int64_t slot_bytes = sizeof(Item) + (0 if node.handles == NULL else sizeof(PyObject*))
    cdef int64_t own = node_bytes(node.kind) + node.capacity * slot_bytes
    return own + count_bytes(node.children[0]) + count_bytes(node.children[1])


cdef inline void copy_range(Node* node, int32_t start, int32_t stop, Item* target) noexcept:
    """Copies the subtree's elements start..stop, which are not retained."""
    if start >= stop:
        return
    push(node)
    cdef int32_t after = node.before + node.count
    cdef int32_t first = max(start, node.before), count = min(stop, after) - first
    copy_range(node.children[0], start, min(stop, node.before), target)
    if count > 0:
        apply_block_tag(node)
        copy_items(
            target + (first - start),
            node.items + slot_of(node, first - node.before, count),
            count,
            node.flags & BACKWARD,
        )
    if stop > after:
        copy_range(node.children[1], max(0, start - after), stop - after, target + max(0, after - start))


cdef inline int visit_references(Node* node, visitproc visit, void* argument) noexcept:
    cdef int32_t slot
    cdef int status
    while node != NULL:
        for slot in range(node.head, node.head + node.count):
            status = visit(node.items[slot].reference, argument)
            if status:
                return status
        status = visit_references(node.children[0], visit, argument)
        if status:
            return status
        node = node.children[1]
    return 0
