"""KeyedDSU: a table of keys on top of the one core."""

from _collections_abc import GenericAlias, Mapping
from _thread import RLock

cimport cython
from cpython.mem cimport PyMem_Free
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arguments cimport (
    Integers,
    allow_interrupt,
    as_int64,
    check_same_length,
    check_size,
    check_source_size,
    integer_list,
    new_integers,
    read_integers,
)
from herring._core.unions.dsu cimport DSUCore, new_dsu
from herring._core.unions.reads cimport are_connected
from herring._core.base.key_table cimport KeyTable, Slot, prefetch_slot, make_room_for_key, place, remove, find_key, tag_of
from herring._core.base.times cimport FOR_READ, FOR_UNION, Moment, Moments, as_moment, read_moments


cdef struct Pair:
    int64_t first
    int64_t second


@cython.final
@cython.internal
@cython.no_gc_clear
cdef class Registry:
    """Keys and their elements.

    A key's __hash__ or __eq__ can raise or run anything. So new keys are first *staged* in `table`
    and `keys`, and count as admitted only once the core has grown to hold them, which it does at once.
    """

    cdef KeyTable table
    cdef list keys
    cdef DSUCore core
    # Held from the first key staged until the core has grown.
    cdef object lock
    # None except during staging.
    cdef Integers staged_tags

    def __cinit__(self):
        self.keys, self.core = [], new_dsu(0, None)
        make_room_for_key(&self.table)
        try:
            self.lock = RLock()
        except RuntimeError:
            raise MemoryError() from None

    def __dealloc__(self):
        PyMem_Free(self.table.slots)

    cdef inline int64_t size(self) noexcept:
        return self.core.history.merges.size

    cdef inline int64_t look_up(self, object key) except -2:
        """-1 for a key that is not admitted."""
        cdef uint32_t tag = tag_of(key)
        with cython.critical_section(self):
            return find_key(&self.table, self.keys, key, tag, self.size())

    cdef inline Pair look_up_pair(self, object u, object v) except *:
        cdef uint32_t first_tag = tag_of(u), second_tag = tag_of(v)
        cdef Pair pair
        with cython.critical_section(self):
            prefetch_slot(&self.table, second_tag)
            pair.first = find_key(&self.table, self.keys, u, first_tag, self.size())
            pair.second = find_key(&self.table, self.keys, v, second_tag, self.size())
        return pair

    cdef inline int64_t number_of(self, object key) except -1:
        cdef int64_t number = self.look_up(key)
        if number < 0:
            raise KeyError(key)
        return number

    cdef Integers numbers_of(self, object keys):
        cdef Integers numbers = new_integers(0)
        for key in keys:
            allow_interrupt(numbers.count)
            numbers.append(self.number_of(key))
        return numbers

    cdef list keys_of(self, object numbers):
        return list(map(self.keys.__getitem__, numbers))

    cdef int begin_staging(self) except -1:
        if self.staged_tags is not None:
            raise RuntimeError("keys cannot be added while another key is being added")
        self.staged_tags = new_integers(0)
        return 0

    cdef int end_staging(self) except -1:
        """Drops the staged keys, if the core did not grow."""
        cdef int64_t number
        for number in range(self.size(), self.table.used):
            tag = <uint32_t>self.staged_tags.items[number - self.size()]
            with cython.critical_section(self):
                remove(&self.table, Slot(tag, <int32_t>number))
            self.keys[number] = None  # shortening the list could fail
        self.staged_tags = None
        return 0

    cdef int64_t stage(self, object key) except -1:
        cdef uint32_t tag = tag_of(key)
        cdef int64_t number, count = self.table.used
        with cython.critical_section(self):
            number = find_key(&self.table, self.keys, key, tag, count)
            if number >= 0:
                return number
            check_size(count + 1)
            make_room_for_key(&self.table)
        self.staged_tags.append(tag)
        if count == len(self.keys):
            self.keys.append(None)
        self.keys[count] = key
        with cython.critical_section(self):
            place(&self.table, Slot(tag, <int32_t>count))
        return count

    cdef Integers stage_pairs(self, list us, list vs, Integers seconds):
        cdef Integers firsts = new_integers(0)
        for u, v in zip(us, vs):
            allow_interrupt(firsts.count)
            firsts.append(self.stage(u))
            seconds.append(self.stage(v))
        return firsts

    cdef inline int64_t staged(self) noexcept:
        return self.table.used - self.size()

    cdef int admit(self, list keys, Integers values) except -1:
        """A key that is already there is left as it is, if its value is the same."""
        cdef Integers added = new_integers(0)
        cdef int64_t index, number, held
        with self.lock:
            self.begin_staging()
            try:
                for index in range(len(keys)):
                    allow_interrupt(index)
                    number = self.stage(keys[index])
                    if values is None:
                        continue
                    if number == self.size() + added.count:
                        added.append(values.items[index])
                    if number < self.size():
                        held = self.core.history.sets.values[number]
                    else:
                        held = added.items[number - self.size()]
                    if held != values.items[index]:
                        raise ValueError(f"{keys[index]!r} has the value {held}, not {values.items[index]}")
                return self.core.grow(self.staged(), added)
            finally:
                self.end_staging()

    cdef bint admit_and_unite(self, object u, object v, Moment* time) except -1:
        cdef int64_t first, second
        with self.lock:
            self.begin_staging()
            try:
                first = self.stage(u)
                second = self.stage(v)
                return self.core.grow_and_unite(self.staged(), first, second, time)
            finally:
                self.end_staging()

    cdef int admit_and_unite_many(self, list us, list vs, Moments times) except -1:
        cdef Integers firsts, seconds = new_integers(0)
        with self.lock:
            self.begin_staging()
            try:
                firsts = self.stage_pairs(us, vs, seconds)
                return self.core.grow_and_unite_many(self.staged(), firsts, seconds, times)
            finally:
                self.end_staging()


