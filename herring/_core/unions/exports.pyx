"""Either union-find as plain data: the payload of a pickle, and SciPy's linkage matrix."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arrays cimport (
    Array,
    array_list,
    new_array,
    new_integers,
    pack_integers,
    unpack_integers,
)
from herring._core.base.gil cimport checkpoint
from herring._core.base.lock cimport Lock, acquire, release
from herring._core.base.ordered cimport DATE, Ordered, float_in, is_after, widened
from herring._core.columns cimport times as timing
from herring._core.columns.times cimport UNION, UNTYPED, UNWEIGHTED, Time, Times, ordered_at, ordered_object
from herring._core.unions.dsu cimport DSUCore
from herring._core.unions.history cimport History, open_with_elements, unite
from herring._core.unions.keyed_dsu cimport KeyedCore
from herring._core.unions.linkage cimport LinkageRow, fill_linkage
from herring._core.unions.merges cimport Merges, any_step_time, child_of
from herring._core.unions.past cimport is_past


cdef History* history_of(object core) except NULL:
    return &(<DSUCore>core).history if isinstance(core, DSUCore) else &(<KeyedCore?>core).history


cdef Lock* lock_of(object core) except NULL:
    return &(<DSUCore>core).lock if isinstance(core, DSUCore) else &(<KeyedCore?>core).lock


def payload_of(core not None):
    """Its keys, its history and its keys' fields. The first and the last are None if it has no keys.

    The history is each element's parent or -1; each step's child; their times, and the clock unless -inf;
    and the values.
    """
    cdef History* history = history_of(core)
    cdef Array parents, values, children, times, keys = None
    fields = None
    acquire(lock_of(core))
    try:
        time_type = history.clock.type
        parents, children = parents_in(&history.merges), children_in(&history.merges)
        times = times_in(history)
        values = values_in(history) if history.has_values else None
        if isinstance(core, KeyedCore):
            keys = (<KeyedCore>core).table.keys_of((<KeyedCore>core).table.live_numbers())
            fields = (<KeyedCore>core).table.fields
    finally:
        release(lock_of(core))
    packed = pack_integers(parents, 4), pack_integers(children, 4), timing.pack_times(times, time_type)
    packed_values = None if values is None else pack_integers(values, 8)
    return None if keys is None else array_list(keys), (*packed, packed_values), fields


cdef Array parents_in(Merges* merges):
    cdef Array parents = new_integers(merges.size)
    cdef int32_t element
    for element in range(merges.size):
        parents.items[element] = max(-1, merges.up[element])
    return parents


cdef Array children_in(Merges* merges):
    cdef Array children = new_integers(merges.steps)
    cdef int32_t step
    for step in range(merges.steps):
        children.items[step] = child_of(merges, step)
    return children


cdef Array times_in(History* history):
    cdef int64_t count = history.merges.steps + <int64_t>(history.clock.type != UNTYPED)
    cdef Array times = new_array(count, sizeof(Ordered))
    cdef int32_t step
    for step in range(history.merges.steps):
        ordered_at(times, step)[0] = any_step_time(&history.merges, step)
        checkpoint(step)
    if history.clock.type != UNTYPED:
        ordered_at(times, history.merges.steps)[0] = history.clock.value
    return times


cdef Array values_in(History* history):
    cdef Array values = new_integers(history.merges.size)
    cdef int32_t element
    for element in range(history.merges.size):
        values.items[element] = history.sets.values[element]
    return values


def load_history(core not None, payload):
    """Replays the steps, in a new structure."""
    packed_parents, packed_children, packed_times, packed_values = payload
    cdef History* history = history_of(core)
    cdef Array parents = unpack_integers(packed_parents, 4), children = unpack_integers(packed_children, 4)
    cdef Array values = None if packed_values is None else unpack_integers(packed_values, 8)
    cdef Times times = timing.unpack_times(packed_times)
    cdef int64_t index
    if times.values.count != children.count + (times.type != UNTYPED) or times.type == UNWEIGHTED:
        raise ValueError("its times do not match its unions")
    if values is not None and values.count != parents.count:
        raise ValueError("its arrays differ in length")
    open_with_elements(history, parents.count, NULL if values is None else values.items)
    for index in range(times.values.count):
        if is_after(history.clock.value, widened(ordered_at(times.values, index)[0])):
            raise ValueError("its times are out of order")
        history.clock = Time(widened(ordered_at(times.values, index)[0]), times.type)
        if index < children.count:
            replay_step(history, parents, children.items[index])
        checkpoint(index)
    for index in range(parents.count):
        if parents.items[index] != max(-1, history.merges.up[index]):
            raise ValueError(f"its unions do not give element {index} its parent")


cdef int replay_step(History* history, Array parents, int64_t child) except -1:
    if not (0 <= child < parents.count and 0 <= parents.items[child] < parents.count):
        raise ValueError("a union names an element that does not exist")
    if not unite(history, <int32_t>parents.items[child], <int32_t>child, history.clock.value):
        raise ValueError("a union is repeated")
    return 0


def linkage_of(core not None, fill):
    """As a list of lists, which needs no NumPy."""
    cdef History* history = history_of(core)
    cdef Array matrix = new_array(0, sizeof(LinkageRow))
    cdef Time time
    cdef LinkageRow row
    cdef list rows = []
    if fill is not None:
        timing.as_time(fill, &time, UNION, "fill", -1)
    acquire(lock_of(core))
    try:
        if history.merges.steps < history.merges.size - 1:
            check_fill(history, NULL if fill is None else &time)
        fill_linkage(&history.merges, NULL, history.merges.size, matrix)
        set_heights(&history.merges, matrix, &time.value)
    finally:
        release(lock_of(core))
    for row in (<LinkageRow*>matrix.items)[:matrix.count]:
        rows.append([row.first, row.second, row.height, row.size])
        checkpoint(len(rows))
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


cdef int set_heights(Merges* merges, Array matrix, const Ordered* fill) except -1:
    """They never fall, though a float32 can round up."""
    cdef double highest = -INFINITY
    cdef int32_t row
    for row in range(matrix.count):
        time = any_step_time(merges, row) if row < merges.steps else fill[0]
        highest = max(highest, time.nearest / 1e6 if time.form == DATE else float_in(time))
        (<LinkageRow*>matrix.items)[row].height = highest
        checkpoint(row)
    return 0
