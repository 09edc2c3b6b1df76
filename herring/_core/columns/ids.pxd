# Ids, alone and in columns: Python's own values, and never one that is missing or may have been rounded.
#
# `stored` is None, or a container of keys that a pickle brought. Those are ids whatever they are.
#
# A struct is a tuple. *Fields* are a tuple that has, for each struct, the tuple of its names in order.

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.columns.column cimport Column


cdef extern from "Python.h":
    void* type_address "Py_TYPE" (PyObject* given) noexcept nogil


@cython.final
cdef class Record:
    # An id that came with the names of its parts.
    cdef object parts
    cdef tuple fields
    cdef bint was_dict


# Stands for an id that is missing. It is in no table.
cdef object missing_id
# NULL until a UUID has been read.
cdef void* uuid_class

# These two may give a Record.
cdef object plain_id(object given, str name, int64_t row, object stored)
cdef object checked_id(object given, str name, int64_t row, object stored)
# `known`, and the fields of the column with that name.
cdef tuple agreed_fields(tuple known, tuple fields, str name)
# As integers, references, or places among references. In an OPTIONAL column, they may be `missing_id`.
# The second may be None. Two columns of places may share their `distinct` ids.
cdef tuple read_id_pair(Column first, Column second, object stored)


cdef inline object without_names(object plain):
    return (<Record>plain).parts if type(plain) is Record else plain


cdef inline bint is_uuid(PyObject* given) noexcept nogil:
    return type_address(given) == uuid_class


cdef inline bint is_usual_id(object given) noexcept:
    return type(given) is int or (type(given) is str and <str>given != "")
