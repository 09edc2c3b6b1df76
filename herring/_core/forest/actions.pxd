# What Forest's single calls do under the lock, once their ids have been found.

from cpython.object cimport PyObject
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base cimport arrays
from herring._core.base.arguments cimport Watch, element_index, watching
from herring._core.base.arrays cimport Array, Item, append_integer, new_integers, new_item, new_references
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.columns.ids cimport missing_id
from herring._core.forest cimport lca_cache
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport LENGTH, VALUE, BracketSummary
from herring._core.forest.edits cimport insert_leaf, list_ancestors, set_amount, turn_path, unbracket
from herring._core.forest.path_sums cimport PathSum, plus, path_total
from herring._core.forest.lca_cache cimport LcaCache, drop_cache
from herring._core.forest.tour cimport CLOSING, OPENING, Tour, lca_at, node_at_position, position_of
from herring._core.keys.lookups cimport Found, admit, id_of, make_room, number_of
from herring._core.keys.table cimport ABSENT, KeyTable, key_at
from herring._core.sequence.tracked cimport length_of, move_range, remove_range


cdef struct Woods:
    Tour tour
    LcaCache cache


cdef struct Call:
    object (*action)(Woods* woods, KeyTable table, Call* call)
    Found* found
    int64_t integer
    # What the integer was converted from, borrowed, where a message may need it.
    PyObject* given
    # A length and a value. One that is missing is NaN.
    double amounts[2]
    bint has_floats[2]
    # A borrowed Array for a longer result, or NULL.
    PyObject* rows
    # Whether a signal handler has spoiled a try.
    bint was_spoiled


ctypedef object (*Action)(Woods* woods, KeyTable table, Call* call)


cdef inline int64_t node_of(Call* call, int which) noexcept:
    """ABSENT for an id that was left out."""
    return number_of(call.found, which)


cdef inline int32_t opening(Woods* woods, Call* call, int which) noexcept:
    return position_of(&woods.tour, node_of(call, which), OPENING)


cdef inline int32_t closing(Woods* woods, Call* call, int which) noexcept:
    return position_of(&woods.tour, node_of(call, which), CLOSING)


cdef inline Watch watch_for(Woods* woods, Call* call) noexcept:
    return watching(&woods.cache.version, not call.was_spoiled)


cdef inline object try_again(Call* call):
    call.was_spoiled = True
    return missing_id


cdef inline bint count_queries(Woods* woods, KeyTable table, Call* call, int64_t queries) except -1:
    """Comes before the queries, and builds the LCA index if they pay for it. False to try again."""
    if not lca_cache.is_cache_due(&woods.cache, table.count, queries):
        return True
    return lca_cache.build_cache(&woods.cache, &woods.tour, table.count, watch_for(woods, call))


cdef inline object give_node(KeyTable table, int64_t node):
    return None if node == tours.NO_NODE else key_at(table, node)


cdef inline Array give_nodes(KeyTable table, Array nodes):
    cdef Array keys = new_integers(0)
    table.gather(nodes, keys)
    return keys


cdef inline object give_amount(Woods* woods, int column, DoubleDouble total):
    cdef Tour* tour = &woods.tour
    return amount_object(total, tour.has_float_lengths if column == LENGTH else tour.has_float_values)


cdef inline object ask_ancestor(Woods* woods, KeyTable table, Call* call):
    cdef int32_t position = tours.ancestor_at(&woods.tour, opening(woods, call, 0), call.integer)
    return give_node(table, node_at_position(&woods.tour, position))


cdef inline object ask_ancestor_at(Woods* woods, KeyTable table, Call* call):
    cdef int32_t position = tours.ancestor_at_depth(&woods.tour, opening(woods, call, 0), call.integer)
    return give_node(table, node_at_position(&woods.tour, position))


cdef inline object ask_depth(Woods* woods, KeyTable _table, Call* call):
    return tours.depth_at(&woods.tour, opening(woods, call, 0))


cdef inline object ask_index(Woods* woods, KeyTable _table, Call* call):
    return tours.summary_of(&woods.tour, 0, opening(woods, call, 0)).opened


cdef inline object ask_node_at(Woods* woods, KeyTable table, Call* call):
    cdef int32_t index = element_index(call.integer, <object>call.given, <int32_t>table.live)
    return give_node(table, node_at_position(&woods.tour, tours.position_of_index(&woods.tour, index)))


