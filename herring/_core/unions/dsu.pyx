"""PersistentDSU's checked calls."""

from cpython.number cimport PyNumber_Index
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.arguments cimport as_count, as_node, check_id, lazy_import, refuse_size
from herring._core.base.arrays cimport Array, array_list
from herring._core.base.lock cimport acquire, release
from herring._core.base.ordered cimport Ordered
from herring._core.columns cimport column as columns
from herring._core.columns cimport times as timing
from herring._core.columns.column cimport PAIRED, Column, align, numpy_array, open_beside, open_column
from herring._core.columns.numbers cimport as_integer, read_integers, read_nodes
from herring._core.columns.times cimport UNION, Time, Times, read_threshold, read_thresholds
from herring._core.unions cimport calls
from herring._core.unions cimport history as histories
from herring._core.unions.value_sets cimport Tally


cdef inline int32_t element_of(DSUCore core, int64_t element, object given) except -1:
    check_id("element", element, given, core.history.merges.size)
    return <int32_t>element


cdef Tally tally_of(DSUCore core, object u, object at) except *:
    cdef int64_t element = as_node(u)
    cdef Time time
    read_threshold(at, &time)
    acquire(&core.lock)
    try:
        return calls.checked_tally(&core.history, element_of(core, element, u), &time)
    finally:
        release(&core.lock)


cdef Array labels_of(DSUCore core, object at):
    cdef Time time
    read_threshold(at, &time)
    acquire(&core.lock)
    try:
        return calls.labels_at(&core.history, &time)
    finally:
        release(&core.lock)


cdef int take_over(DSUCore core, DSUCore built) except -1:
    """`built` is new, and is left with the old history."""
    acquire(&core.lock)
    core.history, built.history = built.history, core.history
    release(&core.lock)
    return 0


