# A list of a tree's blocks, for a batch with enough rows to pay for making it. A search of the list takes a
# fraction of the time of one from the root. It holds until the lock is left. These raise.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_item
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.node cimport Node
from herring._core.sequence.tree cimport push

cdef enum:
    # A search from the root costs about as much as listing this many blocks.
    BLOCKS_PER_ROW = 8
    # The most rows for one directory, in a call that Ctrl-C can stop.
    MOST_ROWS = 1 << 16


cdef inline bint pays_for_a_directory(Sequence* sequence, int64_t rows) noexcept:
    """Its arrays cost a few searches too."""
    return 0 < sequence.size < (rows - 8) * BLOCKS_PER_ROW * sequence.kind.block_limit


cdef inline int list_blocks(Node* node, int32_t start, Array nodes, Array starts) except -1:
    """Adds the subtree's nodes, all pushed, and the index of each one's first element."""
    while node != NULL:
        push(node)
        if node.before:
            list_blocks(node.children[0], start, nodes, starts)
        (<Node**>new_item(nodes))[0] = node
        append_integer(starts, start + node.before)
        node, start = node.children[1], start + node.before + node.count
    return 0


cdef inline Node* node_at(Array nodes, int64_t place) noexcept:
    return (<Node**>nodes.items)[place]
