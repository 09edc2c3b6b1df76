# The indices of cursors: integers with tags, and without summaries.

from herring._core.sequence.kind cimport Kind, plain_kind
from herring._core.sequence.kinds.integers cimport compose_tags, tag_integers


cdef inline Kind position_kind() noexcept:
    cdef Kind kind = plain_kind()
    kind.usual_block_limit, kind.compose, kind.tag_items = 128, compose_tags, tag_integers
    return kind
