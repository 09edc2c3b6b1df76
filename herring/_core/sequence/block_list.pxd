# A list of a tree's blocks, for a batch with enough rows to pay for making it. A search of the list takes a
# fraction of the time of one from the root. It holds until the lock is left. These raise.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, append_integer, new_item
from herring._core.sequence.arithmetic cimport Sum
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.node cimport Node
from herring._core.sequence.tree cimport push

cdef enum:
    # A search from the root costs about as much as listing this many blocks.
    BLOCKS_PER_ROW = 8
    # The most rows for one directory, in a call that Ctrl-C can stop.
    MOST_ROWS = 1 << 16


cdef struct Block:
    Node* node
    # The index of its first element.
    int32_t start
    # Of all the elements before it. Only a search by running sum fills this in.
    Sum before


cdef inline bint pays_for_a_block_list(Sequence* sequence, int64_t rows) noexcept:
    """Its arrays cost a few searches too."""
    return 0 < sequence.size < (rows - 8) * BLOCKS_PER_ROW * sequence.kind.block_limit


cdef inline int list_blocks(Sequence* sequence, Array blocks, Array starts) except -1:
    """Pushes every node. The arrays are the caller's, so that they are released outside the lock."""
    blocks.count = starts.count = 0
    return append_blocks(sequence.root, 0, blocks, starts)


cdef inline int append_blocks(Node* node, int32_t start, Array blocks, Array starts) except -1:
    cdef Block* block
    while node != NULL:
        push(node)
        if node.before:
            append_blocks(node.children[0], start, blocks, starts)
        block = <Block*>new_item(blocks)
        block.node, block.start = node, start + node.before
        append_integer(starts, block.start)
        node, start = node.children[1], block.start + node.count
    return 0


cdef inline Block* block_at(Array blocks, int64_t place) noexcept:
    return <Block*>blocks.items + place
