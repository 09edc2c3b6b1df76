# What visits a whole tree, or a whole range of one.

from cpython.object cimport PyObject, visitproc
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Item
from herring._core.sequence.blocks cimport copy_span, fill_slots, free_node, kill_handles, new_node
from herring._core.sequence.elements cimport release_items
from herring._core.sequence.kind cimport Kind, Tag
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, STALE, Node, Span, column_of, part_of, slots
from herring._core.sequence.shared cimport kind_of
from herring._core.sequence.tree cimport link_trees, add_lazy_tag, push, span_of, tag_subtree


cdef inline Node* build(Kind* kind, Span elements) noexcept:
    """A tree of at least one element, or NULL. It does not retain their references."""
    # Blocks start with room to spare, or the first insertion into each would halve it.
    cdef int64_t count = elements.count
    cdef int64_t blocks = (count - 1) // (kind.block_limit - kind.block_limit // 8) + 1
    cdef int64_t block, start, stop
    cdef Node* root = NULL
    cdef Node* node
    for block in range(blocks):
        start, stop = count * block // blocks, count * (block + 1) // blocks
        node = new_node(kind, <int32_t>min(<int64_t>kind.block_limit, (stop - start) * 8 // 7 + 1))
        if node == NULL:
            free_tree(root, False)
            return NULL
        node.size = node.count = stop - start
        node.head = (node.capacity - node.count) // 2
        fill_slots(node, node.head, part_of(elements, <int32_t>start, node.count), False)
        root = link_trees(root, node)
    return root


cdef inline void free_tree(Node* node, bint owns_items) noexcept:
    """For a tree without live handles that nothing can reach. With `owns_items` it can run any code."""
    cdef int column
    if node != NULL:
        free_tree(node.children[0], owns_items)
        for column in range(kind_of(node).reference_columns if owns_items else 0):
            release_items(kind_of(node), column_of(slots(node, node.head, node.count), column), node.count)
        free_tree(node.children[1], owns_items)
        free_node(node)


cdef inline void kill_all_handles(Node* node, PyObject** dead) noexcept:
    if node != NULL:
        kill_handles(node, node.head, node.count, dead)
        kill_all_handles(node.children[0], dead)
        kill_all_handles(node.children[1], dead)


cdef inline int64_t count_handles(Node* node) noexcept:
    if node == NULL:
        return 0
    return node.held + count_handles(node.children[0]) + count_handles(node.children[1])


cdef inline int64_t count_bytes(Node* node) noexcept:
    if node == NULL:
        return 0
    cdef int64_t slot_bytes = node.columns * sizeof(Item) + (0 if node.handles == NULL else sizeof(PyObject*))
    cdef int64_t own = kind_of(node).node_bytes + node.capacity * slot_bytes
    return own + count_bytes(node.children[0]) + count_bytes(node.children[1])


cdef inline void copy_range(Node* node, int32_t start, int32_t stop, Span target) noexcept:
    """Copies the subtree's elements start..stop, which are not retained."""
    if start >= stop:
        return
    push(node)
    cdef int32_t after = node.before + node.count
    cdef int32_t first = max(start, node.before), count = min(stop, after) - first
    copy_range(node.children[0], start, min(stop, node.before), target)
    if count > 0:
        source = span_of(node, first - node.before, count)
        copy_span(kind_of(node), part_of(target, first - start, count), source, node.flags & BACKWARD)
    if stop > after:
        first = max(start, after)
        target = part_of(target, first - start, stop - first)
        copy_range(node.children[1], first - after, stop - after, target)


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
        add_lazy_tag(node, True, tag)
    elif count > 0:
        kind_of(node).tag_items(span_of(node, first - node.before, count), tag)
        node.flags |= BLOCK_STALE
    tag_range(node.children[1], max(0, start - after), stop - after, tag)


cdef inline int visit_references(Node* node, visitproc visit, void* argument) noexcept:
    cdef Item item
    cdef int column, status
    while node != NULL:
        for column in range(kind_of(node).reference_columns):
            for item in column_of(slots(node, node.head, node.count), column)[:node.count]:
                status = visit(item.reference, argument)
                if status:
                    return status
        status = visit_references(node.children[0], visit, argument)
        if status:
            return status
        node = node.children[1]
    return 0
