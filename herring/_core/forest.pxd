# A union-find by size that never compresses paths, so each link keeps the time it was made.
#
# A *step* is a union that merged. Steps are numbered from 0, in order of time.

from cpython.mem cimport PyMem_Free
from libc.stdint cimport int16_t, int32_t, int64_t, uint8_t

from herring._core.memory cimport resize
from herring._core.moments cimport Moment, is_after
from herring._core.portable cimport prefetch

cdef enum:
    NO_STEP = -1


cdef struct Link:
    # A Moment, with the step in what would be its padding.
    double nearest
    int16_t residual
    int16_t is_integer
    int32_t step


cdef packed struct Merge:
    # The root that was put under another, and the last step before this in its own component.
    int32_t child
    int32_t inner
    # The step before this in the surviving root's component.
    int32_t previous
    # A skew-binary skip over 2^(level + 1) - 1 `previous` links, for searches in O(log n).
    int32_t jump
    int32_t size
    uint8_t level


cdef struct Forest:
    int32_t size
    int32_t capacity
    int32_t steps
    # The time of the last step, if there is one.
    Moment latest
    # An element's parent; for a root, -2 - (its last step), so -1 while it is alone.
    int32_t* up
    # By element, for those that have a parent.
    Link* links
    # By step. There is always room for every step still possible, so a union never allocates.
    Merge* merges


cdef inline int reserve_elements(Forest* forest, int32_t capacity) except -1:
    forest.up = <int32_t*>resize(forest.up, capacity, sizeof(int32_t))
    forest.links = <Link*>resize(forest.links, capacity, sizeof(Link))
    forest.merges = <Merge*>resize(forest.merges, capacity, sizeof(Merge))
    forest.capacity = capacity
    return 0


cdef inline void release_forest(Forest* forest) noexcept:
    PyMem_Free(forest.up)
    PyMem_Free(forest.links)
    PyMem_Free(forest.merges)


cdef inline int64_t forest_bytes(Forest* forest) noexcept:
    return forest.capacity * <int64_t>(sizeof(int32_t) + sizeof(Link) + sizeof(Merge))


cdef inline Moment link_time(Forest* forest, int32_t child) noexcept:
    cdef Link* link = &forest.links[child]
    return Moment(link.nearest, link.residual, link.is_integer)


cdef inline Moment step_time(Forest* forest, int32_t step) noexcept:
    return link_time(forest, forest.merges[step].child)


cdef inline int32_t root_now(Forest* forest, int32_t element) noexcept:
    while forest.up[element] >= 0:
        element = forest.up[element]
    return element


cdef inline int32_t root_at(Forest* forest, int32_t element, Moment at) noexcept:
    if forest.steps == 0 or not is_after(forest.latest, at):
        return root_now(forest, element)
    while forest.up[element] >= 0 and not is_after(link_time(forest, element), at):
        element = forest.up[element]
    return element


cdef inline void find_roots(Forest* forest, int32_t* u, int32_t* v) noexcept:
    """Climbs from both at once and without branches, so that their cache misses overlap."""
    cdef int32_t above_u = forest.up[u[0]], above_v = forest.up[v[0]]
    while above_u & above_v >= 0:
        u[0] ^= (u[0] ^ above_u) & ~(above_u >> 31)
        v[0] ^= (v[0] ^ above_v) & ~(above_v >> 31)
        above_u, above_v = forest.up[u[0]], forest.up[v[0]]


cdef inline bint are_connected(Forest* forest, int32_t u, int32_t v, Moment at) noexcept:
    if forest.steps == 0 or not is_after(forest.latest, at):
        find_roots(forest, &u, &v)
        return u == v
    prefetch(&forest.up[v])
    prefetch(&forest.links[u])
    prefetch(&forest.links[v])
    return root_at(forest, u, at) == root_at(forest, v, at)


cdef inline int32_t last_step(Forest* forest, int32_t element) noexcept:
    """The last step in which the element survived as a root."""
    if forest.up[element] < 0:
        return -2 - forest.up[element]
    return forest.merges[forest.links[element].step].inner


