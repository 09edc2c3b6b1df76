# A history for another family: each step names the caller's edge, and the first element of what it made.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arguments cimport Watch, is_spoiled
from herring._core.base.arrays cimport Array, new_array
from herring._core.base.memory cimport free_array, resize, shrunk
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.base.portable cimport prefetch
from herring._core.unions cimport merges as merging
from herring._core.unions.history cimport History, add_elements, release_history, unite
from herring._core.unions.merges cimport NO_STEP, Entry, Merge, Merges, size_after, step_time, steps_until


cdef struct Timeline:
    # All zeros is an empty one.
    History history
    # By step.
    int32_t* edges
    int32_t* firsts


cdef inline int open_timeline(Timeline* timeline, int32_t elements) except -1:
    """Makes an empty one ready for `join`."""
    timeline.edges = <int32_t*>resize(NULL, elements, sizeof(int32_t))
    timeline.firsts = <int32_t*>resize(NULL, elements, sizeof(int32_t))
    return cover_elements(timeline, elements)


cdef inline int cover_elements(Timeline* timeline, int32_t elements) except -1:
    return add_elements(&timeline.history, elements - timeline.history.merges.size, NULL)


cdef inline void close_timeline(Timeline* timeline) noexcept:
    """Follows the last `join`."""
    timeline.edges = <int32_t*>shrunk(timeline.edges, step_count(timeline), sizeof(int32_t))
    timeline.firsts = <int32_t*>shrunk(timeline.firsts, step_count(timeline), sizeof(int32_t))


cdef inline int index_timeline(Timeline* timeline) except -1:
    """Runs signal handlers, to do what the first read at a time would do without. They may release it."""
    return merging.index_backlog(&timeline.history.merges)


cdef inline void release_timeline(Timeline* timeline) noexcept:
    release_history(&timeline.history)
    free_array(timeline.edges)
    free_array(timeline.firsts)
    memset(timeline, 0, sizeof(Timeline))


cdef inline int64_t timeline_bytes(Timeline* timeline) noexcept:
    return merging.merges_bytes(&timeline.history.merges) + step_count(timeline) * 2 * sizeof(int32_t)


cdef inline void prefetch_member(Timeline* timeline, int32_t element) noexcept:
    prefetch(&timeline.history.merges.up[element])


cdef inline bint join(Timeline* timeline, int32_t u, int32_t v, Ordered time, int32_t edge) noexcept:
    """In order of time. False if they were joined already."""
    if not unite(&timeline.history, u, v, time):
        return False
    timeline.edges[step_count(timeline) - 1] = edge
    return True


cdef inline int32_t step_count(Timeline* timeline) noexcept:
    return timeline.history.merges.steps


cdef inline int32_t steps_at(Timeline* timeline, Ordered at) noexcept:
    return steps_until(&timeline.history.merges, at)


cdef inline int32_t step_edge(Timeline* timeline, int32_t step) noexcept:
    return timeline.edges[step]


cdef inline void rename_edge(Timeline* timeline, int32_t step, int32_t edge) noexcept:
    timeline.edges[step] = edge


cdef inline int32_t step_size(Timeline* timeline, int32_t step) noexcept:
    return size_after(&timeline.history.merges, step)


cdef inline int32_t step_child(Timeline* timeline, int32_t step) noexcept:
    """The root that was put under another."""
    return merging.child_of(&timeline.history.merges, step)


cdef inline int32_t step_root(Timeline* timeline, int32_t step) noexcept:
    return timeline.history.merges.up[step_child(timeline, step)]


cdef inline Ordered joining_time(Timeline* timeline, int32_t step) noexcept:
    """Only until the timeline is filed."""
    cdef Entry entry = timeline.history.merges.records[step].entry
    return Ordered(entry.nearest, entry.residual, entry.form)


cdef inline void note_first(Timeline* timeline, int32_t step, int32_t first) noexcept:
    timeline.firsts[step] = first


# These three are 0 if a signal handler edits.

cdef inline int32_t component_at(
    Timeline* timeline, int32_t* element, Ordered at, Array members, Watch watch
) except -1:
    """Returns its size, and puts its first element in that one's place. Lists `members`, unless None."""
    cdef Merges* merges = &timeline.history.merges
    cdef int32_t root = merging.root_at(merges, element[0], at), step = merging.step_at(merges, root, at)
    if members is not None and not merging.list_members(merges, root, step, members, watch):
        return 0
    element[0] = root if step == NO_STEP else timeline.firsts[step]
    return size_after(merges, step)


cdef inline bint mark_oversized(
    Merges* merges, int32_t steps, int64_t max_size, char* marks, Watch watch
) except -1:
    """The steps whose component is too large once all the steps that tie with them are done."""
    cdef int32_t step, earlier
    cdef Merge* merge
    merging.catch_up(merges)
    memset(marks, 0, steps)
    for step in range(steps - 1, -1, -1):
        merge = merging.merge_of(merges, step)
        if marks[step] or merge.size > max_size:
            marks[step] = True
            for earlier in (merge.previous, merge.inner):
                if earlier != NO_STEP and not is_after(step_time(merges, step), step_time(merges, earlier)):
                    marks[earlier] = True
        if is_spoiled(watch, step):
            return False
    return True


cdef inline bint label_all(
    Timeline* timeline, Ordered at, int64_t max_size, Array labels, Watch watch
) except -1:
    """The first element of each one's largest component that is not over that size."""
    cdef Merges* merges = &timeline.history.merges
    cdef int32_t steps = steps_until(merges, at)
    cdef Array skipped = new_array(steps if max_size < merges.size else 0, 1)
    cdef char* marks = <char*>skipped.items if skipped.count else NULL
    if marks != NULL and not mark_oversized(merges, steps, max_size, marks, watch):
        return False
    return merging.list_labels(merges, steps, marks, labels, watch)
