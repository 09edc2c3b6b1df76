"""A forest's flat nodes as a table, an outline to draw, or what a pickle holds."""

from libc.math cimport fabs, isnan
from libc.stdint cimport INT64_MAX, INT64_MIN, int64_t

from herring._core.base.arguments cimport lazy_import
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
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.columns.column cimport id_array, ids_at, numpy_array
from herring._core.forest.sums cimport CheckedSum, is_sure, one_term, plus, value_of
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


cdef int64_t total_word(CheckedSum total, bint has_floats) except? -1:
    if has_floats:
        return float_bits(total.high)
    if fabs(total.high) < EXACT_LIMIT:
        return <int64_t>total.high
    integer = amount_object(value_of(total), False)
    if not INT64_MIN <= integer <= INT64_MAX:
        raise OverflowError("a sum is too large for 64 bits: give floats")
    return integer


cdef object add_up(Array parents, Array amounts, bint is_downward, bint has_floats):
    """For nodes in preorder: each one's total over its path, without the root; or over its subtree."""
    import numpy

    cdef Array room = new_array(parents.count, sizeof(CheckedSum)), words = new_integers(parents.count)
    cdef CheckedSum* totals = <CheckedSum*>room.items
    cdef int64_t row, parent
    for row in range(parents.count):
        parent = parents.items[row]
        totals[row] = one_term(1 if amounts is None else (<double*>amounts.items)[row])
        if is_downward:
            totals[row] = one_term(0) if parent == row else plus(totals[parent], totals[row])
        checkpoint(row)
    for row in range(parents.count - 1, -1, -1):
        if not is_sure(totals[row]):
            counts = numpy_array(parents, "int64") != numpy.arange(parents.count) if is_downward else 1
            terms = (numpy_array(amounts, "float64") * counts).tolist()
            return exactly(parents, range(parents.count), terms, is_downward)
        words.items[row], parent = total_word(totals[row], has_floats), parents.items[row]
        if not is_downward and parent != row:
            totals[parent] = plus(totals[parent], totals[row])
        checkpoint(row)
    return numpy_array(words, "float64" if has_floats else "int64")


cdef object exactly(Array parents, object places, list terms, bint is_downward):
    import numpy

    exact = lazy_import("forest.exact")
    return numpy.array(exact.exact_totals(array_list(parents), places, terms, is_downward))


def table_of(Array keys, Array flat, bint has_float_lengths, bint has_float_values, _fields):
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


cdef inline void fold(CheckedSum* total, CheckedSum fact, int sign) noexcept:
    """Adds it, or with a sign keeps the greater or the less. One whose `error` is negative is none."""
    if fact.error < 0:
        return
    if total.error < 0:
        total[0] = fact
    elif sign == 0:
        total[0] = plus(total[0], fact)
    elif (fact.high - total.high if fact.high != total.high else fact.low - total.low) * sign > 0:
        total[0] = fact


def rollup_of(Array keys, Array flat, Array places, Array facts, how, bint has_floats):
    cdef Array room = new_array(flat.count, sizeof(CheckedSum))
    cdef Array kept = new_integers(0), words = new_integers(0)
    cdef CheckedSum* totals = <CheckedSum*>room.items
    cdef int sign = 1 if how == "max" else -1 if how == "min" else 0
    cdef int64_t row
    cdef bint are_sure = True
    for row in range(flat.count):
        totals[row] = CheckedSum(0, 0, -1)
    for row in range(places.count):
        fact = (<DoubleDouble*>facts.items)[row]
        fold(totals + places.items[row], CheckedSum(fact.high, fact.low, -1 if isnan(fact.low) else 0), sign)
        checkpoint(row)
    for row in range(flat.count - 1, -1, -1):
        if flat_at(flat, row).parent != NO_NODE:
            fold(totals + flat_at(flat, row).parent, totals[row], sign)
        checkpoint(row)
    for row in range(flat.count):
        if not totals[row].error < 0:
            append_integer(kept, row)
            append_integer(words, total_word(totals[row], has_floats))
            are_sure &= is_sure(totals[row])
        checkpoint(row)
    values = numpy_array(words, "float64" if has_floats else "int64")
    if not are_sure:
        values = exact_rollup(flat, places, facts)[numpy_array(kept, "int64")]
    return {"id": ids_at(keys, kept), "value": values}


cdef object exact_rollup(Array flat, Array places, Array facts):
    import numpy

    terms = numpy.nan_to_num(numpy_array(facts, "float64")).tolist()
    return exactly(flat_columns(flat)[0], numpy_array(places, "int64").repeat(2).tolist(), terms, False)


def leaves_of(Array keys, Array flat, *_others):
    cdef list leaves = []
    cdef int64_t row
    for row in range(flat.count):
        if row + 1 == flat.count or flat_at(flat, row + 1).parent != row:
            leaves.append(object_at(keys, row))
        checkpoint(row)
    return leaves


def outline_of(Array keys, Array flat, *_others):
    return array_list(keys), array_list(flat_columns(flat)[0])


def payload_of(Array keys, Array flat, bint has_float_lengths, bint has_float_values, tuple fields):
    parents, lengths, values = flat_columns(flat)
    packed = pack_integers(parents, 4), pack_integers(lengths, 8), pack_integers(values, 8)
    return array_list(keys), *packed, has_float_lengths, has_float_values, fields
