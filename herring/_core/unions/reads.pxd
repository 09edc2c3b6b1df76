# Reading a forest as it was at any time. Those that need `catch_up` call it.

from libc.stdint cimport int32_t, int64_t

from herring._core.unions.merges cimport (
    NO_STEP,
    Forest,
    Merge,
    catch_up,
    find_roots,
    link_time,
    merge_of,
    root_now,
    step_time,
)
from herring._core.base.times cimport Moment, is_after


cdef inline bint is_past(Forest* forest, Moment at) noexcept:
    return forest.steps != 0 and is_after(forest.latest, at)


cdef inline int32_t root_at(Forest* forest, int32_t element, Moment at) noexcept:
    if not is_past(forest, at):
        return root_now(forest, element)
    catch_up(forest)
    while forest.up[element] >= 0 and not is_after(link_time(forest, element), at):
        element = forest.up[element]
    return element


cdef inline bint are_connected(Forest* forest, int32_t u, int32_t v, Moment at) noexcept:
    cdef int32_t first = u, second = v
    if not is_past(forest, at):
        find_roots(forest, &first, &second, False)
        return first == second
    find_roots(forest, &first, &second, True)
    return first == second and root_at(forest, u, at) == root_at(forest, v, at)


cdef inline int32_t last_step(Forest* forest, int32_t element) noexcept:
    """The last step in which the element survived as a root."""
    catch_up(forest)
    cdef int32_t step = forest.links[element].step
    return step if forest.up[element] < 0 else merge_of(forest, step).inner


cdef inline int32_t step_at(Forest* forest, int32_t root, Moment at) noexcept:
    """The last step up to that time in the component of `root`, which was a root then."""
    cdef int32_t jump, step = last_step(forest, root)
    if step == NO_STEP or not is_past(forest, at) or not is_after(step_time(forest, step), at):
        return step
    while True:
        jump = merge_of(forest, step).jump
        if jump == NO_STEP or not is_after(step_time(forest, jump), at):
            jump = merge_of(forest, step).previous
            if jump == NO_STEP or not is_after(step_time(forest, jump), at):
                return jump
        step = jump


cdef inline int32_t steps_until(Forest* forest, Moment at) noexcept:
    cdef int32_t middle, low = 0, high = forest.steps
    if not is_past(forest, at):
        return high
    catch_up(forest)
    while low < high:
        middle = low + (high - low) // 2
        if is_after(step_time(forest, middle), at):
            high = middle
        else:
            low = middle + 1
    return low


cdef inline int32_t joining_step(Forest* forest, int32_t u, int32_t v) noexcept:
    """The step that joined two different elements. Steps increase along every path to a root."""
    cdef int32_t step = NO_STEP
    catch_up(forest)
    while u != v:
        if forest.up[u] < 0 or (forest.up[v] >= 0 and forest.links[v].step < forest.links[u].step):
            u, v = v, u
        if forest.up[u] < 0:
            return NO_STEP
        step, u = forest.links[u].step, forest.up[u]
    return step


cdef inline int64_t* list_members(Forest* forest, int32_t root, int32_t step, int64_t* target) noexcept:
    """Writes the component as it was after `step`, and returns the end. Recurses 31 deep at most."""
    cdef Merge* merge
    target[0] = root
    target += 1
    while step != NO_STEP:
        merge = merge_of(forest, step)
        target = list_members(forest, merge.child, merge.inner, target)
        step = merge.previous
    return target


cdef inline void list_labels(Forest* forest, int32_t steps, int64_t* labels) noexcept:
    """Writes the smallest element of each element's component, as it was after that many steps."""
    cdef int32_t element, step, child
    catch_up(forest)
    for element in range(forest.size):
        labels[element] = element
    for step in range(steps):
        child = merge_of(forest, step).child
        labels[forest.up[child]] = min(labels[forest.up[child]], labels[child])
    for step in range(steps - 1, -1, -1):
        child = merge_of(forest, step).child
        labels[child] = labels[forest.up[child]]
