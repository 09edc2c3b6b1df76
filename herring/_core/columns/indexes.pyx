"""Refusing a Series whose index holds the call's ids in another order, since it would be read by position."""

from collections import Counter

from cpython.long cimport PyLong_AsUnsignedLongLongMask
from libc.stdint cimport int64_t, uint64_t

from herring._core.base.arrays cimport Array, array_list, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport scrambled
from herring._core.columns.column cimport OPTIONAL, Column, open_column
from herring._core.columns.ids cimport read_id_pair


def check_indexes(Column first not None, Column second, Array us not None, Array vs):
    """The last two are their ids. A column in which ids may be missing does not say whose each row is."""
    if first.rule != OPTIONAL:
        check_column(first, (us,))
    if second is not None and second.rule != OPTIONAL:
        check_column(second, (vs,))
        check_column(first, (us, vs))


cdef int check_column(Column column, tuple ids) except -1:
    """Two columns of ids go with an index of two levels."""
    for name, index in column.indexes_beside or ():
        if (len(ids) == 1 or index.nlevels == 2) and is_reordered(index, ids):
            raise ValueError(
                f"{name} has an index that holds the ids in another order: pass {name}.loc[ids] to go by "
                f"the index, or {name}.to_numpy() to go by position"
            )
    return 0


cdef bint is_reordered(object index, tuple ids) except -1:
    """Checksums rule out nearly every index that holds anything else, with no object for each row."""
    cdef list labels = [], rows = []
    for level, column in enumerate(ids):
        source = index if len(ids) == 1 else index.get_level_values(level)
        labels.append(read_labels(source, column))
        if labels[-1] is None:
            return False
    for arrays in labels, ids:
        rows.append(list(zip(*map(_listed, arrays))))
    return rows[0] != rows[1] and Counter(rows[0]) == Counter(rows[1])


def _listed(Array ids not None):
    return array_list(ids)


cdef Array read_labels(object source, Array ids):
    """None unless they may be those ids in some order. The first label usually tells."""
    cdef Array labels
    try:
        labels = read_id_pair(open_column(source[:1], "", OPTIONAL), None, None)[0]
        if not labels.count or not has_code(ids, code_at(labels, 0)):
            return None
        labels = read_id_pair(open_column(source, "", OPTIONAL), None, None)[0]
        return labels if checksum(labels) == checksum(ids) else None
    except (TypeError, ValueError):  # one of them is no id
        return None


cdef inline uint64_t code_at(Array ids, int64_t row) except? 0:
    if ids.distinct is None and not ids.holds_references:
        return ids.items[row]
    key = object_at(ids, row)
    return PyLong_AsUnsignedLongLongMask(key) if isinstance(key, int) else <uint64_t>hash(key)


cdef bint has_code(Array ids, uint64_t code) except -1:
    cdef int64_t row
    for row in range(ids.count):
        if code_at(ids, row) == code:
            return True
        checkpoint(row)
    return False


cdef uint64_t checksum(Array ids) except? 0:
    cdef uint64_t total = 0
    cdef int64_t row
    for row in range(ids.count):
        total += scrambled(code_at(ids, row))
        checkpoint(row)
    return total
