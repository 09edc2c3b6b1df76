"""A forest's reports: facts folded up or down it, and each row's ancestors by depth."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arguments cimport as_count, lazy_import
from herring._core.base.arrays cimport Array, array_list, new_array, new_integers
from herring._core.base.double_double cimport DoubleDouble
from herring._core.base.gil cimport checkpoint, checkpoint_after
from herring._core.base.portable cimport prefetch
from herring._core.columns.column cimport (
    OPTIONAL,
    PAIRED,
    SKIPPABLE,
    Column,
    align,
    id_array,
    is_column,
    numpy_array,
    open_column,
)
from herring._core.columns.ids cimport missing_id
from herring._core.columns.numbers cimport read_facts
from herring._core.forest.batch_queries cimport (
    ancestors_by_place,
    ancestors_by_row,
    copy_of,
    is_large,
    turn_to_depths,
    turn_to_positions,
)
from herring._core.forest.batches cimport read_rows
from herring._core.forest.flat cimport FlatForest, depths_in, entries, look_up_rows, place_ahead, widened
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.totals cimport GREATEST, LEAST, PRODUCT, SUM, Folding, every_place, fold_facts
from herring._core.forest.tour cimport NO_NODE, OPENING
from herring._core.forest.virtual_tree cimport ALONE, WITH_ANCESTORS, WITH_DESCENDANTS, part_for
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys
from herring._core.keys.keyed cimport lock, stored_keys, unlock
from herring._core.keys.lookups cimport REFUSE, SKIP

cdef enum:
    MOST_LEVELS = 1000

cdef tuple ROLLUP_HOWS = ("sum", "min", "max", "count")
cdef tuple INHERIT_HOWS = ("nearest", "sum", "product", "min", "max")


@cython.final
@cython.internal
cdef class Report:
    cdef FlatForest flat
    # The facts' places, and those of the rows that are wanted.
    cdef Array places
    cdef Array wanted
    # None if every place that has a value is wanted.
    cdef KeyBatch keys
    # By place; or for `keys`, by row if all are known, and else None.
    cdef Array ids


cdef int check_how(object how, tuple choices) except -1:
    if not isinstance(how, str) or how not in choices:
        raise ValueError(f"how is {how!r}, but must be {str(choices[:-1])[1:-1]} or {choices[-1]!r}")
    return 0


cdef tuple open_facts(object ids, object values, bint missing_ok):
    cdef Column nodes = open_column(ids, "ids", SKIPPABLE if missing_ok else PAIRED)
    cdef Column column = open_column(values, "values", OPTIONAL)
    align(nodes, column, None)
    return nodes, column


cdef bint are_known(Array numbers) noexcept:
    cdef int64_t number
    for number in numbers.items[:numbers.count]:
        if number < 0:
            return False
    return True


cdef void pass_over(Array nodes, const char* are_present) noexcept:
    cdef int64_t row
    for row in range(nodes.count):
        nodes.items[row] = nodes.items[row] if are_present[row] else NO_NODE


cdef bytes present_facts(Array facts):
    cdef bytearray are_present = bytearray(facts.count)
    cdef char* flags = are_present
    cdef int64_t row
    for row in range(facts.count):
        flags[row] = not isnan((<DoubleDouble*>facts.items)[row].low)
    return bytes(are_present)


cdef Report locate(
    ForestQueries forest, Column nodes, bytes are_present, object keys, bint is_downward, bint missing_ok
):
    cdef Report report = Report.__new__(Report)
    cdef KeyBatch facts = read_keys(nodes, None, stored_keys(forest))
    report.keys = None if keys is None else read_rows(forest, keys, "keys", missing_ok)
    lock(forest)
    try:
        find_keys(forest.table, facts, SKIP if missing_ok else REFUSE)
        pass_over(facts.firsts, are_present)
        if keys is None:
            extent = WITH_DESCENDANTS if is_downward else WITH_ANCESTORS
            report.flat = part_for(forest, (facts.firsts,), extent)
            report.ids = forest.table.keys_of(widened(report.flat.nodes))
        else:
            find_keys(forest.table, report.keys, SKIP if missing_ok else REFUSE)
            report.ids = forest.table.keys_of(report.keys.firsts) if are_known(report.keys.firsts) else None
            report.flat = part_for(forest, (facts.firsts, report.keys.firsts), ALONE)
    finally:
        unlock(forest)
    report.places = facts.firsts
    report.wanted = every_place(report.flat) if keys is None else report.keys.firsts
    return report


cdef object id_column(Report report):
    if report.keys is None and report.wanted.count < report.ids.count:
        return id_array(report.ids).take(numpy_array(report.wanted, "int64"))
    if report.ids is not None:
        return id_array(report.ids)
    cdef Array given = report.keys.us
    if not given.holds_references and given.distinct is None:
        return id_array(given)
    cdef list cells = []
    for key in array_list(given):
        cells.append(None if key is missing_id else key)
    if set(map(type, cells)) == {int}:
        return lazy_import("columns.results").typed(cells)
    import numpy

    return numpy.fromiter(cells, object, len(cells))


def folded(ForestQueries forest not None, ids, values, how, keys, fill, bint missing_ok, bint is_downward):
    """`rollup`, or `inherit` of numbers."""
    check_how(how, INHERIT_HOWS if is_downward else ROLLUP_HOWS)
    cdef Column nodes, column
    nodes, column = open_facts(ids, values, missing_ok)
    if how == "nearest":
        return nearest(forest, nodes, column, keys, fill, missing_ok)
    cdef Folding folding = Folding(SUM, is_downward, False)
    if how in ("product", "min", "max"):
        folding.fold = PRODUCT if how == "product" else LEAST if how == "min" else GREATEST
    cdef Array facts = read_facts(column, how == "count", &folding.has_floats)
    cdef Report report = locate(forest, nodes, present_facts(facts), keys, is_downward, missing_ok)
    totals = fold_facts(report.flat, report.places, facts, folding, report.wanted, keys is None)
    if how in ("min", "max") and lazy_import("columns.results").are_booleans(column.source, fill):
        totals = totals.astype("bool")
    if not are_known(report.wanted):
        fill = {"sum": 0, "count": 0, "product": 1}.get(how) if fill is None else fill
        totals = lazy_import("columns.results").filled(totals, numpy_array(report.wanted, "int64") < 0, fill)
    return {"id": id_column(report), "value": totals}


cdef dict nearest(
    ForestQueries forest, Column nodes, Column column, object keys, object fill, bint missing_ok
):
    results = lazy_import("columns.results")
    values, are_present = results.any_values(column.source)
    if len(are_present) != column.length:
        column.refuse_length()
    cdef bytes flags = are_present.tobytes()
    cdef Report report = locate(forest, nodes, flags, keys, True, missing_ok)
    cdef Array by_place = nearest_rows(report.flat, report.places, flags)
    cdef Array wanted = report.wanted, rows = new_integers(wanted.count)
    cdef int64_t row, count = 0
    for row in range(wanted.count):
        prefetch(by_place.items + place_ahead(wanted, row))
        rows.items[count] = NO_NODE if wanted.items[row] < 0 else by_place.items[wanted.items[row]]
        wanted.items[count] = wanted.items[row]
        count += (rows.items[count] >= 0) | (keys is not None)
        checkpoint(row)
    rows.count = wanted.count = count
    chosen = numpy_array(rows, "int64")
    return {"id": id_column(report), "value": results.with_fill(values, chosen, fill).take(chosen)}


cdef Array nearest_rows(FlatForest flat, Array places, const char* are_present):
    """For each place: which of the values that are present it takes, or -1."""
    cdef Array found = new_integers(flat.nodes.count)
    cdef int64_t row, place, count = 0
    memset(found.items, 0xFF, found.count * sizeof(int64_t))
    for row in range(places.count):
        prefetch(found.items + place_ahead(places, row))
        if places.items[row] >= 0:
            found.items[places.items[row]] = count
        count += are_present[row]
        checkpoint(row)
    for place in range(found.count):
        parent = entries(flat.parents)[place]
        above = found.items[place if parent == NO_NODE else parent]
        found.items[place] = above if found.items[place] < 0 else found.items[place]
        checkpoint(place)
    return found


# Ancestors by depth

cdef list ancestors(ForestQueries forest, Array nodes, object depths):
    """Needs the lock. For each depth, some ids and each row's place among them. None is every node."""
    cdef bint by_place = nodes is None or is_large(forest, nodes.count)
    cdef Array tops, found
    cdef list levels = []
    if not by_place:
        turn_to_positions(forest, nodes, OPENING)
    elif nodes is not None:
        look_up_rows(nodes, whole_flat(forest).places)
    for depth in depths:
        tops = new_integers(0)
        if by_place:
            found = ancestors_by_place(whole_flat(forest), depth, tops)
        else:
            found = ancestors_by_row(forest, nodes, depth, tops)
        if by_place and nodes is not None:
            found = entries_at(nodes, found)
        levels.append((forest.table.keys_of(tops), found))
    return levels


