"""KeyedDSU: a table of keys, whose owner is the one core. The core's lock guards both."""

from _collections_abc import Mapping

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt, lazy_import
from herring._core.base.arrays cimport Array, array_list, new_integers, object_at
from herring._core.columns.column cimport (
    PAIRED,
    Column,
    grouped,
    id_array,
    open_beside,
    open_column,
    open_with,
)
from herring._core.columns.ids cimport is_usual_id, missing_id, plain_id
from herring._core.columns.numbers cimport as_integer, read_integers
from herring._core.columns.times cimport (
    UNION,
    Time,
    Times,
    as_time,
    check_threshold,
    open_thresholds,
    read_thresholds,
    read_times,
)
from herring._core.keys.batch cimport (
    ADMITTED,
    REFUSED,
    WAITING,
    KeyBatch,
    admit_stored,
    find_columns,
    find_pairs,
)
from herring._core.keys.lookups cimport (
    Found,
    admit,
    firsts_of,
    make_room,
    number_of,
    perform,
    perform_batch,
    seconds_of,
)
from herring._core.keys.spelling cimport refuse_unknown
from herring._core.keys.table cimport ABSENT, KeyTable, Keyed, as_key, key_at, new_key_table, number_if_any
from herring._core.unions.dsu cimport DSUCore, advance, begin_read, check_times, new_dsu, unite_rows
from herring._core.unions.history cimport History, add_elements, copy_history, unite
from herring._core.unions.merges cimport are_connected, root_at


cdef inline DSUCore core_of(KeyTable table):
    return <DSUCore>table.owner


cdef inline History* history_of(KeyTable table) noexcept:
    return &(<DSUCore>table.owner).history


cdef inline int64_t element_of(KeyTable table, object key, str name) except -1:
    """No key is ever removed, so its number stays current."""
    key = as_key(table, key, name)
    cdef int64_t element = number_if_any(table, key)
    return refuse_unknown(table, key, None) if element == ABSENT else element


cdef int refuse_other_value(object key, int64_t held, int64_t given) except -1:
    raise ValueError(f"{key!r} has the value {held}, not {given}")


cdef object comparable(object key):
    """A key of a mapping or an index, as it would be in the table."""
    try:
        return plain_id(key, "", -1, None)
    except ValueError:
        return missing_id


cdef Array values_by_key(object mapping, Array keys):
    cdef dict spelled = {}
    cdef Array values = new_integers(keys.count)
    cdef int64_t row
    for key in mapping:
        if not is_usual_id(key):
            spelled[comparable(key)] = key
    for row in range(keys.count):
        key = object_at(keys, row)
        values.items[row] = as_integer(mapping[spelled.get(key, key)], "the value of keys", row)
    return values


cdef int check_index(object index, KeyBatch batch) except -1:
    cdef list labels = []
    for label in index:
        labels.append(comparable(label))
    if labels and labels != array_list(batch.us) and set(labels).issuperset(array_list(batch.us)):
        raise ValueError(
            "values has an index that holds the keys in another order: "
            "pass values.to_dict() to go by the index, or values.to_numpy() to go by position"
        )
    return 0


cdef int drop_repeats(KeyBatch batch, Array values):
    """Leaves one value for each different key."""
    cdef int64_t row, number, count = 0
    for row in range(values.count):
        number = batch.firsts.items[row]
        if number == count:
            values.items[count], count = values.items[row], count + 1
        elif values.items[number] != values.items[row]:
            refuse_other_value(object_at(batch.us, row), values.items[number], values.items[row])
    return 0


cdef object do_add(KeyTable table, Found* found, void* value):
    """Returns the value that the key has."""
    cdef History* history = history_of(table)
    add_elements(history, make_room(table, found), <int64_t*>value)
    admit(table, found)
    return history.sets.values[number_of(found, 0)] if history.has_values else 0


cdef object do_union(KeyTable table, Found* found, void* time):
    cdef History* history = history_of(table)
    cdef Time clock = history.clock
    advance(history, &clock, <Time*>time, -1)
    cdef int64_t added = make_room(table, found)
    if added:
        add_elements(history, added, NULL)
        admit(table, found)
    history.clock.type = clock.type
    return unite(history, number_of(found, 0), number_of(found, 1), clock.value)


