"""A new forest from a table's columns, edges or a pickle, with the refusals that name an id and its row."""

from libc.math cimport fabs, isfinite, isnan
from libc.stdint cimport int32_t, int64_t

from herring._core.base cimport arrays
from herring._core.base.arguments cimport check_same_length
from herring._core.base.arrays cimport Array, new_array, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport EXACT_LIMIT
from herring._core.columns.column cimport (
    OPTIONAL,
    PAIRED,
    UNPAIRED,
    Column,
    align_all,
    open_column,
    refuse_missing,
)
from herring._core.columns.ids cimport missing_id
from herring._core.columns.numbers cimport check_finite, read_optional_amounts
from herring._core.forest.layout cimport NewNode, load_tour, new_node_at
from herring._core.forest.queries cimport ForestQueries
from herring._core.forest.tour cimport NO_NODE, Tour, check_node_count
from herring._core.keys.batch cimport KeyBatch, find_keys, load_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport load_stored_keys
from herring._core.keys.lookups cimport ADMIT, SKIP
from herring._core.keys.table cimport KeyTable, commit_keys, key_at
from herring._core.parents.rooting cimport Rooting, root_edges


def load_columns(ForestQueries forest not None, ids, parents, lengths, values, roots):
    """Like `load_payload`, it fills a new forest, which nothing else can reach."""
    cdef Tour* tour = &forest.tour
    cdef Column rows = open_column(ids, "ids", PAIRED), above = open_column(parents, "parents", OPTIONAL)
    lengths = None if lengths is None else open_column(lengths, "lengths", OPTIONAL)
    values = None if values is None else open_column(values, "values", OPTIONAL)
    align_all((rows, above, lengths, values))
    load_keys(forest.table, open_column(roots, "roots", UNPAIRED))
    cdef int64_t first = forest.table.count
    check_node_count(first + rows.length)
    cdef Array keys = distinct_rows(load_keys(forest.table, rows), first)
    lengths = None if lengths is None else read_optional_amounts(lengths, &tour.has_float_lengths)
    values = None if values is None else read_optional_amounts(values, &tour.has_float_values)
    parents = parent_numbers(forest.table, first, keys, read_keys(above, None, None))
    load_rows(tour, first, keys, parents, lengths, values)


def load_edges(ForestQueries forest not None, us, vs, lengths, roots):
    """Roots get the lowest numbers, and then ids in the order met, so each tree hangs from its lowest."""
    cdef Column column = None if lengths is None else open_column(lengths, "lengths", OPTIONAL)
    load_keys(forest.table, open_column(roots, "roots", UNPAIRED))
    cdef int64_t root_count = forest.table.count
    cdef KeyBatch edges = read_pairs(us, vs, column, None)
    lengths = None if column is None else read_optional_amounts(column, &forest.tour.has_float_lengths)
    find_keys(forest.table, edges, ADMIT)
    commit_keys(forest.table)
    check_node_count(forest.table.count)
    cdef Rooting rooting = root_edges(forest.table.count, edges.firsts, edges.seconds)
    cdef int64_t row = rooting.closing_row
    if row >= 0:
        u, v = object_at(edges.us, row), object_at(edges.vs, row)
        raise ValueError(
            f"us[{row}] and vs[{row}] are {u!r} and {v!r}, whose edge is on a cycle: give each pair once, "
            "or for a spanning forest, pass the merges() of a Components"
        )
    check_roots(forest.table, rooting, root_count)
    load_tour(&forest.tour, hung_nodes(rooting, lengths))


cdef int check_roots(KeyTable table, Rooting rooting, int64_t root_count) except -1:
    cdef int64_t place, root = 0
    for place in range(rooting.nodes.count):
        node = rooting.nodes.items[place]
        if rooting.parents.items[place] == NO_NODE:
            root = node
        elif node < root_count:
            first, second = key_at(table, root), key_at(table, node)
            raise ValueError(f"the roots {first!r} and {second!r} are in one tree: give a tree at most one")
    return 0


