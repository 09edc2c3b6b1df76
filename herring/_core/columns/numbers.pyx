"""Reading numbers. An array that has a fault is read again cell by cell, which words the refusal."""

from cpython.float cimport PyFloat_AsDouble
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.math cimport NAN, isfinite, isnan
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport is_from, spelled, subscripted, tensor_item
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item, set_count
from herring._core.base.ordered cimport Ordered, ordered_integer
from herring._core.base.portable cimport EXACT_LIMIT, bits_float, read_small_int
from herring._core.base.double_double cimport DoubleDouble
from herring._core.columns.column cimport (
    Column,
    borrow_words,
    check_row,
    copy_words,
    is_missing,
    numpy_array,
    open_column,
    plain_scalar,
    refuse_missing,
    whole,
    with_room,
)


cdef object plain_number(object given):
    return plain_scalar(tensor_item(given))


cdef int refuse_type(object given, str wanted, str name, int64_t row) except -1:
    if is_missing(given):
        refuse_missing(TypeError, name, row)
    remedy = "give whole cents, or floats" if is_from(given, "decimal", "Decimal") else "convert it"
    raise TypeError(f"{subscripted(name, row)} must be {wanted}, not {type(given).__name__}: {remedy}")


cdef object whole_number(object given, str name, int64_t row):
    if type(given) is not int:
        given = plain_number(given)
    if not PyIndex_Check(given) or getattr(given, "ndim", 0):
        refuse_type(given, "an integer", name, row)
    return PyNumber_Index(given)


cdef int64_t fitted(object number, str name, int64_t row, object too_large) except? -1:
    cdef int overflow = 0
    cdef int64_t value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if overflow:
        raise too_large(f"{subscripted(name, row)} is {spelled(number)}, which does not fit in 64 bits")
    return value


cdef int64_t convert_integer(object given, str name, int64_t row) except? -1:
    return fitted(given if type(given) is int else whole_number(given, name, row), name, row, OverflowError)


cdef Array words_of(Column column, str dtype):
    return whole(copy_words(column.array, dtype), column)


cdef Array read_integers(Column column):
    return words_of(column, "int64") if column.kind == c"b" else read_nodes(column, None)


cdef Array read_nodes(Column column, object too_large):
    """Without `too_large`, they are numbers to store."""
    cdef int64_t value = 0
    if column.holds_integers():
        return words_of(column, "int64")
    if column.kind == c"f" and (column.array != column.array).any():  # it may be why the rest are floats
        refuse_missing(TypeError, column.name, (column.array != column.array).argmax())
    cdef Array integers = with_room(new_integers(0), column)
    for cell in column.source:
        check_row(column, integers.count)
        if not read_small_int(cell, &value):
            if too_large is not None and type(cell) is not int and type(plain_number(cell)) is bool:
                raise TypeError(
                    f"{column.name}[{integers.count}] is a boolean, not the number of a node or an element: "
                    "for the rows that a mask picks, pass numpy.flatnonzero(mask)"
                )
            cell = whole_number(cell, column.name, integers.count)
            value = fitted(cell, column.name, integers.count, too_large or OverflowError)
        append_integer(integers, value)
    return whole(integers, column)


cdef object real_number(object given, str name, int64_t row):
    """NumPy's dates and arrays have a __float__ too."""
    if type(given) is not float and type(given) is not int:
        given = plain_number(given)
        is_real = PyIndex_Check(given) or hasattr(type(given), "__float__")
        is_numpys = is_from(given, "numpy", "generic") or is_from(given, "numpy", "ndarray")
        if not is_real or (is_numpys and (given.ndim or given.dtype.kind != "f")):
            refuse_type(given, "a real number", name, row)
    return given


cdef double convert_float(object given, str name, int64_t row) except? -1:
    given = real_number(given, name, row)
    if is_from(given, "decimal", "Decimal"):
        refuse_type(given, "an int or a float, since it is added up", name, row)
    try:
        number = PyFloat_AsDouble(given)
    except OverflowError:
        raise OverflowError(f"{subscripted(name, row)} is too large for a float") from None
    check_finite(number, name, row)
    return number


cdef int check_finite(double number, str name, int64_t row) except -1:
    if isnan(number):
        refuse_missing(ValueError, name, row)
    if not isfinite(number):
        raise ValueError(f"{subscripted(name, row)} is {number}, but must be finite")
    return 0


cdef inline bint holds_reals(Column column) except -1:
    return column.kind in b"biu" or (column.kind == c"f" and column.array.itemsize <= 8)


