"""Reading weights and thresholds, and giving them back."""

cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport NAN, isfinite, isinf
from libc.stdint cimport int16_t, int64_t

from herring._core.base.arguments cimport allow_interrupt, check_same_length, subscripted
from herring._core.base.arrays cimport (
    Array,
    new_array,
    new_integers,
    new_item,
    pack_integers,
    read_integers,
    unpack_integers,
)
from herring._core.base.columns cimport column_values, is_from, is_missing, numpy_array, refuse_missing
from herring._core.base.times cimport (
    FOR_READ,
    FOR_UNION,
    Moment,
    Use,
    bits_moment,
    convert_moment,
    float_moment,
    integer_moment,
    is_other_float,
    moment_at,
    moment_bits,
    moment_object,
    read_moments,
)

# By Sort. Pickles hold these names.
cdef tuple SORT_NAMES = (
    "unsettled", "no weights", "numbers", "float32 numbers", "dates", "naive dates", "zoned dates"
)
cdef object dates_module = None


@cython.final
cdef class Weights:
    pass


cdef object dates():
    """Loaded on first use, since it takes longer to import than all the rest."""
    global dates_module
    if dates_module is None:
        import herring._core.components.dates as module

        dates_module = module
    return dates_module


cdef inline Moment date_moment(int64_t microseconds, int64_t nanoseconds) noexcept:
    cdef double nearest = <double>microseconds
    return Moment(nearest, <int16_t>((microseconds - <int64_t>nearest) * 1000 + nanoseconds), False)


cdef int convert_weight(object given, Weight* weight, Use use, str name, int64_t row) except -1:
    """`row` is the weight's place in a column, or -1."""
    weight.sort = FLOAT32S if is_from(given, "numpy", "float32") else NUMBERS
    if is_from(given, "pyarrow", "Scalar"):
        weight.sort, given = FLOAT32S if given.type == "float" else NUMBERS, given.as_py()
    if is_missing(given):
        refuse_missing(name, row)
    if is_from(given, "datetime", "date") or is_from(given, "numpy", "datetime64"):
        microseconds, nanoseconds, is_zoned = dates().split_date(given, subscripted(name, row))
        weight.sort = DATES if is_zoned is None else ZONED_DATES if is_zoned else NAIVE_DATES
        weight.moment = date_moment(microseconds, nanoseconds)
        return 0
    if is_from(given, "numpy", "bool_"):
        given = bool(given)
    is_number = isinstance(given, float) or PyIndex_Check(given) or is_other_float(given)
    if not is_number or is_from(given, "numpy", "ndarray"):
        kind = type(given).__name__
        raise TypeError(f"{subscripted(name, row)} must be one int, float or date, not {kind}: convert it")
    return convert_moment(given, &weight.moment, use, name, row)


cdef Weights new_weights(Array moments, Sort sort):
    cdef Weights weights = Weights.__new__(Weights)
    weights.moments, weights.sort = moments, sort if moments.count else UNSETTLED
    return weights


cdef Weights no_weights(int64_t count):
    cdef Array moments = new_array(count, sizeof(Moment))
    cdef int64_t row
    for row in range(count):
        moment_at(moments, row)[0] = integer_moment(0)
    return new_weights(moments, UNWEIGHTED)


cdef Weights read_weights(object source, str name):
    return read_column(source, FOR_UNION, name)


cdef Weights read_column(object source, Use use, str name):
    """An array that has a fault is read again row by row, which words the refusal."""
    values = column_values(source, name, False)
    kind = values.dtype.kind if is_from(values, "numpy", "ndarray") else "O"
    if kind in "iu" or (kind == "f" and values.itemsize <= 8 and (values == values).all()):
        is_float32 = kind == "f" and values.itemsize == 4
        return new_weights(read_moments(values, use, name), FLOAT32S if is_float32 else NUMBERS)
    if kind == "M":
        microseconds, nanoseconds, is_held = dates().split_dates(values)
        if is_held.all():
            return joined_dates(
                read_integers(microseconds, name, OverflowError),
                read_integers(nanoseconds, name, OverflowError),
                sort_of_dates(source),
            )
    return read_each_weight(values, use, name)


