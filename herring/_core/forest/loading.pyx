"""A new forest from a table's columns or a pickle, with the refusals that name an id and its row."""

from cpython.object cimport PyObject
from cpython.ref cimport Py_DECREF, Py_INCREF
from libc.math cimport isinf, isnan
from libc.stdint cimport int32_t, int64_t

from herring._core.base.amounts cimport check_finite
from herring._core.base.arguments cimport allow_interrupt, check_same_length
from herring._core.base.arrays cimport (
    Array,
    Item,
    new_array,
    new_integers,
    new_item,
    object_at,
    read_buffer,
    unpack_integers,
    unpack_places,
)
from herring._core.base.columns cimport (
    OPTIONAL,
    REQUIRED,
    UNORDERED,
    column_values,
    is_from,
    read_ids,
    stored_ids,
)
from herring._core.base.key_batch cimport KeyBatch, find_keys
from herring._core.base.key_table cimport ABSENT, KeyTable, Lookup, find_key, start_lookup
from herring._core.base.memory cimport resize
from herring._core.base.portable cimport EXACT_LIMIT, bits_float, float_bits
from herring._core.forest.brackets cimport COLUMNS
from herring._core.forest.forest cimport woods_of
from herring._core.forest.outlines cimport Line, line_at
from herring._core.forest.tour cimport NO_NODE, Home, Tour, check_node_count, token_for, write_bracket
from herring._core.sequence.tracked cimport Stretch, insert_elements, part_of, stretch_over


def load_columns(KeyTable table, ids, parents, lengths, values, roots):
    """Like `load_payload`, it fills a new forest's table, which nothing else can reach."""
    cdef Tour* tour = &woods_of(table).tour
    cdef Array rows = read_ids(ids, "ids", REQUIRED), above = read_ids(parents, "parents", OPTIONAL)
    if lengths is not None:
        lengths = read_amounts(lengths, "lengths", rows, &tour.has_float_lengths)
    if values is not None:
        values = read_amounts(values, "values", rows, &tour.has_float_values)
    admit_all(table, "roots", read_ids(roots, "roots", UNORDERED))
    admit_rows(table, rows)
    load_rows(tour, table.count - rows.count, rows, parent_numbers(table, rows, above), lengths, values)


def load_payload(KeyTable table, payload):
    ids, packed_parents, packed_lengths, packed_values, has_float_lengths, has_float_values = payload
    cdef Tour* tour = &woods_of(table).tour
    cdef Array rows = stored_ids(ids), parents = unpack_places(packed_parents, rows.count)
    check_same_length("its ids", rows.count, "its parents", parents.count)
    lengths = unpack_amounts(packed_lengths, rows.count, has_float_lengths)
    values = unpack_amounts(packed_values, rows.count, has_float_values)
    tour.has_float_lengths, tour.has_float_values = has_float_lengths is True, has_float_values is True
    admit_rows(table, rows)
    load_rows(tour, 0, rows, parents, lengths, values)


cdef Array unpack_amounts(object packed, int64_t count, object has_floats):
    cdef Array amounts = unpack_integers(packed, 8)
    cdef int64_t row
    check_same_length("its ids", count, "its amounts", amounts.count)
    for row in range(count):
        amount = <object>(<double*>amounts.items)[row]
        check_finite(amount, "its amounts", row)
        if has_floats is not True and not (amount.is_integer() and abs(amount) <= EXACT_LIMIT):
            raise ValueError(f"its amounts[{row}] is {amount}, but must be an exact integer")
    return amounts


cdef bint turn_into_amounts(Array words, bint are_floats, bint* has_floats) noexcept:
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


cdef Array read_amounts(object source, str name, Array ids, bint* has_floats):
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


cdef Array read_each_amount(object values, str name, Array ids, bint* has_floats):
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


cdef KeyBatch admit_all(KeyTable table, str name, Array ids):
    cdef KeyBatch batch = find_keys(table, name, ids, None, True)
    check_node_count(table.count + batch.added())
    table.reserve(batch.added())
    batch.admit()
    return batch


cdef int admit_rows(KeyTable table, Array ids) except -1:
    cdef int64_t row, first = table.count
    cdef Array numbers = admit_all(table, "ids", ids).firsts
    for row in range(ids.count):
        if numbers.items[row] != first + row:
            earlier = "in roots" if numbers.items[row] < first else f"ids[{numbers.items[row] - first}]"
            raise ValueError(f"ids[{row}] is {object_at(ids, row)!r}, a repeat: it is {earlier} too")
    return 0


