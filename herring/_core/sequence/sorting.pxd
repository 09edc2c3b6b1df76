# Sorting. Python orders a copy, and the treap then takes that order unless it was edited meanwhile.

cimport cython
from libc.stdint cimport int32_t, uint64_t

from herring._core.base.arrays cimport Array
from herring._core.columns.column cimport ITEMS, open_column
from herring._core.columns.numbers cimport read_integers
from herring._core.sequence.blocks cimport copy_stretch
from herring._core.sequence.edits cimport Sequence, open_sequence, set_root
from herring._core.sequence.elements cimport elements_in, new_elements, retain, room_for
from herring._core.sequence.handles cimport carry_handles
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.node cimport Node, Stretch, part_of
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.slices cimport remove_all, replace_slice, require
from herring._core.sequence.walks cimport count_handles


cdef inline Array sorted_origins(list elements, object key, object reverse):
    """The old index of each element in the new order."""
    cdef list keys = elements
    if key is not None:
        keys = []
        for element in elements:  # not `map`, which would take a StopIteration from `key` for the end
            keys.append(key(element))
    order = sorted(range(len(elements)), key=keys.__getitem__, reverse=reverse)
    return read_integers(open_column(order, "order", ITEMS))


cdef inline Array reordered(Kind* kind, Array elements, Array origins):
    cdef Array ordered = new_elements(kind)
    cdef Stretch source = elements_in(elements), target = room_for(kind, ordered, elements.count)
    cdef int32_t index, origin
    for index in range(target.count):
        origin = <int32_t>origins.items[index]
        copy_stretch(kind, part_of(target, index, 1), part_of(source, origin, 1), False)
    retain(kind, target.items, target.count)
    ordered.count = target.count
    return ordered


cdef inline int adopt_order(Sequence* sequence, uint64_t version, Array ordered, Array origins) except -1:
    """`origins` may be None if the treap had no handles."""
    cdef Sequence spare
    cdef Node* root
    open_sequence(&spare, sequence.kind)
    replace_slice(&spare, 0, 0, ordered, False)
    try:
        with cython.critical_section(treap_lock):
            root = sequence.root
            if sequence.version != version or (origins is None and count_handles(root)):
                raise ValueError("treap modified during sort")
            require(origins is None or carry_handles(sequence, &spare, origins.items))
            set_root(sequence, spare.root)
            set_root(&spare, root)
    finally:
        remove_all(&spare)
    return 0
