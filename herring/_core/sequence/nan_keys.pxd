# Keys that hold a NaN or a NaT, which is neither less nor more than anything, and so would unsort a treap.

from cpython.object cimport Py_EQ, Py_TYPE, PyObject_RichCompareBool, PyTypeObject

cdef extern from "Python.h":
    int Py_nb_subtract
    void* PyType_GetSlot(PyTypeObject* kind, int slot)


cdef inline bint is_nan(object key) except -1:
    """It can run the `!=` of what can be subtracted, such as a number or a date."""
    return PyType_GetSlot(Py_TYPE(key), Py_nb_subtract) != NULL and key != key


cdef inline bint compares_as_tuple(object key) noexcept:
    """A named tuple does."""
    return isinstance(key, tuple) and Py_TYPE(key).tp_richcompare == (<PyTypeObject*>tuple).tp_richcompare


cdef inline tuple parts_of(object key):
    """What `<` compares in turn. A list is copied, since a comparison could change it."""
    if compares_as_tuple(key):
        return <tuple>key
    return tuple(key) if type(key) is list else ()


cdef inline Py_ssize_t first_difference(tuple parts, tuple others) except -2:
    """Or -1."""
    cdef Py_ssize_t index
    for index in range(min(len(parts), len(others))):
        if not PyObject_RichCompareBool(parts[index], others[index], Py_EQ):
            return index
    return -1


cdef inline bint are_unordered(object key, object other) except -1:
    """Whether they tie up to a part that is NaN in just one of them. A NaN past that part does no harm."""
    cdef tuple parts = parts_of(key), others = parts_of(other)
    cdef Py_ssize_t index = first_difference(parts, others)
    while index >= 0:
        key, other = parts[index], others[index]
        if is_nan(key) != is_nan(other):
            return True
        parts, others = parts_of(key), parts_of(other)
        index = first_difference(parts, others)
    return False


cdef inline int check_ordered(object key, object other) except -1:
    if are_unordered(key, other):
        raise ValueError(f"the keys {key!r} and {other!r} have no order, since a NaN or NaT would decide it")
    return 0