cdef inline int32_t step_at(Forest* forest, int32_t root, Moment at) noexcept:
    """The last step up to that time in the component of `root`, which was a root then."""
    cdef int32_t jump, step = last_step(forest, root)
    if step == NO_STEP or not is_after(step_time(forest, step), at):
        return step
    while True:
        jump = forest.merges[step].jump
        if jump == NO_STEP or not is_after(step_time(forest, jump), at):
            jump = forest.merges[step].previous
            if jump == NO_STEP or not is_after(step_time(forest, jump), at):
                return jump
        step = jump


cdef inline int32_t size_after(Forest* forest, int32_t step) noexcept:
    return 1 if step == NO_STEP else forest.merges[step].size


cdef inline int32_t steps_until(Forest* forest, Moment at) noexcept:
    cdef int32_t middle, low = 0, high = forest.steps
    if high == 0 or not is_after(forest.latest, at):
        return high
    while low < high:
        middle = low + (high - low) // 2
        if is_after(step_time(forest, middle), at):
            high = middle
        else:
            low = middle + 1
    return low


cdef inline int32_t link_roots(Forest* forest, int32_t root, int32_t child, Moment time) noexcept:
    """Puts the smaller of two roots under the other, or `child` under `root` on a tie. Returns the step."""
    cdef int32_t previous = -2 - forest.up[root], inner = -2 - forest.up[child], step = forest.steps
    cdef int32_t root_size = size_after(forest, previous), child_size = size_after(forest, inner)
    if child_size > root_size:
        root, child, previous, inner = child, root, inner, previous
    cdef Merge* merge = &forest.merges[step]
    merge[0] = Merge(child, inner, previous, previous, root_size + child_size, 0)
    cdef int32_t skipped = NO_STEP if previous == NO_STEP else forest.merges[previous].jump
    if skipped != NO_STEP and forest.merges[skipped].level == forest.merges[previous].level:
        merge.jump, merge.level = forest.merges[skipped].jump, forest.merges[skipped].level + 1
    forest.links[child] = Link(time.nearest, time.residual, time.is_integer, step)
    forest.up[child], forest.up[root] = root, -2 - step
    forest.steps += 1
    forest.latest = time
    return step


cdef inline void undo_step(Forest* forest) noexcept:
    forest.steps -= 1
    cdef Merge* merge = &forest.merges[forest.steps]
    forest.up[forest.up[merge.child]] = -2 - merge.previous
    forest.up[merge.child] = -2 - merge.inner
    if forest.steps:
        forest.latest = step_time(forest, forest.steps - 1)


cdef inline int32_t joining_step(Forest* forest, int32_t u, int32_t v) noexcept:
    """The step that joined two different elements. Steps increase along every path to a root."""
    cdef int32_t step = NO_STEP
    while u != v:
        if forest.up[u] < 0 or (forest.up[v] >= 0 and forest.links[v].step < forest.links[u].step):
            u, v = v, u
        if forest.up[u] < 0:
            return NO_STEP
        step, u = forest.links[u].step, forest.up[u]
    return step


cdef inline int64_t* list_members(Forest* forest, int32_t root, int32_t step, int64_t* target) noexcept:
    """Writes the component as it was after `step`, and returns the end. Recurses 31 deep at most."""
    target[0] = root
    target += 1
    while step != NO_STEP:
        target = list_members(forest, forest.merges[step].child, forest.merges[step].inner, target)
        step = forest.merges[step].previous
    return target


cdef inline void list_labels(Forest* forest, int32_t steps, int64_t* labels) noexcept:
    """Writes the smallest element of each element's component, as it was after that many steps."""
    cdef int32_t element, step, child
    cdef int64_t root
    for element in range(forest.size):
        labels[element] = element
    for step in range(steps):
        child = forest.merges[step].child
        root = forest.up[child]
        labels[root] = min(labels[root], labels[child])
    for step in range(steps - 1, -1, -1):
        child = forest.merges[step].child
        labels[child] = labels[forest.up[child]]
