"""A treap that keeps its items sorted.

A call runs the key function first, then searches and edits under the treap's lock, and drops references last.
"""

from _collections_abc import GenericAlias
from _collections_abc import Sequence as AnySequence
from itertools import islice

cimport cython
from cpython.object cimport PyObject, PyTypeObject, inquiry, traverseproc, visitproc
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base cimport arguments
from herring._core.base.arguments cimport Range, as_index, element_index
from herring._core.base.arrays cimport NEARBY, Array, Item, array_list
from herring._core.base.arrays cimport new_integers, new_references, references_to
from herring._core.base.lock cimport acquire, release
from herring._core.base.memory cimport require
from herring._core.sequence cimport key_search
from herring._core.sequence.abbreviations cimport NAN_KEY, abbreviate, check_has_place, common_type
from herring._core.sequence.comparisons cimport compare
from herring._core.sequence.edits cimport Sequence, exchange, insert_span, item_at, set_root
from herring._core.sequence.elements cimport release_items, retain, room_for
from herring._core.sequence.key_search cimport Probe
from herring._core.sequence.kind cimport MOST_COLUMNS, Kind
from herring._core.sequence.kinds.entries cimport entry_kind
from herring._core.sequence.node cimport Node, Span
from herring._core.sequence.shared cimport register_kind, treap_lock
from herring._core.sequence.slices cimport copy_slice, remove_all
from herring._core.sequence.sorted_batch cimport Batch, keys_of, sorted_batch
from herring._core.sequence.sorted_edits cimport insert_entry, merge_entries, take_entry
from herring._core.sequence.traversals cimport copy_range, count_bytes, free_tree, visit_references
from herring._core.sequence.treap cimport as_subscript, iterate

cdef Kind* ITEMS = register_kind(entry_kind(False))
cdef Kind* KEYED_ITEMS = register_kind(entry_kind(True))


