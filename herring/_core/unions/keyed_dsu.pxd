from herring._core.keys.keyed cimport Keyed
from herring._core.unions.history cimport History


cdef class KeyedCore(Keyed):
    # A key's number is its element.
    cdef History history