cdef Sort sort_of_dates(object column) except *:
    if is_from(column, "numpy", "ndarray"):
        return DATES
    kind = column.dtype if hasattr(type(column), "dtype") else column.type
    kind = getattr(kind, "pyarrow_dtype", kind)
    kind = getattr(kind, "value_type", kind)
    return NAIVE_DATES if getattr(kind, "tz", getattr(kind, "time_zone", None)) is None else ZONED_DATES


cdef Weights joined_dates(Array microseconds, Array nanoseconds, Sort sort):
    cdef Array moments = new_array(microseconds.count, sizeof(Moment))
    cdef int64_t row
    for row in range(moments.count):
        moment_at(moments, row)[0] = date_moment(microseconds.items[row], nanoseconds.items[row])
    return new_weights(moments, sort)


cdef Weights read_each_weight(object values, Use use, str name):
    cdef Weights weights = new_weights(new_array(0, sizeof(Moment)), UNSETTLED)
    cdef Weight weight
    cdef int64_t row
    cdef Sort before
    for row, item in enumerate(values):
        if type(item) is int or (type(item) is float and isfinite(item)):
            weight.sort = NUMBERS
            convert_moment(item, &weight.moment, use, name, row)
        else:
            convert_weight(item, &weight, use, name, row)
        before = weights.sort
        blend_sort(&weights.sort, weight.sort, name, row)
        if weights.sort != before:
            weights.row = row
        (<Moment*>new_item(weights.moments))[0] = weight.moment
        allow_interrupt(row)
    return weights


cdef Weights read_thresholds(object at, int64_t queries):
    """One threshold for all the queries, or a column. The row of a single one is -1."""
    cdef Weights thresholds
    cdef Weight weight
    if hasattr(type(at), "__iter__") and not isinstance(at, str):
        thresholds = read_column(at, FOR_READ, "at")
        check_same_length("us", queries, "at", thresholds.moments.count)
        return thresholds
    as_weight(at, &weight, FOR_READ, "at")
    thresholds = new_weights(new_array(1, sizeof(Moment)), weight.sort)
    moment_at(thresholds.moments, 0)[0], thresholds.row = weight.moment, -1
    return thresholds


cdef int blend_sort(Sort* held, Sort given, str name, int64_t row) except -1:
    """The first weight settles the sort. NumPy's dates leave the zone to the first that says."""
    cdef bint are_numbers = NUMBERS <= min(held[0], given) and max(held[0], given) <= FLOAT32S
    if held[0] == UNSETTLED or (held[0] == DATES and given > DATES):
        held[0] = given
    elif not (held[0] == given or are_numbers or (given == DATES and held[0] > DATES)):
        raise TypeError(f"{subscripted(name, row)} {mismatch(held[0], given)}")
    return 0


cdef str mismatch(Sort held, Sort given):
    if given == UNWEIGHTED:
        return f"must be given, since the edges have {SORT_NAMES[<int>held]}"
    cause = f"cannot be {SORT_NAMES[<int>given]}, since the edges have {SORT_NAMES[<int>held]}"
    if min(held, given) > DATES:
        return cause + ": give both a time zone, or neither, or use a numpy.datetime64"
    return cause


cdef int check_special(Scale* scale, Moment weight, str name, int64_t row) except -1:
    """The limits of float32 and of dates."""
    if scale.sort == FLOAT32S:
        if isinf(<float>weight.nearest):
            raise OverflowError(f"{subscripted(name, row)} is too large for the first edge's float32")
        return 0
    count_date(scale, weight, 1)
    if scale.fine_dates and scale.far_dates:
        raise OverflowError(
            f"{subscripted(name, row)} would put dates with nanoseconds beside dates outside the years "
            "1678 to 2261, and no datetime64 holds both: round them to microseconds"
        )
    return 0


cdef object weight_object(Scale scale, Moment rank):
    if scale.sort < DATES:
        return moment_object(oriented(scale, rank))
    import numpy

    cdef Date date = date_of(oriented(scale, rank))
    if date.nanoseconds:
        return numpy.datetime64(<object>date.microseconds * 1000 + date.nanoseconds, "ns")
    return numpy.datetime64(date.microseconds, "us")