cdef Array entries_at(Array places, Array by_place):
    cdef Array found = new_array(places.count, sizeof(int32_t))
    cdef int64_t row
    source, target = entries(by_place), entries(found)
    for row in range(places.count):
        prefetch(source + place_ahead(places, row))
        target[row] = NO_NODE if places.items[row] < 0 else source[places.items[row]]
    checkpoint_after(0, places.count)
    return found


cdef object level_column(Array ids, Array found, object fill):
    """Numbers are taken here, since NumPy would first widen `found`."""
    rows = numpy_array(found, "int32")
    table = lazy_import("columns.results").with_fill(id_array(ids), rows, fill)
    if table.dtype.hasobject:
        return table.take(rows)
    cdef bytes packed = table.tobytes()
    cdef Array column = new_integers(found.count)
    cdef int64_t row, last = len(table) - 1
    source, target, places = <int64_t*><char*>packed, column.items, entries(found)
    for row in range(found.count):
        target[row] = source[min(<int64_t><uint32_t>places[row], last)]
    checkpoint_after(0, found.count)
    return numpy_array(column, table.dtype.name)


def ancestor_column(ForestQueries forest not None, vs, depth, fill, bint missing_ok):
    if is_column(depth):
        raise TypeError("depth must be one integer, for all the rows")
    depth = as_count(depth, "depth")
    cdef KeyBatch batch = read_rows(forest, vs, "vs", missing_ok)
    lock(forest)
    try:
        find_keys(forest.table, batch, SKIP if missing_ok else REFUSE)
        [(ids, found)] = ancestors(forest, batch.firsts, [depth])
    finally:
        unlock(forest)
    return level_column(ids, found, fill)


