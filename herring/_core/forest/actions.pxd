# What Forest's calls do under the lock, once their ids have been found.

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XINCREF
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport refuse_bound
from herring._core.base.arrays cimport Array, Item, append_integer, new_integers, new_item
from herring._core.base.key_table cimport ABSENT, KeyTable, Lookup, admit_sought, gather_keys
from herring._core.base.wide cimport Wide
from herring._core.forest.brackets cimport LENGTH, VALUE, Profile
from herring._core.forest.changes cimport (
    close_node_gaps,
    insert_leaf,
    list_ancestors,
    set_amount,
    turn_path,
    unbracket,
)
from herring._core.forest.outlines cimport line_at, list_lines
from herring._core.forest.running cimport Running, plus, settled
from herring._core.forest.stills cimport Still, count_queries, drop_still, still_distance, still_lca
from herring._core.forest.tour cimport (
    CLOSING,
    NO_NODE,
    OPENING,
    Tour,
    amount_of,
    ancestor_at,
    depth_at,
    lca_at,
    measure_between,
    node_at_position,
    position_of,
    position_of_index,
    profile_of,
)
from herring._core.sequence.tracked cimport length_of, move_range, remove_range


cdef struct Woods:
    Tour tour
    Still still


cdef struct Call:
    # The ids, of which those with a NULL key were left out. Their numbers are then ABSENT.
    Lookup ids[3]
    # Whether the first must be new.
    bint admits
    # Arguments, and then results. An amount that is missing is NaN.
    int64_t integer
    # What the integer was converted from, borrowed, where a message may need it.
    PyObject* given
    double amounts[2]
    bint has_floats[2]
    Wide total
    # A node in the result, with a reference for the caller; or NULL.
    PyObject* found
    # Borrowed Arrays for longer results, or NULL.
    PyObject* keys
    PyObject* lines


# False is the result None.
ctypedef bint (*Action)(Woods* woods, KeyTable table, Call* call) except -1


cdef inline int64_t node_of(Call* call, int which) noexcept:
    return call.ids[which].number


cdef inline object id_of(Call* call, int which):
    return <object>call.ids[which].key


cdef inline int32_t opening(Woods* woods, Call* call, int which) noexcept:
    return position_of(&woods.tour, node_of(call, which), OPENING)


cdef inline int32_t closing(Woods* woods, Call* call, int which) noexcept:
    return position_of(&woods.tour, node_of(call, which), CLOSING)


cdef inline bint give_node(KeyTable table, Call* call, int64_t node) noexcept:
    if node != NO_NODE:
        call.found = table.entries[node].key
        Py_XINCREF(call.found)
    return node != NO_NODE


cdef inline bint give_amount(Woods* woods, Call* call, int column, Wide total) noexcept:
    call.total = total
    call.has_floats[0] = woods.tour.has_float_lengths if column == LENGTH else woods.tour.has_float_values
    return True


cdef inline bint ask_ancestor(Woods* woods, KeyTable table, Call* call) except -1:
    cdef int32_t position = ancestor_at(&woods.tour, opening(woods, call, 0), call.integer)
    return give_node(table, call, node_at_position(&woods.tour, position))


cdef inline bint ask_root(Woods* woods, KeyTable table, Call* call) except -1:
    call.integer = depth_at(&woods.tour, opening(woods, call, 0))
    return ask_ancestor(woods, table, call)


cdef inline bint ask_depth(Woods* woods, KeyTable _table, Call* call) except -1:
    call.integer = depth_at(&woods.tour, opening(woods, call, 0))
    return True


cdef inline bint ask_index(Woods* woods, KeyTable _table, Call* call) except -1:
    call.integer = profile_of(&woods.tour, 0, opening(woods, call, 0)).opened
    return True


cdef inline bint ask_node_at(Woods* woods, KeyTable table, Call* call) except -1:
    if not -table.live <= call.integer < table.live:
        refuse_bound("index", call.integer, <object>call.given, -table.live, table.live - 1)
    cdef int64_t index = call.integer + table.live if call.integer < 0 else call.integer
    return give_node(table, call, node_at_position(&woods.tour, position_of_index(&woods.tour, index)))


