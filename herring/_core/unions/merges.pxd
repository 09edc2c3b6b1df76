# A union-find by size that never compresses paths, so each link keeps the time it was made.
#
# A *step* is a union that merged. Steps are numbered from 0, in order of time. A union only edits `up`
# and appends to a log, as fast as one without a history. `catch_up` later files the log under the
# elements, and everything that reads `links` or a Merge's chain must come after it.

from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t, uint64_t

from herring._core.base.arguments cimport SIGNAL_INTERVAL, Watch, is_spoiled
from herring._core.base.arrays cimport Array, set_count
from herring._core.base.memory cimport copy_array, free_array, resize
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.base.portable cimport LOOKAHEAD, prefetch

cdef enum:
    NO_STEP = -1
    # Walking to one member, and sorting it, costs about as much as labelling this many elements.
    MEMBER_PRICE = 16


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
    # What a Merge holds until it is filed.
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
    # Grows when steps are undone or replaced. Until then, the earlier ones stay as they are.
    uint64_t version
    # The time of the last step, if there is one.
    Ordered latest
    # By element. `up` is the parent, or minus the size for a root.
    int32_t* up
    Link* links
    # By step. There is always room for every step still possible, so a union never allocates.
    Record* records


cdef inline int reserve_elements(Merges* merges, int32_t capacity) except -1:
    merges.up = <int32_t*>resize(merges.up, capacity, sizeof(int32_t))
    merges.links = <Link*>resize(merges.links, capacity, sizeof(Link))
    merges.records = <Record*>resize(merges.records, capacity, sizeof(Record))
    merges.capacity = capacity
    return 0


cdef inline int copy_merges(Merges* twin, Merges* merges) except -1:
    """The twin starts empty."""
    reserve_elements(twin, merges.size)
    twin.size, twin.steps, twin.latest = merges.size, merges.steps, merges.latest
    twin.indexed_steps, twin.indexed_elements = merges.indexed_steps, merges.indexed_elements
    copy_array(twin.up, merges.up, merges.size, sizeof(int32_t))
    copy_array(twin.links, merges.links, merges.indexed_elements, sizeof(Link))
    copy_array(twin.records, merges.records, merges.steps, sizeof(Record))
    return 0


cdef inline void release_merges(Merges* merges) noexcept:
    free_array(merges.up)
    free_array(merges.links)
    free_array(merges.records)


cdef inline int64_t merges_bytes(Merges* merges) noexcept:
    return merges.capacity * <int64_t>(sizeof(int32_t) + sizeof(Link) + sizeof(Record))


cdef inline void find_roots(Merges* merges, int32_t* u, int32_t* v, bint will_read_links) noexcept:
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


cdef inline int32_t root_now(Merges* merges, int32_t element) noexcept:
    while merges.up[element] >= 0:
        element = merges.up[element]
    return element


cdef inline void link_roots(Merges* merges, int32_t root, int32_t child, Ordered time) noexcept:
    """Puts the smaller of two roots under the other, or `child` under `root` on a tie."""
    cdef int32_t size = -(merges.up[root] + merges.up[child])
    if merges.up[child] < merges.up[root]:
        root, child = child, root
    merges.up[child], merges.up[root] = root, -size
    merges.records[merges.steps].entry = Entry(child, size, time.nearest, time.residual, time.form)
    merges.steps += 1
    merges.latest = time


cdef inline Merge* merge_of(Merges* merges, int32_t step) noexcept:
    return &merges.records[step].merge


cdef inline int32_t child_of(Merges* merges, int32_t step) noexcept:
    """Filed or not, a Record starts with the child and the size."""
    return merges.records[step].entry.child


cdef inline void index_step(Merges* merges, int32_t step) noexcept:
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


cdef inline void catch_up(Merges* merges) noexcept:
    """O(1) for each element and step that is new since the last call."""
    index_until(merges, merges.steps)


cdef inline bint has_backlog(Merges* merges) noexcept:
    return merges.steps - merges.indexed_steps > SIGNAL_INTERVAL


cdef inline int index_backlog(Merges* merges) except -1:
    """Runs signal handlers, so that the next `catch_up` is short."""
    while has_backlog(merges):
        index_until(merges, merges.indexed_steps + SIGNAL_INTERVAL)
        PyErr_CheckSignals()
    return 0


cdef inline void index_until(Merges* merges, int32_t stop) noexcept:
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


cdef inline int32_t size_after(Merges* merges, int32_t step) noexcept:
    return 1 if step == NO_STEP else merge_of(merges, step).size


cdef inline Ordered link_time(Merges* merges, int32_t child) noexcept:
    cdef Link* link = &merges.links[child]
    return Ordered(link.nearest, link.residual, link.form)


cdef inline Ordered step_time(Merges* merges, int32_t step) noexcept:
    return link_time(merges, merge_of(merges, step).child)


