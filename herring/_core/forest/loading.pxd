# Reading a table's columns into lines, with the refusals that name an id and its row.

from cpython.object cimport PyObject
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.math cimport NAN, isinf, isnan
from libc.stdint cimport int32_t, int64_t

from herring._core.base.amounts cimport as_amount
from herring._core.base.arguments cimport allow_interrupt, check_same_length
from herring._core.base.arrays cimport Array, Item, new_array, new_integers, new_item, object_at, read_buffer
from herring._core.base.columns cimport column_values, is_from, is_missing
from herring._core.base.key_batch cimport KeyBatch, find_keys
from herring._core.base.key_table cimport ABSENT, KeyTable, Lookup, find_key, start_lookup
from herring._core.base.portable cimport EXACT_LIMIT, bits_float, float_bits
from herring._core.forest.outlines cimport Line, line_at, load_tour
from herring._core.forest.tour cimport NO_NODE, Tour, check_node_count


cdef inline double as_optional_amount(object given, str name, int64_t row, bint* has_floats) except? -1:
    """NaN if it is missing."""
    if type(given) is not int and is_from(given, "pyarrow", "Scalar"):
        given = given.as_py()
    return NAN if type(given) is not int and is_missing(given) else as_amount(given, name, row, has_floats)


cdef inline bint turn_into_amounts(Array words, bint are_floats, bint* has_floats) noexcept:
    """In place. False if one must be refused."""
    cdef int64_t row, word
    for row in range(words.count):
        word = words.items[row]
        if isinf(bits_float(word)) if are_floats else not -EXACT_LIMIT <= word <= EXACT_LIMIT:
            return False
        if not are_floats:
            words.items[row] = float_bits(word)
        elif not isnan(bits_float(word)):
            has_floats[0] = True
    return True


cdef inline Array read_amounts(object source, str name, Array ids, bint* has_floats):
    """Doubles. A column that has a fault is read again row by row, which words the refusal."""
    cdef bint are_floats = False
    cdef Array amounts = None
    values = column_values(source, name, False)
    if is_from(values, "numpy", "ndarray") and values.dtype.kind in "if":
        amounts = read_buffer(values, name, OverflowError, &are_floats)
    if amounts is None or not turn_into_amounts(amounts, are_floats, has_floats):
        amounts = read_each_amount(values, name, ids, has_floats)
    check_same_length("ids", ids.count, name, amounts.count)
    return amounts


cdef inline Array read_each_amount(object values, str name, Array ids, bint* has_floats):
    cdef Array amounts = new_integers(0)
    cdef double amount
    for item in values:
        try:
            amount = as_optional_amount(item, name, amounts.count, has_floats)
        except (OverflowError, TypeError, ValueError) as error:
            if amounts.count < ids.count:
                error.add_note(f"the id in that row is {object_at(ids, amounts.count)!r}")
            raise
        allow_interrupt(amounts.count)
        (<double*>new_item(amounts))[0] = amount
    return amounts


cdef inline KeyBatch admit_all(KeyTable table, str name, Array ids):
    """For a table that nothing else can reach."""
    cdef KeyBatch batch = find_keys(table, name, ids, None, True)
    check_node_count(table.count + batch.added())
    table.reserve(batch.added())
    batch.admit()
    return batch


cdef inline int admit_rows(KeyTable table, Array ids) except -1:
    cdef int64_t row, first = table.count
    cdef Array numbers = admit_all(table, "ids", ids).firsts
    for row in range(ids.count):
        if numbers.items[row] != first + row:
            earlier = "in roots" if numbers.items[row] < first else f"ids[{numbers.items[row] - first}]"
            raise ValueError(f"ids[{row}] is {object_at(ids, row)!r}, a repeat: it is {earlier} too")
    return 0


cdef inline str remedy(KeyTable table, object parent):
    """A CSV's two columns are often read as different types."""
    text = str(parent)
    cdef Lookup lookup
    for twin in (text, int(text) if len(text) < 30 and text.removeprefix("-").isdecimal() else text):
        lookup = start_lookup(twin)
        find_key(table, &lookup)
        if lookup.number != ABSENT:
            return f", though {twin!r} is an id: give the ids, parents and roots one type"
    return ": give it one, or name it in roots="


cdef inline Array parent_numbers(KeyTable table, Array ids, Array parents):
    """Where a parent is None, the row's own id takes its place."""
    cdef int64_t row
    check_same_length("ids", ids.count, "parents", parents.count)
    for row in range(parents.count if parents.holds_references else 0):
        if (<Item*>parents.items)[row].reference == <PyObject*>None:
            own = object_at(ids, row)
            Py_INCREF(own)
            (<Item*>parents.items)[row].reference = <PyObject*>own
            Py_DECREF(None)
    cdef Array numbers = find_keys(table, "parents", parents, None, True).firsts
    for row in range(numbers.count):
        if numbers.items[row] < 0:
            raise ValueError(
                f"parents[{row}] is {object_at(parents, row)!r}, the parent of {object_at(ids, row)!r}, "
                f"but it has no row{remedy(table, object_at(parents, row))}"
            )
    return numbers


cdef inline Array lines_for(int64_t roots, Array ids, Array parents, Array lengths, Array values):
    """`parents` are numbers. The roots that have no row come first. The last two may be None."""
    cdef Array lines = new_array(roots + ids.count, sizeof(Line))
    cdef int64_t row
    cdef Line* line
    for row in range(lines.count):
        line_at(lines, row)[0] = Line(<int32_t>row, NO_NODE, 1 if lengths is None else 0, 0)
    for row in range(ids.count):
        line = line_at(lines, roots + row)
        if parents.items[row] != line.node:
            line.parent = <int32_t>parents.items[row]
        if values is not None and not isnan((<double*>values.items)[row]):
            line.value = (<double*>values.items)[row]
        if lengths is not None and not isnan((<double*>lengths.items)[row]):
            line.length = (<double*>lengths.items)[row]
        elif lengths is not None and line.parent != NO_NODE:
            raise ValueError(f"lengths[{row}] is missing, but the id {object_at(ids, row)!r} is not a root")
    return lines


cdef inline int load_rows(
    Tour* tour, int64_t roots, Array ids, Array parents, Array lengths, Array values
) except -1:
    cdef int64_t row = load_tour(tour, lines_for(roots, ids, parents, lengths, values)) - roots
    if row < ids.count:
        cycle = cycle_from(row, roots, ids, parents)
        raise ValueError(f"ids[{row}] is {object_at(ids, row)!r}, which is on a cycle of parents: {cycle}")
    return 0


cdef inline str cycle_from(int64_t first, int64_t roots, Array ids, Array parents):
    cdef int64_t row = parents.items[first] - roots
    cdef list names = [repr(object_at(ids, first))]
    while row != first and len(names) < 8:
        names.append(repr(object_at(ids, row)))
        row = parents.items[row] - roots
    return " -> ".join(names + [names[0] if row == first else "..."])
