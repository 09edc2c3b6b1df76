"""A history as plain data: the payload of a pickle, and SciPy's linkage matrix."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt
from herring._core.base.arrays cimport Array, new_array, new_integers, pack_integers, unpack_integers
from herring._core.base.ordered cimport DATE, Ordered, float_in, is_after, widened
from herring._core.columns cimport times as timing
from herring._core.columns.times cimport UNION, UNTYPED, UNWEIGHTED, Time, Times, ordered_object, pack_times
from herring._core.unions.dsu cimport DSUCore, new_dsu
from herring._core.unions.history cimport History, unite
from herring._core.unions.merges cimport NO_STEP, Merges, catch_up, copy_merges, is_past, merge_of, step_time


def payload_of(DSUCore core not None):
    """Each element's parent or -1; each step's child; their times, and the clock unless -inf; values."""
    cdef Merges* merges = &core.history.merges
    cdef Array parents, values, children, times
    cdef int32_t index
    cdef Time clock
    cdef bint has_values
    with cython.critical_section(core):
        clock, has_values = core.history.clock, core.history.has_values
        parents, values = new_integers(merges.size), new_integers(merges.size * has_values)
        children = new_integers(merges.steps)
        times = new_array(merges.steps + <int64_t>(clock.type != UNTYPED), sizeof(Ordered))
        catch_up(merges)
        for index in range(merges.size):
            parents.items[index] = max(-1, merges.up[index])
        for index in range(values.count):
            values.items[index] = core.history.sets.values[index]
        for index in range(merges.steps):
            children.items[index] = merge_of(merges, index).child
            timing.ordered_at(times, index)[0] = step_time(merges, index)
    if clock.type != UNTYPED:
        timing.ordered_at(times, children.count)[0] = clock.value
    packed_values = pack_integers(values, 8) if has_values else None
    return pack_integers(parents, 4), pack_integers(children, 4), pack_times(times, clock.type), packed_values


def restored(payload):
    """Replays the steps."""
    packed_parents, packed_children, packed_times, packed_values = payload
    cdef Array parents = unpack_integers(packed_parents, 4), children = unpack_integers(packed_children, 4)
    cdef Array values = None if packed_values is None else unpack_integers(packed_values, 8)
    cdef Times times = timing.unpack_times(packed_times)
    cdef int64_t index
    if times.values.count != children.count + (times.type != UNTYPED) or times.type == UNWEIGHTED:
        raise ValueError("its times do not match its unions")
    if values is not None and values.count != parents.count:
        raise ValueError("its arrays differ in length")
    cdef DSUCore core = new_dsu(parents.count, values)
    for index in range(times.values.count):
        if is_after(core.history.clock.value, widened(timing.ordered_at(times.values, index)[0])):
            raise ValueError("its times are out of order")
        core.history.clock = Time(widened(timing.ordered_at(times.values, index)[0]), times.type)
        if index < children.count:
            replay_step(&core.history, parents, children.items[index])
        allow_interrupt(index)
    for index in range(parents.count):
        if parents.items[index] != max(-1, core.history.merges.up[index]):
            raise ValueError(f"its unions do not give element {index} its parent")
    return core


cdef int replay_step(History* history, Array parents, int64_t child) except -1:
    if not (0 <= child < parents.count and 0 <= parents.items[child] < parents.count):
        raise ValueError("a union names an element that does not exist")
    if not unite(history, <int32_t>parents.items[child], <int32_t>child, history.clock.value):
        raise ValueError("a union is repeated")
    return 0


cdef int64_t cluster_of(Merges* merges, int32_t root, int32_t step) noexcept:
    return root if step == NO_STEP else <int64_t>merges.size + step


cdef double height_of(Ordered time) noexcept:
    return time.nearest / 1e6 if time.form == DATE else float_in(time)


cdef list linkage_rows(Merges* merges):
    cdef list rows = []
    cdef double first, second, highest = -INFINITY
    cdef int32_t step
    catch_up(merges)
    for step in range(merges.steps):
        merge = merge_of(merges, step)
        first = cluster_of(merges, merges.up[merge.child], merge.previous)
        second = cluster_of(merges, merge.child, merge.inner)
        highest = max(highest, height_of(step_time(merges, step)))  # a float32 can round up
        rows.append([min(first, second), max(first, second), highest, <double>merge.size])
        allow_interrupt(step)
    return rows


cdef int check_fill(History* history, Time* fill) except -1:
    if fill == NULL:
        count = history.merges.size - history.merges.steps
        raise ValueError(f"{count} components are still apart: give fill=, the time at which to join them")
    timing.check_other_type(history.clock.type, fill[0], "fill", -1)
    if is_past(&history.merges, fill.value):
        last = ordered_object(history.merges.latest)
        raise ValueError(f"fill is {ordered_object(fill.value)}, which is before the last merge at {last}")
    return 0


def linkage_of(DSUCore core not None, fill):
    """In a copy, what is still apart joins element 0, in order of smallest element."""
    cdef DSUCore whole = new_dsu(0, None)
    cdef Merges* merges = &whole.history.merges
    cdef Time time
    cdef int32_t element
    if fill is not None:
        timing.as_time(fill, &time, UNION, "fill", -1)
    with cython.critical_section(core):
        catch_up(&core.history.merges)
        copy_merges(merges, &core.history.merges)
        whole.history.clock = core.history.clock
    if merges.steps < merges.size - 1:
        check_fill(&whole.history, NULL if fill is None else &time)
        for element in range(1, merges.size):
            unite(&whole.history, 0, element, time.value)
            allow_interrupt(element)
    return linkage_rows(merges)
