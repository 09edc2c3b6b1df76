# Comparing a treap's elements with others. Every comparison can edit the treap.

cimport cython
from cpython.object cimport Py_EQ, Py_NE, PyObject_RichCompare, PyObject_RichCompareBool
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.columns.column cimport plain_scalar
from herring._core.sequence.edits cimport Sequence, item_at
from herring._core.sequence.elements cimport item_object
from herring._core.sequence.shared cimport no_element, treap_lock


cdef inline object element_if_any(Sequence* sequence, int64_t index):
    allow_interrupt(index)
    with cython.critical_section(treap_lock):
        if index >= sequence.size:
            return no_element
        return item_object(sequence.kind, item_at(sequence, <int32_t>index)[0])


cdef inline int64_t index_of_equal(Sequence* sequence, object value, int64_t start, int64_t stop) except -2:
    cdef int64_t index
    value = value if sequence.kind.reference_columns else plain_scalar(value)
    for index in range(start, stop):
        element = element_if_any(sequence, index)
        if element is no_element:
            break
        if PyObject_RichCompareBool(element, value, Py_EQ):
            return index
    return -1


cdef inline int64_t other_length(Sequence* sequence, object listed) except -1:
    return list.__len__(listed) if sequence == NULL else sequence.size


cdef inline object other_element(Sequence* sequence, object listed, int64_t index):
    if sequence != NULL:
        return element_if_any(sequence, index)
    return list.__getitem__(listed, index) if index < list.__len__(listed) else no_element


cdef inline object compare(Sequence* sequence, Sequence* other, object listed, int operator):
    """With `other`, or with the list if that is NULL."""
    cdef int64_t index = 0
    cdef bint is_equality = operator == Py_EQ or operator == Py_NE
    if is_equality and sequence.size != other_length(other, listed):
        return operator == Py_NE
    while True:
        ours, theirs = element_if_any(sequence, index), other_element(other, listed, index)
        if ours is no_element or theirs is no_element:
            return PyObject_RichCompare(sequence.size, other_length(other, listed), operator)
        if not PyObject_RichCompareBool(ours, theirs, Py_EQ):
            return operator == Py_NE if is_equality else PyObject_RichCompare(ours, theirs, operator)
        index += 1
