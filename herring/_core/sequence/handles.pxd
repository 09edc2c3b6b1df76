# Finding elements by handle, and handles by index.

from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.stdint cimport int32_t

from herring._core.sequence.blocks cimport hold_handle, make_room_for_handles, offset_of_handle
from herring._core.sequence.edits cimport Sequence, point_at
from herring._core.sequence.node cimport Node, sequence_of, slot_of
from herring._core.sequence.shared cimport Handle
from herring._core.sequence.tree cimport climb_from


cdef inline PyObject* handle_at(Sequence* sequence, int32_t index) noexcept:
    """Borrowed, or NULL if the element has none."""
    cdef int32_t offset = point_at(sequence, index)
    return sequence.finger.handles[slot_of(sequence.finger, offset, 1)] if sequence.finger.held else NULL


cdef inline bint give_handle(Sequence* sequence, int32_t index, PyObject* handle) noexcept:
    """For an element that has none."""
    cdef int32_t offset = point_at(sequence, index)
    if not make_room_for_handles(sequence.finger):
        return False
    Py_XINCREF(handle)
    (<Handle>handle).is_alive = True
    hold_handle(sequence.finger, slot_of(sequence.finger, offset, 1), handle)
    return True


cdef inline int32_t index_of_handle(Sequence* sequence, Handle handle) noexcept:
    """For a live handle. -1 if its element is in another treap."""
    cdef int32_t index = 0
    return index if sequence_of_handle(handle, &index) == sequence else -1


cdef inline Sequence* sequence_of_handle(Handle handle, int32_t* index) noexcept:
    """For a live handle. Also gives its element's index there."""
    cdef Node* node = <Node*>handle.node
    return <Sequence*>sequence_of(climb_from(node, offset_of_handle(node, handle), index))