cdef inline bint ask_size(Woods* woods, KeyTable _table, Call* call) except -1:
    call.integer = (closing(woods, call, 0) - opening(woods, call, 0) + 1) // 2
    return True


cdef inline bint ask_sum(Woods* woods, KeyTable _table, Call* call) except -1:
    cdef Profile subtree = profile_of(&woods.tour, opening(woods, call, 0), closing(woods, call, 0))
    return give_amount(woods, call, VALUE, subtree.value)


cdef inline bint ask_amount(Woods* woods, KeyTable _table, Call* call) except -1:
    """`integer` is the column."""
    cdef double amount = amount_of(&woods.tour, node_of(call, 0), call.integer)
    return give_amount(woods, call, call.integer, Wide(amount, 0))


cdef inline bint ask_is_ancestor(Woods* woods, KeyTable _table, Call* call) except -1:
    return opening(woods, call, 0) <= opening(woods, call, 1) < closing(woods, call, 0)


cdef inline int64_t common_ancestor(Woods* woods, int64_t u, int64_t v) noexcept:
    cdef Tour* tour = &woods.tour
    if woods.still.spots != NULL:
        return still_lca(&woods.still, u, v)
    return node_at_position(tour, lca_at(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING)))


cdef inline bint measure_path(Woods* woods, int64_t u, int64_t v, Running* distance) noexcept:
    cdef Tour* tour = &woods.tour
    if woods.still.spots != NULL:
        return still_distance(&woods.still, u, v, distance)
    return measure_between(tour, position_of(tour, u, OPENING), position_of(tour, v, OPENING), distance)


cdef inline bint ask_lca(Woods* woods, KeyTable table, Call* call) except -1:
    count_queries(&woods.still, &woods.tour, table.count, 1)
    return give_node(table, call, common_ancestor(woods, node_of(call, 0), node_of(call, 1)))


cdef inline bint ask_distance(Woods* woods, KeyTable table, Call* call) except -1:
    cdef Running distance
    count_queries(&woods.still, &woods.tour, table.count, 1)
    is_joined = measure_path(woods, node_of(call, 0), node_of(call, 1), &distance)
    return is_joined and give_amount(woods, call, LENGTH, settled(distance))


cdef inline bint ask_path_sum(Woods* woods, KeyTable _table, Call* call) except -1:
    cdef int32_t u = opening(woods, call, 0), v = opening(woods, call, 1), top = lca_at(&woods.tour, u, v)
    if top < 0:
        return False
    cdef Running up = profile_of(&woods.tour, top, u + 1).path_value
    cdef Running down = profile_of(&woods.tour, top + 1, v + 1).path_value
    return give_amount(woods, call, VALUE, settled(plus(up, down)))


cdef inline bint ask_path(Woods* woods, KeyTable table, Call* call) except -1:
    cdef int32_t u = opening(woods, call, 0), v = opening(woods, call, 1), top = lca_at(&woods.tour, u, v)
    cdef Array up = new_integers(0), down = new_integers(0)
    cdef int64_t index
    if top < 0:
        return False
    list_ancestors(&woods.tour, u, top, up)
    list_ancestors(&woods.tour, v, top, down)
    append_integer(up, node_at_position(&woods.tour, top))
    for index in range(down.count - 1, -1, -1):
        append_integer(up, down.items[index])
    gather_keys(table, up, <Array>call.keys)
    return True


cdef inline Array nodes_in(Array lines):
    cdef Array nodes = new_integers(lines.count)
    cdef int64_t index
    for index in range(lines.count):
        nodes.items[index] = line_at(lines, index).node
    return nodes


cdef inline bint ask_outline(Woods* woods, KeyTable table, Call* call) except -1:
    """Of a subtree, or of all if the id is left out. `integer` is how many levels."""
    cdef bint is_whole = node_of(call, 0) == ABSENT
    cdef int32_t start = 0 if is_whole else opening(woods, call, 0)
    cdef int32_t stop = length_of(&woods.tour.brackets) if is_whole else closing(woods, call, 0) + 1
    list_lines(&woods.tour, start, stop, call.integer, <Array>call.lines)
    gather_keys(table, nodes_in(<Array>call.lines), <Array>call.keys)
    call.has_floats[0], call.has_floats[1] = woods.tour.has_float_lengths, woods.tour.has_float_values
    return True


