# The clock of a history, which never goes back but by a rollback.

from libc.math cimport INFINITY
from libc.stdint cimport INT64_MAX, int64_t

from herring._core.base cimport ordered
from herring._core.base.arguments cimport subscripted
from herring._core.base.ordered cimport DATE, INTEGER, Ordered, float_in, is_after, is_narrow, widened
from herring._core.columns.times cimport NUMBERS, UNWEIGHTED, Time, merge_types, ordered_object
from herring._core.unions.merges cimport Merges
from herring._core.unions.past cimport is_past


cdef inline Ordered own_value(Ordered time) noexcept nogil:
    """A narrow float is stored a little before its value."""
    return ordered.ordered_float(float_in(time)) if is_narrow(time) else time


# These move a copy of the clock. `row` is -1 outside a batch.

cdef inline int tick(Time* clock, int64_t row) except -1 nogil:
    """By 1."""
    if clock.value.form > INTEGER or not -1e15 < clock.value.nearest < 1e15:
        return tick_exactly(clock, row)
    clock.value.nearest += 1
    return 0


cdef inline int tick_exactly(Time* clock, int64_t row) except -1 nogil:
    cdef Ordered now = clock.value
    cdef volatile double later = float_in(now) + 1  # rounded to a double even on x87
    if now.nearest == -INFINITY:
        clock[0] = Time(ordered.ordered_integer(1), NUMBERS)
    elif now.form == INTEGER and ordered.integer_of(now) < INT64_MAX:
        clock.value = ordered.ordered_integer(ordered.integer_of(now) + 1)
    elif now.form != INTEGER and now.form != DATE and later > float_in(now):
        clock.value = ordered.ordered_float(later)
    else:
        with gil:
            refuse_tick(clock, row)
    return 0


cdef inline int refuse_tick(Time* clock, int64_t row) except -1:
    if clock.value.form == DATE:
        merge_types(&clock.type, UNWEIGHTED, "time" if row < 0 else "times", -1)
    raise OverflowError(f"the clock cannot advance by 1 from {ordered_object(clock.value)}; give a time")


cdef inline int advance_to(Merges* merges, Time* clock, Ordered time, int64_t row) except -1 nogil:
    """The caller has merged their types."""
    cdef Ordered now = clock.value if clock.value.form == time.form else own_value(clock.value)
    if is_after(now, time) or is_after(clock.value, widened(time)):
        with gil:
            check_tie(merges, now, time, row)
    clock.value = widened(time)
    return 0


cdef inline int check_tie(Merges* merges, Ordered clock, Ordered time, int64_t row) except -1:
    """For a time before the clock. A narrow float may be, if the clock rounds to it and no merge is later."""
    name = f"{'time' if row < 0 else subscripted('times', row)} is {ordered_object(time)}"
    if not is_narrow(time) or ordered.rounded_to(clock.nearest, time.form) > time.nearest:
        raise ValueError(
            f"{name}, which is before {ordered_object(clock)}: times never decrease here. Sort timestamps or "
            "distances first. For scores where higher is closer, use Components(..., descending=True), which "
            "takes edges in any order"
        )
    if row > 0 or is_past(merges, widened(time)):
        raise ValueError(f"{name}, a narrow float close to {ordered_object(clock)}: give times one type")
    return 0
