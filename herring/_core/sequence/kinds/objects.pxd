# Python objects.

from herring._core.sequence.kind cimport Kind, plain_kind


cdef inline Kind object_kind() noexcept:
    cdef Kind kind = plain_kind()
    kind.holds_references = True
    return kind
