# Reading the merges as they were at any time. Those that need `catch_up` call it.

from libc.stdint cimport int32_t, int64_t

from herring._core.base.moments cimport Moment, is_after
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
    step_time,
)


cdef inline bint is_past(Merges* merges, Moment at) noexcept:
    return merges.steps != 0 and is_after(merges.latest, at)


cdef inline int32_t root_at(Merges* merges, int32_t element, Moment at) noexcept:
    if not is_past(merges, at):
        return root_now(merges, element)
    catch_up(merges)
    while merges.up[element] >= 0 and not is_after(link_time(merges, element), at):
        element = merges.up[element]
    return element


cdef inline bint are_connected(Merges* merges, int32_t u, int32_t v, Moment at) noexcept:
    cdef int32_t first = u, second = v
    if not is_past(merges, at):
        find_roots(merges, &first, &second, False)
        return first == second
    find_roots(merges, &first, &second, True)
    return first == second and root_at(merges, u, at) == root_at(merges, v, at)


cdef inline int32_t last_step(Merges* merges, int32_t element) noexcept:
    """The last step in which the element survived as a root."""
    catch_up(merges)
    cdef int32_t step = merges.links[element].step
    return step if merges.up[element] < 0 else merge_of(merges, step).inner


cdef inline int32_t step_at(Merges* merges, int32_t root, Moment at) noexcept:
    """The last step up to that time in the component of `root`, which was a root then."""
    cdef int32_t jump, step = last_step(merges, root)
    if step == NO_STEP or not is_past(merges, at) or not is_after(step_time(merges, step), at):
        return step
    while True:
        jump = merge_of(merges, step).jump
        if jump == NO_STEP or not is_after(step_time(merges, jump), at):
            jump = merge_of(merges, step).previous
            if jump == NO_STEP or not is_after(step_time(merges, jump), at):
                return jump
        step = jump


cdef inline int32_t steps_until(Merges* merges, Moment at) noexcept:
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


cdef inline int64_t* list_members(Merges* merges, int32_t root, int32_t step, int64_t* target) noexcept:
    """Writes the component as it was after `step`, and returns the end. Recurses 31 deep at most."""
    cdef Merge* merge
    target[0] = root
    target += 1
    while step != NO_STEP:
        merge = merge_of(merges, step)
        target = list_members(merges, merge.child, merge.inner, target)
        step = merge.previous
    return target


cdef inline void list_labels(Merges* merges, int32_t steps, const char* skipped, int64_t* labels) noexcept:
    """Writes the smallest element of each element's component, as it was after that many steps.

    `skipped` may be NULL. With a step, it must mark every later one in that component.
    """
    cdef int32_t element, step, child
    for element in range(merges.size):
        labels[element] = element
    for step in range(steps):
        if skipped == NULL or not skipped[step]:
            child = child_of(merges, step)
            labels[merges.up[child]] = min(labels[merges.up[child]], labels[child])
    for step in range(steps - 1, -1, -1):
        if skipped == NULL or not skipped[step]:
            child = child_of(merges, step)
            labels[child] = labels[merges.up[child]]
