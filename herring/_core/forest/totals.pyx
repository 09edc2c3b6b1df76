"""Folding numbers up or down a flat forest."""

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY, fabs, isfinite
from libc.stdint cimport INT64_MAX, INT64_MIN, int32_t, int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, new_array, new_integers
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.portable cimport EXACT_LIMIT, bits_float, float_bits, prefetch_bytes
from herring._core.columns.column cimport numpy_array
from herring._core.forest.flat cimport FlatForest, entries, place_ahead
from herring._core.forest.sums cimport CheckedSum, is_sure, one_term, plus, value_of
from herring._core.forest.tour cimport NO_NODE


cdef inline CheckedSum no_total() noexcept nogil:
    """Its error is -0, which survives only a sum with another such, so `plus` needs no branch for it."""
    return CheckedSum(0, 0, -0.0)


cdef inline bint is_total(CheckedSum total) noexcept nogil:
    return float_bits(total.error) != INT64_MIN


cdef inline void fold_into(CheckedSum* total, CheckedSum term, Folding folding) noexcept nogil:
    if folding.fold == SUM:
        total[0] = plus(total[0], term)
    elif not is_total(term):
        return
    elif not is_total(total[0]):
        total[0] = term
    elif folding.fold == PRODUCT:
        total[0] = product(total[0], term, folding.has_floats)
    elif is_less(term, total[0]) == (folding.fold == LEAST):
        total[0] = term


cdef inline bint is_less(CheckedSum first, CheckedSum second) noexcept nogil:
    return first.high < second.high or (first.high == second.high and first.low < second.low)


cdef CheckedSum product(CheckedSum first, CheckedSum second, bint has_floats) noexcept nogil:
    """One of integers is exact up to 2^64, and past that infinite, until a factor is 0."""
    cdef double rough = 0 if first.high == 0 or second.high == 0 else first.high * second.high
    if has_floats or fabs(rough) < EXACT_LIMIT:
        return one_term(rough)
    if fabs(rough) > 2.0 ** 64:
        return one_term(INFINITY)
    cdef CheckedSum large = first if fabs(first.high) > fabs(second.high) else second, total = one_term(0)
    cdef double small = second.high if fabs(first.high) > fabs(second.high) else first.high
    cdef int64_t times = <int64_t>fabs(small)
    if small < 0:
        large = CheckedSum(-large.high, -large.low, 0)
    while times:  # by doubling, since sums are exact
        total = plus(total, large) if times & 1 else total
        large, times = plus(large, large), times >> 1
    return total


cdef int fold_all(
    FlatForest flat, Array places, Array facts, Folding folding, CheckedSum* totals
) except -1 nogil:
    cdef PyThreadState* released = release_gil(flat.nodes.count + places.count)
    cdef int64_t row
    try:
        for row in range(flat.nodes.count):
            totals[row] = no_total()
        for row in range(places.count):
            prefetch_bytes(totals + place_ahead(places, row), sizeof(CheckedSum))
            fact = (<DoubleDouble*>facts.items)[row]
            if places.items[row] >= 0:
                fold_into(totals + places.items[row], CheckedSum(fact.high, fact.low, 0), folding)
            checkpoint(row)
        return spread(entries(flat.parents), flat.nodes.count, folding, totals)
    finally:
        retake_gil(released)


cdef inline int spread(
    const int32_t* parents, int64_t count, Folding folding, CheckedSum* totals
) except -1 nogil:
    cdef int64_t place
    for place in range(count if folding.is_downward else 0):
        if parents[place] != NO_NODE:
            fold_into(totals + place, totals[parents[place]], folding)
        checkpoint(place)
    for place in range(-1 if folding.is_downward else count - 1, -1, -1):
        if parents[place] != NO_NODE:
            fold_into(totals + parents[place], totals[place], folding)
        checkpoint(place)
    return 0


cdef inline int64_t word_of(CheckedSum total, Folding folding) except? -1:
    if folding.has_floats and (folding.fold == SUM or isfinite(total.high)):
        return float_bits(total.high)
    if fabs(total.high) < EXACT_LIMIT:
        return <int64_t>total.high
    name = "sum" if folding.fold == SUM else "product"
    if folding.has_floats:
        raise OverflowError(f"a {name} is too large for a float: scale the numbers down")
    if not (isfinite(total.high) and INT64_MIN <= amount_object(value_of(total), False) <= INT64_MAX):
        raise OverflowError(f"a {name} is too large for 64 bits: give floats")
    return amount_object(value_of(total), False)


cdef object fold_facts(
    FlatForest flat, Array places, Array facts, Folding folding, Array wanted, bint drops_empty
):
    cdef Array room = new_array(flat.nodes.count, sizeof(CheckedSum)), words = new_integers(wanted.count)
    cdef CheckedSum* totals = <CheckedSum*>room.items
    cdef int64_t row, count = 0
    cdef bint are_sure = True
    fold_all(flat, places, facts, folding, totals)
    for row in range(wanted.count):
        prefetch_bytes(totals + place_ahead(wanted, row), sizeof(CheckedSum))
        total = no_total() if wanted.items[row] < 0 else totals[wanted.items[row]]
        wanted.items[count] = wanted.items[row] | -<int64_t>(not is_total(total))  # NO_NODE, with no branch
        words.items[count] = word_of(total, folding)
        are_sure &= folding.fold != SUM or is_sure(total)
        count += is_total(total) | (not drops_empty)
        checkpoint(row)
    wanted.count = words.count = count
    if are_sure:
        return numpy_array(words, "float64" if folding.has_floats else "int64")
    return lazy_import("forest.exact").exact_totals(
        numpy_array(flat.parents, "int32"),
        numpy_array(places, "int64"),
        numpy_array(facts, "float64"),
        folding.is_downward,
        numpy_array(wanted, "int64"),
    )


cdef object fold_amounts(FlatForest flat, Array amounts, bint is_downward, bint has_floats):
    cdef Array facts = new_array(amounts.count, sizeof(DoubleDouble)), places = every_place(flat)
    cdef int64_t place
    for place in range(amounts.count):
        is_left_out = is_downward and entries(flat.parents)[place] == NO_NODE
        amount = 0 if is_left_out else bits_float(amounts.items[place])
        (<DoubleDouble*>facts.items)[place] = DoubleDouble(amount, 0)
    return fold_facts(flat, places, facts, Folding(SUM, is_downward, has_floats), places, False)


cdef Array every_place(FlatForest flat):
    cdef Array places = new_integers(flat.nodes.count)
    cdef int64_t place
    for place in range(places.count):
        places.items[place] = place
    return places
