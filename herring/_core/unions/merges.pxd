# A union-find by size that never compresses paths, so each link keeps the time it was made.
#
# A *step* is a union that merged. Steps are numbered from 0, in order of time. A union only edits `up`
# and appends to a log, as fast as one without a history. `catch_up` later indexes the log under the
# elements, and everything that reads `links` or a Merge's chain must come after it.

from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t

from herring._core.base.memory cimport copy_array, free_array, resize
from herring._core.base.ordered cimport Ordered
from herring._core.base.portable cimport LOOKAHEAD, prefetch

cdef enum:
    NO_STEP = -1


cdef struct Link:
    # The Ordered and the step that gave an element its parent. A root has only its last step.
    double nearest
    int16_t residual
    int16_t form
    int32_t step


cdef packed struct Merge:
    # The root that was put under another, and the size of the result.
    int32_t child
    int32_t size
    # The last steps before this in the child's component, and in the survivor's.
    int32_t inner
    int32_t previous
    # A skew-binary skip over 2^(level + 1) - 1 `previous` links, for searches in O(log n).
    int32_t jump
    uint8_t level


cdef packed struct Entry:
    # What a Merge holds until it is indexed.
    int32_t child
    int32_t size
    double nearest
    int16_t residual
    uint8_t form


cdef union Record:
    Entry entry
    Merge merge


cdef struct Merges:
    int32_t size
    int32_t capacity
    int32_t steps
    # How far `catch_up` has come.
    int32_t indexed_steps
    int32_t indexed_elements
    # The time of the last step, if there is one.
    Ordered latest
    # By element. `up` is the parent, or minus the size for a root.
    int32_t* up
    Link* links
    # By step. There is always room for every step still possible, so a union never allocates.
    Record* records


cdef inline int reserve_elements(Merges* merges, int32_t capacity) except -1 nogil:
    merges.up = <int32_t*>resize(merges.up, capacity, sizeof(int32_t))
    merges.links = <Link*>resize(merges.links, capacity, sizeof(Link))
    merges.records = <Record*>resize(merges.records, capacity, sizeof(Record))
    merges.capacity = capacity
    return 0


cdef inline int copy_merges(Merges* twin, Merges* merges) except -1 nogil:
    """The twin starts empty."""
    reserve_elements(twin, merges.size)
    twin.size, twin.steps, twin.latest = merges.size, merges.steps, merges.latest
    twin.indexed_steps, twin.indexed_elements = merges.indexed_steps, merges.indexed_elements
    copy_array(twin.up, merges.up, merges.size, sizeof(int32_t))
    copy_array(twin.links, merges.links, merges.indexed_elements, sizeof(Link))
    copy_array(twin.records, merges.records, merges.steps, sizeof(Record))
    return 0


cdef inline void release_merges(Merges* merges) noexcept nogil:
    free_array(merges.up)
    free_array(merges.links)
    free_array(merges.records)


cdef inline int64_t merges_bytes(Merges* merges) noexcept nogil:
    return merges.capacity * <int64_t>(sizeof(int32_t) + sizeof(Link) + sizeof(Record))


cdef inline void find_roots(Merges* merges, int32_t* u, int32_t* v, bint will_read_links) noexcept nogil:
    """Climbs from both at once and without branches, so that their cache misses overlap."""
    cdef int32_t above_u, above_v
    while True:
        if will_read_links:
            prefetch(&merges.links[u[0]])
            prefetch(&merges.links[v[0]])
        above_u, above_v = merges.up[u[0]], merges.up[v[0]]
        if above_u < 0 and above_v < 0:
            return
        u[0] = u[0] if above_u < 0 else above_u
        v[0] = v[0] if above_v < 0 else above_v


cdef inline int32_t root_now(Merges* merges, int32_t element) noexcept nogil:
    while merges.up[element] >= 0:
        element = merges.up[element]
    return element


