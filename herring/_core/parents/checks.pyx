"""The blocked parent array's invariants, checked the slow way, for tests."""

cimport cython
from libc.stdint cimport int32_t

from herring._core.parents.blocks cimport FRESH, Block, Tree, block_count, first_of, shifted_parent, stop_of
from herring._core.parents.parent_array cimport ParentArrayCore


cdef int32_t checked_parent(Tree* tree, int32_t node) except -1:
    cdef Block* block = &tree.blocks[node >> tree.bits]
    cdef int32_t _, above = shifted_parent(tree, node)
    assert 0 <= tree.stored[node] < node
    assert block.bounds.low <= tree.stored[node] <= block.bounds.high
    assert block.owed or node - tree.stored[node] <= block.bounds.stride
    for _ in range(block.owed):
        assert above == 0 or not tree.blocks[above >> tree.bits].owed or tree.stored[above] == 0
        above = shifted_parent(tree, above)
        assert above >= block.bounds.low
    return above


cdef int check_block(Tree* tree, int32_t number) except -1:
    cdef Block* block = &tree.blocks[number]
    cdef int32_t node, parent, first = first_of(tree, number)
    assert block.next_live >= number and 0 <= block.owed < 1 << tree.bits
    for node in range(number, block.next_live):
        assert tree.blocks[node].next_live != node
        assert tree.blocks[node].bounds.high <= tree.blocks[node].shift
    if block.owed:
        assert block.shift == 0 and block.rent != FRESH and block.bounds.high < first
        assert tree.debt_low <= block.bounds.low and block.bounds.high <= tree.debt_high
    if block.entry:
        node, parent = block.entry, block.entry
        for _ in range(block.entry_steps):
            node, parent = parent, shifted_parent(tree, parent)
        assert not block.owed and node >= first > parent == block.entry_exit
    if block.rent == FRESH:
        for node in range(first, stop_of(tree, number)):
            parent = shifted_parent(tree, node)
            assert tree.exits[node] == (parent if parent < first else tree.exits[parent])
            assert tree.steps[node] == (1 if parent < first else tree.steps[parent] + 1)
    return 0


def check_parent_array(ParentArrayCore core not None):
    cdef Tree* tree = &core.tree
    cdef int32_t number, debtors = 0
    cdef list parents = []
    with cython.critical_section(core):
        for number in range(block_count(tree, tree.size)):
            check_block(tree, number)
            debtors += tree.blocks[number].owed != 0
        assert debtors == tree.debtors
        for number in range(tree.size):
            parents.append(checked_parent(tree, number) if number else -1)
    return parents
