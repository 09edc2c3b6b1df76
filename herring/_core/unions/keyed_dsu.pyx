"""KeyedDSU: a table of keys, whose owner is the one core. The core's lock guards both."""

from _collections_abc import Mapping

cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport (
    allow_interrupt,
    as_int64,
    check_iterable,
    check_same_length,
    check_source_size,
    loaded,
)
from herring._core.base.arrays cimport (
    Array,
    append_reference,
    array_list,
    new_references,
    object_at,
    plain_scalar,
    read_arrow_strings,
    read_integers,
    read_objects,
    sized_for,
)
from herring._core.base.key_batch cimport KeyBatch, find_keys
from herring._core.base.key_table cimport (
    ABSENT,
    KeyTable,
    Keyed,
    Lookup,
    Pair,
    admit_pair,
    admit_sought,
    find_key,
    find_known_pair,
    find_pair,
    is_lookup_current,
    is_pair_current,
    key_at,
    new_key_table,
    newcomers_in,
    number_of,
    require_known,
    start_lookup,
    start_pair,
)
from herring._core.base.times cimport FOR_READ, FOR_UNION, Moment, as_moment, read_moments, read_query_moments
from herring._core.unions.batches cimport check_times, find_each, mark_connected, unite_each
from herring._core.unions.checks cimport check_history
from herring._core.unions.dsu cimport DSUCore, new_dsu
from herring._core.unions.exports cimport grouped, size_in_payload
from herring._core.unions.history cimport History, add_elements, advance, copy_history, unite
from herring._core.unions.merges cimport Merges
from herring._core.unions.reads cimport are_connected, root_at


cdef inline DSUCore core_of(KeyTable table):
    return <DSUCore>table.owner


cdef inline History* history_of(KeyTable table) noexcept:
    return &(<DSUCore>table.owner).history


cdef inline object plain_key(KeyTable table, object key):
    """An Arrow scalar stands for what it holds, except a NaN, which is equal only to itself."""
    plain = plain_scalar(key)
    if plain is key or plain != plain or (table is not None and table.keeps_scalars):
        return key
    return plain


cdef Array read_keys(KeyTable table, object source, str name):
    """`table` is None for the keys of a new one, which seldom repeat."""
    cdef Array keys
    try:
        keys = None if table is None or table.keeps_scalars else read_arrow_strings(source)
    except UnicodeDecodeError:
        keys = None  # such text has no plain value, so its wrapper is the key
    if keys is not None:
        return keys
    check_iterable(source, name)
    keys = new_references()
    if type(source) is loaded("pandas", "Series") and source.dtype.name in ("object", "str", "string"):
        source = source.to_numpy()  # the same keys as its own iterator gives, several times sooner
    for item in sized_for(keys, source):
        allow_interrupt(keys.count)
        item = plain_key(table, item)
        append_reference(keys, <PyObject*>item)
    return keys


cdef list values_by_key(object mapping, list keys):
    """The mapping may have Arrow's wrappers for keys, or what they hold."""
    cdef list values = []
    for key in keys:
        plain = plain_key(None, key)
        values.append(mapping[plain if plain is key or plain in mapping else key])
    return values


cdef inline int64_t element_of(KeyTable table, object key) except -1:
    return number_of(table, plain_key(table, key))


cdef KeyBatch admitted(Array keys, DSUCore core):
    """A new table of the keys, for a core that nothing else can reach and that the caller makes match."""
    cdef KeyBatch batch = find_keys(new_key_table(core), "keys", keys, None, True)
    batch.table.reserve(batch.added())
    batch.admit()
    return batch


cdef int refuse_other_value(object key, int64_t held, int64_t given) except -1:
    raise ValueError(f"{key!r} has the value {held}, not {given}")


cdef int drop_repeats(KeyBatch batch, Array values) except -1:
    """Leaves one value for each different key."""
    cdef int64_t index, number, count = 0
    check_same_length("keys", batch.us.count, "values", values.count)
    for index in range(values.count):
        number = batch.firsts.items[index]
        if number == count:
            values.items[count], count = values.items[index], count + 1
        elif values.items[number] != values.items[index]:
            refuse_other_value(object_at(batch.us, index), values.items[number], values.items[index])
    return 0


