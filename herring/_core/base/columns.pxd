# The rules for tables as people hold them: what a column is, what an id is, and what is missing.

from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array


cdef enum IdColumn:
    REQUIRED
    # Required too. The ids may be read as places among the `distinct` ones.
    REPEATING
    # A missing id is read as None.
    OPTIONAL
    # A set will do.
    UNORDERED


cdef bint is_from(object given, str library, str name) except -1
cdef bint is_missing(object given) except -1
cdef int refuse_missing(str name, int64_t row) except -1

cdef object column_values(object source, str name, bint may_be_set)
cdef object plain_id(object given)
cdef Array read_ids(object source, str name, IdColumn rule)
cdef Array stored_ids(object listed)

cdef object numpy_array(Array array, str dtype)
cdef object id_array(Array ids)


cdef inline bint is_usual_id(object given) noexcept:
    return type(given) is int or (type(given) is str and <str>given != "")


cdef inline object as_id(object given, str name):
    if not is_usual_id(given):
        given = plain_id(given)
        if given is None:
            refuse_missing(name, -1)
    return given
