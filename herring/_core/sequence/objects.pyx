"""Treaps of Python objects."""

from _collections_abc import GenericAlias

from cpython.object cimport PyObject, PyTypeObject, inquiry, traverseproc, visitproc
from libc.stdint cimport INT32_MAX

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.arrays cimport Array, Item, append_reference, array_list, new_references
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.kinds.objects cimport object_kind
from herring._core.sequence.shared cimport register_kind
from herring._core.sequence.slices cimport remove_all
from herring._core.sequence.treap cimport TreapCore
from herring._core.sequence.walks cimport visit_references

cdef Kind* OBJECTS = register_kind(object_kind())


cdef class ObjectTreapCore(TreapCore):
    # Always None. A class needs one object attribute for Cython to give it to the garbage collector.
    cdef object collected

    def __cinit__(self):
        self.sequence.kind = OBJECTS

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    cdef TreapCore blank(self):
        return ObjectTreapCore.__new__(type(self))

    cdef int read_element(self, object given, Item* row) except -1:
        row.reference = <PyObject*>given
        return 0

    cdef Array read_elements(self, object source):
        """Not `read_objects`, which sees through Arrow's wrappers where `list` does not."""
        cdef Array references = new_references()
        for item in source:
            append_reference(references, <PyObject*>item)
            check_size(references.count)
            allow_interrupt(references.count)
        return references

    def _payload(self):
        return array_list(self.copy_elements())

    def _restore(self, payload, /):
        if type(payload) is not list:
            raise ValueError("its elements are not a list")
        self.assign(0, INT32_MAX, 1, payload)


cdef int traverse(PyObject* treap, visitproc visit, void* argument) noexcept:
    return visit_references((<TreapCore>treap).sequence.root, visit, argument)


cdef int clear(object treap) noexcept:
    remove_all(&(<TreapCore>treap).sequence)
    return 0


# Cython has no way to declare references that lie outside the object.
(<PyTypeObject*>ObjectTreapCore).tp_traverse = <traverseproc>traverse
(<PyTypeObject*>ObjectTreapCore).tp_clear = <inquiry>clear
