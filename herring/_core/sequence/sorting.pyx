"""Sorting. Python orders a copy, and the treap then takes that order unless it was edited meanwhile."""

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t, uint64_t

from herring._core.base.arrays cimport Array, Item
from herring._core.base.memory cimport free_array, require, try_resize
from herring._core.columns.column cimport PAIRED, open_column
from herring._core.columns.numbers cimport read_integers
from herring._core.sequence.blocks cimport copy_span, hold_handle, make_room_for_handles
from herring._core.sequence.edits cimport Sequence, handle_at, open_sequence, point_at, set_root
from herring._core.sequence.elements cimport elements_in, item_object, new_elements, retain, room_for
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.node cimport Node, Span, part_of, slot_of
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.slices cimport remove_all, replace_slice
from herring._core.sequence.treap cimport TreapCore
from herring._core.sequence.traversals cimport count_handles


def sort_treap(TreapCore treap not None, key, reverse):
    cdef Kind* kind = treap.sequence.kind
    cdef uint64_t version
    cdef bint needs_origins, has_floats = False
    with cython.critical_section(treap_lock):
        version = treap.sequence.version
        needs_origins = kind.columns > 1 or count_handles(treap.sequence.root) > 0
    cdef Array origins, elements = treap.copy_elements()
    cdef list listed = []
    for item in (<Item*>elements.items)[:elements.count]:
        listed.append(item_object(kind, item))
    if needs_origins:
        origins = sorted_origins(listed, key, reverse)
        adopt_order(&treap.sequence, version, reordered(kind, elements, origins), origins)
    else:
        elements = None
        listed.sort(key=key, reverse=reverse)
        adopt_order(&treap.sequence, version, treap.read_elements(listed, None, &has_floats), None)


cdef Array sorted_origins(list elements, object key, object reverse):
    """The old index of each element in the new order."""
    cdef list keys = elements
    if key is not None:
        keys = []
        for element in elements:  # not `map`, which would take a StopIteration from `key` for the end
            keys.append(key(element))
    order = sorted(range(len(elements)), key=keys.__getitem__, reverse=reverse)
    return read_integers(open_column(order, "order", PAIRED))


cdef Array reordered(Kind* kind, Array elements, Array origins):
    cdef Array ordered = new_elements(kind)
    cdef Span source = elements_in(elements), target = room_for(kind, ordered, elements.count)
    cdef int32_t index, origin
    for index in range(target.count):
        origin = <int32_t>origins.items[index]
        copy_span(kind, part_of(target, index, 1), part_of(source, origin, 1), False)
    retain(kind, target.items, target.count)
    ordered.count = target.count
    return ordered


cdef int adopt_order(Sequence* sequence, uint64_t version, Array ordered, Array origins) except -1:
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


cdef bint carry_handles(Sequence* source, Sequence* target, const int64_t* origins) noexcept:
    """Moves the handle of source[origins[i]] to target[i], for every i or for none."""
    cdef PyObject** handles = <PyObject**>try_resize(NULL, source.size, sizeof(PyObject*))
    cdef int32_t index
    if handles == NULL:
        return False
    for index in range(source.size):
        handles[index] = handle_at(source, index)
    for index in range(target.size):
        if handles[origins[index]] != NULL:
            point_at(target, index)
            if not make_room_for_handles(target.finger):
                free_array(handles)
                return False
    # The old nodes give up their references, and forget that they held any.
    for index in range(source.size):
        point_at(source, index)
        source.finger.held = 0
    for index in range(target.size):
        if handles[origins[index]] != NULL:
            offset = point_at(target, index)
            hold_handle(target.finger, slot_of(target.finger, offset, 1), handles[origins[index]])
    free_array(handles)
    return True