cdef inline object ask_size(Woods* woods, KeyTable _table, Call* call):
    return (closing(woods, call, 0) - opening(woods, call, 0) + 1) // 2


cdef inline object ask_sum(Woods* woods, KeyTable _table, Call* call):
    cdef BracketSummary subtree = tours.summary_of(&woods.tour, opening(woods, call, 0), closing(woods, call, 0))
    return give_amount(woods, VALUE, subtree.value)


cdef inline object ask_amount(Woods* woods, KeyTable _table, Call* call):
    """`integer` is the column."""
    cdef double amount = tours.amount_of(&woods.tour, node_of(call, 0), call.integer)
    return give_amount(woods, call.integer, DoubleDouble(amount, 0))


cdef inline object ask_is_ancestor(Woods* woods, KeyTable _table, Call* call):
    return opening(woods, call, 0) <= opening(woods, call, 1) < closing(woods, call, 0)


cdef inline int64_t common_ancestor(Woods* woods, int64_t u, int64_t v) noexcept:
    cdef Tour* tour = &woods.tour
    if woods.cache.preorder != NULL:
        return lca_cache.cached_lca(&woods.cache, u, v)
    return node_at_position(tour, lca_at(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING)))


cdef inline bint measure_path(Woods* woods, int64_t u, int64_t v, PathSum* distance) noexcept:
    cdef Tour* tour = &woods.tour
    if woods.cache.preorder != NULL:
        return lca_cache.cached_distance(&woods.cache, u, v, distance)
    return tours.measure_between(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING), distance)


cdef inline object ask_lca(Woods* woods, KeyTable table, Call* call):
    if not count_queries(woods, table, call, 1):
        return try_again(call)
    return give_node(table, common_ancestor(woods, node_of(call, 0), node_of(call, 1)))


cdef inline object ask_distance(Woods* woods, KeyTable table, Call* call):
    cdef PathSum distance
    if not count_queries(woods, table, call, 1):
        return try_again(call)
    is_joined = measure_path(woods, node_of(call, 0), node_of(call, 1), &distance)
    return give_amount(woods, LENGTH, path_total(distance)) if is_joined else None


cdef inline object ask_path_sum(Woods* woods, KeyTable _table, Call* call):
    cdef int32_t u = opening(woods, call, 0), v = opening(woods, call, 1), top = lca_at(&woods.tour, u, v)
    if top < 0:
        return None
    cdef PathSum up = tours.summary_of(&woods.tour, top, u + 1).path_value
    cdef PathSum down = tours.summary_of(&woods.tour, top + 1, v + 1).path_value
    return give_amount(woods, VALUE, path_total(plus(up, down)))


cdef inline object ask_path(Woods* woods, KeyTable table, Call* call):
    cdef int32_t u = opening(woods, call, 0), v = opening(woods, call, 1), top = lca_at(&woods.tour, u, v)
    cdef Array up = new_integers(0), down = new_integers(0)
    cdef int64_t index
    if top < 0:
        return None
    list_ancestors(&woods.tour, u, top, up)
    list_ancestors(&woods.tour, v, top, down)
    append_integer(up, node_at_position(&woods.tour, top))
    for index in range(down.count - 1, -1, -1):
        append_integer(up, down.items[index])
    return give_nodes(table, up)


cdef inline Array nodes_in(Array flat):
    cdef Array nodes = new_integers(flat.count)
    cdef int64_t index
    for index in range(flat.count):
        nodes.items[index] = tours.flat_at(flat, index).node
    return nodes


cdef inline object ask_outline(Woods* woods, KeyTable table, Call* call):
    """Of a subtree, or of all if the id is left out. `integer` is how many levels."""
    cdef bint is_whole = node_of(call, 0) == ABSENT
    cdef int32_t start = 0 if is_whole else opening(woods, call, 0)
    cdef int32_t stop = length_of(&woods.tour.brackets) if is_whole else closing(woods, call, 0) + 1
    if not tours.flatten(&woods.tour, start, stop, call.integer, <Array>call.rows, watch_for(woods, call)):
        return try_again(call)
    call.has_floats[0], call.has_floats[1] = woods.tour.has_float_lengths, woods.tour.has_float_values
    return give_nodes(table, nodes_in(<Array>call.rows))