cdef class SortedTreapCore:
    """SortedTreapCore(iterable=(), key=None)\n--\n\n"""

    def __cinit__(self):
        self.sequence.kind = ITEMS

    def __init__(self, iterable=(), key=None):
        start_again(self, () if iterable is None else iterable, key)

    def __dealloc__(self):
        remove_all(&self.sequence)

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    @property
    def key(self):
        """The function that gives an item's key, or None if the items are compared themselves."""
        return function_of(self)

    def add(self, value):
        """Adds an item, after any whose keys equal its own. O(log n).

        A key that is NaN or NaT, or a tuple that begins with one, is a ValueError. So is a tuple or a list
        whose order with another key would be decided by a NaN, as that of `(1, nan)` with `(1, 2.0)`.
        """
        cdef Probe probe
        function = function_of(self)
        _key = make_probe(&probe, value, function)
        cdef int64_t key_type = probe.key_type
        check_has_place(key_type)
        acquire(&self.lock)
        try:
            check_function(self, function)
            probe.key_type = shared_type(self, key_type)
            insert_entry(&self.sequence, &probe)
            self.key_type = probe.key_type
        finally:
            release(&self.lock)

    def update(self, iterable):
        """Adds k items, as `add` would one by one; or none, if any is refused. O(k log(n + k))."""
        add_all(self, iterable)

    def discard(self, value):
        """Deletes the first item that equals `value`, if there is one. O(log n), as for `index`."""
        discard_value(self, value)

    def remove(self, value):
        """Deletes the first item that equals `value`, or raises ValueError. O(log n), as for `index`."""
        if not discard_value(self, value):
            refuse_absent(value)

    def pop(self, index=-1):
        """Removes the item at `index`, and returns it. O(log n)."""
        return pop_at(self, as_index(index), index)

    def clear(self):
        """Removes every item. O(n)."""
        delete_slice(self, slice(None))

    def copy(self):
        """A shallow copy, made without comparing anything. O(n)."""
        cdef SortedTreapCore twin = SortedTreapCore.__new__(type(self))
        cdef Array room = new_integers(0)
        acquire(&self.lock)
        try:
            copy_entries(self, twin, room)
        finally:
            release(&self.lock)
        return twin

    def __len__(self):
        return self.sequence.size

    def __getitem__(self, index):
        if type(index) is slice:
            return listed(self, index)
        cdef int64_t position = as_subscript(index)
        with cython.critical_section(treap_lock):
            position = element_index(position, index, self.sequence.size)
            return <object>item_at(&self.sequence, <int32_t>position).reference

    def __setitem__(self, index, value):
        raise NotImplementedError("a SortedTreap decides where an item goes: use del, and then add(value)")

    def __delitem__(self, index):
        if type(index) is slice:
            delete_slice(self, index)
        else:
            pop_at(self, as_subscript(index), index)

    def __iter__(self):
        return iterate(self, &self.sequence, Range(0, INT32_MAX), False)

    def __reversed__(self):
        return iterate(self, &self.sequence, Range(0, self.sequence.size), True)

    def __contains__(self, value):
        return look_up(self, value, 0, INT32_MAX, False) >= 0

    def index(self, value, start=None, stop=None):
        """The first position of `value` within a slice, or a ValueError. O(log n).

        Items that differ from `value` but tie with it in the order are passed one by one.
        """
        cdef Py_ssize_t first = 0 if start is None else as_bound(start)
        cdef Py_ssize_t end = INT32_MAX if stop is None else as_bound(stop)
        cdef int32_t index = look_up(self, value, first, end, False)
        if index < 0:
            refuse_absent(value)
        return index

    def count(self, value):
        """How many items tie with `value`, and with `key` equal it too. O(log n), as for `index`."""
        return max(0, look_up(self, value, 0, INT32_MAX, True))

    def bisect_left(self, value):
        """How many items come before `value` and those that tie with it. O(log n)."""
        return place_of(self, value, function_of(self), False)

    def bisect_right(self, value):
        """The position that `add` would give `value`. O(log n)."""
        return place_of(self, value, function_of(self), True)

    def bisect(self, value):
        """The same as `bisect_right`. O(log n)."""
        return place_of(self, value, function_of(self), True)

    def bisect_key_left(self, key):
        """How many items have a key less than this. O(log n)."""
        return place_of(self, key, None, False)

    def bisect_key_right(self, key):
        """How many items have a key no greater than this. O(log n)."""
        return place_of(self, key, None, True)

    def bisect_key(self, key):
        """The same as `bisect_key_right`. O(log n)."""
        return place_of(self, key, None, True)

    def islice(self, start=None, stop=None, reverse=False):
        """An iterator over the items of `seq[start:stop]`. O(log n), and O(1) for each item."""
        cdef Py_ssize_t first = 0 if start is None else as_bound(start)
        cdef Py_ssize_t end = INT32_MAX if stop is None else as_bound(stop)
        return iterate(self, &self.sequence, clamped(self, first, end), reverse)

    def irange(self, minimum=None, maximum=None, inclusive=(True, True), reverse=False):
        """An iterator over the items between two values. O(log n), and O(1) for each item.

        A bound of None leaves that end open. `inclusive` says of each bound whether its ties count. The
        positions are fixed by this call, so make a list of the items if you will edit as you go.

        >>> from herring import SortedTreap
        >>> list(SortedTreap([4, 1, 3, 2]).irange(2, 4, inclusive=(True, False)))
        [2, 3]
        """
        span = range_between(self, minimum, maximum, inclusive, function_of(self))
        return iterate(self, &self.sequence, span, reverse)

    def irange_key(self, min_key=None, max_key=None, inclusive=(True, True), reverse=False):
        """As `irange`, but between two keys. O(log n), and O(1) for each item."""
        return iterate(self, &self.sequence, range_between(self, min_key, max_key, inclusive, None), reverse)

    def __richcmp__(self, other, int operator):
        if isinstance(other, SortedTreapCore):
            return compare(&self.sequence, &(<SortedTreapCore>other).sequence, None, operator)
        if not isinstance(other, AnySequence):
            return NotImplemented
        if not isinstance(other, list):  # one item more than ours settles any comparison
            other = list(islice(other, <int64_t>self.sequence.size + 1))
        return compare(&self.sequence, NULL, other, operator)

    def __sizeof__(self):
        with cython.critical_section(treap_lock):
            used = count_bytes(self.sequence.root)
        return type(self).__basicsize__ + used

    def _repeat(self, times, /):
        cdef int64_t copies = min(as_index(times), <int64_t>INT32_MAX + 1)
        if copies <= 0:
            delete_slice(self, slice(None))
        else:
            arguments.check_size(copies * self.sequence.size)
            add_all(self, listed(self, slice(None)) * (copies - 1))

    def _payload(self):
        return listed(self, slice(None)), function_of(self)

    def _restore(self, payload, /):
        items, function = payload
        if type(items) is not list:
            raise ValueError("its items are not a list")
        start_again(self, items, function)

    def _check(self):
        """For tests: checks the invariants, and returns the height and the sizes of the blocks."""
        return arguments.lazy_import("sequence.checks").check_sorted_treap(self)


cdef inline object function_of(SortedTreapCore treap):
    with cython.critical_section(treap_lock):
        return treap.key_function


