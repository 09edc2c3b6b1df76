"""PersistentDSU's checked calls."""

cimport cython
from cpython.number cimport PyNumber_Index
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, INT64_MAX, int32_t, int64_t

from herring._core.base cimport arguments, ordered
from herring._core.base.arguments cimport allow_interrupt, as_node, check_id, lazy_import, watching
from herring._core.base.arrays cimport Array, array_list, check_batch_id, new_array, new_integers
from herring._core.base.ordered cimport DATE, INTEGER, Ordered, widened
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.columns cimport column as columns
from herring._core.columns cimport times as timing
from herring._core.columns.column cimport PAIRED, Column, align, numpy_array, open_beside, open_column
from herring._core.columns.numbers cimport as_integer, read_integers, read_nodes
from herring._core.columns.times cimport NUMBERS, UNION, Time, Times, ordered_object, read_thresholds, time_at
from herring._core.unions cimport history as histories
from herring._core.unions cimport merges as merging
from herring._core.unions.history cimport History, add_elements, copy_history, roll_back, tally_at, unite
from herring._core.unions.merges cimport NO_STEP, Merges, are_connected, root_at, size_after, step_at
from herring._core.unions.value_sets cimport Tally, value_bytes


cdef DSUCore new_dsu(int64_t size, Array values):
    cdef DSUCore core = DSUCore.__new__(DSUCore)
    core.history.has_values = values is not None
    add_elements(&core.history, size, NULL if values is None else values.items)
    return core


cdef int step_slowly(Time* clock, int64_t row) except -1:
    cdef Ordered now = clock.value
    cdef volatile double later = ordered.float_in(now) + 1  # rounded to a double even on x87
    if now.form == DATE:
        timing.merge_types(&clock.type, timing.UNWEIGHTED, "time" if row < 0 else "times", -1)
    if now.nearest == -INFINITY:
        clock[0] = Time(ordered.ordered_integer(1), NUMBERS)
    elif now.form == INTEGER and ordered.integer_of(now) < INT64_MAX:
        clock.value = ordered.ordered_integer(ordered.integer_of(now) + 1)
    elif now.form != INTEGER and later > ordered.float_in(now):
        clock.value = ordered.ordered_float(later)
    else:
        raise OverflowError(f"the clock cannot advance by 1 from {ordered_object(now)}; give a time")
    return 0


cdef int check_tie(History* history, Ordered clock, Ordered time, int64_t row) except -1:
    """For a time before the clock. A narrow float may be, if the clock rounds to it and no merge is later."""
    name = f"{'time' if row < 0 else arguments.subscripted('times', row)} is {ordered_object(time)}"
    if not ordered.is_narrow(time) or ordered.rounded_to(clock.nearest, time.form) > time.nearest:
        raise ValueError(
            f"{name}, which is before {ordered_object(clock)}: times never decrease here. Sort timestamps or "
            "distances first. For scores where higher is closer, use Components(..., descending=True), which "
            "takes edges in any order"
        )
    if row > 0 or merging.is_past(&history.merges, widened(time)):
        raise ValueError(f"{name}, a narrow float close to {ordered_object(clock)}: give times one type")
    return 0


cdef inline int advance_to_row(History* history, Time* clock, Times times, int64_t row) except -1:
    cdef Time time
    if times is None:
        return advance(history, clock, NULL, row)
    time = time_at(times, row)
    return advance(history, clock, &time, row)


cdef int check_times(History* history, Times times, int64_t rows) except -1:
    cdef Time clock = history.clock
    cdef int64_t row
    if times is not None:
        timing.merge_types(&clock.type, times.type, "times", times.row)
    for row in range(rows):
        advance_to_row(history, &clock, times, row)
    return 0


# A batch runs signal handlers, which may edit or replace the history. So each row is checked in its turn.