cdef str remedy(KeyTable table, object parent):
    """A CSV's two columns are often read as different types."""
    text = str(parent)
    cdef Lookup lookup
    for twin in (text, int(text) if len(text) < 30 and text.removeprefix("-").isdecimal() else text):
        lookup = start_lookup(twin)
        find_key(table, &lookup)
        if lookup.number != ABSENT:
            return f", though {twin!r} is an id: give the ids, parents and roots one type"
    return ": give it one, or name it in roots="


cdef Array parent_numbers(KeyTable table, Array ids, Array parents):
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


cdef Array lines_for(int64_t roots, Array ids, Array parents, Array lengths, Array values):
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


cdef int load_rows(
    Tour* tour, int64_t roots, Array ids, Array parents, Array lengths, Array values
) except -1:
    cdef int64_t row = load_tour(tour, lines_for(roots, ids, parents, lengths, values)) - roots
    if row < ids.count:
        cycle = cycle_from(row, roots, ids, parents)
        raise ValueError(f"ids[{row}] is {object_at(ids, row)!r}, which is on a cycle of parents: {cycle}")
    return 0


cdef str cycle_from(int64_t first, int64_t roots, Array ids, Array parents):
    cdef int64_t row = parents.items[first] - roots
    cdef list names = [repr(object_at(ids, first))]
    while row != first and len(names) < 8:
        names.append(repr(object_at(ids, row)))
        row = parents.items[row] - roots
    return " -> ".join(names + [names[0] if row == first else "..."])


cdef struct Placing:
    # The children that have not been sized yet; then the positions that the children so far have taken.
    int32_t tally
    int32_t size
    # Where the node opens: first within its parent, and then in the tour.
    int32_t position


cdef int64_t size_subtrees(Array lines, Placing* placings, int32_t* order) noexcept:
    """Lists children before their parents. Returns how many it could: all but the nodes on cycles."""
    cdef int32_t node, parent
    cdef int64_t done = 0, count = 0
    for node in range(lines.count):
        placings[node] = Placing(0, 1, 0)
    for node in range(lines.count):
        if line_at(lines, node).parent != NO_NODE:
            placings[line_at(lines, node).parent].tally += 1
    for node in range(lines.count):
        order[count] = node
        count += placings[node].tally == 0
    while done < count:
        node, parent = order[done], line_at(lines, order[done]).parent
        done += 1
        if parent != NO_NODE:
            placings[parent].size += placings[node].size
            placings[parent].tally -= 1
            if placings[parent].tally == 0:
                order[count], count = parent, count + 1
    return count


cdef void place_subtrees(Array lines, Placing* placings, int32_t* order) noexcept:
    """Siblings keep the order of their lines."""
    cdef int32_t node, parent, index, taken_by_roots = 0
    cdef int32_t* taken
    for node in range(lines.count):
        parent = line_at(lines, node).parent
        taken = &taken_by_roots if parent == NO_NODE else &placings[parent].tally
        placings[node].position = taken[0]
        taken[0] += 2 * placings[node].size
    for index in range(<int32_t>lines.count - 1, -1, -1):
        parent = line_at(lines, order[index]).parent
        if parent != NO_NODE:
            placings[order[index]].position += placings[parent].position + 1


cdef int64_t load_tour(Tour* tour, Array lines) except -1:
    """Fills an empty tour from a line for each number. Returns their count, or else the first on a cycle."""
    cdef Array room = new_array(lines.count, sizeof(Placing)), order = new_array(lines.count, sizeof(int32_t))
    cdef Placing* placings = <Placing*>room.items
    cdef int64_t node
    if size_subtrees(lines, placings, <int32_t*>order.items) < lines.count:
        for node in range(lines.count):
            if placings[node].tally:
                return node
    place_subtrees(lines, placings, <int32_t*>order.items)
    tour.homes, tour.capacity = <Home*>resize(tour.homes, lines.count, sizeof(Home)), lines.count
    cdef Array columns = new_integers(2 * lines.count * COLUMNS)
    cdef Stretch brackets = stretch_over(<Item*>columns.items, 2 * <int32_t>lines.count)
    for node in range(lines.count):
        write_node(tour, brackets, node, placings[node], line_at(lines, node))
        allow_interrupt(node)
    insert_elements(&tour.brackets, 0, brackets)
    return lines.count


cdef void write_node(Tour* tour, Stretch brackets, int64_t node, Placing placing, Line* line) noexcept:
    cdef int side
    for side in range(2):
        bracket = part_of(brackets, placing.position + side * (2 * placing.size - 1), 1)
        write_bracket(bracket, token_for(tour.homes, node, side), line.length, line.value)
