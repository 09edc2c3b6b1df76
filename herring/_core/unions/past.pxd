# Reading the merges as they were at any time. Those that need `catch_up` call it.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport Array, set_count
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport Ordered, is_after
from herring._core.unions.merges cimport (
    NO_STEP,
    Merge,
    Merges,
    catch_up,
    child_of,
    find_roots,
    link_time,
    merge_of,
    root_now,
    size_after,
    step_time,
)

cdef enum:
    # Walking to one member, and sorting it, costs about as much as labelling this many elements.
    MEMBER_COST = 16


cdef inline bint is_past(Merges* merges, Ordered at) noexcept nogil:
    return merges.steps != 0 and is_after(merges.latest, at)


cdef inline int32_t root_at(Merges* merges, int32_t element, Ordered at) noexcept nogil:
    if not is_past(merges, at):
        return root_now(merges, element)
    catch_up(merges)
    while merges.up[element] >= 0 and not is_after(link_time(merges, element), at):
        element = merges.up[element]
    return element


cdef inline bint are_connected(Merges* merges, int32_t u, int32_t v, Ordered at) noexcept nogil:
    cdef int32_t first = u, second = v
    if not is_past(merges, at):
        find_roots(merges, &first, &second, False)
        return first == second
    find_roots(merges, &first, &second, True)
    return first == second and root_at(merges, u, at) == root_at(merges, v, at)


cdef inline int32_t step_at(Merges* merges, int32_t root, Ordered at) noexcept nogil:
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


cdef inline int32_t steps_until(Merges* merges, Ordered at) noexcept nogil:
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


cdef inline int32_t joining_step(Merges* merges, int32_t u, int32_t v) noexcept nogil:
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


cdef inline int64_t* walk_members(Merges* merges, int32_t root, int32_t step, int64_t* target) noexcept nogil:
    """Returns the end of what it has written. Recurses 31 deep at most."""
    cdef Merge* merge
    target[0] = root
    target += 1
    while step != NO_STEP:
        merge = merge_of(merges, step)
        target = walk_members(merges, merge.child, merge.inner, target)
        step = merge.previous
    return target


cdef inline int list_members(Merges* merges, int32_t root, int32_t step, Array members) except -1 nogil:
    """The component as it was after `step`, in no certain order."""
    cdef int64_t element, label, count = 0
    if size_after(merges, step) <= MEMBER_COST + merges.size // MEMBER_COST:
        set_count(members, size_after(merges, step))
        walk_members(merges, root, step, members.items)
        return 0
    list_labels(merges, step + 1, NULL, members)
    label = members.items[root]
    for element in range(members.count):
        members.items[count], count = element, count + (members.items[element] == label)
    members.count = count
    return 0


cdef inline int list_labels(Merges* merges, int32_t steps, const char* skipped, Array listed) except -1 nogil:
    """The smallest element of each element's component after that many steps.

    `skipped` may be NULL. With a step, it must mark every later one in that component.
    """
    cdef int32_t element, step, child
    set_count(listed, merges.size)
    cdef int64_t* labels = listed.items
    cdef PyThreadState* released = release_gil(merges.size)
    try:
        for element in range(merges.size):
            labels[element] = element
        for step in range(steps):
            if skipped == NULL or not skipped[step]:
                child = child_of(merges, step)
                labels[merges.up[child]] = min(labels[merges.up[child]], labels[child])
            checkpoint(step)
        for step in range(steps - 1, -1, -1):
            if skipped == NULL or not skipped[step]:
                child = child_of(merges, step)
                labels[child] = labels[merges.up[child]]
            checkpoint(step)
    finally:
        retake_gil(released)
    return 0
