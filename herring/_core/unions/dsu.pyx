"""PersistentDSU's checked calls."""

cimport cython
from cpython.number cimport PyNumber_Index
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.arguments cimport (
    as_count,
    as_index,
    as_int64,
    check_id,
    check_not_mapping,
    check_same_length,
    check_source_size,
    refuse_size,
)
from herring._core.base.arrays cimport (
    Array,
    array_list,
    check_batch_id,
    integer_array,
    new_array,
    new_integers,
    read_integers,
    set_count,
)
from herring._core.base.times cimport (
    FOR_READ,
    FOR_ROLLBACK,
    FOR_UNION,
    Moment,
    as_moment,
    moment_object,
    read_moments,
    read_query_moments,
)
from herring._core.unions.batches cimport check_times, find_each, mark_connected, unite_each
from herring._core.unions.checks cimport check_history
from herring._core.unions.exports cimport (
    Row,
    check_fill,
    fill_rows,
    grouped,
    history_payload,
    list_rows,
    restore_history,
    row_object,
)
from herring._core.unions.history cimport (
    History,
    add_elements,
    advance,
    clear_history,
    copy_history,
    release_history,
    roll_back,
    tally_at,
    unite,
)
from herring._core.unions.merges cimport NO_STEP, Merges, merges_bytes, size_after, step_time
from herring._core.unions.reads cimport (
    are_connected,
    joining_step,
    list_labels,
    list_members,
    root_at,
    step_at,
    steps_until,
)
from herring._core.unions.value_sets cimport Tally, value_bytes


cdef DSUCore new_dsu(int64_t size, Array values):
    cdef DSUCore core = DSUCore.__new__(DSUCore)
    core.history.has_values = values is not None
    add_elements(&core.history, size, NULL if values is None else values.items)
    return core


cdef Tally checked_tally(DSUCore core, object u, object at) except *:
    cdef int64_t element = as_index(u)
    cdef Moment moment
    as_moment(at, &moment, FOR_READ, "at")
    with cython.critical_section(core):
        if not core.history.has_values:
            raise ValueError("runs and distinct count values, but this structure was made without values=")
        check_id("element", element, u, core.history.merges.size)
        return tally_at(&core.history, <int32_t>element, moment)


