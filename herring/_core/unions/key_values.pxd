# The values that a new KeyedDSU is given, one for each different key.

from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, new_integers, object_at
from herring._core.columns.ids cimport is_usual_id, missing_id, plain_id, without_names
from herring._core.columns.numbers cimport as_integer
from herring._core.keys.batch cimport KeyBatch


cdef inline int refuse_other_value(object key, int64_t held, int64_t given) except -1:
    raise ValueError(f"{key!r} has the value {held}, not {given}")


cdef inline object comparable(object key):
    """A key of a mapping, as it would be in the table."""
    try:
        key = without_names(plain_id(key, "", -1, None))
    except ValueError:
        key = missing_id
    return key


cdef inline Array values_by_key(object mapping, Array keys):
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


cdef inline int drop_repeats(KeyBatch batch, Array values) except -1:
    """Leaves one value for each different key."""
    cdef int64_t row, number, count = 0
    for row in range(values.count):
        number = batch.firsts.items[row]
        if number == count:
            values.items[count], count = values.items[row], count + 1
        elif values.items[number] != values.items[row]:
            refuse_other_value(object_at(batch.us, row), values.items[number], values.items[row])
    return 0
