"""The blocked parent array's invariants, checked the slow way, for tests."""

from libc.stdint cimport int32_t

from herring._core.base.lock cimport acquire, release
from herring._core.parents.blocks cimport is_flat, is_live, stored_parent
from herring._core.parents.parent_array cimport ParentArrayCore
from herring._core.parents.tree cimport (
    ASSIGNMENT,
    FRESH,
    HOIST,
    NEVER,
    SHIFT,
    Block,
    Edit,
    Tree,
    block_count,
    first_of,
    stop_of,
)


cdef list true_parents(Tree* tree):
    """Also checks that no node changes before the time that is noted for it."""
    cdef list parents = []
    cdef int32_t node, time
    cdef Edit edit
    for node in range(tree.size):
        assert 0 <= tree.stored[node] < max(1, node)
        parents.append(stored_parent(tree, node))
    for time in range(tree.journal.count):
        edit = tree.journal.edits[time]
        before = parents.copy()
        for node in range(edit.start, edit.stop):
            if edit.kind == ASSIGNMENT:
                parents[node] = edit.operand
            elif edit.kind == SHIFT:
                parents[node] = max(0, parents[node] - edit.operand)
            else:
                parents[node] = (parents if edit.kind == HOIST else before)[parents[node]]
            assert parents[node] == before[node] or tree.journal.first_edit_times[node] <= time
    return parents


cdef int check_block(Tree* tree, int32_t number, list parents) except -1:
    cdef Block* block = &tree.blocks[number]
    cdef int32_t node
    assert block.next_live >= number and (tree.has_shifts or not block.shift)
    for node in range(number, block.next_live):
        assert not is_live(tree, node) and tree.blocks[node].highest <= tree.blocks[node].shift
    assert not block.is_wholly_pending or (block.pending and is_flat(tree, number))
    for node in range(first_of(tree, number), stop_of(tree, number)):
        assert tree.stored[node] <= block.highest and parents[node] <= max(0, block.highest - block.shift)
        if tree.journal.edits != NULL and tree.journal.first_edit_times[node] != NEVER:
            assert block.pending and tree.journal.first_edit_times[node] < tree.journal.count
        else:
            assert not block.is_wholly_pending
    return 0


cdef int check_exits(Tree* tree, int32_t number, list parents) except -1:
    cdef Block* block = &tree.blocks[number]
    cdef int32_t node, parent, first = first_of(tree, number)
    if block.entry:
        node, parent = block.entry, block.entry
        for _ in range(block.entry_steps):
            node, parent = parent, parents[parent]
        assert node >= first > parent == block.entry_exit
    if block.walked == FRESH:
        for node in range(first, stop_of(tree, number)):
            parent = parents[node]
            assert tree.exits[node] == (parent if parent < first else tree.exits[parent])
            assert tree.steps[node] == (1 if parent < first else tree.steps[parent] + 1)
    return 0


def check_parent_array(ParentArrayCore core not None):
    cdef Tree* tree = &core.tree
    cdef int32_t number
    acquire(&core.lock)
    try:
        assert 0 <= tree.journal.count < max(1, tree.journal.capacity)
        parents = true_parents(tree)
        for number in range(block_count(tree, tree.size)):
            check_block(tree, number, parents)
            check_exits(tree, number, parents)
    finally:
        release(&core.lock)
    return [-1, *parents[1:]] if parents else []
