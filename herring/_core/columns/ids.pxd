# Ids, alone and in columns: Python's own values, and never one that is missing or may have been rounded.
#
# `stored` is None, or a container of keys that a pickle brought. Those are ids whatever they are.

from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.columns.column cimport Column

# Stands for an id that is missing. It is in no table.
cdef object missing_id

cdef object plain_id(object given, str name, int64_t row, object stored)
cdef object checked_id(object given, str name, int64_t row, object stored)
# As integers, references, or places among either. In an OPTIONAL column, they may be `missing_id`.
cdef Array read_ids(Column column, object stored)
# `known`, or if that is None, the fields of the column with that name. Those may be None too.
cdef tuple agreed_fields(tuple known, tuple fields, str name)
# The second may be None. Two columns of places may share their `distinct` ids.
cdef tuple read_id_pair(Column first, Column second, object stored)


cdef inline bint is_usual_id(object given) noexcept:
    return type(given) is int or (type(given) is str and <str>given != "")