cdef inline Kind* kind_for(object function) noexcept:
    return ITEMS if function is None else KEYED_ITEMS


cdef inline int check_function(SortedTreapCore treap, object function) except -1:
    """Under the lock, for keys that were worked out before it."""
    if function is not treap.key_function:
        raise RuntimeError("the SortedTreap was given another key function in the middle of this call")
    return 0


cdef inline int64_t shared_type(SortedTreapCore treap, int64_t key_type) noexcept:
    return common_type(treap.key_type, key_type) if treap.sequence.size else key_type


cdef inline object make_probe(Probe* probe, object value, object function):
    """Returns the key, which the caller must hold for as long as it uses the probe."""
    key = value if function is None else function(value)
    probe.entry.item, probe.entry.key = <PyObject*>value, <PyObject*>key
    probe.key_type = abbreviate(key, &probe.entry.word)
    return key


cdef inline Py_ssize_t as_bound(object given) except? -1:
    return <Py_ssize_t>max(-INT32_MAX, min(as_index(given), INT32_MAX))


cdef inline Range clamped(SortedTreapCore treap, Py_ssize_t start, Py_ssize_t stop) noexcept:
    PySlice_AdjustIndices(treap.sequence.size, &start, &stop, 1)
    return Range(start, stop)


cdef int refuse_absent(object value) except -1:
    raise ValueError(f"{value!r} is not in the treap")


# Searches.

cdef int32_t look_up(
    SortedTreapCore treap, object value, Py_ssize_t start, Py_ssize_t stop, bint wants_count
) except -2:
    """The value's first index in a slice, or its count in the whole; or -1."""
    cdef Probe probe
    if treap.sequence.size == 0:  # then the key function need not accept the value
        return -1
    function = function_of(treap)
    _key = make_probe(&probe, value, function)
    if probe.key_type == NAN_KEY:
        return -1
    acquire(&treap.lock)
    try:
        check_function(treap, function)
        probe.key_type = shared_type(treap, probe.key_type)
        if wants_count:
            return key_search.count_equal(&treap.sequence, &probe)
        return key_search.find(&treap.sequence, &probe, clamped(treap, start, stop))
    finally:
        release(&treap.lock)


cdef int32_t bisect_probe(SortedTreapCore treap, Probe* probe, bint is_after_equals) except -1:
    """Under the lock."""
    check_has_place(probe.key_type)
    probe.key_type = shared_type(treap, probe.key_type)
    return key_search.checked_bisect(&treap.sequence, probe, is_after_equals, is_to_store=False)


cdef int32_t place_of(SortedTreapCore treap, object value, object function, bint is_after_equals) except -1:
    cdef Probe probe
    _key = make_probe(&probe, value, function)
    acquire(&treap.lock)
    try:
        return bisect_probe(treap, &probe, is_after_equals)
    finally:
        release(&treap.lock)


cdef Range range_between(
    SortedTreapCore treap, object minimum, object maximum, object inclusive, object function
) except *:
    cdef Probe low, high
    _low_key = None if minimum is None else make_probe(&low, minimum, function)
    _high_key = None if maximum is None else make_probe(&high, maximum, function)
    cdef bint has_low = minimum is not None and inclusive[0], has_high = maximum is not None and inclusive[1]
    acquire(&treap.lock)
    try:
        start = 0 if minimum is None else bisect_probe(treap, &low, not has_low)
        return Range(start, treap.sequence.size if maximum is None else bisect_probe(treap, &high, has_high))
    finally:
        release(&treap.lock)


cdef list listed(SortedTreapCore treap, object part):
    cdef Py_ssize_t start, stop, step
    PySlice_Unpack(part, &start, &stop, &step)
    return array_list(copy_slice(&treap.sequence, start, stop, step))


# Removals.

cdef bint discard_value(SortedTreapCore treap, object value) except -1:
    cdef Item removed[MOST_COLUMNS]
    cdef int count = 0
    cdef Probe probe
    if treap.sequence.size == 0:
        return False
    function = function_of(treap)
    _key = make_probe(&probe, value, function)
    if probe.key_type == NAN_KEY:
        return False
    acquire(&treap.lock)
    try:
        check_function(treap, function)
        probe.key_type = shared_type(treap, probe.key_type)
        index = key_search.find(&treap.sequence, &probe, Range(0, treap.sequence.size))
        if index >= 0:
            count = take_entry(&treap.sequence, index, removed)
    finally:
        release(&treap.lock)
    release_items(ITEMS, removed, count)
    return count > 0


