# The tree of blocks: lazy tags, then search, split and join.
# Its depth is O(log n) whatever the edits, so it may recurse.

from libc.stdint cimport int32_t, uint32_t

from herring._core.sequence cimport node as nodes
from herring._core.sequence.blocks cimport free_node, new_node, pass_over
from herring._core.sequence.kind cimport Kind, Tag, stored_summary, stored_tag
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, BLOCK_TAGGED, FLIPPED, STALE, TAGGED, Node
from herring._core.sequence.shared cimport kind_of


cdef inline void add_lazy_tag(Node* node, bint is_of_block, Tag tag) noexcept nogil:
    cdef Kind* kind = kind_of(node)
    cdef int flag = BLOCK_TAGGED if is_of_block else TAGGED
    cdef int32_t count = node.count if is_of_block else node.size
    if node.flags & flag:
        kind.compose(stored_tag(kind, node, is_of_block), tag)
    else:
        stored_tag(kind, node, is_of_block)[0] = tag
    node.flags |= flag
    if not node.flags & (BLOCK_STALE if is_of_block else STALE):
        kind.tag_summary(stored_summary(kind, node, is_of_block), count, tag)


cdef inline void tag_subtree(Node* node, Tag tag) noexcept nogil:
    if node != NULL:
        add_lazy_tag(node, True, tag)
        add_lazy_tag(node, False, tag)


cdef inline void push_tag(Node* node) noexcept nogil:
    cdef Tag tag = stored_tag(kind_of(node), node, False)[0]
    tag_subtree(node.children[0], tag)
    tag_subtree(node.children[1], tag)
    node.flags &= ~TAGGED


cdef inline void apply_block_tag(Node* node) noexcept nogil:
    if node.flags & BLOCK_TAGGED:
        block = nodes.slots(node, node.head, node.count)
        kind_of(node).tag_items(block, stored_tag(kind_of(node), node, True)[0])
        node.flags &= ~BLOCK_TAGGED


cdef inline nodes.Span span_of(Node* node, int32_t offset, int32_t count) noexcept nogil:
    """Some of the block's elements, up to date, in the order of memory. No lazy tag may lie above it."""
    apply_block_tag(node)
    return nodes.slots(node, nodes.slot_of(node, offset, count), count)


cdef inline void push(Node* node) noexcept nogil:
    if node.flags & (FLIPPED | TAGGED):
        if node.flags & FLIPPED:
            node.children[0], node.children[1] = node.children[1], node.children[0]
            node.before = node.size - node.before - node.count
            node.flags ^= FLIPPED | BACKWARD
            nodes.flip(node.children[0])
            nodes.flip(node.children[1])
        if node.flags & TAGGED:
            push_tag(node)


cdef inline Node* locate(Node* node, int32_t index, int32_t* offset) noexcept nogil:
    """The node that holds an element. No lazy tag is pending for it or its items afterwards."""
    cdef int32_t goes_right
    push(node)
    while <uint32_t>(index - node.before) >= node.count:
        goes_right = index > node.before
        index -= node.before + node.count if goes_right else 0
        node = node.children[goes_right]
        push(node)
    apply_block_tag(node)
    offset[0] = index - node.before
    return node


cdef inline Node* common_node(Node* node, int32_t* start, int32_t* stop) noexcept nogil:
    """The highest node with an element of a range that is not empty. Makes the range relative to it."""
    cdef int32_t skipped
    push(node)
    while stop[0] <= node.before or start[0] >= node.before + node.count:
        skipped = node.before + node.count if stop[0] > node.before else 0
        node, start[0], stop[0] = node.children[skipped != 0], start[0] - skipped, stop[0] - skipped
        push(node)
    return node


cdef inline Node* outermost(Node* node, int side) noexcept:
    push(node)
    while node.children[side] != NULL:
        node = node.children[side]
        push(node)
    apply_block_tag(node)
    return node


cdef inline Node* climb_from(Node* node, int32_t offset, int32_t* index) noexcept nogil:
    """The root, and the index under it of the node's element at `offset`."""
    cdef int32_t position = node.before + offset
    while True:
        if node.flags & FLIPPED:
            position = node.size - 1 - position
        if nodes.is_root(node):
            index[0] = position
            return node
        position += node.parent.before + node.parent.count if node.parent.children[1] == node else 0
        node = node.parent


cdef inline void spread_growth(Node* node, int32_t growth) noexcept:
    """Goes with any change to the block of a node that was located. It does not read the block."""
    cdef Node* below = NULL
    node.size += growth
    node.flags |= STALE
    while not nodes.is_root(node):
        below, node = node, node.parent
        # A conditional becomes a branch here, which is mispredicted and makes an edit a tenth slower.
        node.before += growth * (node.children[0] == below)
        node.size += growth
        node.flags |= STALE


cdef inline void mark_stale(Node* node) noexcept:
    """Goes with a change to the elements of a node that was located, if their number stays the same."""
    node.flags |= BLOCK_STALE
    while not node.flags & STALE:
        node.flags |= STALE
        node = node if nodes.is_root(node) else node.parent


