from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.ordered cimport INTEGER, Ordered, is_after, widened
from herring._core.columns.times cimport Time, Times, merge_types, read_threshold
from herring._core.unions.history cimport History, own_value
from herring._core.unions.merges cimport has_backlog


cdef class DSUCore:
    cdef History history

    # These take the lock.
    cdef void take_history(self, DSUCore source) noexcept
    cdef int index_backlog(self) except -1
    cdef Array labels_at(self, object at)
    cdef Array find_rows(self, Array us, Times at)
    cdef object connected_rows(self, Array us, Array vs, Times at)


cdef DSUCore new_dsu(int64_t size, Array values)

# These need the lock. `times` may be None.
cdef int check_times(History* history, Times times, int64_t rows) except -1
cdef int unite_rows(History* history, Array us, Array vs, Times times) except -1
cdef int step_slowly(Time* clock, int64_t row) except -1
cdef int check_tie(History* history, Ordered clock, Ordered time, int64_t row) except -1


cdef inline int begin_read(DSUCore core, object at, Time* time, bint reads_history) except -1:
    """Needs the lock to be free. A long log is filed here, where Ctrl-C can stop that."""
    if (reads_history or at is not None) and has_backlog(&core.history.merges):
        core.index_backlog()
    return read_threshold(at, time)


cdef inline int advance(History* history, Time* clock, Time* time, int64_t row) except -1:
    """Moves a copy of the clock on to `time`, or by 1 if that is NULL. `row` is -1 outside a batch."""
    if time == NULL:
        if clock.value.form > INTEGER or not -1e15 < clock.value.nearest < 1e15:
            return step_slowly(clock, row)
        clock.value.nearest += 1
        return 0
    if time.type != clock.type:
        merge_types(&clock.type, time.type, "time" if row < 0 else "times", row)
    cdef Ordered now = clock.value if clock.value.form == time.value.form else own_value(clock.value)
    if is_after(now, time.value) or is_after(clock.value, widened(time.value)):
        check_tie(history, now, time.value, row)
    clock.value = widened(time.value)
    return 0
