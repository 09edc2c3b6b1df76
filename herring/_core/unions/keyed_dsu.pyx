"""KeyedDSU's checked calls."""

from _collections_abc import Mapping

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, array_list
from herring._core.base.gil cimport checkpoint
from herring._core.base.ordered cimport Ordered
from herring._core.columns cimport times as timing
from herring._core.columns.column cimport Column, grouped, id_array, numpy_array, open_beside, open_with
from herring._core.columns.numbers cimport as_integer, read_integers
from herring._core.columns.times cimport UNION, Time, Times, read_threshold, read_thresholds
from herring._core.keys.batch cimport KeyBatch, find_keys, load_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport (
    as_key,
    copy_keys,
    load_stored_keys,
    lock,
    stored_keys,
    swap_keys,
    unlock,
)
from herring._core.keys.lookups cimport ADMIT, REFUSE, Pair, find_one, find_pair, number_of
from herring._core.keys.table cimport commit_keys, key_at
from herring._core.unions cimport calls
from herring._core.unions cimport history as histories
from herring._core.unions.key_values cimport drop_repeats, refuse_other_value, values_by_key
from herring._core.unions.value_sets cimport Tally


cdef Tally tally_of(KeyedCore core, object u, object at) except *:
    cdef Time time
    u = as_key(core, u, "u")
    read_threshold(at, &time)
    lock(core)
    try:
        return calls.checked_tally(&core.history, number_of(core.table, u), &time)
    finally:
        unlock(core)


cdef tuple labels_and_keys(KeyedCore core, object at):
    cdef Time time
    read_threshold(at, &time)
    lock(core)
    try:
        labels, keys = calls.labels_at(&core.history, &time), core.table.keys_of(core.table.live_numbers())
    finally:
        unlock(core)
    return labels, keys


cdef int unite_batch(KeyedCore core, KeyBatch batch, Times times) except -1:
    """Needs the lock."""
    histories.add_elements(&core.history, core.table.pending, NULL)
    try:
        calls.unite_rows(&core.history, batch.firsts, batch.seconds, times)
    except BaseException:
        histories.drop_elements(&core.history, <int32_t>core.table.count)
        raise
    commit_keys(core.table)
    return 0


cdef int take_over(KeyedCore core, KeyedCore built) except -1:
    """`built` is new, and is left with the old contents."""
    lock(core)
    swap_keys(core, built)
    core.history, built.history = built.history, core.history
    unlock(core)
    return 0