cdef object pop_at(SortedTreapCore treap, int64_t position, object given):
    cdef Item removed[MOST_COLUMNS]
    acquire(&treap.lock)
    try:
        count = take_entry(&treap.sequence, element_index(position, given, treap.sequence.size), removed)
    finally:
        release(&treap.lock)
    item = <object>removed[0].reference
    release_items(ITEMS, removed, count)
    return item


cdef int delete_slice(SortedTreapCore treap, object part) except -1:
    cdef Py_ssize_t start, stop, step, count
    PySlice_Unpack(part, &start, &stop, &step)
    cdef Array few = new_references()
    cdef Node* many = NULL
    acquire(&treap.lock)
    try:
        with cython.critical_section(treap_lock):
            count = PySlice_AdjustIndices(treap.sequence.size, &start, &stop, step)
            if step == 1 and (count > NEARBY or count == treap.sequence.size):
                require(exchange(&treap.sequence, <int32_t>start, <int32_t>(start + count), &many))
            else:
                take_each(&treap.sequence, start, step, count, few)
    finally:
        release(&treap.lock)
    free_tree(many, True)
    return 0


cdef int take_each(
    Sequence* sequence, Py_ssize_t start, Py_ssize_t step, Py_ssize_t count, Array references
) except -1:
    cdef Py_ssize_t done
    references.reserve(count * sequence.kind.reference_columns)
    for done in range(count):
        position = <int32_t>(start + (done if step < 0 else count - 1 - done) * step)
        references.count += take_entry(sequence, position, <Item*>references.items + references.count)
    return 0


# Whole batches.

cdef Array read_items(object iterable):
    arguments.check_source_size(iterable)
    return references_to(iterable)


cdef int add_all(SortedTreapCore treap, object iterable) except -1:
    function = function_of(treap)
    cdef Array items = read_items(iterable), keys = keys_of(items, function), room = new_integers(0)
    cdef Batch batch = sorted_batch(kind_for(function), items, keys, room)
    if items.count == 0:
        return 0
    acquire(&treap.lock)
    try:
        check_function(treap, function)
        batch.key_type = shared_type(treap, batch.key_type)
        merge_entries(&treap.sequence, batch.entries, batch.key_type)
        treap.key_type, items.count, keys.count = batch.key_type, 0, 0
    finally:
        release(&treap.lock)
    return 0


cdef int start_again(SortedTreapCore treap, object iterable, object function) except -1:
    """Builds another treap, and trades contents with it, so that the old ones are freed after the lock."""
    if function is not None and not callable(function):
        raise TypeError(f"key must be a function of an item, or None, not {type(function).__name__}")
    cdef SortedTreapCore staged = SortedTreapCore.__new__(SortedTreapCore)
    staged.key_function, staged.sequence.kind = function, kind_for(function)
    add_all(staged, iterable)
    acquire(&treap.lock)
    with cython.critical_section(treap_lock):
        old_root = treap.sequence.root
        set_root(&treap.sequence, staged.sequence.root)
        set_root(&staged.sequence, old_root)
        treap.sequence.kind, staged.sequence.kind = staged.sequence.kind, treap.sequence.kind
        treap.key_type, staged.key_type = staged.key_type, treap.key_type
        treap.key_function, staged.key_function = staged.key_function, treap.key_function
    release(&treap.lock)
    return 0


cdef int copy_entries(SortedTreapCore treap, SortedTreapCore empty, Array room) except -1:
    """Under the first one's lock."""
    cdef Kind* kind = treap.sequence.kind
    cdef Span entries = room_for(kind, room, treap.sequence.size)
    copy_range(treap.sequence.root, 0, entries.count, entries)
    empty.key_function, empty.key_type, empty.sequence.kind = treap.key_function, treap.key_type, kind
    require(insert_span(&empty.sequence, 0, entries))
    retain(kind, entries.items, <int64_t>entries.count * kind.reference_columns)
    return 0


cdef int traverse(PyObject* treap, visitproc visit, void* argument) noexcept:
    cdef int status = visit(<PyObject*>(<SortedTreapCore>treap).key_function, argument)
    return status or visit_references((<SortedTreapCore>treap).sequence.root, visit, argument)


cdef int clear_references(object treap) noexcept:
    remove_all(&(<SortedTreapCore>treap).sequence)
    (<SortedTreapCore>treap).sequence.kind = ITEMS
    (<SortedTreapCore>treap).key_function = None
    return 0


# Cython has no way to declare references that lie outside the object.
(<PyTypeObject*>SortedTreapCore).tp_traverse = <traverseproc>traverse
(<PyTypeObject*>SortedTreapCore).tp_clear = <inquiry>clear_references
