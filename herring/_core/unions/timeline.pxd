# A history for another family: each step names the caller's edge, and the first element of what it made.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.memory cimport free_array, resize, shrunk
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.base.portable cimport prefetch
from herring._core.unions cimport merges as merging
from herring._core.unions cimport past
from herring._core.unions.history cimport History, add_elements, index_backlog, release_history, unite
from herring._core.unions.linkage cimport fill_linkage
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, size_after, step_time


cdef struct Timeline:
    # All zeros is an empty one.
    History history
    # By step.
    int32_t* edges
    int32_t* firsts


cdef inline int open_timeline(Timeline* timeline, int32_t elements) except -1 nogil:
    """Makes an empty one ready for `join`."""
    timeline.edges = <int32_t*>resize(NULL, elements, sizeof(int32_t))
    timeline.firsts = <int32_t*>resize(NULL, elements, sizeof(int32_t))
    return cover_elements(timeline, elements)


cdef inline int cover_elements(Timeline* timeline, int32_t elements) except -1 nogil:
    return add_elements(&timeline.history, elements - timeline.history.merges.size, NULL)


cdef inline void close_timeline(Timeline* timeline) noexcept nogil:
    """Follows the last `join`."""
    timeline.edges = <int32_t*>shrunk(timeline.edges, step_count(timeline), sizeof(int32_t))
    timeline.firsts = <int32_t*>shrunk(timeline.firsts, step_count(timeline), sizeof(int32_t))


cdef inline int index_timeline(Timeline* timeline) except -1 nogil:
    """Comes before a read at a time."""
    return index_backlog(&timeline.history)


cdef inline void release_timeline(Timeline* timeline) noexcept nogil:
    release_history(&timeline.history)
    free_array(timeline.edges)
    free_array(timeline.firsts)
    memset(timeline, 0, sizeof(Timeline))


cdef inline int64_t timeline_bytes(Timeline* timeline) noexcept nogil:
    return merging.merges_bytes(&timeline.history.merges) + step_count(timeline) * 2 * sizeof(int32_t)


cdef inline void prefetch_member(Timeline* timeline, int32_t element) noexcept nogil:
    prefetch(&timeline.history.merges.up[element])


cdef inline bint join(Timeline* timeline, int32_t u, int32_t v, Ordered time, int32_t edge) noexcept nogil:
    """In order of time. False if they were joined already."""
    if not unite(&timeline.history, u, v, time):
        return False
    timeline.edges[step_count(timeline) - 1] = edge
    return True


cdef inline int32_t step_count(Timeline* timeline) noexcept nogil:
    return timeline.history.merges.steps


cdef inline int32_t steps_at(Timeline* timeline, Ordered at) noexcept nogil:
    return past.steps_until(&timeline.history.merges, at)


cdef inline int32_t step_edge(Timeline* timeline, int32_t step) noexcept nogil:
    return timeline.edges[step]


cdef inline void rename_edge(Timeline* timeline, int32_t step, int32_t edge) noexcept nogil:
    timeline.edges[step] = edge


cdef inline int32_t step_size(Timeline* timeline, int32_t step) noexcept nogil:
    return size_after(&timeline.history.merges, step)


cdef inline int32_t step_child(Timeline* timeline, int32_t step) noexcept nogil:
    """The root that was put under another."""
    return merging.child_of(&timeline.history.merges, step)


cdef inline int32_t step_root(Timeline* timeline, int32_t step) noexcept nogil:
    return timeline.history.merges.up[step_child(timeline, step)]


cdef inline Ordered joining_time(Timeline* timeline, int32_t step) noexcept nogil:
    return merging.any_step_time(&timeline.history.merges, step)


cdef inline void note_first(Timeline* timeline, int32_t step, int32_t first) noexcept nogil:
    timeline.firsts[step] = first


cdef inline int32_t component_at(Timeline* timeline, int32_t* element, Ordered at) noexcept nogil:
    """Returns its size, and puts its first element in that one's place."""
    cdef Merges* merges = &timeline.history.merges
    cdef int32_t root = past.root_at(merges, element[0], at), step = past.step_at(merges, root, at)
    element[0] = root if step == NO_STEP else timeline.firsts[step]
    return size_after(merges, step)


cdef inline int members_at(Timeline* timeline, int32_t element, Ordered at, Array members) except -1 nogil:
    """In no certain order."""
    cdef Merges* merges = &timeline.history.merges
    cdef int32_t root = past.root_at(merges, element, at)
    return past.list_members(merges, root, past.step_at(merges, root, at), members)


cdef inline void mark_if_tied(Merges* merges, int32_t step, int32_t earlier, char* marks) noexcept nogil:
    if earlier != NO_STEP and not is_after(step_time(merges, step), step_time(merges, earlier)):
        marks[earlier] = True


cdef inline int mark_oversized(Merges* merges, int32_t steps, int64_t max_size, char* marks) except -1 nogil:
    """The steps whose component is too large once all the steps that tie with them are done."""
    cdef int32_t step
    cdef Merge* merge
    merging.catch_up(merges)
    memset(marks, 0, steps)
    for step in range(steps - 1, -1, -1):
        merge = merging.merge_of(merges, step)
        if marks[step] or merge.size > max_size:
            marks[step] = True
            mark_if_tied(merges, step, merge.previous, marks)
            mark_if_tied(merges, step, merge.inner, marks)
        checkpoint(step)
    return 0


cdef inline int label_all(Timeline* timeline, Ordered at, int64_t max_size, Array labels) except -1 nogil:
    """The first element of each one's largest component that is not over that size."""
    cdef Merges* merges = &timeline.history.merges
    cdef int32_t steps = past.steps_until(merges, at)
    cdef char* marks = <char*>resize(NULL, steps, 1) if max_size < merges.size else NULL
    cdef PyThreadState* released = release_gil(merges.size)
    try:
        if marks != NULL:
            mark_oversized(merges, steps, max_size, marks)
        past.list_labels(merges, steps, marks, labels)
    finally:
        free_array(marks)
        retake_gil(released)
    return 0


cdef inline int timeline_linkage(Timeline* timeline, Array elements, Array matrix) except -1 nogil:
    """As `fill_linkage`, for those elements. The others must be alone."""
    return fill_linkage(&timeline.history.merges, elements.items, elements.count, matrix)