cdef class DSUCore:
    """DSUCore(n, *, values=None)\n--\n\n"""

    def __cinit__(self):
        histories.open_history(&self.history)

    def __init__(self, n, *, values=None):
        cdef int64_t size = as_count(n, "n")
        if size > INT32_MAX:
            refuse_size(PyNumber_Index(n))
        cdef Column column = open_beside(values, "values")
        cdef Array numbers = None
        if column is not None:
            align(open_column(range(size), "range(n)", PAIRED), column, None)
            numbers = read_integers(column)
        cdef DSUCore built = DSUCore.__new__(DSUCore)
        histories.open_with_elements(&built.history, size, NULL if numbers is None else numbers.items)
        take_over(self, built)

    def __dealloc__(self):
        histories.release_history(&self.history)

    def __len__(self):
        acquire(&self.lock)
        cdef int32_t size = self.history.merges.size
        release(&self.lock)
        return size

    def __sizeof__(self):
        acquire(&self.lock)
        cdef int64_t used = histories.history_bytes(&self.history)
        release(&self.lock)
        return type(self).__basicsize__ + used

    @property
    def time(self):
        """The clock: the time of the last union, or the earlier one that a rollback set. At first, -inf."""
        acquire(&self.lock)
        cdef Ordered clock = self.history.clock.value
        release(&self.lock)
        return timing.ordered_object(clock)

    def add(self, value=None):
        """Adds an element that has been alone at all times, and returns it. O(1) amortised."""
        cdef int64_t number = 0 if value is None else as_integer(value, "value", -1)
        acquire(&self.lock)
        try:
            if self.history.has_values and value is None:
                raise ValueError("this structure has values, so a new element needs one")
            if not self.history.has_values and value is not None:
                raise ValueError("this structure was made without values=, so a new element takes none")
            element = <object>self.history.merges.size
            histories.add_elements(&self.history, 1, &number)
            return element
        finally:
            release(&self.lock)

    def union(self, u, v, time=None):
        """Joins two elements at `time`, or at the clock plus 1. True if they were apart. O(log n).

        `OverflowError` if the clock plus 1 is no later than the clock. A float32 cannot tie with an earlier
        float64, and after float32(0.1), which is 0.100000001, the time 0.1 is too early.
        """
        cdef int64_t first = as_node(u), second = as_node(v)
        cdef Time given, clock
        if time is not None:
            timing.as_time(time, &given, UNION, "time", -1)
        acquire(&self.lock)
        try:
            first, second = element_of(self, first, u), element_of(self, second, v)
            calls.next_clock(&self.history, NULL if time is None else &given, &clock)
            return calls.unite_at(&self.history, <int32_t>first, <int32_t>second, clock)
        finally:
            release(&self.lock)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn: of all, or if it raises, of none. O(log n) a pair."""
        cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
        cdef Column third = open_beside(times, "times")
        align(first, second, third)
        cdef Array firsts = read_nodes(first, IndexError), seconds = read_nodes(second, IndexError)
        cdef Times given = timing.read_times(third, UNION)
        acquire(&self.lock)
        try:
            calls.unite_rows(&self.history, firsts, seconds, given)
        finally:
            release(&self.lock)

    def rollback(self, time):
        """Forgets the unions after `time`, keeps those at it, and turns the clock back to it.

        The clock never goes back past a merge that stays. O(1) for each merge undone. If `distinct` or `runs`
        has seen a merge, every element of its smaller side adds up to 64 steps.

        >>> from herring import PersistentDSU
        >>> dsu = PersistentDSU(3)
        >>> dsu.union_many([0, 1], [1, 2], times=[10, 20])
        >>> dsu.rollback(10)
        >>> dsu.groups(), dsu.time
        ([[0, 1], [2]], 10)
        """
        cdef Time given
        timing.as_time(time, &given, timing.ROLLBACK, "time", -1)
        acquire(&self.lock)
        try:
            calls.roll_back(&self.history, given)
        finally:
            release(&self.lock)

    def find(self, u, at=None):
        """The representative of the component of `u`. O(log n)."""
        cdef int64_t element = as_node(u)
        cdef Time time
        read_threshold(at, &time)
        acquire(&self.lock)
        try:
            return calls.find_at(&self.history, element_of(self, element, u), &time)
        finally:
            release(&self.lock)

    def find_many(self, us, at=None):
        """`find` of each element, as an array. `at` is one time, or one for each. O(log n) each."""
        cdef Column column = timing.open_thresholds(at)
        cdef Array elements = read_nodes(columns.open_with(us, "us", column), IndexError)
        cdef Times times = read_thresholds(at, column)
        acquire(&self.lock)
        try:
            calls.find_rows(&self.history, elements, times)
        finally:
            release(&self.lock)
        return numpy_array(elements, "int64")

    def connected(self, u, v, at=None):
        """Whether two elements are in one component. O(log n)."""
        cdef int64_t first = as_node(u), second = as_node(v)
        cdef Time time
        read_threshold(at, &time)
        acquire(&self.lock)
        try:
            first, second = element_of(self, first, u), element_of(self, second, v)
            return calls.connected_at(&self.history, <int32_t>first, <int32_t>second, &time)
        finally:
            release(&self.lock)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as an array. `at` is one time, or one for each. O(log n) a pair."""
        cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
        cdef Column third = timing.open_thresholds(at)
        align(first, second, third)
        cdef Array firsts = read_nodes(first, IndexError), seconds = read_nodes(second, IndexError)
        cdef Times times = read_thresholds(at, third)
        acquire(&self.lock)
        try:
            mask = calls.connected_rows(&self.history, firsts, seconds, times)
        finally:
            release(&self.lock)
        return numpy_array(mask, "bool")

    def size(self, u, at=None):
        """The number of elements in the component of `u`. O(log n)."""
        cdef int64_t element = as_node(u)
        cdef Time time
        read_threshold(at, &time)
        acquire(&self.lock)
        try:
            return calls.size_at(&self.history, element_of(self, element, u), &time)
        finally:
            release(&self.lock)

    def members(self, u, at=None):
        """The k elements in the component of `u`, ascending. O(log n + k log k)."""
        cdef int64_t element = as_node(u)
        cdef Time time
        read_threshold(at, &time)
        acquire(&self.lock)
        try:
            members = calls.members_at(&self.history, element_of(self, element, u), &time)
        finally:
            release(&self.lock)
        return array_list(members)

    def count(self, at=None):
        """The number of components. O(log n)."""
        cdef Time time
        read_threshold(at, &time)
        acquire(&self.lock)
        try:
            return calls.count_at(&self.history, &time)
        finally:
            release(&self.lock)

    def labels(self, at=None):
        """For each element, the smallest one in its component, as an array. O(n)."""
        return numpy_array(labels_of(self, at), "int64")

    def groups(self, at=None):
        """Every component as an ascending list, in order of smallest element. O(n)."""
        return columns.grouped(labels_of(self, at), None)

    def joined_at(self, u, v):
        """When two elements first shared a component: None if never, -inf if they are one. O(log n)."""
        cdef int64_t first = as_node(u), second = as_node(v)
        acquire(&self.lock)
        try:
            first, second = element_of(self, first, u), element_of(self, second, v)
            return calls.joining_time(&self.history, <int32_t>first, <int32_t>second)
        finally:
            release(&self.lock)

    def runs(self, u, at=None):
        """The number of unbroken runs of consecutive integers among the component's values. O(log n).

        >>> from herring import PersistentDSU
        >>> dsu = PersistentDSU(4, values=[1, 2, 2, 5])
        >>> dsu.union_many([0, 0, 0], [1, 2, 3])
        >>> dsu.runs(0), dsu.distinct(0)
        (2, 3)
        """
        return tally_of(self, u, at).runs

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`.

        O(log n). Like `runs`, it first merges the values of any new unions, in up to 64 steps an element.
        """
        return tally_of(self, u, at).distinct

    def linkage(self, fill=None):
        """The merges as rows of floats for `scipy.cluster.hierarchy`. O(n).

        What is apart joins at `fill`, which must be no earlier than the last merge. SciPy needs times that
        are not negative. Dates become seconds since 1970.
        """
        return lazy_import("unions.exports").linkage_of(self, fill)

    def copy(self):
        """An independent structure with the same history. O(n)."""
        cdef DSUCore twin = DSUCore.__new__(type(self)), copied = DSUCore.__new__(DSUCore)
        acquire(&self.lock)
        try:
            histories.copy_history(&copied.history, &self.history)
        finally:
            release(&self.lock)
        take_over(twin, copied)
        return twin

    def _payload(self):
        return lazy_import("unions.exports").payload_of(self)[1]

    def _restore(self, payload, /):
        cdef DSUCore built = DSUCore.__new__(DSUCore)
        lazy_import("unions.exports").load_history(built, payload)
        take_over(self, built)

    def _check(self):
        """For tests: checks the invariants, and returns the most links between an element and its root."""
        return lazy_import("unions.checks").check_dsu(self)