cdef inline int32_t element_in(Merges* merges, str name, Array batch, int64_t row) except -1:
    check_batch_id(name, batch, row, merges.size)
    if row + LOOKAHEAD < batch.count and 0 <= batch.items[row + LOOKAHEAD] < merges.size:
        prefetch(&merges.up[batch.items[row + LOOKAHEAD]])
    return <int32_t>batch.items[row]


cdef int check_batch_times(History* history, Times at) except -1:
    if at.type != timing.UNTYPED:
        merging.index_backlog(&history.merges)
    return timing.check_thresholds(history.clock.type, at)


cdef int unite_rows(History* history, Array us, Array vs, Times times) except -1:
    cdef int64_t row
    cdef Time clock
    for row in range(us.count):
        allow_interrupt(row)
        u, v = element_in(&history.merges, "us", us, row), element_in(&history.merges, "vs", vs, row)
        clock = history.clock
        advance_to_row(history, &clock, times, row)
        history.clock.type = clock.type
        unite(history, u, v, clock.value)
    return 0


cdef inline Ordered* checked(DSUCore core, Time* at) except NULL:
    """Needs the lock."""
    timing.check_threshold(core.history.clock.type, at[0], -1)
    return &at.value


cdef inline int32_t element_of(DSUCore core, int64_t element, object given) except -1:
    check_id("element", element, given, core.history.merges.size)
    return <int32_t>element


cdef Tally checked_tally(DSUCore core, object u, object at) except *:
    cdef int64_t element = as_node(u)
    cdef Time time
    begin_read(core, at, &time, False)
    with cython.critical_section(core):
        if not core.history.has_values:
            raise ValueError("runs and distinct count values, but this structure was made without values=")
        return tally_at(&core.history, element_of(core, element, u), checked(core, &time)[0])


