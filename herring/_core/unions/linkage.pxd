# The merges as the linkage matrix of `scipy.cluster.hierarchy`.
#
# A row names two clusters, their height, and the size of their union. Of n leaves, row i makes cluster n + i.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.unions.merges cimport Merges, child_of, root_now, size_after

cdef enum:
    JOINED = -1


cdef struct LinkageRow:
    double first
    double second
    double height
    double size


cdef inline LinkageRow linkage_row(int64_t first, int64_t second, int64_t size) noexcept nogil:
    return LinkageRow(min(first, second), max(first, second), 0, size)


cdef inline int fill_linkage(
    Merges* merges, const int64_t* leaves, int64_t count, Array matrix
) except -1 nogil:
    """Gives `matrix` a row for each step, and then one for each component that is still apart.

    The leaves are those elements, which ascend, or all of them if that is NULL. The caller sets the heights.
    """
    set_count(matrix, max(0, count - 1))
    cdef int64_t* clusters = <int64_t*>resize(NULL, merges.size, sizeof(int64_t))
    cdef PyThreadState* released = release_gil(count)
    cdef int64_t leaf
    try:
        for leaf in range(count):
            clusters[leaf if leaves == NULL else leaves[leaf]] = leaf
        list_steps(merges, clusters, count, <LinkageRow*>matrix.items)
        join_the_rest(merges, clusters, leaves, count, <LinkageRow*>matrix.items)
    finally:
        free_array(clusters)
        retake_gil(released)
    return 0


cdef inline int list_steps(
    Merges* merges, int64_t* clusters, int64_t count, LinkageRow* rows
) except -1 nogil:
    """`clusters` has each root's."""
    cdef int32_t step, child
    for step in range(merges.steps):
        if step < merges.steps - 2 * LOOKAHEAD:
            prefetch(merges.up + child_of(merges, step + 2 * LOOKAHEAD))
            prefetch(clusters + child_of(merges, step + LOOKAHEAD))
            prefetch(clusters + merges.up[child_of(merges, step + LOOKAHEAD)])
        child = child_of(merges, step)
        rows[step] = linkage_row(clusters[merges.up[child]], clusters[child], size_after(merges, step))
        clusters[merges.up[child]] = count + step
        checkpoint(step)
    return 0


cdef inline int join_the_rest(
    Merges* merges, int64_t* clusters, const int64_t* leaves, int64_t count, LinkageRow* rows
) except -1 nogil:
    """In order of their first leaves."""
    cdef int64_t leaf = 0, row = merges.steps, whole = 0, size = 0
    cdef int32_t root
    while row < count - 1:
        root = root_now(merges, <int32_t>(leaf if leaves == NULL else leaves[leaf]))
        if leaf == 0:
            whole, size = clusters[root], -merges.up[root]
        elif clusters[root] != JOINED:
            size -= merges.up[root]
            rows[row] = linkage_row(whole, clusters[root], size)
            whole, row = count + row, row + 1
        clusters[root] = JOINED
        checkpoint(leaf)
        leaf += 1
    return 0