cdef Registry registry_over(list keys, DSUCore core):
    """For a core that nothing else can reach."""
    cdef Registry registry = Registry()
    registry.admit(keys, None)
    if not registry.size() == len(keys) == core.history.merges.size:
        raise ValueError("its keys do not match its elements")
    registry.core = core
    return registry


cdef class KeyedCore:
    """KeyedCore(keys=(), *, values=None)\n--\n\n"""

    # __init__ can replace this at any time, so each call works on the one that it found.
    cdef Registry registry

    def __cinit__(self):
        self.registry = Registry()

    def __init__(self, keys=(), *, values=None):
        cdef Registry registry = Registry()
        cdef Integers numbers = None
        check_source_size(keys)
        cdef list listed = list(keys)
        if values is not None:
            if isinstance(values, Mapping):
                values = map(values.__getitem__, listed)
            numbers = read_integers(values, "values", OverflowError)
            check_same_length("keys", len(listed), "values", numbers.count)
            registry.core.history.has_values = True
        registry.admit(listed, numbers)
        self.replace(registry)

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    cdef Registry current(self):
        with cython.critical_section(self):
            if self.registry is None:
                raise RuntimeError("this structure is being collected")
            return self.registry

    cdef int replace(self, Registry registry) except -1:
        with cython.critical_section(self):
            self.registry, registry = registry, self.registry
        return 0

    def __len__(self):
        return self.current().size()

    def __contains__(self, key):
        return self.current().look_up(key) >= 0

    def __iter__(self):
        """The keys as they are now, in order of admission."""
        registry = self.current()
        return iter(registry.keys[:registry.size()])

    def __sizeof__(self):
        registry = self.current()
        parts = registry.keys.__sizeof__() + registry.core.__sizeof__()
        return type(self).__basicsize__ + parts + registry.table.capacity * <int64_t>sizeof(Slot)

    @property
    def time(self):
        """The clock: the time of the last union or rollback, and -inf before the first."""
        return self.current().core.time

    def add(self, key, value=None):
        """Admits a key, if it is new, and returns it. It has been alone at all times. O(1) amortised."""
        cdef Integers values = None
        registry = self.current()
        if registry.core.history.has_values and value is None:
            raise ValueError("this structure has values, so a key needs one")
        if value is not None:
            if not registry.core.history.has_values:
                raise ValueError("this structure was made without values=, so a key takes none")
            values = new_integers(0)
            values.append(as_int64(value, "value"))
        registry.admit([key], values)
        return key

    def union(self, u, v, time=None):
        """Joins two keys, and admits them if there are no values. True if they were apart. O(log n)."""
        cdef Moment moment
        cdef Moment* given = NULL if time is None else &moment
        if time is not None:
            as_moment(time, &moment, FOR_UNION, "time")
        registry = self.current()
        pair = registry.look_up_pair(u, v)
        if pair.first >= 0 and pair.second >= 0:
            return registry.core.grow_and_unite(0, pair.first, pair.second, given)
        if registry.core.history.has_values:
            raise KeyError(u if pair.first < 0 else v)
        return registry.admit_and_unite(u, v, given)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn, after all are checked."""
        cdef list firsts = list(us), seconds = list(vs)
        cdef Moments moments = None if times is None else read_moments(times, FOR_UNION, "times")
        check_same_length("us", len(firsts), "vs", len(seconds))
        registry = self.current()
        if registry.core.history.has_values:
            registry.core.grow_and_unite_many(
                0, registry.numbers_of(firsts), registry.numbers_of(seconds), moments
            )
        else:
            registry.admit_and_unite_many(firsts, seconds, moments)

    def rollback(self, time):
        """Forgets the unions after `time`, and turns the clock back to it. Keys stay."""
        self.current().core.rollback(time)

    def find(self, u, at=None):
        """The key that represents the component of `u`. O(log n)."""
        registry = self.current()
        return registry.keys[registry.core.find(registry.number_of(u), at)]

    def find_many(self, us, at=None):
        """`find` of each key, as a list. `at` is one time, or one for each."""
        registry = self.current()
        return registry.keys_of(registry.core.find_many(integer_list(registry.numbers_of(us)), at))

    def connected(self, u, v, at=None):
        """Whether two keys are in one component. O(log n)."""
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        registry = self.current()
        pair = registry.look_up_pair(u, v)
        if pair.first < 0 or pair.second < 0:
            raise KeyError(u if pair.first < 0 else v)
        core = registry.core
        with cython.critical_section(core):
            return are_connected(&core.history.merges, <int32_t>pair.first, <int32_t>pair.second, moment)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as a `memoryview` of format '?'. `at` is one time, or one for each."""
        registry = self.current()
        firsts, seconds = integer_list(registry.numbers_of(us)), integer_list(registry.numbers_of(vs))
        return registry.core.connected_many(firsts, seconds, at)

    def size(self, u, at=None):
        """The number of keys in the component of `u`. O(log n)."""
        registry = self.current()
        return registry.core.size(registry.number_of(u), at)

    def members(self, u, at=None):
        """The k keys in the component of `u`, in order of admission. O(log n + k log k)."""
        registry = self.current()
        return registry.keys_of(registry.core.members(registry.number_of(u), at))

    def count(self, at=None):
        """The number of components. O(log n)."""
        return self.current().core.count(at)

    def labels(self, at=None):
        """A dictionary from each key to the first admitted in its component. O(n)."""
        registry = self.current()
        return dict(zip(registry.keys, registry.keys_of(registry.core.labels(at))))

    def groups(self, at=None):
        """Every component as a list, all in order of admission. O(n)."""
        registry = self.current()
        groups = []
        for numbers in registry.core.groups(at):
            groups.append(registry.keys_of(numbers))
        return groups

    def joined_at(self, u, v):
        """When two keys first shared a component: None if never, -inf if they are one. O(log n)."""
        registry = self.current()
        return registry.core.joined_at(registry.number_of(u), registry.number_of(v))

    def runs(self, u, at=None):
        """The number of maximal stretches of consecutive integers among the component's values. O(log n)."""
        registry = self.current()
        return registry.core.runs(registry.number_of(u), at)

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n)."""
        registry = self.current()
        return registry.core.distinct(registry.number_of(u), at)

    def linkage(self, fill=None):
        """The merges as rows for `scipy.cluster.hierarchy`, with keys numbered by admission. O(n)."""
        return self.current().core.linkage(fill)

    def copy(self):
        """An independent structure with the same keys and history."""
        cdef KeyedCore twin = KeyedCore.__new__(type(self))
        KeyedCore._restore(twin, KeyedCore._payload(self))
        return twin

    def _payload(self):
        registry = self.current()
        with registry.lock:
            return registry.keys[:registry.size()], registry.core._payload()

    def _restore(self, payload, /):
        keys, history = payload
        if type(keys) is not list:
            raise ValueError("its keys are not a list")
        cdef DSUCore core = new_dsu(0, None)
        core._restore(history)
        self.replace(registry_over(list(keys), core))
