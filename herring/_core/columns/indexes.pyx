"""Refusing a Series whose index holds the call's ids in another order, since it would be read by position."""

from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, array_list, object_at
from herring._core.columns.column cimport OPTIONAL, Column, open_column
from herring._core.columns.ids cimport missing_id, read_id_pair


def check_indexes(Column first not None, Column second, Array us not None, Array vs):
    """The last two are their ids. A column in which ids may be missing does not say whose each row is."""
    cdef list named = [] if first.rule == OPTIONAL else [(first, us)]
    cdef Column column
    if second is not None and second.rule != OPTIONAL:
        named.append((second, vs))
    for column, _ in named:
        for name, index in column.indexes_beside:
            if us.count and is_reordered(index, named):
                raise ValueError(
                    f"{name} has an index that holds the ids in another order: if both came from one frame, "
                    f"pass {name}.to_numpy(); to go by the index, pass {name}.loc[ids]"
                )


cdef bint is_reordered(object index, list named) except -1:
    """Not if it has one of the columns in order. An index of two levels may also hold the pairs."""
    cdef list matches = []
    for _, ids in named:
        matches.append(match(index, ids))
    if len(named) == index.nlevels == 2:
        matches.append(match_pairs(index, named[0][1], named[1][1]))
    return "reordered" in matches and "in order" not in matches


cdef str match(object index, Array ids):
    """An unnamed index of integers may just number the rows, so it counts only if it has nothing else."""
    cdef bint may_be_rows = index.name is None and index.dtype.kind in "iu"
    if may_be_rows and has_other_extremes(index, ids):
        return None
    labels, keys = comparable_lists(index, ids)
    return None if may_be_rows and not set(keys).issuperset(labels) else compare(labels, keys)


cdef str match_pairs(object index, Array us, Array vs):
    first_labels, first_keys = comparable_lists(index.get_level_values(0), us)
    second_labels, second_keys = comparable_lists(index.get_level_values(1), vs)
    return compare(list(zip(first_labels, second_labels)), list(zip(first_keys, second_keys)))


cdef str compare(list labels, list keys):
    if not keys or not set(labels).issuperset(keys):
        return None
    return "in order" if labels == keys else "reordered"


cdef bint has_other_extremes(object index, Array ids) except -1:
    """It tells most indexes from a column of integers, with no object for each row."""
    cdef int64_t word, least = INT64_MAX, most = INT64_MIN
    if ids.holds_references or ids.distinct is not None:
        return False
    for word in ids.items[:ids.count]:
        least, most = min(least, word), max(most, word)
    return not (ids.is_unsigned and least < 0) and (least, most) != (index.min(), index.max())


cdef tuple comparable_lists(object index, Array ids):
    """The labels and the ids, as spellings if their types differ. Both are empty if no label can be an id."""
    spelling = lazy_import("columns.spelling").spelling
    try:
        first_label, first_id = first_present(read_labels(index[:1])), first_present(ids)
        if first_label is missing_id:
            first_label = first_present(read_labels(index))
        if not (are_alike(first_label, first_id) or are_alike(spelling(first_label), spelling(first_id))):
            return [], []
        labels, keys = array_list(read_labels(index)), array_list(ids)
        hash((*labels, *keys))
    except (TypeError, ValueError):  # one of them is no id
        labels, keys = [], []
    if not keys or type(first_label) is type(first_id):
        return labels, keys
    return list(map(spelling, labels)), list(map(spelling, keys))


cdef object first_present(Array ids):
    cdef int64_t row
    for row in range(ids.count):
        key = object_at(ids, row)
        if key is not missing_id:
            return key
    return missing_id


cdef bint are_alike(object label, object key) except -1:
    are_numbers = isinstance(label, (int, float)) and isinstance(key, (int, float))
    return are_numbers or type(label) is type(key) or (isinstance(label, tuple) and isinstance(key, tuple))


cdef Array read_labels(object index):
    return read_id_pair(open_column(index, "the index", OPTIONAL), None, None)[0]
