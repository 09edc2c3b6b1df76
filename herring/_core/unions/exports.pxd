# A history as plain data: the payload of a pickle, groups, and SciPy's linkage matrix.

from libc.math cimport INFINITY, isfinite
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, new_integers, object_at, pack_integers, unpack_integers
from herring._core.base.times cimport (
    FOR_ROLLBACK,
    Moment,
    as_moment,
    bits_moment,
    is_after,
    moment_bits,
    moment_object,
)
from herring._core.unions.history cimport History, add_elements, unite
from herring._core.unions.merges cimport (
    NO_STEP,
    Merge,
    Merges,
    catch_up,
    merge_of,
    root_now,
    size_after,
    step_time,
)
from herring._core.unions.reads cimport is_past, last_step, list_labels


cdef inline tuple history_payload(History* history):
    """Each element's parent or -1; each step's child, time and whether that is an int; the clock; values."""
    cdef Merges* merges = &history.merges
    cdef Array parents = new_integers(merges.size), values = new_integers(merges.size * history.has_values)
    cdef Array children = new_integers(merges.steps), times = new_integers(merges.steps)
    cdef Array kinds = new_integers(merges.steps)
    cdef int32_t index
    cdef Moment time
    catch_up(merges)
    for index in range(merges.size):
        parents.items[index] = max(-1, merges.up[index])
    for index in range(values.count):
        values.items[index] = history.sets.values[index]
    for index in range(merges.steps):
        time = step_time(merges, index)
        children.items[index], kinds.items[index] = merge_of(merges, index).child, time.is_integer
        times.items[index] = moment_bits(time)
    return (
        pack_integers(parents, 4),
        pack_integers(children, 4),
        pack_integers(times, 8),
        pack_integers(kinds, 1),
        moment_object(history.clock),
        pack_integers(values, 8) if history.has_values else None,
    )


cdef inline int64_t size_in_payload(tuple payload) except -1:
    return len(payload[0]) // 4


cdef inline int restore_history(History* history, object payload) except -1:
    """Replays the steps into an empty history that nothing else can reach."""
    packed_parents, packed_children, packed_times, packed_kinds, given_clock, packed_values = payload
    cdef Array parents = unpack_integers(packed_parents, 4), children = unpack_integers(packed_children, 4)
    cdef Array times = unpack_integers(packed_times, 8), kinds = unpack_integers(packed_kinds, 1)
    cdef Array values = unpack_integers(b"" if packed_values is None else packed_values, 8)
    cdef int64_t index
    cdef Moment clock
    history.has_values = packed_values is not None
    if not children.count == times.count == kinds.count or values.count != parents.count * history.has_values:
        raise ValueError("its arrays differ in length")
    add_elements(history, parents.count, values.items)
    for index in range(children.count):
        replay_step(history, parents, children.items[index], times.items[index], kinds.items[index])
        allow_interrupt(index)
    for index in range(parents.count):
        if parents.items[index] != max(-1, history.merges.up[index]):
            raise ValueError(f"its unions do not give element {index} its parent")
    as_moment(given_clock, &clock, FOR_ROLLBACK, "the clock")
    if is_after(history.clock, clock) or clock.nearest == INFINITY:
        raise ValueError("its clock is out of order")
    history.clock = clock
    return 0


cdef inline int replay_step(
    History* history, Array parents, int64_t child, int64_t stored_time, int64_t is_integer
) except -1:
    cdef Moment time = bits_moment(stored_time, is_integer != 0)
    if not 0 <= is_integer <= 1 or not isfinite(time.nearest) or is_after(history.clock, time):
        raise ValueError("its times are out of order")
    if not (0 <= child < parents.count and 0 <= parents.items[child] < parents.count):
        raise ValueError("a union names an element that does not exist")
    if not unite(history, <int32_t>parents.items[child], <int32_t>child, time):
        raise ValueError("a union is repeated")
    return 0


cdef inline list grouped(Array labels, Array names):
    """The elements, or their `names`, in one list for each label. Uses `labels` up."""
    cdef int64_t element
    cdef list groups = []
    for element in range(labels.count):
        name = element if names is None else object_at(names, element)
        if labels.items[element] == element:
            labels.items[element] = len(groups)  # the later members look their group up here
            groups.append([name])
        else:
            groups[labels.items[labels.items[element]]].append(name)
        allow_interrupt(element)
    return groups


cdef struct Row:
    int64_t first
    int64_t second
    int64_t size
    double time


cdef inline int64_t cluster_of(Merges* merges, int32_t root, int32_t step) noexcept:
    return root if step == NO_STEP else <int64_t>merges.size + step


cdef inline void list_rows(Merges* merges, Row* rows) noexcept:
    cdef int32_t step
    cdef Merge* merge
    catch_up(merges)
    for step in range(merges.steps):
        merge = merge_of(merges, step)
        rows[step].first = cluster_of(merges, merges.up[merge.child], merge.previous)
        rows[step].second = cluster_of(merges, merge.child, merge.inner)
        rows[step].size, rows[step].time = merge.size, step_time(merges, step).nearest


cdef inline int check_fill(Merges* merges, Moment* fill) except -1:
    if fill == NULL:
        count = merges.size - merges.steps
        raise ValueError(f"{count} components are still apart: give fill=, the time at which to join them")
    if is_past(merges, fill[0]):
        last = moment_object(merges.latest)
        raise ValueError(f"fill is {moment_object(fill[0])}, which is before the last merge at {last}")
    return 0


cdef inline int fill_rows(Merges* merges, Row* rows, double time) except -1:
    """Joins what is still apart to element 0's component, in order of smallest element."""
    cdef Array labels = new_integers(merges.size)
    cdef int32_t element, root, step
    cdef int64_t cluster = 0, size = 0, count = merges.steps
    list_labels(merges, merges.steps, NULL, labels.items)
    for element in range(merges.size):
        if labels.items[element] == element:
            root = root_now(merges, element)
            step = last_step(merges, root)
            size += size_after(merges, step)
            if element == 0:
                cluster = cluster_of(merges, root, step)
            else:
                rows[count] = Row(cluster, cluster_of(merges, root, step), size, time)
                cluster = merges.size + count
                count += 1
    return 0


cdef inline list row_object(Row row):
    cdef double first = row.first, second = row.second
    return [min(first, second), max(first, second), row.time, <double>row.size]
