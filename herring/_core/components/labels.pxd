# What `labels`, `groups` and `sizes` make of the label of every key. These need the lock.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers
from herring._core.base.gil cimport checkpoint
from herring._core.keys.table cimport ABSENT, KeyTable, is_live


cdef inline Array labels_among(KeyTable table, Array every, Array numbers):
    """For those numbers, which it uses up, or if that is None, for the live ones."""
    cdef int64_t row
    if numbers is None and table.live == table.count:
        return every
    numbers = table.live_numbers() if numbers is None else numbers
    for row in range(numbers.count):
        numbers.items[row] = every.items[numbers.items[row]]
        checkpoint(row)
    return numbers


cdef inline int turn_to_codes(KeyTable table, Array every) except -1:
    """From 0, in order. No key comes before its label."""
    cdef int64_t key, count = 0
    for key in range(every.count):
        if every.items[key] == key:
            every.items[key], count = count, count + is_live(table, key)
        else:
            every.items[key] = every.items[every.items[key]]
        checkpoint(key)
    return 0


cdef inline Array filled(int64_t count, int byte):
    """Of int32_t."""
    cdef Array array = new_array(count, sizeof(int32_t))
    memset(array.items, byte, count * sizeof(int32_t))
    return array


cdef inline Array previous_labels(Array every, Array ids, Array labels):
    """An int32_t for each root: the label of its oldest key that has one, or ABSENT."""
    cdef Array found = filled(every.count, 0xFF)
    cdef int32_t* by_key = <int32_t*>found.items
    cdef int64_t row, key
    for row in range(ids.count):
        if ids.items[row] != ABSENT and labels.items[row] != ABSENT:
            by_key[ids.items[row]] = <int32_t>labels.items[row]
        checkpoint(row)
    for key in range(every.count):
        if by_key[every.items[key]] == ABSENT:
            by_key[every.items[key]] = by_key[key]
        checkpoint(key)
    return found


cdef inline int keep_names(KeyTable table, Array every, Array ids, Array labels) except -1:
    """Renames the components after an earlier result. Its labels that are no keys any more are pending."""
    cdef Array found = previous_labels(every, ids, labels), are_taken = filled(table.pending, 0)
    cdef int32_t* names = <int32_t*>found.items
    cdef int64_t key, name
    for key in range(every.count):
        name = names[key] if every.items[key] == key else ABSENT
        if name >= table.count and not (<int32_t*>are_taken.items)[name - table.count]:
            (<int32_t*>are_taken.items)[name - table.count] = True
        elif name == ABSENT or name >= table.count or every.items[name] != key:
            names[key] = <int32_t>key
        checkpoint(key)
    for key in range(every.count):
        every.items[key] = names[every.items[key]]
    return 0


cdef inline Array component_sizes(KeyTable table, Array every):
    """An int32_t for each key: its component's size if it is the label, and else 0."""
    cdef Array sizes = filled(every.count, 0)
    cdef int64_t key
    for key in range(every.count):
        (<int32_t*>sizes.items)[every.items[key]] += table.live == table.count or is_live(table, key)
        checkpoint(key)
    return sizes


cdef inline Array keys_in_large(KeyTable table, Array every, int64_t least):
    """Those in components of at least that size. `every` gives way to their labels, as places among them."""
    cdef Array sizes = component_sizes(table, every), keys = new_integers(0)
    cdef int32_t* entries = <int32_t*>sizes.items
    cdef int64_t key, label
    for key in range(every.count):
        label = every.items[key]
        if label == key:
            entries[key] = <int32_t>keys.count if entries[key] >= max(least, 1) else ABSENT
        if entries[label] != ABSENT:
            every.items[keys.count] = entries[label]
            append_integer(keys, key)
        checkpoint(key)
    every.count = keys.count
    return keys