cdef inline int32_t destination(Woods* woods, Call* call) except -1:
    """Where a child of the second id goes: last, or ahead of the third."""
    cdef int32_t position
    if node_of(call, 2) == ABSENT:
        return length_of(&woods.tour.brackets) if node_of(call, 1) == ABSENT else closing(woods, call, 1)
    position = opening(woods, call, 2)
    if node_at_position(&woods.tour, tours.ancestor_at(&woods.tour, position, 1)) != node_of(call, 1):
        place = "a root" if node_of(call, 1) == ABSENT else f"a child of {id_of(call.found, 1)!r}"
        raise ValueError(f"before is {id_of(call.found, 2)!r}, which is not {place}")
    return position


cdef inline double length_given(Call* call, bint is_root) except? -1:
    if isnan(call.amounts[0]) and not is_root:
        raise ValueError(f"the length of {id_of(call.found, 0)!r} is missing, which only a root's may be")
    return 0 if isnan(call.amounts[0]) else call.amounts[0]


cdef inline object do_add(Woods* woods, KeyTable table, Call* call):
    if node_of(call, 0) != ABSENT:
        raise ValueError(f"{id_of(call.found, 0)!r} is in the forest already")
    cdef int32_t position = destination(woods, call)
    cdef double length = length_given(call, node_of(call, 1) == ABSENT)
    make_room(table, call.found)
    insert_leaf(&woods.tour, position, table.count, length, call.amounts[1])
    admit(table, call.found)
    woods.tour.has_float_lengths |= call.has_floats[0]
    woods.tour.has_float_values |= call.has_floats[1]
    drop_cache(&woods.cache)


cdef inline object do_move(Woods* woods, KeyTable _table, Call* call):
    cdef int32_t start = opening(woods, call, 0), stop = closing(woods, call, 0) + 1
    cdef int32_t position = destination(woods, call)
    if start < position < stop:
        node, parent = id_of(call.found, 0), id_of(call.found, 1)
        raise ValueError(f"{node!r} cannot move under {parent!r}, in its own subtree")
    move_range(&woods.tour.brackets, start, stop, position)
    drop_cache(&woods.cache)


cdef inline object do_set_length(Woods* woods, KeyTable _table, Call* call):
    cdef bint is_root = isnan(call.amounts[0]) and tours.depth_at(&woods.tour, opening(woods, call, 0)) == 0
    set_amount(&woods.tour, node_of(call, 0), LENGTH, length_given(call, is_root))
    woods.tour.has_float_lengths |= call.has_floats[0]
    drop_cache(&woods.cache)


cdef inline object do_set_value(Woods* woods, KeyTable _table, Call* call):
    set_amount(&woods.tour, node_of(call, 0), VALUE, call.amounts[1])
    woods.tour.has_float_values |= call.has_floats[1]
    woods.cache.version += 1


cdef inline object do_reroot(Woods* woods, KeyTable _table, Call* call):
    if tours.depth_at(&woods.tour, opening(woods, call, 0)):
        turn_path(&woods.tour, node_of(call, 0))
        drop_cache(&woods.cache)


cdef inline object do_remove(Woods* woods, KeyTable table, Call* call):
    """Returns the table's reference, to be released after the lock."""
    cdef Array removed = new_references()
    unbracket(&woods.tour, node_of(call, 0))
    (<Item*>new_item(removed)).reference = table.remove(node_of(call, 0))
    drop_cache(&woods.cache)
    return removed


cdef inline object do_prune(Woods* woods, KeyTable table, Call* call):
    cdef Array removed = new_references(), flat = arrays.new_array(0, sizeof(tours.FlatNode))
    cdef int32_t start = opening(woods, call, 0), stop = closing(woods, call, 0) + 1
    cdef int64_t index
    if not tours.flatten(&woods.tour, start, stop, INT64_MAX, flat, watch_for(woods, call)):
        return try_again(call)
    removed.reserve(flat.count)
    remove_range(&woods.tour.brackets, start, stop)
    for index in range(flat.count):
        (<Item*>new_item(removed)).reference = table.remove(tours.flat_at(flat, index).node)
    drop_cache(&woods.cache)
    return removed