cdef tuple split_weights(Scale scale, Array ranks):
    """Microseconds and nanoseconds; or each number's 64 bits, and whether they are an integer's."""
    cdef Array words = new_integers(ranks.count), extras = new_integers(ranks.count)
    cdef int64_t row
    cdef Moment weight
    for row in range(ranks.count):
        weight = oriented(scale, moment_at(ranks, row)[0])
        if scale.sort >= DATES:
            words.items[row], extras.items[row] = date_of(weight).microseconds, date_of(weight).nanoseconds
        else:
            words.items[row], extras.items[row] = moment_bits(weight), weight.is_integer
    return words, extras


cdef object weight_array(Scale scale, Array ranks):
    """Integers among floats become floats, unless that would round one."""
    import numpy

    words, extras = split_weights(scale, ranks)
    words, extras = numpy_array(words, "int64"), numpy_array(extras, "int64")
    if scale.sort >= DATES:
        return dates().join_dates(words, extras)
    if extras.all() and (ranks.count or scale.sort == UNWEIGHTED):
        return words
    if first_rounded(ranks) >= 0:
        return numpy.where(extras, words.astype(object), words.view("float64").astype(object))
    floats = words.view("float64")
    floats[extras != 0] = words[extras != 0]
    return floats.astype("float32") if scale.sort == FLOAT32S else floats


cdef int64_t first_rounded(Array ranks) noexcept:
    """The first row whose number no float holds, or -1."""
    cdef int64_t row
    for row in range(ranks.count):
        if moment_at(ranks, row).residual:
            return row
    return -1


cdef object meeting_array(Scale scale, Array ranks):
    """Floats or dates, with NaN or NaT where the rank is infinite. Uses `ranks` up."""
    cdef Array are_apart = new_array(ranks.count, 1)
    cdef int64_t row = -1 if scale.sort >= DATES else first_rounded(ranks)
    if row >= 0:
        weight = weight_object(scale, moment_at(ranks, row)[0])
        raise OverflowError(f"us[{row}] and vs[{row}] join at {weight}, which a float would round")
    for row in range(ranks.count):
        (<char*>are_apart.items)[row] = isinf(moment_at(ranks, row).nearest) != 0
        if (<char*>are_apart.items)[row]:
            moment_at(ranks, row)[0] = float_moment(0)
    weights = weight_array(scale, ranks)
    if scale.sort < DATES:
        weights = weights.astype("float64")
    weights[numpy_array(are_apart, "bool")] = NAN if scale.sort < DATES else "NaT"
    return weights


cdef tuple pack_weights(Scale scale, Array ranks):
    words, extras = split_weights(scale, ranks)
    return SORT_NAMES[<int>scale.sort], pack_integers(words, 8), pack_integers(extras, 2)


cdef Weights unpack_weights(object packed):
    name, packed_words, packed_extras = packed
    cdef Sort sort = <Sort><int>SORT_NAMES.index(name)
    cdef Array words = unpack_integers(packed_words, 8), extras = unpack_integers(packed_extras, 2)
    cdef Weights weights = new_weights(new_array(words.count, sizeof(Moment)), sort)
    cdef int64_t row
    check_same_length("its weights", words.count, "their parts", extras.count)
    for row in range(words.count):
        if not is_sound(sort, words.items[row], extras.items[row]):
            raise ValueError(f"its weight {row} is not one of {name}")
        if sort >= DATES:
            moment_at(weights.moments, row)[0] = date_moment(words.items[row], extras.items[row])
        else:
            moment_at(weights.moments, row)[0] = bits_moment(words.items[row], extras.items[row])
    weights.sort = sort  # it outlasts the edges
    return weights


cdef bint is_sound(Sort sort, int64_t word, int64_t extra) noexcept:
    if sort >= DATES:
        return 0 <= extra < 1000 and -(<int64_t>1 << 58) < word < <int64_t>1 << 58
    if sort == UNWEIGHTED:
        return word == 0 and extra == 1
    return sort != UNSETTLED and 0 <= extra <= 1 and isfinite(bits_moment(word, extra).nearest)