@cython.no_gc_clear
cdef class KeyedCore(Keyed):
    """KeyedCore(keys=(), *, values=None)\n--\n\n"""

    def __cinit__(self):
        histories.open_history(&self.history)

    def __init__(self, keys=(), *, values=None):
        cdef KeyedCore built = KeyedCore.__new__(KeyedCore)
        cdef Column second = None if isinstance(values, Mapping) else open_beside(values, "values")
        cdef KeyBatch batch = load_keys(built.table, open_with(keys, "keys", second))
        cdef Array numbers = None
        if values is not None:
            numbers = values_by_key(values, batch.us) if second is None else read_integers(second)
            drop_repeats(batch, numbers)
        histories.open_with_elements(
            &built.history, built.table.count, NULL if values is None else numbers.items
        )
        take_over(self, built)

    def __dealloc__(self):
        histories.release_history(&self.history)

    def __sizeof__(self):
        lock(self)
        cdef int64_t used = self.table.bytes_used() + histories.history_bytes(&self.history)
        unlock(self)
        return type(self).__basicsize__ + used

    @property
    def time(self):
        """The clock: the time of the last union, or the earlier one that a rollback set. At first, -inf."""
        lock(self)
        cdef Ordered clock = self.history.clock.value
        unlock(self)
        return timing.ordered_object(clock)

    def add(self, key, value=None):
        """Adds a key, if it is new, and returns it. It has been alone at all times. O(1) amortised."""
        cdef int64_t given = 0 if value is None else as_integer(value, "value", -1), held = given
        plain = as_key(self, key, "key")
        lock(self)
        try:
            if self.history.has_values and value is None:
                raise ValueError("this structure has values, so a key needs one")
            if not self.history.has_values and value is not None:
                raise ValueError("this structure was made without values=, so a key takes none")
            element = find_one(self.table, plain, ADMIT)
            histories.add_elements(&self.history, self.table.pending, &given)
            commit_keys(self.table)
            if self.history.has_values:
                held = self.history.sets.values[element]
        finally:
            unlock(self)
        if held != given:
            refuse_other_value(key, held, given)
        return key

    def union(self, u, v, time=None):
        """Joins two keys at `time`, or at the clock plus 1. True if they were apart. O(log n).

        It adds the keys that are new, unless the structure has values.
        """
        cdef Time given, clock
        cdef Pair pair
        if time is not None:
            timing.as_time(time, &given, UNION, "time", -1)
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE if self.history.has_values else ADMIT, &pair)
            calls.next_clock(&self.history, NULL if time is None else &given, &clock)
            if self.table.pending:
                histories.add_elements(&self.history, self.table.pending, NULL)
                commit_keys(self.table)
            return calls.unite_at(&self.history, pair.u, pair.v, clock)
        finally:
            unlock(self)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn: of all, or if it raises, of none. O(log n) a pair."""
        cdef Column column = open_beside(times, "times")
        cdef KeyBatch batch = read_pairs(us, vs, column, stored_keys(self))
        cdef Times given = timing.read_times(column, UNION)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE if self.history.has_values else ADMIT)
            unite_batch(self, batch, given)
        finally:
            unlock(self)

    def rollback(self, time):
        """Forgets the unions after `time`, keeps those at it, and turns the clock back to it. Keys stay.

        O(1) for each merge undone. See `PersistentDSU.rollback` for the clock, and the cost with values.
        """
        cdef Time given
        timing.as_time(time, &given, timing.ROLLBACK, "time", -1)
        lock(self)
        try:
            calls.roll_back(&self.history, given)
        finally:
            unlock(self)

    def find(self, u, at=None):
        """The key that represents the component of `u`. O(log n)."""
        cdef Time time
        read_threshold(at, &time)
        u = as_key(self, u, "u")
        lock(self)
        try:
            return key_at(self.table, calls.find_at(&self.history, number_of(self.table, u), &time))
        finally:
            unlock(self)

    def find_many(self, us, at=None):
        """`find` of each key, as an array. `at` is one time, or one for each. O(log n) each."""
        cdef Column column = timing.open_thresholds(at)
        cdef KeyBatch batch = read_keys(open_with(us, "us", column), None, stored_keys(self))
        cdef Times times = read_thresholds(at, column)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            calls.find_rows(&self.history, batch.firsts, times)
            found = self.table.keys_of(batch.firsts)
        finally:
            unlock(self)
        return id_array(found)

    def connected(self, u, v, at=None):
        """Whether two keys are in one component. O(log n)."""
        cdef Time time
        cdef Pair pair
        read_threshold(at, &time)
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &pair)
            return calls.connected_at(&self.history, pair.u, pair.v, &time)
        finally:
            unlock(self)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as an array. `at` is one time, or one for each. O(log n) a pair."""
        cdef Column column = timing.open_thresholds(at)
        cdef KeyBatch batch = read_pairs(us, vs, column, stored_keys(self))
        cdef Times times = read_thresholds(at, column)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            mask = calls.connected_rows(&self.history, batch.firsts, batch.seconds, times)
        finally:
            unlock(self)
        return numpy_array(mask, "bool")

    def size(self, u, at=None):
        """The number of keys in the component of `u`. O(log n)."""
        cdef Time time
        read_threshold(at, &time)
        u = as_key(self, u, "u")
        lock(self)
        try:
            return calls.size_at(&self.history, number_of(self.table, u), &time)
        finally:
            unlock(self)

    def members(self, u, at=None):
        """The k keys in the component of `u`, in the order they were added. O(log n + k log k)."""
        cdef Time time
        read_threshold(at, &time)
        u = as_key(self, u, "u")
        lock(self)
        try:
            members = self.table.keys_of(calls.members_at(&self.history, number_of(self.table, u), &time))
        finally:
            unlock(self)
        return array_list(members)

    def count(self, at=None):
        """The number of components. O(log n)."""
        cdef Time time
        read_threshold(at, &time)
        lock(self)
        try:
            return calls.count_at(&self.history, &time)
        finally:
            unlock(self)

    def labels(self, at=None):
        """A dictionary from each key to the first added in its component. O(n)."""
        cdef Array labels
        cdef dict labelled = {}
        cdef int64_t row
        labels, keys = labels_and_keys(self, at)
        cdef list listed = array_list(keys)
        for row in range(labels.count):
            labelled[listed[row]] = listed[labels.items[row]]
            checkpoint(row)
        return labelled

    def groups(self, at=None):
        """Every component as a list, all in the order that keys were added. O(n)."""
        labels, keys = labels_and_keys(self, at)
        return grouped(labels, keys)

    def joined_at(self, u, v):
        """When two keys first shared a component: None if never, -inf if they are one. O(log n)."""
        cdef Pair pair
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &pair)
            return calls.joining_time(&self.history, pair.u, pair.v)
        finally:
            unlock(self)

    def runs(self, u, at=None):
        """The number of unbroken runs of consecutive integers among the component's values. O(log n)."""
        return tally_of(self, u, at).runs

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n), once new unions are merged."""
        return tally_of(self, u, at).distinct

    def linkage(self, fill=None):
        """The merges as rows for `scipy.cluster.hierarchy`, with keys numbered as they were added. O(n).

        `fill` and dates are as in `PersistentDSU.linkage`.
        """
        return lazy_import("unions.exports").linkage_of(self, fill)

    def copy(self):
        """An independent structure with the same keys and history. O(n)."""
        cdef KeyedCore twin = KeyedCore.__new__(type(self)), copied = KeyedCore.__new__(KeyedCore)
        lock(self)
        try:
            histories.copy_history(&copied.history, &self.history)
            copy_keys(copied, self)
        finally:
            unlock(self)
        take_over(twin, copied)
        return twin

    def _payload(self):
        return lazy_import("unions.exports").payload_of(self)

    def _restore(self, payload, /):
        keys, history, fields = payload
        cdef KeyedCore built = KeyedCore.__new__(KeyedCore)
        lazy_import("unions.exports").load_history(built, history)
        load_stored_keys(built, keys, fields)
        if built.table.count != built.history.merges.size:
            raise ValueError("its keys do not match its elements")
        take_over(self, built)

    def _check(self):
        """For tests: checks the invariants, and returns the longest run of filled slots in the table."""
        return lazy_import("unions.checks").check_keyed_dsu(self)