cdef inline Node* as_root(Node* node) noexcept:
    if node != NULL:
        node.parent = nodes.anchor(NULL)
    return node


cdef inline Node* link_trees(Node* left, Node* right) noexcept:
    """Leaves the blocks as they are."""
    cdef Node* pending[2]
    cdef Node* root = NULL
    cdef Node* parent = nodes.anchor(NULL)
    cdef Node* node
    cdef Node** place = &root
    cdef int side
    cdef int32_t growth
    pending[0], pending[1] = left, right
    while pending[0] != NULL and pending[1] != NULL:
        side = pending[0].priority <= pending[1].priority
        node, growth = pending[side], pending[1 - side].size
        push(node)
        node.size += growth
        node.before += growth if side else 0
        node.flags |= STALE
        place[0], node.parent = node, parent
        place, parent = &node.children[1 - side], node
        pending[side] = place[0]
    node = place[0] = pending[pending[0] == NULL]
    if node != NULL:
        node.parent = parent
    return root


cdef inline void split_beside(Node* node, int side, int32_t growth, Node** parts) noexcept:
    """Splits a tree just before (0) or after (1) a located node, whose growth no size has counted yet."""
    cdef int32_t losses[2]  # by side: how many elements a node above loses if it is reached from there
    cdef Node* above = NULL if nodes.is_root(node) else node.parent
    cdef Node* kept
    parts[side], parts[1 - side] = node.children[side], node
    losses[side] = nodes.size_of(parts[side])
    node.children[side] = NULL
    node.size += growth - losses[side]
    node.before = node.before if side else 0
    node.flags |= STALE
    losses[side], losses[1 - side] = losses[side] - growth, node.size - growth
    while above != NULL:
        side = above.children[1] == node
        node, above, kept = above, NULL if nodes.is_root(above) else above.parent, parts[1 - side]
        node.children[side], parts[1 - side] = kept, node
        if kept != NULL:
            kept.parent = node
        node.size -= losses[side]
        node.before -= 0 if side else losses[side]
        node.flags |= STALE
        losses[1 - side] = node.size - growth
    as_root(parts[0])
    as_root(parts[1])


cdef inline bint split(Node* root, int32_t index, Node** parts) noexcept:
    """Splits into parts[0] and parts[1], or fails and changes nothing. It cannot fail between blocks."""
    cdef int32_t offset = 0
    if index == 0 or index == nodes.size_of(root):
        parts[index == 0], parts[index != 0] = root, NULL
        return True
    cdef Node* node = locate(root, index, &offset)
    if offset == 0:
        split_beside(node, 0, 0, parts)
        return True
    # The smaller side of the block moves out, so that fewer items and handles are touched.
    cdef int side = 2 * offset > node.count
    cdef int32_t count = node.count - offset if side else offset
    cdef Node* piece = new_node(kind_of(node), count)
    if piece == NULL:
        return False
    piece.flags |= node.flags & BACKWARD
    if not pass_over(node, piece, side, count, False):
        free_node(piece)
        return False
    piece.size = count
    split_beside(node, side, -count, parts)
    parts[side] = link_trees(piece, parts[1]) if side else link_trees(parts[0], piece)
    return True


cdef inline Node* without_empty(Node* root, Node* node) noexcept:
    """Frees a node that was located and has been emptied, and returns the root."""
    cdef Node* parent = node.parent
    cdef Node* rest = link_trees(node.children[0], node.children[1])
    if rest != NULL:
        rest.parent = parent
    if nodes.is_root(node):
        root = rest
    else:
        parent.children[parent.children[1] == node] = rest
    free_node(node)
    return root


cdef inline bint is_small(Node* node, int32_t count) noexcept:
    """Whether that many elements are too few for the node's block."""
    return 4 * count < kind_of(node).block_limit


cdef inline bint balance_boundary(Node** parts) noexcept:
    """Merges or evens out the two blocks that will meet. True if the merged block is still small."""
    cdef Node* ends[2]
    ends[0], ends[1] = outermost(parts[0], 1), outermost(parts[1], 0)
    cdef int small = ends[1].count < ends[0].count, giver = small
    cdef int32_t count = ends[small].count, total = ends[0].count + ends[1].count
    if total > kind_of(ends[0]).block_limit:
        # A block at either end of the whole sequence may stay small, so that appends fill their blocks.
        if not is_small(ends[small], count) or parts[small].size == count:
            return False
        giver, count = 1 - small, total // 2 - count
    if not pass_over(ends[giver], ends[1 - giver], 1 - giver, count, False):
        return False
    spread_growth(ends[giver], -count)
    spread_growth(ends[1 - giver], count)
    if ends[giver].count == 0:
        parts[giver] = without_empty(parts[giver], ends[giver])
        return is_small(ends[1 - giver], ends[1 - giver].count)
    return False


cdef inline Node* concatenate(Node* left, Node* right) noexcept:
    """Joins two trees, and keeps every inner block a quarter full. Without memory it only joins."""
    cdef Node* parts[2]
    parts[0], parts[1] = left, right
    while parts[0] != NULL and parts[1] != NULL and balance_boundary(parts):
        pass
    return link_trees(parts[0], parts[1])