cdef Array read_floats(Column column):
    cdef Array floats
    cdef int64_t row
    if holds_reals(column):
        floats = words_of(column, "float64")
        for row in range(floats.count):
            if not isfinite((<double*>floats.items)[row]):
                check_finite((<double*>floats.items)[row], column.name, row)
        return floats
    floats = with_room(new_integers(0), column)
    for cell in column.source:
        check_row(column, floats.count)
        number = as_float(cell, column.name, floats.count)
        (<double*>new_item(floats))[0] = number
    return whole(floats, column)


cdef double convert_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    given = real_number(given, name, row)
    if type(given) is float or not PyIndex_Check(given):
        has_floats[0] = True
        return as_float(given, name, row)
    integer = PyNumber_Index(given)
    if abs(integer) > EXACT_LIMIT:
        name = subscripted(name, row)
        raise OverflowError(f"{name} is {spelled(integer)}, but integers are exact only to 2^53: give floats")
    return integer


cdef inline bint is_blank(object plain) except -1:
    return is_missing(plain) or (type(plain) is str and not plain)


cdef double as_optional_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    if type(given) is not int:
        given = plain_number(given)
        if is_blank(given):
            return NAN
    return as_amount(given, name, row, has_floats)


cdef Array read_optional_amounts(Column column, bint* has_floats):
    cdef Array amounts
    if holds_reals(column):
        amounts = words_of(column, "float64")
        if are_amounts(amounts, column.kind == c"f", has_floats):
            return amounts
    amounts = with_room(new_integers(0), column)
    for cell in column.source:
        check_row(column, amounts.count)
        amount = as_optional_amount(cell, column.name, amounts.count, has_floats)
        (<double*>new_item(amounts))[0] = amount
    return whole(amounts, column)


cdef bint are_amounts(Array numbers, bint are_floats, bint* has_floats) noexcept:
    cdef double number
    for number in (<double*>numbers.items)[:numbers.count]:
        if not isnan(number):
            if not (isfinite(number) if are_floats else -EXACT_LIMIT < number < EXACT_LIMIT):
                return False
            has_floats[0] |= are_floats
    return True


cdef inline DoubleDouble integer_fact(int64_t integer) noexcept:
    cdef Ordered exact = ordered_integer(integer)
    return DoubleDouble(exact.nearest, exact.residual)


cdef DoubleDouble as_fact(object given, bint is_counted, str name, int64_t row, bint* has_floats) except *:
    if type(given) is not int:
        given = plain_number(given)
    if is_missing(given) if is_counted else is_blank(given):
        return DoubleDouble(0, NAN)
    if is_counted:
        return DoubleDouble(1, 0)
    given = real_number(given, name, row)
    if PyIndex_Check(given):
        return integer_fact(as_integer(given, name, row))
    has_floats[0] = True
    return DoubleDouble(as_float(given, name, row), 0)


cdef Array read_facts(Column column, bint are_counted, bint* has_floats):
    cdef Array facts = with_room(new_array(0, sizeof(DoubleDouble)), column)
    cdef Column numbers = column
    plain = column.source if is_from(column.source, "herring._core.columns.cells", "Plain") else None
    if plain is not None and (filled := plain.as_numbers(are_counted)) is not None:
        numbers = open_column(filled, column.name, column.rule)
    if not holds_reals(numbers) or (numbers.kind == c"u" and not numbers.holds_integers()):
        for cell in column.source:
            check_row(column, facts.count)
            fact = as_fact(cell, are_counted, column.name, facts.count, has_floats)
            (<DoubleDouble*>new_item(facts))[0] = fact
        return whole(facts, column)
    words = whole(borrow_words(numbers.array, "float64" if numbers.kind == c"f" else "int64"), column)
    fill_facts(facts, words, numbers, are_counted, has_floats)
    if plain is not None and plain.missing is not None:
        numpy_array(facts, "float64")[1::2][plain.missing] = NAN
    return facts


cdef int fill_facts(Array facts, Array words, Column column, bint are_counted, bint* has_floats) except -1:
    cdef bint are_floats = column.kind == c"f"
    cdef int64_t row, word
    has_floats[0] = are_floats and not are_counted
    set_count(facts, words.count)
    for row in range(words.count):
        word = words.items[row]
        if are_floats and isnan(bits_float(word)):
            (<DoubleDouble*>facts.items)[row] = DoubleDouble(0, NAN)
        elif are_counted or not are_floats:
            (<DoubleDouble*>facts.items)[row] = integer_fact(1 if are_counted else word)
        else:
            if not isfinite(bits_float(word)):
                check_finite(bits_float(word), column.name, row)
            (<DoubleDouble*>facts.items)[row] = DoubleDouble(bits_float(word), 0)
    return 0