cdef int64_t add_key(KeyTable table, object key, int64_t value) except? -1:
    """Returns the value that the key has."""
    cdef History* history = history_of(table)
    cdef Lookup lookup = start_lookup(key)
    while True:
        find_key(table, &lookup)
        with cython.critical_section(table.owner):
            if lookup.number != ABSENT:
                return history.sets.values[lookup.number] if history.has_values else value
            if is_lookup_current(table, &lookup):
                table.reserve(1)
                add_elements(history, 1, &value)
                admit_sought(table, &lookup)
                return value


cdef inline bint unite_pair(KeyTable table, Pair* pair, Moment* time) except -1:
    """Needs the lock."""
    cdef History* history = history_of(table)
    cdef Moment clock = history.clock
    if history.has_values:
        require_known(&pair.first)
        require_known(&pair.second)
    advance(&clock, time, -1)
    if newcomers_in(pair):
        table.reserve(newcomers_in(pair))
        add_elements(history, newcomers_in(pair), NULL)
        admit_pair(table, pair)
    return unite(history, <int32_t>pair.first.number, <int32_t>pair.second.number, clock)


cdef int unite_batch(KeyTable table, KeyBatch batch, Array times) except -1:
    """Needs the lock."""
    cdef History* history = history_of(table)
    check_times(history, times, batch.firsts.count)
    table.reserve(batch.added())
    add_elements(history, batch.added(), NULL)
    batch.admit()
    return unite_each(history, batch.firsts, batch.seconds, times)


cdef list keys_listed(KeyTable table, list numbers):
    return array_list(table.keys_of(read_integers(numbers, "numbers", IndexError)))


