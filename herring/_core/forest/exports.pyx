"""A forest's flat nodes as a table, an outline to draw, or what a pickle holds."""

from libc.math cimport NAN, fabs, isfinite, isnan
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from herring._core.base.arrays cimport (
    Array,
    append_integer,
    array_list,
    new_array,
    new_integers,
    object_at,
    pack_integers,
)
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport EXACT_LIMIT, float_bits
from herring._core.base.double_double cimport DoubleDouble, amount_object, dd_sum
from herring._core.columns.column cimport id_array, ids_at, numpy_array
from herring._core.forest.tour cimport NO_NODE, FlatNode, flat_at


cdef tuple flat_columns(Array flat):
    """Each line's parent, or its own place for a root; its length; and its value."""
    cdef Array parents = new_integers(flat.count)
    cdef Array lengths = new_integers(flat.count), values = new_integers(flat.count)
    cdef int64_t row
    cdef FlatNode* entry
    for row in range(flat.count):
        entry = flat_at(flat, row)
        parents.items[row] = row if entry.parent == NO_NODE else entry.parent
        lengths.items[row], values.items[row] = float_bits(entry.length), float_bits(entry.value)
        checkpoint(row)
    return parents, lengths, values


cdef object amount_array(Array amounts, bint has_floats):
    return numpy_array(amounts, "float64").astype("float64" if has_floats else "int64", copy=False)


cdef int64_t total_word(DoubleDouble total, bint has_floats) except? -1:
    if not isfinite(total.high):
        raise OverflowError("a sum is too large for a float: scale the lengths or the values down")
    if has_floats:
        return float_bits(total.high)
    if fabs(total.high) < EXACT_LIMIT:
        return <int64_t>total.high
    integer = amount_object(total, False)
    if not INT64_MIN <= integer <= INT64_MAX:
        raise OverflowError("a sum is too large for 64 bits: give floats")
    return integer


cdef object add_up(Array parents, Array amounts, bint is_downward, bint has_floats):
    """For nodes in preorder: each one's total over its path, without the root; or over its subtree."""
    cdef Array room = new_array(parents.count, sizeof(DoubleDouble)), words = new_integers(parents.count)
    cdef DoubleDouble* totals = <DoubleDouble*>room.items
    cdef int64_t row, parent
    for row in range(parents.count):
        parent = parents.items[row]
        totals[row] = DoubleDouble(1 if amounts is None else (<double*>amounts.items)[row], 0)
        if is_downward:
            totals[row] = DoubleDouble(0, 0) if parent == row else dd_sum(totals[parent], totals[row])
        checkpoint(row)
    for row in range(parents.count - 1, -1, -1):
        words.items[row], parent = total_word(totals[row], has_floats), parents.items[row]
        if not is_downward and parent != row:
            totals[parent] = dd_sum(totals[parent], totals[row])
        checkpoint(row)
    return numpy_array(words, "float64" if has_floats else "int64")


def table_of(Array keys, Array flat, bint has_float_lengths, bint has_float_values):
    parents, lengths, values = flat_columns(flat)
    parent_ids = ids_at(keys, parents)
    return {
        "id": id_array(keys),
        "parent": parent_ids,
        "depth": add_up(parents, None, True, False),
        "length": amount_array(lengths, has_float_lengths),
        "root_distance": add_up(parents, lengths, True, has_float_lengths),
        "value": amount_array(values, has_float_values),
        "subtree_size": add_up(parents, None, False, False),
        "subtree_sum": add_up(parents, values, False, has_float_values),
    }


cdef inline void fold(DoubleDouble* total, DoubleDouble fact, int sign) noexcept:
    """Adds it, or with a sign keeps the greater or the less. One whose `low` is NaN is none."""
    if isnan(fact.low):
        return
    if isnan(total.low):
        total[0] = fact
    elif sign == 0:
        total[0] = dd_sum(total[0], fact)
        total.low = 0 if isnan(total.low) else total.low  # an overflow shows in `high`
    elif (fact.high - total.high if fact.high != total.high else fact.low - total.low) * sign > 0:
        total[0] = fact


def rollup_of(Array keys, Array flat, Array places, Array facts, how, bint has_floats):
    cdef Array room = new_array(flat.count, sizeof(DoubleDouble))
    cdef Array kept = new_integers(0), words = new_integers(0)
    cdef DoubleDouble* totals = <DoubleDouble*>room.items
    cdef int sign = 1 if how == "max" else -1 if how == "min" else 0
    cdef int64_t row
    for row in range(flat.count):
        totals[row] = DoubleDouble(0, NAN)
    for row in range(places.count):
        fold(totals + places.items[row], (<DoubleDouble*>facts.items)[row], sign)
        checkpoint(row)
    for row in range(flat.count - 1, -1, -1):
        if flat_at(flat, row).parent != NO_NODE:
            fold(totals + flat_at(flat, row).parent, totals[row], sign)
        checkpoint(row)
    for row in range(flat.count):
        if not isnan(totals[row].low):
            append_integer(kept, row)
            append_integer(words, total_word(totals[row], has_floats))
        checkpoint(row)
    return {"id": ids_at(keys, kept), "value": numpy_array(words, "float64" if has_floats else "int64")}


def leaves_of(Array keys, Array flat, *_has_floats):
    cdef list leaves = []
    cdef int64_t row
    for row in range(flat.count):
        if row + 1 == flat.count or flat_at(flat, row + 1).parent != row:
            leaves.append(object_at(keys, row))
        checkpoint(row)
    return leaves


def outline_of(Array keys, Array flat, *_has_floats):
    return array_list(keys), array_list(flat_columns(flat)[0])


def payload_of(Array keys, Array flat, bint has_float_lengths, bint has_float_values):
    parents, lengths, values = flat_columns(flat)
    packed = pack_integers(parents, 4), pack_integers(lengths, 8), pack_integers(values, 8)
    return array_list(keys), *packed, has_float_lengths, has_float_values