cdef inline void undo_step(Merges* merges) noexcept:
    catch_up(merges)
    merges.indexed_steps = merges.steps = merges.steps - 1
    merges.version += 1
    cdef Merge* merge = merge_of(merges, merges.steps)
    cdef int32_t root = merges.up[merge.child]
    merges.up[root], merges.links[root].step = -size_after(merges, merge.previous), merge.previous
    merges.up[merge.child], merges.links[merge.child].step = -size_after(merges, merge.inner), merge.inner
    if merges.steps:
        merges.latest = step_time(merges, merges.steps - 1)


# Reading the merges as they were at any time. Those that need `catch_up` call it.

cdef inline bint is_past(Merges* merges, Ordered at) noexcept:
    return merges.steps != 0 and is_after(merges.latest, at)


cdef inline int32_t root_at(Merges* merges, int32_t element, Ordered at) noexcept:
    if not is_past(merges, at):
        return root_now(merges, element)
    catch_up(merges)
    while merges.up[element] >= 0 and not is_after(link_time(merges, element), at):
        element = merges.up[element]
    return element


cdef inline bint are_connected(Merges* merges, int32_t u, int32_t v, Ordered at) noexcept:
    cdef int32_t first = u, second = v
    if not is_past(merges, at):
        find_roots(merges, &first, &second, False)
        return first == second
    find_roots(merges, &first, &second, True)
    return first == second and root_at(merges, u, at) == root_at(merges, v, at)


cdef inline int32_t step_at(Merges* merges, int32_t root, Ordered at) noexcept:
    """The last step up to that time in the component of `root`, which was a root then."""
    catch_up(merges)
    cdef int32_t jump, step = merges.links[root].step
    step = step if merges.up[root] < 0 else merge_of(merges, step).inner  # the last that it survived
    if step == NO_STEP or not is_past(merges, at) or not is_after(step_time(merges, step), at):
        return step
    while True:
        jump = merge_of(merges, step).jump
        if jump == NO_STEP or not is_after(step_time(merges, jump), at):
            jump = merge_of(merges, step).previous
            if jump == NO_STEP or not is_after(step_time(merges, jump), at):
                return jump
        step = jump


cdef inline int32_t steps_until(Merges* merges, Ordered at) noexcept:
    cdef int32_t middle, low = 0, high = merges.steps
    if not is_past(merges, at):
        return high
    catch_up(merges)
    while low < high:
        middle = low + (high - low) // 2
        if is_after(step_time(merges, middle), at):
            high = middle
        else:
            low = middle + 1
    return low


cdef inline int32_t joining_step(Merges* merges, int32_t u, int32_t v) noexcept:
    """The step that joined two different elements. Steps increase along every path to a root."""
    cdef int32_t step = NO_STEP
    catch_up(merges)
    while u != v:
        if merges.up[u] < 0 or (merges.up[v] >= 0 and merges.links[v].step < merges.links[u].step):
            u, v = v, u
        if merges.up[u] < 0:
            return NO_STEP
        step, u = merges.links[u].step, merges.up[u]
    return step


cdef inline int64_t* walk_members(Merges* merges, int32_t root, int32_t step, int64_t* target) noexcept:
    """Returns the end of what it has written. Recurses 31 deep at most."""
    cdef Merge* merge
    target[0] = root
    target += 1
    while step != NO_STEP:
        merge = merge_of(merges, step)
        target = walk_members(merges, merge.child, merge.inner, target)
        step = merge.previous
    return target


cdef inline bint list_members(
    Merges* merges, int32_t root, int32_t step, Array members, Watch watch
) except -1:
    """The component as it was after `step`, in no certain order. False if a signal handler edits."""
    cdef int64_t element, label, count = 0
    if size_after(merges, step) <= MEMBER_PRICE + merges.size // MEMBER_PRICE:
        set_count(members, size_after(merges, step))
        walk_members(merges, root, step, members.items)
        return True
    if not list_labels(merges, step + 1, NULL, members, watch):
        return False
    label = members.items[root]
    for element in range(members.count):
        members.items[count], count = element, count + (members.items[element] == label)
    members.count = count
    return True


cdef inline bint list_labels(
    Merges* merges, int32_t steps, const char* skipped, Array listed, Watch watch
) except -1:
    """The smallest element of each element's component after that many steps. False if a handler edits.

    `skipped` may be NULL. With a step, it must mark every later one in that component.
    """
    cdef int32_t element, step, child
    set_count(listed, merges.size)
    cdef int64_t* labels = listed.items
    for element in range(merges.size):
        labels[element] = element
    for step in range(steps):
        if skipped == NULL or not skipped[step]:
            child = child_of(merges, step)
            labels[merges.up[child]] = min(labels[merges.up[child]], labels[child])
        if is_spoiled(watch, step):
            return False
    for step in range(steps - 1, -1, -1):
        if skipped == NULL or not skipped[step]:
            child = child_of(merges, step)
            labels[child] = labels[merges.up[child]]
        if is_spoiled(watch, step):
            return False
    return True