cdef Array hung_nodes(Rooting rooting, Array lengths):
    cdef Array added = new_array(rooting.nodes.count, sizeof(NewNode))
    cdef int64_t place, row
    for place in range(added.count):
        row = rooting.rows.items[place]
        length = 1 if lengths is None else 0 if row < 0 else (<double*>lengths.items)[row]
        if isnan(length):
            refuse_missing(ValueError, "lengths", row)
        node, parent = <int32_t>rooting.nodes.items[place], <int32_t>rooting.parents.items[place]
        new_node_at(added, place)[0] = NewNode(node, parent, length, 0)
        checkpoint(place)
    return added


def load_payload(ForestQueries forest not None, payload):
    ids, packed_parents, packed_lengths, packed_values, has_float_lengths, has_float_values, fields = payload
    cdef Tour* tour = &forest.tour
    cdef Array rows = load_stored_keys(forest, ids, fields)
    cdef Array parents = arrays.unpack_places(packed_parents, rows.count)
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
        amount = (<double*>amounts.items)[row]
        if not isfinite(amount):
            check_finite(amount, "its amounts", row)
        if has_floats is not True and not (fabs(amount) <= EXACT_LIMIT and <int64_t>amount == amount):
            raise ValueError(f"its amounts[{row}] is {amount}, but must be an exact integer")
        checkpoint(row)
    return amounts


cdef Array distinct_rows(KeyBatch batch, int64_t first):
    cdef int64_t row
    cdef Array numbers = batch.firsts
    for row in range(numbers.count):
        if numbers.items[row] != first + row:
            earlier = "in roots" if numbers.items[row] < first else f"ids[{numbers.items[row] - first}]"
            raise ValueError(f"ids[{row}] is {object_at(batch.us, row)!r}, a repeat: it is {earlier} too")
    return batch.us


cdef Array parent_numbers(KeyTable table, int64_t first, Array ids, KeyBatch parents):
    """Where a parent is missing, the row's own number takes its place."""
    find_keys(table, parents, SKIP)
    cdef Array numbers = parents.firsts
    cdef int64_t row
    for row in range(numbers.count):
        if numbers.items[row] < 0:
            parent, numbers.items[row] = object_at(parents.us, row), first + row
            if parent is not missing_id:
                raise ValueError(
                    f"parents[{row}] is {parent!r}, the parent of {object_at(ids, row)!r}, "
                    "but it has no row: give it one, or name it in roots="
                )
    return numbers


cdef Array new_nodes_for(int64_t roots, Array ids, Array parents, Array lengths, Array values):
    """`parents` are numbers. The roots that have no row come first. The last two may be None."""
    cdef Array added = new_array(roots + ids.count, sizeof(NewNode))
    cdef int64_t row
    cdef NewNode* entry
    for row in range(added.count):
        new_node_at(added, row)[0] = NewNode(<int32_t>row, NO_NODE, 1 if lengths is None else 0, 0)
    for row in range(ids.count):
        entry = new_node_at(added, roots + row)
        if parents.items[row] != entry.node:
            entry.parent = <int32_t>parents.items[row]
        if values is not None and not isnan((<double*>values.items)[row]):
            entry.value = (<double*>values.items)[row]
        if lengths is not None and not isnan((<double*>lengths.items)[row]):
            entry.length = (<double*>lengths.items)[row]
        elif lengths is not None and entry.parent != NO_NODE:
            raise ValueError(f"lengths[{row}] is missing, but the id {object_at(ids, row)!r} is not a root")
        checkpoint(row)
    return added


cdef int load_rows(
    Tour* tour, int64_t roots, Array ids, Array parents, Array lengths, Array values
) except -1:
    cdef int64_t row = load_tour(tour, new_nodes_for(roots, ids, parents, lengths, values)) - roots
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
