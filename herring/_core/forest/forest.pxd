cimport cython

from herring._core.keys.table cimport KeyTable
from herring._core.forest.actions cimport Woods


@cython.final
cdef class WoodsOwner:
    cdef Woods woods


cdef inline Woods* woods_of(KeyTable table) noexcept:
    return &(<WoodsOwner>table.owner).woods
