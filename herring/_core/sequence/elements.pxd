# Elements on their way into a treap, or out of one.
#
# Many travel in an Array. Its `count` items are their first column, and the other columns follow in its spare
# capacity. One travels as a row of Items.

from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport check_size
from herring._core.base.arrays cimport Array, Item, new_integers, new_references
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.node cimport Span


cdef inline object item_object(Kind* kind, Item item):
    if kind.reference_columns:
        return <object>item.reference
    return kind.box(item)


cdef inline void retain(Kind* kind, Item* items, int64_t count) noexcept:
    cdef int64_t index
    if kind.reference_columns:
        for index in range(count):
            Py_XINCREF(items[index].reference)


cdef inline void release_items(Kind* kind, Item* items, int64_t count) noexcept:
    """Can run any code, so it comes last, outside the lock."""
    cdef int64_t index
    if kind.reference_columns:
        for index in range(count):
            Py_XDECREF(items[index].reference)


cdef inline Span one_element(Item* row) noexcept:
    return Span(row, 1, 1)


cdef inline Span no_elements() noexcept:
    return Span(NULL, 0, 0)


cdef inline Array new_elements(Kind* kind):
    return new_references() if kind.reference_columns else new_integers(0)


cdef inline Span room_for(Kind* kind, Array elements, int64_t count) except *:
    """Where an array's columns will lie once it has `count` elements. That is not yet its count."""
    check_size(count)
    elements.reserve(count * kind.columns)
    return Span(<Item*>elements.items, <int32_t>count, <int32_t>count)


cdef inline Span elements_in(Array elements) noexcept:
    return Span(<Item*>elements.items, <int32_t>elements.count, <int32_t>elements.count)