cdef inline void link_roots(Merges* merges, int32_t root, int32_t child, Ordered time) noexcept nogil:
    """Puts the smaller of two roots under the other, or `child` under `root` on a tie."""
    cdef int32_t size = -(merges.up[root] + merges.up[child])
    if merges.up[child] < merges.up[root]:
        root, child = child, root
    merges.up[child], merges.up[root] = root, -size
    merges.records[merges.steps].entry = Entry(child, size, time.nearest, time.residual, time.form)
    merges.steps += 1
    merges.latest = time


cdef inline Merge* merge_of(Merges* merges, int32_t step) noexcept nogil:
    return &merges.records[step].merge


cdef inline int32_t child_of(Merges* merges, int32_t step) noexcept nogil:
    """Indexed or not, a Record starts with the child and the size."""
    return merges.records[step].entry.child


cdef inline void index_step(Merges* merges, int32_t step) noexcept nogil:
    cdef Entry entry = merges.records[step].entry
    cdef Link* survivor = &merges.links[merges.up[entry.child]]
    cdef int32_t previous = survivor.step
    cdef int32_t skipped = NO_STEP if previous == NO_STEP else merge_of(merges, previous).jump
    cdef Merge* merge = merge_of(merges, step)
    merge[0] = Merge(entry.child, entry.size, merges.links[entry.child].step, previous, previous, 0)
    if skipped != NO_STEP and merge_of(merges, skipped).level == merge_of(merges, previous).level:
        merge.jump, merge.level = merge_of(merges, skipped).jump, merge_of(merges, skipped).level + 1
    merges.links[entry.child] = Link(entry.nearest, entry.residual, entry.form, step)
    survivor.step = step


cdef inline void catch_up(Merges* merges) noexcept nogil:
    """O(1) for each element and step that is new since the last call."""
    index_until(merges, merges.steps)


cdef inline void index_until(Merges* merges, int32_t stop) noexcept nogil:
    cdef int32_t coming
    while merges.indexed_elements < merges.size:
        merges.links[merges.indexed_elements].step = NO_STEP
        merges.indexed_elements += 1
    while merges.indexed_steps < stop:
        if merges.indexed_steps < merges.steps - 2 * LOOKAHEAD:
            coming = merges.records[merges.indexed_steps + 2 * LOOKAHEAD].entry.child
            prefetch(&merges.up[coming])
            prefetch(&merges.links[coming])
            prefetch(&merges.links[merges.up[merges.records[merges.indexed_steps + LOOKAHEAD].entry.child]])
        index_step(merges, merges.indexed_steps)
        merges.indexed_steps += 1


cdef inline int32_t size_after(Merges* merges, int32_t step) noexcept nogil:
    return 1 if step == NO_STEP else merge_of(merges, step).size


cdef inline Ordered link_time(Merges* merges, int32_t child) noexcept nogil:
    cdef Link* link = &merges.links[child]
    return Ordered(link.nearest, link.residual, link.form)


cdef inline Ordered step_time(Merges* merges, int32_t step) noexcept nogil:
    """For a step that is indexed."""
    return link_time(merges, merge_of(merges, step).child)


cdef inline Ordered any_step_time(Merges* merges, int32_t step) noexcept nogil:
    cdef Entry* entry = &merges.records[step].entry
    if step < merges.indexed_steps:
        return step_time(merges, step)
    return Ordered(entry.nearest, entry.residual, entry.form)


cdef inline void undo_step(Merges* merges) noexcept nogil:
    """The last. Its record keeps the survivor in the place of `jump`, for `redo_step`."""
    catch_up(merges)
    merges.indexed_steps = merges.steps = merges.steps - 1
    cdef Merge* merge = merge_of(merges, merges.steps)
    cdef int32_t root = merges.up[merge.child]
    merges.up[root], merges.links[root].step = -size_after(merges, merge.previous), merge.previous
    merges.up[merge.child], merges.links[merge.child].step = -size_after(merges, merge.inner), merge.inner
    merge.jump = root
    if merges.steps:
        merges.latest = step_time(merges, merges.steps - 1)


cdef inline void redo_step(Merges* merges) noexcept nogil:
    """The last that was undone, if no other has been made since."""
    cdef Merge* merge = merge_of(merges, merges.steps)
    link_roots(merges, merge.jump, merge.child, link_time(merges, merge.child))
