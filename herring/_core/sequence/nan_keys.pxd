# Keys that hold a NaN or a NaT, which is neither less nor more than anything, and so would unsort a treap.

from cpython.object cimport Py_SIZE, Py_TYPE, PyTypeObject
from cpython.tuple cimport PyTuple_GET_ITEM

from herring._core.base.arguments cimport Py_EnterRecursiveCall, Py_LeaveRecursiveCall

cdef extern from "Python.h":
    int Py_nb_subtract
    void* PyType_GetSlot(PyTypeObject* kind, int slot)

cdef enum:
    TIED
    ORDERED
    UNORDERED


cdef inline bint is_nan(object key) except -1:
    """It can run the `!=` of what can be subtracted, such as a number or a date."""
    return PyType_GetSlot(Py_TYPE(key), Py_nb_subtract) != NULL and key != key


cdef inline bint compares_as_tuple(object key) noexcept:
    """A named tuple does."""
    return isinstance(key, tuple) and Py_TYPE(key).tp_richcompare == (<PyTypeObject*>tuple).tp_richcompare


cdef inline bint has_parts(object key) noexcept:
    """Whether its `<` compares them in turn."""
    if isinstance(key, list):
        return Py_TYPE(key).tp_richcompare == (<PyTypeObject*>list).tp_richcompare
    return compares_as_tuple(key)


cdef inline object part_at(object key, Py_ssize_t index):
    return <object>PyTuple_GET_ITEM(key, index) if isinstance(key, tuple) else list.__getitem__(key, index)


cdef inline int relation_of(object key, object other, bint are_stored) except -1:
    """A NaN ties with itself in a search, but not among stored keys, since a pickle would make it two."""
    if key is other:
        return UNORDERED if are_stored and isinstance(key, float) and key != key else TIED
    if has_parts(key) and has_parts(other):
        return relation_of_parts(key, other, are_stored)
    if key == other:
        return TIED
    return UNORDERED if (is_nan(key) or is_nan(other)) and not (key < other or other < key) else ORDERED


cdef inline int relation_of_parts(object key, object other, bint are_stored) except -1:
    """The first pair that is not tied decides, so a NaN past it does no harm."""
    cdef int relation = TIED
    cdef Py_ssize_t index = 0
    Py_EnterRecursiveCall(" while comparing keys")
    try:
        while relation == TIED and index < min(Py_SIZE(key), Py_SIZE(other)):
            relation = relation_of(part_at(key, index), part_at(other, index), are_stored)
            index += 1
    finally:
        Py_LeaveRecursiveCall()
    return ORDERED if relation == TIED and Py_SIZE(key) != Py_SIZE(other) else relation


cdef inline bint are_unordered(object key, object other, bint are_stored) except -1:
    return has_parts(key) and has_parts(other) and relation_of(key, other, are_stored) == UNORDERED


cdef inline int check_ordered(object key, object other, bint are_stored) except -1:
    if are_unordered(key, other, are_stored):
        raise ValueError(f"the keys {key!r} and {other!r} have no order, since a NaN or NaT would decide it")
    return 0