cdef object do_unions(KeyTable table, Found* found, void* times):
    check_times(history_of(table), <Times>times, found.stop)
    add_elements(history_of(table), make_room(table, found), NULL)
    admit(table, found)
    unite_rows(history_of(table), firsts_of(found), seconds_of(found), <Times>times)


cdef object ask_connected(KeyTable table, Found* found, void* at):
    cdef History* history = history_of(table)
    check_threshold(history.clock.type, (<Time*>at)[0], -1)
    return are_connected(&history.merges, number_of(found, 0), number_of(found, 1), (<Time*>at).value)


@cython.no_gc_clear
cdef class KeyedCore(Keyed):
    """KeyedCore(keys=(), *, values=None)\n--\n\n"""

    # Never read. With a field of its own, Python refuses a class that inherits from another Keyed too.
    cdef int64_t own_layout

    def __cinit__(self):
        self.key_table = new_key_table(new_dsu(0, None))

    def __init__(self, keys=(), *, values=None):
        cdef KeyTable table = new_key_table(new_dsu(0, None))
        cdef Column second = None if isinstance(values, Mapping) else open_beside(values, "values")
        cdef KeyBatch batch = find_columns(table, open_with(keys, "keys", second), None, ADMITTED)
        cdef Array numbers = None
        if values is not None:
            numbers = values_by_key(values, batch.us) if second is None else read_integers(second)
            if hasattr(type(values), "__array__"):
                check_index(lazy_import("columns.tables").index_beside(values, keys), batch)
            drop_repeats(batch, numbers)
        core_of(table).take_history(new_dsu(table.count, numbers))
        self.replace(table)

    def __sizeof__(self):
        table = self.current()
        return type(self).__basicsize__ + table.bytes_used() + core_of(table).__sizeof__()

    @property
    def time(self):
        """The clock: the time of the last union, or the earlier one that a rollback set. At first, -inf."""
        return core_of(self.current()).time

    def add(self, key, value=None):
        """Adds a key, if it is new, and returns it. It has been alone at all times. O(1) amortised."""
        table = self.current()
        if history_of(table).has_values and value is None:
            raise ValueError("this structure has values, so a key needs one")
        if not history_of(table).has_values and value is not None:
            raise ValueError("this structure was made without values=, so a key takes none")
        cdef int64_t given = 0 if value is None else as_integer(value, "value", -1)
        cdef int64_t held = perform(table, do_add, &given, 1, as_key(table, key, "key"), missing_id, missing_id)
        if held != given:
            refuse_other_value(key, held, given)
        return key

    def union(self, u, v, time=None):
        """Joins two keys at `time`, or at the clock plus 1. True if they were apart. O(log n).

        It adds the keys that are new, unless the structure has values.
        """
        cdef Time given
        if time is not None:
            as_time(time, &given, UNION, "time", -1)
        table = self.current()
        u, v = as_key(table, u, "u"), as_key(table, v, "v")
        cdef int admits = 0 if history_of(table).has_values else 2
        return perform(table, do_union, NULL if time is None else &given, admits, u, v, missing_id)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn, after all are checked. O(log n) a pair."""
        cdef Column column = open_beside(times, "times")
        table = self.current()
        batch = find_pairs(table, us, vs, column, REFUSED if history_of(table).has_values else WAITING)
        cdef Times values = read_times(column, UNION)
        perform_batch(batch, do_unions, <void*>values)

    def rollback(self, time):
        """Forgets the unions after `time`, keeps those at it, and turns the clock back to it. Keys stay.

        O(1) for each merge undone. With values, every key of its smaller side adds up to 64 steps.
        """
        core_of(self.current()).rollback(time)

    def find(self, u, at=None):
        """The key that represents the component of `u`. O(log n)."""
        table = self.current()
        cdef Time time
        begin_read(core_of(table), at, &time, False)
        cdef int32_t element = <int32_t>element_of(table, u, "u")
        with cython.critical_section(table.owner):
            check_threshold(history_of(table).clock.type, time, -1)
            return key_at(table, root_at(&history_of(table).merges, element, time.value))

    def find_many(self, us, at=None):
        """`find` of each key, as an array. `at` is one time, or one for each. O(log n) each."""
        cdef Column times = open_thresholds(at), first = open_with(us, "us", times)
        table = self.current()
        cdef Array numbers = find_columns(table, first, None, REFUSED).firsts
        return id_array(table.keys_of(core_of(table).find_rows(numbers, read_thresholds(at, times))))

    def connected(self, u, v, at=None):
        """Whether two keys are in one component. O(log n)."""
        table = self.current()
        cdef Time time
        begin_read(core_of(table), at, &time, False)
        return perform(table, ask_connected, &time, 0, as_key(table, u, "u"), as_key(table, v, "v"), missing_id)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as an array. `at` is one time, or one for each. O(log n) a pair."""
        cdef Column times = open_thresholds(at)
        batch = find_pairs(self.current(), us, vs, times, REFUSED)
        return core_of(batch.table).connected_rows(batch.firsts, batch.seconds, read_thresholds(at, times))

    def size(self, u, at=None):
        """The number of keys in the component of `u`. O(log n)."""
        table = self.current()
        return core_of(table).size(element_of(table, u, "u"), at)

    def members(self, u, at=None):
        """The k keys in the component of `u`, in the order they were added. O(log n + k log k)."""
        table = self.current()
        members = open_column(core_of(table).members(element_of(table, u, "u"), at), "members", PAIRED)
        return array_list(table.keys_of(read_integers(members)))

    def count(self, at=None):
        """The number of components. O(log n)."""
        return core_of(self.current()).count(at)

    def labels(self, at=None):
        """A dictionary from each key to the first added in its component. O(n)."""
        table = self.current()
        cdef Array labels = core_of(table).labels_at(at)
        cdef list keys = array_list(table.keys_of(None))
        cdef dict labelled = {}
        cdef int64_t row
        for row in range(labels.count):
            labelled[keys[row]] = keys[labels.items[row]]
            allow_interrupt(row)
        return labelled

    def groups(self, at=None):
        """Every component as a list, all in the order that keys were added. O(n)."""
        table = self.current()
        cdef Array labels = core_of(table).labels_at(at)
        return grouped(labels, table.keys_of(None))

    def joined_at(self, u, v):
        """When two keys first shared a component: None if never, -inf if they are one. O(log n)."""
        table = self.current()
        return core_of(table).joined_at(element_of(table, u, "u"), element_of(table, v, "v"))

    def runs(self, u, at=None):
        """The number of maximal stretches of consecutive integers among the component's values. O(log n)."""
        table = self.current()
        return core_of(table).runs(element_of(table, u, "u"), at)

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n)."""
        table = self.current()
        return core_of(table).distinct(element_of(table, u, "u"), at)

    def linkage(self, fill=None):
        """The merges as rows for `scipy.cluster.hierarchy`, with keys numbered as they were added. O(n)."""
        return core_of(self.current()).linkage(fill)

    def copy(self):
        """An independent structure with the same keys and history. O(n)."""
        cdef KeyedCore twin = KeyedCore.__new__(type(self))
        table, copied = self.current(), new_key_table(new_dsu(0, None))
        with cython.critical_section(table.owner):
            copy_history(history_of(copied), history_of(table))
            table.copy_to(copied)
        twin.replace(copied)
        return twin

    def _payload(self):
        table = self.current()
        history = core_of(table)._payload()
        # Keys are never removed, so those that the history covers come first, whatever was added since.
        return array_list(table.keys_of(None))[:len(history[0]) // 4], history

    def _restore(self, payload, /):
        keys, history = payload
        cdef KeyTable table = new_key_table(new_dsu(0, None))
        core_of(table)._restore(history)
        if admit_stored(table, keys).count != len(core_of(table)):
            raise ValueError("its keys do not match its elements")
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns the longest run of filled slots in the table."""
        table = self.current()
        core_of(table)._check()
        with cython.critical_section(table.owner):
            assert table.live == table.count == history_of(table).merges.size
            return table.check()