@cython.no_gc_clear
cdef class KeyedCore(Keyed):
    """KeyedCore(keys=(), *, values=None)\n--\n\n"""

    # Never read. With a field of its own, Python refuses a class that inherits from another Keyed too.
    cdef int64_t own_layout

    def __cinit__(self):
        self.key_table = new_key_table(new_dsu(0, None))

    def __init__(self, keys=(), *, values=None):
        check_source_size(keys)
        if isinstance(values, Mapping):
            keys = list(keys)
            values = values_by_key(values, keys)
        cdef Array listed = read_keys(None, keys, "keys"), numbers = None
        if values is not None:
            numbers = read_integers(values, "values", OverflowError)
        cdef KeyBatch batch = admitted(listed, new_dsu(0, numbers))
        if values is not None:
            drop_repeats(batch, numbers)
        add_elements(history_of(batch.table), batch.table.count, NULL if values is None else numbers.items)
        self.replace(batch.table)

    def __contains__(self, key):
        return self.has_key(plain_key(self.current(), key))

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
        cdef int64_t given = 0 if value is None else as_int64(value, "value")
        cdef int64_t held = add_key(table, plain_key(table, key), given)
        if held != given:
            refuse_other_value(key, held, given)
        return key

    def union(self, u, v, time=None):
        """Joins two keys at `time`, or at the clock plus 1. True if they were apart. O(log n).

        It adds the keys that are new, unless the structure has values.
        """
        cdef Moment moment
        if time is not None:
            as_moment(time, &moment, FOR_UNION, "time")
        table = self.current()
        u, v = plain_key(table, u), plain_key(table, v)
        cdef Pair pair = start_pair(u, v)
        while True:
            find_pair(table, &pair)
            with cython.critical_section(table.owner):
                if is_pair_current(table, &pair):
                    return unite_pair(table, &pair, NULL if time is None else &moment)

    def union_many(self, us, vs, times=None):
        """`union` of each pair in turn, after all are checked. O(log n) a pair."""
        table = self.current()
        cdef Array firsts = read_keys(table, us, "us"), seconds = read_keys(table, vs, "vs")
        cdef Array moments = None if times is None else read_moments(times, FOR_UNION, "times")
        batch = find_keys(table, "us", firsts, seconds, not history_of(table).has_values)
        while True:
            with cython.critical_section(table.owner):
                if batch.is_current():
                    unite_batch(table, batch, moments)
                    return
            batch.refresh()

    def rollback(self, time):
        """Forgets the unions after `time`, keeps those at it, and turns the clock back to it. Keys stay.

        O(1) for each merge undone. With values, every key of its smaller side adds up to 64 steps.
        """
        core_of(self.current()).rollback(time)

    def find(self, u, at=None):
        """The key that represents the component of `u`. O(log n)."""
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        table = self.current()
        cdef int32_t element = <int32_t>element_of(table, u)
        with cython.critical_section(table.owner):
            return key_at(table, root_at(&history_of(table).merges, element, moment))

    def find_many(self, us, at=None):
        """`find` of each key, as a list. `at` is one time, or one for each. O(log n) each."""
        table = self.current()
        cdef Array numbers = find_keys(table, "us", read_keys(table, us, "us"), None, False).firsts
        cdef Array moments = read_query_moments(at, numbers.count)
        with cython.critical_section(table.owner):
            find_each(&history_of(table).merges, numbers, moments)
        return array_list(table.keys_of(numbers))

    def connected(self, u, v, at=None):
        """Whether two keys are in one component. O(log n)."""
        cdef Moment moment
        as_moment(at, &moment, FOR_READ, "at")
        table = self.current()
        u, v = plain_key(table, u), plain_key(table, v)
        cdef Pair pair = start_pair(u, v)
        find_known_pair(table, &pair)
        cdef Merges* merges = &history_of(table).merges
        with cython.critical_section(table.owner):
            return are_connected(merges, <int32_t>pair.first.number, <int32_t>pair.second.number, moment)

    def connected_many(self, us, vs, at=None):
        """`connected` of each pair, as a `memoryview`. `at` is one time, or one for each. O(log n) a pair.

        To use the result as a mask, wrap it in `numpy.asarray`.
        """
        table = self.current()
        batch = find_keys(table, "us", read_keys(table, us, "us"), read_keys(table, vs, "vs"), False)
        cdef Array moments = read_query_moments(at, batch.firsts.count)
        mask = bytearray(batch.firsts.count)
        with cython.critical_section(table.owner):
            mark_connected(&history_of(table).merges, batch.firsts, batch.seconds, moments, mask)
        return memoryview(mask).cast("?")

    def size(self, u, at=None):
        """The number of keys in the component of `u`. O(log n)."""
        table = self.current()
        return core_of(table).size(element_of(table, u), at)

    def members(self, u, at=None):
        """The k keys in the component of `u`, in the order they were added. O(log n + k log k)."""
        table = self.current()
        return keys_listed(table, core_of(table).members(element_of(table, u), at))

    def count(self, at=None):
        """The number of components. O(log n)."""
        return core_of(self.current()).count(at)

    def labels(self, at=None):
        """A dictionary from each key to the first added in its component. O(n)."""
        table = self.current()
        labels = array_list(table.keys_of(core_of(table).labels_at(at)))
        return dict(zip(array_list(table.live_keys()), labels))

    def groups(self, at=None):
        """Every component as a list, all in the order that keys were added. O(n)."""
        table = self.current()
        cdef Array labels = core_of(table).labels_at(at)
        return grouped(labels, table.live_keys())

    def joined_at(self, u, v):
        """When two keys first shared a component: None if never, -inf if they are one. O(log n)."""
        table = self.current()
        return core_of(table).joined_at(element_of(table, u), element_of(table, v))

    def runs(self, u, at=None):
        """The number of maximal stretches of consecutive integers among the component's values. O(log n)."""
        table = self.current()
        return core_of(table).runs(element_of(table, u), at)

    def distinct(self, u, at=None):
        """The number of different values in the component of `u`. O(log n)."""
        table = self.current()
        return core_of(table).distinct(element_of(table, u), at)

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
        return array_list(table.live_keys())[:size_in_payload(history)], history

    def _restore(self, payload, /):
        keys, history = payload
        if type(keys) is not list:
            raise ValueError("its keys are not a list")
        cdef DSUCore core = new_dsu(0, None)
        core._restore(history)
        cdef KeyBatch batch = admitted(read_keys(None, keys, "keys"), core)
        if batch.table.count < batch.us.count:  # a pickle can have an Arrow scalar beside its own value
            batch = admitted(read_objects(keys), core)
            batch.table.keeps_scalars = True
        if not batch.table.count == batch.us.count == core.history.merges.size:
            raise ValueError("its keys do not match its elements")
        self.replace(batch.table)

    def _check(self):
        """For tests: checks the invariants, and returns the longest run of filled slots in the table."""
        table = self.current()
        with cython.critical_section(table.owner):
            check_history(history_of(table))
            assert table.live == table.count == history_of(table).merges.size
            return table.check()