cdef int64_t deepest(ForestQueries forest, Array nodes) except -1:
    cdef Array depths = widened(depths_in(whole_flat(forest))) if nodes is None else copy_of(nodes)
    cdef int64_t depth, most = 0
    if nodes is not None:
        turn_to_depths(forest, depths)
    for depth in depths.items[:depths.count]:
        most = max(most, depth)
    return most


def level_table(ForestQueries forest not None, vs, max_depth, fill, bint missing_ok):
    cdef int64_t last = INT64_MAX if max_depth is None else as_count(max_depth, "max_depth")
    cdef KeyBatch batch = None if vs is None else read_rows(forest, vs, "vs", missing_ok)
    cdef dict table = {}
    lock(forest)
    try:
        if batch is not None:
            find_keys(forest.table, batch, SKIP if missing_ok else REFUSE)
        last = min(last, deepest(forest, None if batch is None else batch.firsts))
        if last >= MOST_LEVELS:
            raise ValueError(f"that would be {last + 1} columns: give a max_depth under {<int>MOST_LEVELS}")
        levels = ancestors(forest, None if batch is None else batch.firsts, range(last + 1))
    finally:
        unlock(forest)
    while levels:
        ids, found = levels.pop(0)
        table[f"level_{len(table)}"] = level_column(ids, found, fill)
    return table
