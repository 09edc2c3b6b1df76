"""PersistentDSU's checked calls."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING
from cpython.mem cimport PyMem_Free
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport (
    Integers,
    allow_interrupt,
    as_index,
    as_int64,
    check_batch_id,
    check_id,
    check_same_length,
    check_source_size,
    integer_array,
    integer_list,
    new_integers,
    read_integers,
    refuse_size,
    shown,
)
from herring._core.unions.merges cimport LOOKAHEAD, NO_STEP, Merges, merges_bytes, size_after, step_time
from herring._core.unions.reads cimport (
    are_connected,
    joining_step,
    list_labels,
    list_members,
    root_at,
    step_at,
    steps_until,
)
from herring._core.unions.history cimport (
    History,
    add_elements,
    clear_history,
    release_history,
    roll_back,
    tally_at,
    unite,
)
from herring._core.unions.exports cimport (
    Row,
    check_fill,
    fill_rows,
    history_payload,
    list_rows,
    restore_history,
    row_object,
)
from herring._core.base.memory cimport resize
from herring._core.base.times cimport (
    FOR_READ,
    FOR_ROLLBACK,
    FOR_UNION,
    Moment,
    Moments,
    as_moment,
    is_after,
    moment_object,
    read_moments,
    read_query_moments,
    refuse_backward,
    step_clock,
)
from herring._core.base.portable cimport prefetch
from herring._core.unions.value_sets cimport Tally, value_bytes


cdef DSUCore new_dsu(int64_t size, Integers values):
    cdef DSUCore core = DSUCore.__new__(DSUCore)
    core.history.has_values = values is not None
    core.grow(size, values)
    return core


cdef inline int advance(Moment* clock, Moment* time, int64_t index) except -1:
    """Moves a copy of the clock on to `time`, or by 1 if that is NULL."""
    if time == NULL:
        return step_clock(clock)
    if is_after(clock[0], time[0]):
        refuse_backward(time[0], clock[0], index)
    clock[0] = time[0]
    return 0


cdef inline int check_union(
    Integers us, Integers vs, Moments times, int64_t index, int64_t size, Moment* clock
) except -1:
    check_batch_id("us", us, index, size)
    check_batch_id("vs", vs, index, size)
    return advance(clock, NULL if times is None else &times.items[index], index)


cdef inline void look_ahead(Merges* merges, Integers batch, int64_t index) noexcept:
    if index + LOOKAHEAD < batch.count and 0 <= batch.items[index + LOOKAHEAD] < merges.size:
        prefetch(&merges.up[batch.items[index + LOOKAHEAD]])


cdef inline int32_t batch_element(Merges* merges, str name, Integers batch, int64_t index) except -1:
    check_batch_id(name, batch, index, merges.size)
    look_ahead(merges, batch, index)
    return <int32_t>batch.items[index]


cdef inline Moment batch_time(Moments at, int64_t index) noexcept:
    return at.items[index if at.count > 1 else 0]


cdef Tally checked_tally(DSUCore core, object u, object at) except *:
    cdef int64_t element = as_index(u)
    cdef Moment moment
    as_moment(at, &moment, FOR_READ, "at")
    with cython.critical_section(core):
        if not core.history.has_values:
            raise ValueError("runs and distinct count values, but this structure was made without values=")
        check_id("element", element, u, core.history.merges.size)
        return tally_at(&core.history, <int32_t>element, moment)


cdef Integers labels_at(DSUCore core, object at):
    cdef Moment moment
    cdef Integers labels
    as_moment(at, &moment, FOR_READ, "at")
    with cython.critical_section(core):
        labels = new_integers(core.history.merges.size)
        list_labels(&core.history.merges, steps_until(&core.history.merges, moment), labels.items)
    return labels


cdef class DSUCore:
    """DSUCore(n, *, values=None)\n--\n\n"""

    def __cinit__(self):
        clear_history(&self.history)

    def __init__(self, n, *, values=None):
        cdef int64_t size = as_index(n)
        cdef Integers given = None
        if size < 0:
            raise ValueError(f"n is {shown(size, n)}, but must not be negative")
        if size >> 31:
            refuse_size(n.__index__())
        if values is not None:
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
        """The clock: the time of the last union or rollback, and -inf before the first."""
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
        """`union` of each pair in turn, after all are checked."""
        cdef Integers firsts = read_integers(us, "us", IndexError)
        cdef Integers seconds = read_integers(vs, "vs", IndexError)
        cdef Moments moments = None if times is None else read_moments(times, FOR_UNION, "times")
        self.grow_and_unite_many(0, firsts, seconds, moments)

    def rollback(self, time):
        """Forgets the unions after `time`, and turns the clock back to it. Costs what it undoes."""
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
        """`find` of each element, as an `array('q')`. `at` is one time, or one for each."""
        cdef Integers elements = read_integers(us, "us", IndexError)
        cdef Moments moments = read_query_moments(at, elements.count)
        cdef int64_t index
        with cython.critical_section(self):
            for index in range(elements.count):
                allow_interrupt(index)
                element = batch_element(&self.history.merges, "us", elements, index)
                elements.items[index] = root_at(&self.history.merges, element, batch_time(moments, index))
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
        """`connected` of each pair, as a `memoryview` of format '?'. `at` is one time, or one for each."""
        cdef Integers firsts = read_integers(us, "us", IndexError)
        cdef Integers seconds = read_integers(vs, "vs", IndexError)
        check_same_length("us", firsts.count, "vs", seconds.count)
        cdef Moments moments = read_query_moments(at, firsts.count)
        cdef Merges* merges = &self.history.merges
        cdef int64_t index
        mask = bytearray(firsts.count)
        cdef char* answers = PyByteArray_AS_STRING(mask)
        with cython.critical_section(self):
            for index in range(firsts.count):
                allow_interrupt(index)
                u, v = batch_element(merges, "us", firsts, index), batch_element(merges, "vs", seconds, index)
                answers[index] = are_connected(merges, u, v, batch_time(moments, index))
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
        cdef Integers found
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            check_id("element", element, u, merges.size)
            root = root_at(merges, <int32_t>element, moment)
            step = step_at(merges, root, moment)
            found = new_integers(size_after(merges, step))
            list_members(merges, root, step, found.items)
        return sorted(integer_list(found))

    def count(self, at=None):
        """The number of components. O(log n)."""
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        with cython.critical_section(self):
            return self.history.merges.size - steps_until(&self.history.merges, moment)

    def labels(self, at=None):
        """For each element, the smallest one in its component, as an `array('q')`. O(n)."""
        return integer_array(labels_at(self, at))

    def groups(self, at=None):
        """Every component as an ascending list, in order of smallest element. O(n)."""
        cdef Integers labels = labels_at(self, at)
        cdef int64_t element
        cdef list groups = []
        for element in range(labels.count):
            if labels.items[element] == element:
                labels.items[element] = len(groups)  # the later members look their group up here
                groups.append([element])
            else:
                groups[labels.items[labels.items[element]]].append(element)
            allow_interrupt(element)
        return groups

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
        """The number of maximal stretches of consecutive integers among the component's values. O(log n)."""
        return checked_tally(self, u, at).runs

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n)."""
        return checked_tally(self, u, at).distinct

    def linkage(self, fill=None):
        """The merges as rows of floats for `scipy.cluster.hierarchy`. What is apart joins at `fill`. O(n)."""
        cdef Merges* merges = &self.history.merges
        cdef Row* rows = NULL
        cdef int64_t count, index
        cdef Moment moment = Moment(0, 0, False)
        if fill is not None:
            as_moment(fill, &moment, FOR_UNION, "fill")
        try:
            with cython.critical_section(self):
                count = max(0, merges.size - 1)
                rows = <Row*>resize(NULL, count, sizeof(Row))
                list_rows(merges, rows)
                if merges.steps < count:
                    check_fill(merges, NULL if fill is None else &moment)
                    fill_rows(merges, rows, moment.nearest)
            matrix = []
            for index in range(count):
                matrix.append(row_object(rows[index]))
            return matrix
        finally:
            PyMem_Free(rows)

    def copy(self):
        """An independent structure with the same history."""
        cdef DSUCore twin = DSUCore.__new__(type(self))
        DSUCore._restore(twin, DSUCore._payload(self))
        return twin

    def _payload(self):
        with cython.critical_section(self):
            return history_payload(&self.history)

    def _restore(self, payload, /):
        cdef DSUCore restored = new_dsu(0, None)
        restore_history(&restored.history, payload)
        self.take_history(restored)

    def _height(self):
        """For tests: the most links between an element and its root."""
        cdef int32_t element, depth, height = 0
        with cython.critical_section(self):
            for element in range(self.history.merges.size):
                depth = 0
                while self.history.merges.up[element] >= 0:
                    element, depth = self.history.merges.up[element], depth + 1
                height = max(height, depth)
        return height

    cdef int grow(self, int64_t count, Integers values) except -1:
        with cython.critical_section(self):
            return add_elements(&self.history, count, NULL if values is None else values.items)

    cdef void take_history(self, DSUCore source) noexcept:
        cdef History old
        with cython.critical_section(self):
            old = self.history
            self.history = source.history
            source.history = old

    cdef bint grow_and_unite(self, int64_t added, int64_t u, int64_t v, Moment* time) except -1:
        cdef Moment clock
        with cython.critical_section(self):
            clock = self.history.clock
            advance(&clock, time, -1)
            if added:
                add_elements(&self.history, added, NULL)
            return unite(&self.history, <int32_t>u, <int32_t>v, clock)

    cdef int grow_and_unite_many(self, int64_t added, Integers us, Integers vs, Moments times) except -1:
        cdef Merges* merges = &self.history.merges
        cdef int64_t index
        cdef Moment clock
        check_same_length("us", us.count, "vs", vs.count)
        if times is not None:
            check_same_length("us", us.count, "times", times.count)
        with cython.critical_section(self):
            clock = self.history.clock
            for index in range(us.count):
                check_union(us, vs, times, index, merges.size + added, &clock)
            if added:
                add_elements(&self.history, added, NULL)
            for index in range(us.count):
                allow_interrupt(index)
                clock = self.history.clock
                check_union(us, vs, times, index, merges.size, &clock)  # again, in case of a signal handler
                look_ahead(merges, us, index)
                look_ahead(merges, vs, index)
                unite(&self.history, <int32_t>us.items[index], <int32_t>vs.items[index], clock)
        return 0
