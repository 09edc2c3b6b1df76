"""A new forest from a table's columns or a pickle, with the refusals that name an id and its row."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport isnan
from libc.stdint cimport int32_t, int64_t

from herring._core.base cimport arrays
from herring._core.base.arguments cimport allow_interrupt, check_same_length
from herring._core.base.arrays cimport Array, Item, new_array, new_integers, object_at
from herring._core.base.memory cimport resize
from herring._core.base.portable cimport EXACT_LIMIT
from herring._core.columns.column cimport OPTIONAL, PAIRED, UNPAIRED, Column, align_all, open_column
from herring._core.columns.ids cimport missing_id
from herring._core.columns.numbers cimport check_finite, read_optional_amounts
from herring._core.forest.brackets cimport COLUMNS
from herring._core.forest.forest cimport woods_of
from herring._core.forest.tour cimport (
    NO_NODE,
    LeafPointers,
    FlatNode,
    Tour,
    check_node_count,
    flat_at,
    token_for,
    write_bracket,
)
from herring._core.keys.batch cimport ADMITTED, WAITING, KeyBatch, admit_stored, find_columns, find_keys
from herring._core.keys.spelling cimport check_spelling
from herring._core.keys.table cimport KeyTable
from herring._core.sequence.tracked cimport Span, insert_elements, part_of, span_over

cdef int64_t BRACKETS_AT_ONCE = 1 << 21


def load_columns(KeyTable table not None, ids, parents, lengths, values, roots):
    """Like `load_payload`, it fills a new forest's table, which nothing else can reach."""
    cdef Tour* tour = &woods_of(table).tour
    cdef Column rows = open_column(ids, "ids", PAIRED), above = open_column(parents, "parents", OPTIONAL)
    lengths = None if lengths is None else open_column(lengths, "lengths", OPTIONAL)
    values = None if values is None else open_column(values, "values", OPTIONAL)
    align_all((rows, above, lengths, values))
    find_columns(table, open_column(roots, "roots", UNPAIRED), None, ADMITTED)
    cdef int64_t first = table.count
    check_node_count(first + rows.length)
    cdef Array keys = distinct_rows(find_columns(table, rows, None, ADMITTED), first)
    lengths = None if lengths is None else read_optional_amounts(lengths, &tour.has_float_lengths)
    values = None if values is None else read_optional_amounts(values, &tour.has_float_values)
    parents = parent_numbers(table, first, keys, table.read(above, None)[0])
    load_rows(tour, first, keys, parents, lengths, values)


def load_payload(KeyTable table not None, payload):
    ids, packed_parents, packed_lengths, packed_values, has_float_lengths, has_float_values = payload
    cdef Tour* tour = &woods_of(table).tour
    cdef Array rows = admit_stored(table, ids), parents = arrays.unpack_places(packed_parents, rows.count)
    check_same_length("its ids", rows.count, "its parents", parents.count)
    lengths = unpack_amounts(packed_lengths, rows.count, has_float_lengths)
    values = unpack_amounts(packed_values, rows.count, has_float_values)
    tour.has_float_lengths, tour.has_float_values = has_float_lengths is True, has_float_values is True
    check_node_count(rows.count)
    load_rows(tour, 0, rows, parents, lengths, values)


cdef Array unpack_amounts(object packed, int64_t count, object has_floats):
    cdef Array amounts = arrays.unpack_integers(packed, 8)
    cdef int64_t row
    check_same_length("its ids", count, "its amounts", amounts.count)
    for row in range(count):
        amount = <object>(<double*>amounts.items)[row]
        check_finite(amount, "its amounts", row)
        if has_floats is not True and not (amount.is_integer() and abs(amount) <= EXACT_LIMIT):
            raise ValueError(f"its amounts[{row}] is {amount}, but must be an exact integer")
        allow_interrupt(row)
    return amounts


cdef Array distinct_rows(KeyBatch batch, int64_t first):
    cdef int64_t row
    cdef Array numbers = batch.firsts
    for row in range(numbers.count):
        if numbers.items[row] != first + row:
            earlier = "in roots" if numbers.items[row] < first else f"ids[{numbers.items[row] - first}]"
            raise ValueError(f"ids[{row}] is {object_at(batch.us, row)!r}, a repeat: it is {earlier} too")
    return batch.us


cdef Array parent_numbers(KeyTable table, int64_t first, Array ids, Array parents):
    """Where a parent is missing, the row's own number takes its place."""
    cdef Array numbers = find_keys(table, "parents", parents, None, WAITING).firsts
    cdef int64_t row
    for row in range(numbers.count):
        if numbers.items[row] < 0:
            parent, numbers.items[row] = object_at(parents, row), first + row
            if parent is not missing_id:
                check_spelling(table, parent, f"parents[{row}]")
                raise ValueError(
                    f"parents[{row}] is {parent!r}, the parent of {object_at(ids, row)!r}, "
                    "but it has no row: give it one, or name it in roots="
                )
    return numbers