cdef class DSUCore:
    """DSUCore(n, *, values=None)\n--\n\n"""

    def __cinit__(self):
        clear_history(&self.history)

    def __init__(self, n, *, values=None):
        cdef int64_t size = as_count(n, "n")
        cdef Array given = None
        if size > INT32_MAX:
            refuse_size(PyNumber_Index(n))
        if values is not None:
            check_not_mapping(values, "values")
            check_source_size(values)
            given = read_integers(values, "values", OverflowError)
            if given.count != size:
                raise ValueError(f"n is {size}, but values has {given.count} items")
        self.take_history(new_dsu(size, given))

    def __dealloc__(self):
        release_history(&self.history)

    def __len__(self):
        return self.history.merges.size

    def __sizeof__(self):
        with cython.critical_section(self):
            used = merges_bytes(&self.history.merges) + value_bytes(&self.history.sets)
        return type(self).__basicsize__ + used

    @property
    def time(self):
        """The clock: the time of the last union, or the earlier one that a rollback set. At first, -inf."""
        with cython.critical_section(self):
            return moment_object(self.history.clock)

    def add(self, value=None):
        """Adds an element that has been alone at all times, and returns it. O(1) amortised."""
        cdef int64_t number = 0 if value is None else as_int64(value, "value")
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
        cdef int64_t first = as_index(u), second = as_index(v)
        cdef Moment moment, clock
        if time is not None:
            as_moment(time, &moment, FOR_UNION, "time")
        with cython.critical_section(self):
            check_id("element", first, u, self.history.merges.size)
            check_id("element", second, v, self.history.merges.size)
            clock = self.history.clock
            advance(&clock, NULL if time is None else &moment, -1)
            return unite(&self.history, <int32_t>first, <int32_t>second, clock)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn, after all are checked. O(log n) a pair."""
        cdef Array firsts = read_integers(us, "us", IndexError)
        cdef Array seconds = read_integers(vs, "vs", IndexError)
        cdef Array moments = None if times is None else read_moments(times, FOR_UNION, "times")
        cdef int64_t index
        check_same_length("us", firsts.count, "vs", seconds.count)
        with cython.critical_section(self):
            for index in range(firsts.count):
                check_batch_id("us", firsts, index, self.history.merges.size)
                check_batch_id("vs", seconds, index, self.history.merges.size)
            check_times(&self.history, moments, firsts.count)
            unite_each(&self.history, firsts, seconds, moments)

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
        cdef Moment moment
        as_moment(time, &moment, FOR_ROLLBACK, "time")
        with cython.critical_section(self):
            roll_back(&self.history, moment)

    def find(self, u, at=None):
        """The representative of the component of `u`. O(log n)."""
        cdef int64_t element = as_index(u)
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            check_id("element", element, u, self.history.merges.size)
            return root_at(&self.history.merges, <int32_t>element, moment)

    def find_many(self, us, at=None):
        """`find` of each element, as an `array('q')`. `at` is one time, or one for each. O(log n) each."""
        cdef Array elements = read_integers(us, "us", IndexError)
        cdef Array moments = read_query_moments(at, elements.count)
        with cython.critical_section(self):
            find_each(&self.history.merges, elements, moments)
        return integer_array(elements)

    def connected(self, u, v, at=None):
        """Whether two elements are in one component. O(log n)."""
        cdef int64_t first = as_index(u), second = as_index(v)
        cdef Merges* merges = &self.history.merges
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            check_id("element", first, u, merges.size)
            check_id("element", second, v, merges.size)
            return are_connected(merges, <int32_t>first, <int32_t>second, moment)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as a `memoryview`. `at` is one time, or one for each. O(log n) a pair.

        To use the result as a mask, wrap it in `numpy.asarray`.
        """
        cdef Array firsts = read_integers(us, "us", IndexError)
        cdef Array seconds = read_integers(vs, "vs", IndexError)
        check_same_length("us", firsts.count, "vs", seconds.count)
        cdef Array moments = read_query_moments(at, firsts.count)
        mask = bytearray(firsts.count)
        with cython.critical_section(self):
            mark_connected(&self.history.merges, firsts, seconds, moments, mask)
        return memoryview(mask).cast("?")

    def size(self, u, at=None):
        """The number of elements in the component of `u`. O(log n)."""
        cdef int64_t element = as_index(u)
        cdef Merges* merges = &self.history.merges
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            check_id("element", element, u, merges.size)
            return size_after(merges, step_at(merges, root_at(merges, <int32_t>element, moment), moment))

    def members(self, u, at=None):
        """The k elements in the component of `u`, ascending. O(log n + k log k)."""
        cdef int64_t element = as_index(u)
        cdef Merges* merges = &self.history.merges
        cdef Moment moment
        cdef Array members = new_integers(0)
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            check_id("element", element, u, merges.size)
            root = root_at(merges, <int32_t>element, moment)
            step = step_at(merges, root, moment)
            set_count(members, size_after(merges, step))
            list_members(merges, root, step, members.items)
        return sorted(array_list(members))

    def count(self, at=None):
        """The number of components. O(log n)."""
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            return self.history.merges.size - steps_until(&self.history.merges, moment)

    def labels(self, at=None):
        """For each element, the smallest one in its component, as an `array('q')`. O(n)."""
        return integer_array(self.labels_at(at))

    def groups(self, at=None):
        """Every component as an ascending list, in order of smallest element. O(n)."""
        return grouped(self.labels_at(at), None)

    def joined_at(self, u, v):
        """When two elements first shared a component: None if never, -inf if they are one. O(log n)."""
        cdef int64_t first = as_index(u), second = as_index(v)
        with cython.critical_section(self):
            check_id("element", first, u, self.history.merges.size)
            check_id("element", second, v, self.history.merges.size)
            if first == second:
                return -INFINITY
            step = joining_step(&self.history.merges, <int32_t>first, <int32_t>second)
            return None if step == NO_STEP else moment_object(step_time(&self.history.merges, step))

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
        cdef Merges* merges = &self.history.merges
        cdef Array rows = new_array(0, sizeof(Row))
        cdef int64_t index
        cdef Moment moment = Moment(0, 0, False)
        if fill is not None:
            as_moment(fill, &moment, FOR_UNION, "fill")
        with cython.critical_section(self):
            set_count(rows, max(0, merges.size - 1))
            list_rows(merges, <Row*>rows.items)
            if merges.steps < rows.count:
                check_fill(merges, NULL if fill is None else &moment)
                fill_rows(merges, <Row*>rows.items, moment.nearest)
        matrix = []
        for index in range(rows.count):
            matrix.append(row_object((<Row*>rows.items)[index]))
        return matrix

    def copy(self):
        """An independent structure with the same history. O(n)."""
        cdef DSUCore twin = DSUCore.__new__(type(self)), copied = new_dsu(0, None)
        with cython.critical_section(self):
            copy_history(&copied.history, &self.history)
        twin.take_history(copied)
        return twin

    def _payload(self):
        with cython.critical_section(self):
            return history_payload(&self.history)

    def _restore(self, payload, /):
        cdef DSUCore restored = new_dsu(0, None)
        restore_history(&restored.history, payload)
        self.take_history(restored)

    def _check(self):
        """For tests: checks the invariants, and returns the most links between an element and its root."""
        with cython.critical_section(self):
            return check_history(&self.history)

    cdef void take_history(self, DSUCore source) noexcept:
        cdef History old
        with cython.critical_section(self):
            old = self.history
            self.history = source.history
            source.history = old

    cdef Array labels_at(self, object at):
        cdef Moment moment
        cdef Array labels = new_integers(0)
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            set_count(labels, self.history.merges.size)
            steps = steps_until(&self.history.merges, moment)
            list_labels(&self.history.merges, steps, NULL, labels.items)
        return labels
