"""A treap's invariants, checked the slow way, for tests."""

cimport cython
from libc.stdint cimport int32_t, uint64_t

from herring._core.base.arrays cimport Array, append_integer, array_list, new_integers
from herring._core.base.lock cimport acquire, release
from herring._core.sequence.abbreviations cimport NO_WORD, abbreviate
from herring._core.sequence.cursors cimport LEFT, RIGHT, CursorList, index_by_rank, cursor_list_of
from herring._core.sequence.edits cimport Sequence
from herring._core.sequence.key_search cimport entry_at
from herring._core.sequence.kinds.entries cimport Entry
from herring._core.sequence.node cimport BLOCK_STALE, FLIPPED, STALE, Node, is_root, sequence_of, size_of
from herring._core.sequence.shared cimport Handle, kind_of, treap_lock
from herring._core.sequence.sorted_treap cimport SortedTreapCore
from herring._core.sequence.treap cimport TreapCore
from herring._core.sequence.traversals cimport count_handles


cdef int check_handles(Node* node) except -1:
    cdef int32_t slot, held = 0
    for slot in range(node.head, node.head + node.count):
        if node.handles != NULL and node.handles[slot] != NULL:
            assert (<Handle>node.handles[slot]).node == node and (<Handle>node.handles[slot]).is_alive
            held += 1
    assert held == node.held
    return 0


cdef int32_t check_subtree(Node* node, Node* parent, bint is_flipped, Array counts) except -1:
    """Lists the size of each block in order, and returns the height."""
    if node == NULL:
        return 0
    assert is_root(node) if parent == NULL else node.parent == parent
    assert 0 < node.count and node.head + node.count <= node.capacity
    assert node.before == size_of(node.children[0])
    assert node.size == node.before + node.count + size_of(node.children[1])
    assert parent == NULL or parent.priority >= node.priority
    if kind_of(node).summary_bytes:
        assert node.flags & STALE or not node.flags & BLOCK_STALE
        assert parent == NULL or parent.flags & STALE or not node.flags & STALE
    check_handles(node)
    is_flipped = is_flipped != (node.flags & FLIPPED != 0)
    cdef int32_t height = check_subtree(node.children[is_flipped], node, is_flipped, counts)
    append_integer(counts, node.count)
    return 1 + max(height, check_subtree(node.children[not is_flipped], node, is_flipped, counts))


cdef tuple check_sequence(Sequence* sequence):
    cdef Array counts = new_integers(0)
    assert size_of(sequence.root) == sequence.size
    assert sequence.root == NULL or sequence_of(sequence.root) == sequence
    height = check_subtree(sequence.root, NULL, False, counts)
    return height, array_list(counts)


cdef int check_cursors(Sequence* sequence) except -1:
    cdef CursorList* places
    cdef int32_t gravity, rank
    if sequence.cursors != NULL:
        assert cursor_list_of(sequence, LEFT).indices.size or cursor_list_of(sequence, RIGHT).indices.size
        for gravity in range(2):
            places = cursor_list_of(sequence, gravity)
            check_sequence(&places.indices)
            assert count_handles(places.indices.root) == places.indices.size
            for rank in range(places.indices.size):
                assert (index_by_rank(places, rank - 1) if rank else 0) <= index_by_rank(places, rank)
                assert index_by_rank(places, rank) <= sequence.size
    return 0


def check_treap(TreapCore treap not None):
    with cython.critical_section(treap_lock):
        check_cursors(&treap.sequence)
        return check_sequence(&treap.sequence)


def check_sorted_treap(SortedTreapCore treap not None):
    cdef Entry entry
    cdef uint64_t word = 0
    cdef int32_t index
    acquire(&treap.lock)
    try:
        assert treap.sequence.kind.reference_columns == (1 if treap.key is None else 2)
        for index in range(treap.sequence.size):
            entry = entry_at(&treap.sequence, index)
            key = <object>entry.key
            assert treap.key_type == NO_WORD or (abbreviate(key, &word), word) == (treap.key_type, entry.word)
            assert index == 0 or not key < <object>entry_at(&treap.sequence, index - 1).key
        with cython.critical_section(treap_lock):
            return check_sequence(&treap.sequence)
    finally:
        release(&treap.lock)