cdef Array flat_nodes_for(int64_t roots, Array ids, Array parents, Array lengths, Array values):
    """`parents` are numbers. The roots that have no row come first. The last two may be None."""
    cdef Array flat = new_array(roots + ids.count, sizeof(FlatNode))
    cdef int64_t row
    cdef FlatNode* entry
    for row in range(flat.count):
        flat_at(flat, row)[0] = FlatNode(<int32_t>row, NO_NODE, 1 if lengths is None else 0, 0)
    for row in range(ids.count):
        entry = flat_at(flat, roots + row)
        if parents.items[row] != entry.node:
            entry.parent = <int32_t>parents.items[row]
        if values is not None and not isnan((<double*>values.items)[row]):
            entry.value = (<double*>values.items)[row]
        if lengths is not None and not isnan((<double*>lengths.items)[row]):
            entry.length = (<double*>lengths.items)[row]
        elif lengths is not None and entry.parent != NO_NODE:
            raise ValueError(f"lengths[{row}] is missing, but the id {object_at(ids, row)!r} is not a root")
        allow_interrupt(row)
    return flat


cdef int load_rows(
    Tour* tour, int64_t roots, Array ids, Array parents, Array lengths, Array values
) except -1:
    cdef int64_t row = load_tour(tour, flat_nodes_for(roots, ids, parents, lengths, values)) - roots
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


cdef struct Layout:
    # The children that have not been sized yet; then the positions that the children so far have taken.
    int32_t tally
    int32_t size
    # Where the node opens: first within its parent, and then in the tour.
    int32_t position


cdef int64_t size_subtrees(Array flat, Layout* layouts, int32_t* order) except -1:
    """Lists children before their parents. Returns how many it could: all but the nodes on cycles."""
    cdef int32_t node, parent
    cdef int64_t done = 0, count = 0
    for node in range(flat.count):
        layouts[node] = Layout(0, 1, 0)
    for node in range(flat.count):
        if flat_at(flat, node).parent != NO_NODE:
            layouts[flat_at(flat, node).parent].tally += 1
        allow_interrupt(node)
    for node in range(flat.count):
        order[count] = node
        count += layouts[node].tally == 0
    while done < count:
        node, parent = order[done], flat_at(flat, order[done]).parent
        done += 1
        allow_interrupt(done)
        if parent != NO_NODE:
            layouts[parent].size += layouts[node].size
            layouts[parent].tally -= 1
            if layouts[parent].tally == 0:
                order[count], count = parent, count + 1
    return count


cdef int place_subtrees(Array flat, Layout* layouts, int32_t* order) except -1:
    """Siblings keep the order of their lines."""
    cdef int32_t node, parent, index, taken_by_roots = 0
    cdef int32_t* taken
    for node in range(flat.count):
        parent = flat_at(flat, node).parent
        taken = &taken_by_roots if parent == NO_NODE else &layouts[parent].tally
        layouts[node].position = taken[0]
        taken[0] += 2 * layouts[node].size
        allow_interrupt(node)
    for index in range(<int32_t>flat.count - 1, -1, -1):
        parent = flat_at(flat, order[index]).parent
        if parent != NO_NODE:
            layouts[order[index]].position += layouts[parent].position + 1
        allow_interrupt(index)
    return 0


cdef int64_t load_tour(Tour* tour, Array flat) except -1:
    """Fills an empty tour from a line for each number. Returns their count, or else the first on a cycle."""
    cdef Array room = new_array(flat.count, sizeof(Layout)), order = new_array(flat.count, sizeof(int32_t))
    cdef Layout* layouts = <Layout*>room.items
    cdef int64_t node, start
    if size_subtrees(flat, layouts, <int32_t*>order.items) < flat.count:
        for node in range(flat.count):
            if layouts[node].tally:
                return node
    place_subtrees(flat, layouts, <int32_t*>order.items)
    tour.pointers, tour.capacity = <LeafPointers*>resize(tour.pointers, flat.count, sizeof(LeafPointers)), flat.count
    cdef Array columns = new_integers(2 * flat.count * COLUMNS)
    cdef Span brackets = span_over(<Item*>columns.items, 2 * <int32_t>flat.count)
    for node in range(flat.count):
        write_node(tour, brackets, node, layouts[node], flat_at(flat, node))
        allow_interrupt(node)
    for start in range(0, 2 * flat.count, BRACKETS_AT_ONCE):
        part = part_of(brackets, <int32_t>start, <int32_t>min(BRACKETS_AT_ONCE, 2 * flat.count - start))
        insert_elements(&tour.brackets, <int32_t>start, part)
        PyErr_CheckSignals()
    return flat.count


cdef void write_node(Tour* tour, Span brackets, int64_t node, Layout layout, FlatNode* entry) noexcept:
    cdef int side
    for side in range(2):
        bracket = part_of(brackets, layout.position + side * (2 * layout.size - 1), 1)
        write_bracket(bracket, token_for(tour.pointers, node, side), entry.length, entry.value)