cdef inline int32_t destination(Woods* woods, Call* call) except -1:
    """Where a child of the second id goes: last, or ahead of the third."""
    cdef int32_t position
    if node_of(call, 2) == ABSENT:
        return length_of(&woods.tour.brackets) if node_of(call, 1) == ABSENT else closing(woods, call, 1)
    position = opening(woods, call, 2)
    if node_at_position(&woods.tour, ancestor_at(&woods.tour, position, 1)) != node_of(call, 1):
        place = "a root" if node_of(call, 1) == ABSENT else f"a child of {id_of(call, 1)!r}"
        raise ValueError(f"before is {id_of(call, 2)!r}, which is not {place}")
    return position


cdef inline double length_given(Call* call, bint is_root) except? -1:
    if isnan(call.amounts[0]) and not is_root:
        raise ValueError(f"the length of {id_of(call, 0)!r} is missing, which only a root's may be")
    return 0 if isnan(call.amounts[0]) else call.amounts[0]


cdef inline bint do_add(Woods* woods, KeyTable table, Call* call) except -1:
    cdef int32_t position = destination(woods, call)
    cdef double length = length_given(call, node_of(call, 1) == ABSENT)
    table.reserve(1)
    insert_leaf(&woods.tour, position, table.count, length, call.amounts[1])
    admit_sought(table, &call.ids[0])
    woods.tour.has_float_lengths |= call.has_floats[0]
    woods.tour.has_float_values |= call.has_floats[1]
    drop_still(&woods.still)
    return True


cdef inline bint do_move(Woods* woods, KeyTable _table, Call* call) except -1:
    cdef int32_t start = opening(woods, call, 0), stop = closing(woods, call, 0) + 1
    cdef int32_t position = destination(woods, call)
    if start < position < stop:
        raise ValueError(f"{id_of(call, 0)!r} cannot move under {id_of(call, 1)!r}, in its own subtree")
    move_range(&woods.tour.brackets, start, stop, position)
    drop_still(&woods.still)
    return True


cdef inline bint do_set_length(Woods* woods, KeyTable _table, Call* call) except -1:
    cdef bint is_root = isnan(call.amounts[0]) and depth_at(&woods.tour, opening(woods, call, 0)) == 0
    set_amount(&woods.tour, node_of(call, 0), LENGTH, length_given(call, is_root))
    woods.tour.has_float_lengths |= call.has_floats[0]
    drop_still(&woods.still)
    return True


cdef inline bint do_set_value(Woods* woods, KeyTable _table, Call* call) except -1:
    set_amount(&woods.tour, node_of(call, 0), VALUE, call.amounts[1])
    woods.tour.has_float_values |= call.has_floats[1]
    return True


cdef inline bint do_reroot(Woods* woods, KeyTable _table, Call* call) except -1:
    if depth_at(&woods.tour, opening(woods, call, 0)):
        turn_path(&woods.tour, node_of(call, 0))
        drop_still(&woods.still)
    return True


cdef inline bint do_remove(Woods* woods, KeyTable table, Call* call) except -1:
    unbracket(&woods.tour, node_of(call, 0))
    call.found = table.remove(node_of(call, 0))
    drop_still(&woods.still)
    close_node_gaps(&woods.tour, table)
    return True


cdef inline bint do_prune(Woods* woods, KeyTable table, Call* call) except -1:
    """`keys` takes over the table's references."""
    cdef int32_t start = opening(woods, call, 0), stop = closing(woods, call, 0) + 1
    cdef int64_t index
    list_lines(&woods.tour, start, stop, INT64_MAX, <Array>call.lines)
    (<Array>call.keys).reserve((stop - start) // 2)
    remove_range(&woods.tour.brackets, start, stop)
    for index in range((stop - start) // 2):
        (<Item*>new_item(<Array>call.keys)).reference = table.remove(line_at(<Array>call.lines, index).node)
    drop_still(&woods.still)
    close_node_gaps(&woods.tour, table)
    return True
