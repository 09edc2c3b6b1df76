from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array
from herring._core.base.moments cimport INTEGER, Moment, is_after, widened
from herring._core.columns.times cimport Time, Times, blend_sort, read_threshold
from herring._core.unions.history cimport History, own_value
from herring._core.unions.merges cimport has_backlog


cdef class DSUCore:
    cdef History history

    # These take the lock.
    cdef void take_history(self, DSUCore source) noexcept
    cdef int file_backlog(self) except -1
    cdef Array labels_at(self, object at)
    cdef Array find_rows(self, Array us, Times at)
    cdef object connected_rows(self, Array us, Array vs, Times at)


cdef DSUCore new_dsu(int64_t size, Array values)

# These need the lock. `times` may be None.
cdef int check_times(History* history, Times times, int64_t rows) except -1
cdef int unite_rows(History* history, Array us, Array vs, Times times) except -1
cdef int step_slowly(Time* clock, int64_t row) except -1
cdef int check_tie(History* history, Moment clock, Moment time, int64_t row) except -1


cdef inline int begin_read(DSUCore core, object at, Time* time, bint reads_history) except -1:
    """Needs the lock to be free. A long log is filed here, where Ctrl-C can stop that."""
    if (reads_history or at is not None) and has_backlog(&core.history.merges):
        core.file_backlog()
    return read_threshold(at, time)


cdef inline int advance(History* history, Time* clock, Time* time, int64_t row) except -1:
    """Moves a copy of the clock on to `time`, or by 1 if that is NULL. `row` is -1 outside a batch."""
    if time == NULL:
        if clock.moment.form > INTEGER or not -1e15 < clock.moment.nearest < 1e15:
            return step_slowly(clock, row)
        clock.moment.nearest += 1
        return 0
    if time.sort != clock.sort:
        blend_sort(&clock.sort, time.sort, "time" if row < 0 else "times", row)
    cdef Moment now = clock.moment if clock.moment.form == time.moment.form else own_value(clock.moment)
    if is_after(now, time.moment) or is_after(clock.moment, widened(time.moment)):
        check_tie(history, now, time.moment, row)
    clock.moment = widened(time.moment)
    return 0
