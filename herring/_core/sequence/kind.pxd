# A kind of element: all that the tree knows about what it holds.
#
# To add one, in any module, fill in a Kind from `plain_kind()`, pass it to `register_kind` once, and give the
# result to `open_sequence`. These functions run under the lock. Except for `box`, they must not raise, run
# Python code or release a reference. Those that are `nogil` may run without the GIL.
#
# The laws, where S(x) is the summary of a run of elements x, and t(x) is the run after the tag t:
#
#     S(x y)        = combine(S(x), S(y))       so `combine` is associative, but need not commute
#     S(no element) = `nothing`
#     t(x y)        = t(x) t(y)                 a tag treats each element alone, wherever it is
#     S(t(x))       = tag_summary(S(x), t)
#     u(t(x))       = compose(t, u)(x)
#
# A range may be reversed only if `combine` commutes and the kind has no `arrive`.
# Sums of floats keep the first only up to rounding where x y lies within a block, and whatever reads those
# must allow for it.

from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.string cimport memcpy, memset

from herring._core.base.arrays cimport Item
from herring._core.sequence.node cimport Node, Span

cdef enum:
    MOST_COLUMNS = 4
    MOST_SUMMARY_BYTES = 112


cdef union Summary:
    # Room for any kind's summary. A node has only the `summary_bytes` that its kind uses.
    char bytes[MOST_SUMMARY_BYTES]
    int64_t alignment


cdef struct Tag:
    # A change to each element of a range, which waits in the tree. The kind gives both fields their meaning.
    int64_t amount
    int64_t action


ctypedef void (*Summarise)(void* summary, Span span) noexcept nogil
ctypedef void (*Combine)(void* total, const void* first, const void* second) noexcept nogil
ctypedef void (*Arrive)(Node* node, Span span) noexcept


cdef struct Kind:
    # An element is one Item in each column. The first is the item proper, and the others lie beside it.
    int columns
    # How many columns, from the first, own references. `slices.pxd` and `elements.pxd` allow for one.
    int reference_columns
    # The most elements in a block, from 2 to 4096.
    int32_t usual_block_limit
    # The item as Python sees it, for a kind that holds no references and is shown to Python.
    object (*box)(Item item)

    # A multiple of 8. If it is 0, the kind has no summaries, and the rest of this group is not used.
    size_t summary_bytes
    Summary nothing
    # Of at least one element, in the order of memory.
    Summarise summarise
    # `total` may be either of the others. NULL will do if only blocks' summaries are ever asked for.
    Combine combine
    # NULL, except in a view: then the kind that works out the summaries that are stored.
    Kind* viewed

    # NULL if the kind has no tags, and then the rest of this group is not used.
    void (*compose)(Tag* earlier, Tag later) noexcept nogil
    void (*tag_items)(Span span, Tag tag) noexcept nogil
    void (*tag_summary)(void* summary, int32_t count, Tag tag) noexcept nogil

    # If not NULL, it is told of elements that have been put in a block, whether new or from another. They
    # may then slide within the block without notice. New elements arrive even if their edit goes on to fail.
    Arrive arrive

    # `register_kind` sets these.
    uint8_t number
    int32_t block_limit
    size_t node_bytes


cdef inline Kind plain_kind() noexcept:
    """One unboxed column, without summaries or tags."""
    cdef Kind kind
    memset(&kind, 0, sizeof(Kind))
    kind.columns, kind.usual_block_limit = 1, 512
    return kind


cdef inline void set_nothing(Kind* kind, const void* summary, size_t summary_bytes) noexcept:
    """Gives a kind the summary of no elements, and so the size of all its summaries."""
    memcpy(&kind.nothing, summary, summary_bytes)
    kind.summary_bytes = summary_bytes


cdef inline Kind* whole_kind(Kind* kind) noexcept nogil:
    return kind if kind.viewed == NULL else kind.viewed


cdef inline void* stored_summary(Kind* kind, Node* node, bint is_of_block) noexcept nogil:
    return <char*>(node + 1) + (kind.summary_bytes if is_of_block else 0)


cdef inline Tag* stored_tag(Kind* kind, Node* node, bint is_of_block) noexcept nogil:
    return <Tag*>(<char*>(node + 1) + 2 * kind.summary_bytes) + is_of_block