cdef class DSUCore:
    """DSUCore(n, *, values=None)\n--\n\n"""

    def __cinit__(self):
        self.history.clock = Time(ordered.ordered_float(-INFINITY), timing.UNTYPED)

    def __init__(self, n, *, values=None):
        cdef int64_t size = arguments.as_count(n, "n")
        if size > INT32_MAX:
            arguments.refuse_size(PyNumber_Index(n))
        cdef Column column = open_beside(values, "values")
        if column is not None:
            align(open_column(range(size), "range(n)", PAIRED), column, None)
        self.take_history(new_dsu(size, None if column is None else read_integers(column)))

    def __dealloc__(self):
        histories.release_history(&self.history)

    def __len__(self):
        return self.history.merges.size

    def __sizeof__(self):
        with cython.critical_section(self):
            used = merging.merges_bytes(&self.history.merges) + value_bytes(&self.history.sets)
        return type(self).__basicsize__ + used

    @property
    def time(self):
        """The clock: the time of the last union, or the earlier one that a rollback set. At first, -inf."""
        with cython.critical_section(self):
            return ordered_object(self.history.clock.value)

    def add(self, value=None):
        """Adds an element that has been alone at all times, and returns it. O(1) amortised."""
        cdef int64_t number = 0 if value is None else as_integer(value, "value", -1)
        with cython.critical_section(self):
            if self.history.has_values and value is None:
                raise ValueError("this structure has values, so a new element needs one")
            if not self.history.has_values and value is not None:
                raise ValueError("this structure was made without values=, so a new element takes none")
            element = <object>self.history.merges.size
            add_elements(&self.history, 1, &number)
        return element

    def union(self, u, v, time=None):
        """Joins two elements at `time`, or at the clock plus 1. True if they were apart. O(log n)."""
        cdef int64_t first = as_node(u), second = as_node(v)
        cdef Time given, clock
        if time is not None:
            timing.as_time(time, &given, UNION, "time", -1)
        with cython.critical_section(self):
            first, second = element_of(self, first, u), element_of(self, second, v)
            clock = self.history.clock
            advance(&self.history, &clock, NULL if time is None else &given, -1)
            self.history.clock.type = clock.type
            return unite(&self.history, <int32_t>first, <int32_t>second, clock.value)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn, after all are checked. O(log n) a pair."""
        cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
        cdef Column third = open_beside(times, "times")
        align(first, second, third)
        cdef Array firsts = read_nodes(first, IndexError), seconds = read_nodes(second, IndexError)
        cdef Times given = timing.read_times(third, UNION)
        cdef int64_t row
        with cython.critical_section(self):
            for row in range(firsts.count):
                check_batch_id("us", firsts, row, self.history.merges.size)
                check_batch_id("vs", seconds, row, self.history.merges.size)
            check_times(&self.history, given, firsts.count)
            unite_rows(&self.history, firsts, seconds, given)

    def rollback(self, time):
        """Forgets the unions after `time`, keeps those at it, and turns the clock back to it.

        O(1) for each merge undone. With values, every element of its smaller side adds up to 64 steps.

        >>> from herring import PersistentDSU
        >>> dsu = PersistentDSU(3)
        >>> dsu.union_many([0, 1], [1, 2], times=[10, 20])
        >>> dsu.rollback(10)
        >>> dsu.groups(), dsu.time
        ([[0, 1], [2]], 10)
        """
        cdef Time given
        timing.as_time(time, &given, timing.ROLLBACK, "time", -1)
        with cython.critical_section(self):
            timing.check_other_type(self.history.clock.type, given, "time", -1)
            roll_back(&self.history, given.value)

    def find(self, u, at=None):
        """The representative of the component of `u`. O(log n)."""
        cdef int64_t element = as_node(u)
        cdef Time time
        begin_read(self, at, &time, False)
        with cython.critical_section(self):
            return root_at(&self.history.merges, element_of(self, element, u), checked(self, &time)[0])

    def find_many(self, us, at=None):
        """`find` of each element, as an array. `at` is one time, or one for each. O(log n) each."""
        cdef Column times = timing.open_thresholds(at), first = columns.open_with(us, "us", times)
        return numpy_array(self.find_rows(read_nodes(first, IndexError), read_thresholds(at, times)), "int64")

    def connected(self, u, v, at=None):
        """Whether two elements are in one component. O(log n)."""
        cdef int64_t first = as_node(u), second = as_node(v)
        cdef Time time
        begin_read(self, at, &time, False)
        with cython.critical_section(self):
            first, second = element_of(self, first, u), element_of(self, second, v)
            checked(self, &time)
            return are_connected(&self.history.merges, <int32_t>first, <int32_t>second, time.value)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as an array. `at` is one time, or one for each. O(log n) a pair."""
        cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
        cdef Column times = timing.open_thresholds(at)
        align(first, second, times)
        cdef Array firsts = read_nodes(first, IndexError), seconds = read_nodes(second, IndexError)
        return self.connected_rows(firsts, seconds, read_thresholds(at, times))

    def size(self, u, at=None):
        """The number of elements in the component of `u`. O(log n)."""
        cdef int64_t element = as_node(u)
        cdef Merges* merges = &self.history.merges
        cdef Time time
        begin_read(self, at, &time, True)
        with cython.critical_section(self):
            root = root_at(merges, element_of(self, element, u), checked(self, &time)[0])
            return size_after(merges, step_at(merges, root, time.value))

    def members(self, u, at=None):
        """The k elements in the component of `u`, ascending. O(log n + k log k)."""
        cdef int64_t element = as_node(u)
        cdef Merges* merges = &self.history.merges
        cdef Time time
        begin_read(self, at, &time, True)
        cdef Array members = new_integers(0)
        with cython.critical_section(self):
            for heeds_signals in True, False:
                root = root_at(merges, element_of(self, element, u), checked(self, &time)[0])
                step, watch = step_at(merges, root, time.value), watching(&merges.version, heeds_signals)
                if merging.list_members(merges, root, step, members, watch):
                    break
        return sorted(array_list(members))

    def count(self, at=None):
        """The number of components. O(log n)."""
        cdef Time time
        begin_read(self, at, &time, False)
        with cython.critical_section(self):
            steps = merging.steps_until(&self.history.merges, checked(self, &time)[0])
            return self.history.merges.size - steps

    def labels(self, at=None):
        """For each element, the smallest one in its component, as an array. O(n)."""
        return numpy_array(self.labels_at(at), "int64")

    def groups(self, at=None):
        """Every component as an ascending list, in order of smallest element. O(n)."""
        return columns.grouped(self.labels_at(at), None)

    def joined_at(self, u, v):
        """When two elements first shared a component: None if never, -inf if they are one. O(log n)."""
        cdef int64_t first = as_node(u), second = as_node(v)
        with cython.critical_section(self):
            merging.index_backlog(&self.history.merges)
            first, second = element_of(self, first, u), element_of(self, second, v)
            if first == second:
                return -INFINITY
            step = merging.joining_step(&self.history.merges, <int32_t>first, <int32_t>second)
            return None if step == NO_STEP else ordered_object(merging.step_time(&self.history.merges, step))

    def runs(self, u, at=None):
        """The number of maximal stretches of consecutive integers among the component's values. O(log n).

        >>> from herring import PersistentDSU
        >>> dsu = PersistentDSU(4, values=[1, 2, 2, 5])
        >>> dsu.union_many([0, 0, 0], [1, 2, 3])
        >>> dsu.runs(0), dsu.distinct(0)
        (2, 3)
        """
        return checked_tally(self, u, at).runs

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n)."""
        return checked_tally(self, u, at).distinct

    def linkage(self, fill=None):
        """The merges as rows of floats for `scipy.cluster.hierarchy`. What is apart joins at `fill`. O(n)."""
        return lazy_import("unions.exports").linkage_of(self, fill)

    def copy(self):
        """An independent structure with the same history. O(n)."""
        cdef DSUCore twin = DSUCore.__new__(type(self)), copied = new_dsu(0, None)
        with cython.critical_section(self):
            copy_history(&copied.history, &self.history)
        twin.take_history(copied)
        return twin

    def _payload(self):
        return lazy_import("unions.exports").payload_of(self)

    def _restore(self, payload, /):
        self.take_history(lazy_import("unions.exports").restored(payload))

    def _check(self):
        """For tests: checks the invariants, and returns the most links between an element and its root."""
        return lazy_import("unions.checks").check_history(self)

    cdef void take_history(self, DSUCore source) noexcept:
        cdef History old
        with cython.critical_section(self):
            old = self.history
            self.history = source.history
            self.history.merges.version = old.merges.version + 1
            source.history = old

    cdef int index_backlog(self) except -1:
        with cython.critical_section(self):
            return merging.index_backlog(&self.history.merges)

    cdef Array labels_at(self, object at):
        cdef Time time
        begin_read(self, at, &time, False)
        cdef Merges* merges = &self.history.merges
        cdef Array labels = new_integers(0)
        with cython.critical_section(self):
            for heeds_signals in True, False:
                steps = merging.steps_until(merges, checked(self, &time)[0])
                if merging.list_labels(merges, steps, NULL, labels, watching(&merges.version, heeds_signals)):
                    break
        return labels

    cdef Array find_rows(self, Array us, Times at):
        """Each element gives way to its representative."""
        cdef Merges* merges = &self.history.merges
        cdef int64_t row
        with cython.critical_section(self):
            check_batch_times(&self.history, at)
            for row in range(us.count):
                allow_interrupt(row)
                us.items[row] = root_at(merges, element_in(merges, "us", us, row), time_at(at, row).value)
        return us

    cdef object connected_rows(self, Array us, Array vs, Times at):
        cdef Merges* merges = &self.history.merges
        cdef Array mask = new_array(us.count, 1)
        cdef int64_t row
        with cython.critical_section(self):
            check_batch_times(&self.history, at)
            for row in range(us.count):
                allow_interrupt(row)
                u, v = element_in(merges, "us", us, row), element_in(merges, "vs", vs, row)
                (<char*>mask.items)[row] = are_connected(merges, u, v, time_at(at, row).value)
        return numpy_array(mask, "bool")
