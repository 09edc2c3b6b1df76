"""Forest's checked calls."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memset

from herring._core.base.amounts cimport amount_object
from herring._core.base.arguments cimport as_count, as_index, check_same_length
from herring._core.base.arrays cimport (
    Array,
    append_reference,
    array_list,
    new_array,
    new_integers,
    new_references,
    pack_integers,
    unpack_places,
)
from herring._core.base.columns cimport (
    OPTIONAL,
    REQUIRED,
    UNORDERED,
    as_id,
    id_array,
    is_usual_id,
    numpy_array,
    plain_id,
    read_ids,
    stored_ids,
)
from herring._core.base.key_batch cimport find_keys
from herring._core.base.key_table cimport (
    ABSENT,
    KeyTable,
    Keyed,
    Lookup,
    find_key,
    is_lookup_current,
    lookup_for,
    new_key_table,
    require_known,
    start_lookup,
)
from herring._core.base.memory cimport free_array
from herring._core.forest.actions cimport (
    Action,
    Call,
    Woods,
    ask_amount,
    ask_ancestor,
    ask_depth,
    ask_distance,
    ask_index,
    ask_is_ancestor,
    ask_lca,
    ask_node_at,
    ask_outline,
    ask_path,
    ask_path_sum,
    ask_root,
    ask_size,
    ask_sum,
    do_add,
    do_move,
    do_prune,
    do_remove,
    do_reroot,
    do_set_length,
    do_set_value,
    id_of,
)
from herring._core.forest.batches cimport answer_batch, lca_of_all
from herring._core.forest.brackets cimport LENGTH, VALUE, bracket_kind
from herring._core.forest.checks cimport check_woods
from herring._core.forest.exports cimport add_up, amount_array, line_columns, unpack_amounts
from herring._core.forest.loading cimport (
    admit_all,
    admit_rows,
    as_optional_amount,
    load_rows,
    parent_numbers,
    read_amounts,
)
from herring._core.forest.outlines cimport Line
from herring._core.forest.stills cimport drop_still, still_bytes
from herring._core.forest.tour cimport Home, Tour
from herring._core.sequence.edits cimport open_sequence
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.shared cimport register_kind
from herring._core.sequence.walks cimport count_bytes, free_tree

cdef Kind* BRACKETS = register_kind(bracket_kind())


@cython.final
@cython.internal
cdef class WoodsOwner:
    """Its lock guards the tour and the table of its ids."""

    cdef Woods woods

    def __cinit__(self):
        open_sequence(&self.woods.tour.brackets, BRACKETS)

    def __dealloc__(self):
        free_tree(self.woods.tour.brackets.root, False)
        free_array(self.woods.tour.homes)
        drop_still(&self.woods.still)


cdef inline Woods* woods_of(KeyTable table) noexcept:
    return &(<WoodsOwner>table.owner).woods


cdef inline Call new_call(int64_t integer) noexcept:
    cdef Call call
    memset(&call, 0, sizeof(Call))
    call.integer = integer
    return call


cdef inline object optional_id(object given):
    return given if given is None or is_usual_id(given) else plain_id(given)


cdef bint perform(
    Keyed forest, Action action, Call* call, object first, object second, object third
) except -1:
    """Finds the ids that are not None, takes the lock, and acts if what it found is still current."""
    cdef KeyTable table = forest.current()
    call.ids[0], call.ids[1], call.ids[2] = lookup_of(first), lookup_of(second), lookup_of(third)
    while True:
        find_ids(table, call)
        with cython.critical_section(table.owner):
            if are_ids_current(table, call):
                return action(woods_of(table), table, call)


cdef inline Lookup lookup_of(object key) except *:
    return lookup_for(NULL, 0, False) if key is None else start_lookup(key)


cdef inline int find_ids(KeyTable table, Call* call) except -1:
    cdef int which
    for which in range(3):
        if call.ids[which].key != NULL:
            find_key(table, &call.ids[which])
            if which or not call.admits:
                require_known(&call.ids[which])
            elif call.ids[which].number != ABSENT:
                raise ValueError(f"{id_of(call, which)!r} is in the forest already")
    return 0


cdef inline bint are_ids_current(KeyTable table, Call* call) noexcept:
    cdef int which
    for which in range(3):
        if call.ids[which].key != NULL and not is_lookup_current(table, &call.ids[which]):
            return False
    return True


cdef object node_result(Keyed forest, Action action, Call call, object first, object second):
    if not perform(forest, action, &call, first, second, None):
        return None
    node = <object>call.found
    Py_XDECREF(call.found)
    return node


cdef object integer_result(Keyed forest, Action action, object v):
    cdef Call call = new_call(0)
    perform(forest, action, &call, as_id(v, "v"), None, None)
    return call.integer


cdef object amount_result(Keyed forest, Action action, int column, object first, object second):
    cdef Call call = new_call(column)
    if not perform(forest, action, &call, first, second, None):
        return None
    return amount_object(call.amounts[0], call.has_floats[0])


cdef Array list_nodes(Keyed forest, Action action, Call* call, object first, object second, Array lines):
    """The ids that the action lists, or None."""
    cdef Array keys = new_references()
    call.keys, call.lines = <PyObject*>keys, <PyObject*>lines
    return keys if perform(forest, action, call, first, second, None) else None


cdef list ids_below(Keyed forest, object top, int64_t levels):
    """Of a subtree, its top included; or of the whole forest."""
    cdef Call call = new_call(levels)
    return array_list(list_nodes(forest, ask_outline, &call, top, None, new_array(0, sizeof(Line))))


cdef int give_length(Call* call, object length, str name) except -1:
    call.amounts[0] = as_optional_amount(length, name, -1, &call.has_floats[0])
    return 0


cdef int give_value(Call* call, object value, str name) except -1:
    cdef double amount = as_optional_amount(value, name, -1, &call.has_floats[1])
    call.amounts[1] = 0 if isnan(amount) else amount
    return 0


cdef Array answer_columns(Keyed forest, object us, object vs, bint are_nodes):
    table = forest.current()
    batch = find_keys(table, "us", read_ids(us, "us", REQUIRED), read_ids(vs, "vs", REQUIRED), False)
    cdef Array answers = new_references() if are_nodes else new_integers(batch.us.count)
    answers.reserve(batch.us.count)
    answer_batch(woods_of(table), batch, answers)
    return answers


@cython.no_gc_clear
cdef class ForestCore(Keyed):
    """ForestCore(ids=(), parents=(), *, lengths=None, values=None, roots=())\n--\n\n"""

    # Never read. With a field of its own, Python refuses a class that inherits from another Keyed too.
    cdef int64_t own_layout

    def __cinit__(self):
        self.key_table = new_key_table(WoodsOwner())

    def __init__(self, ids=(), parents=(), *, lengths=None, values=None, roots=()):
        cdef KeyTable table = new_key_table(WoodsOwner())
        cdef Tour* tour = &woods_of(table).tour
        cdef Array rows = read_ids(ids, "ids", REQUIRED), above = read_ids(parents, "parents", OPTIONAL)
        if lengths is not None:
            lengths = read_amounts(lengths, "lengths", rows, &tour.has_float_lengths)
        if values is not None:
            values = read_amounts(values, "values", rows, &tour.has_float_values)
        admit_all(table, "roots", read_ids(roots, "roots", UNORDERED))
        admit_rows(table, rows)
        load_rows(tour, table.count - rows.count, rows, parent_numbers(table, rows, above), lengths, values)
        self.replace(table)

    def __contains__(self, v):
        return self.has_key(optional_id(v))

    def __iter__(self):
        """The ids in preorder, as they are now."""
        return iter(ids_below(self, None, INT64_MAX))

    def __sizeof__(self):
        table = self.current()
        cdef Woods* woods = woods_of(table)
        with cython.critical_section(table.owner):
            used = count_bytes(woods.tour.brackets.root) + woods.tour.capacity * <int64_t>sizeof(Home)
            used += table.bytes_used() + still_bytes(&woods.still)
        return type(self).__basicsize__ + used

    def parent(self, v):
        """The node above `v`, or None for a root. O(log n)."""
        return node_result(self, ask_ancestor, new_call(1), as_id(v, "v"), None)

    def root(self, v):
        """The root of the tree that holds `v`. O(log n)."""
        return node_result(self, ask_root, new_call(0), as_id(v, "v"), None)

    def ancestor(self, v, k):
        """The node `k` steps above `v`, or None past the root. O(log n)."""
        return node_result(self, ask_ancestor, new_call(as_count(k, "k")), as_id(v, "v"), None)

    def children(self, v=None):
        """The nodes just below `v`, in order. The children of None are the roots. O(log n) each."""
        v = optional_id(v)
        return ids_below(self, None, 1) if v is None else ids_below(self, v, 2)[1:]

    def descendants(self, v):
        """The subtree of `v` in preorder, without `v`. O(log n), plus their number."""
        return ids_below(self, as_id(v, "v"), INT64_MAX)[1:]

    def depth(self, v):
        """The number of branches between `v` and its root. O(log n)."""
        return integer_result(self, ask_depth, v)

    def is_ancestor(self, u, v):
        """Whether `u` is `v` or lies above it. O(log n)."""
        cdef Call call = new_call(0)
        return perform(self, ask_is_ancestor, &call, as_id(u, "u"), as_id(v, "v"), None)

    def lca(self, v, *more):
        """The lowest common ancestor of all the nodes given, or None across trees. O(log n) for each."""
        if len(more) == 1:
            return node_result(self, ask_lca, new_call(0), as_id(v, "v"), as_id(more[0], "a node"))
        cdef Array nodes = new_references()
        for node in (v, *more):
            node = as_id(node, "a node" if nodes.count else "v")
            append_reference(nodes, <PyObject*>node)
        table = self.current()
        return lca_of_all(woods_of(table), find_keys(table, "the nodes", nodes, None, False))

    def lca_many(self, us, vs):
        """`lca` of each row, as an array of ids."""
        return id_array(answer_columns(self, us, vs, True))

    def path(self, u, v):
        """The nodes from `u` to `v`, both included, or None across trees. O(log n) each."""
        cdef Call call = new_call(0)
        nodes = list_nodes(self, ask_path, &call, as_id(u, "u"), as_id(v, "v"), None)
        return None if nodes is None else array_list(nodes)

    def distance(self, u, v):
        """The total length of the branches between two nodes, or None across trees. O(log n)."""
        return amount_result(self, ask_distance, LENGTH, as_id(u, "u"), as_id(v, "v"))

    def distance_many(self, us, vs):
        """`distance` of each row, as an array of floats with NaN across trees."""
        return numpy_array(answer_columns(self, us, vs, False), "float64")

    def path_sum(self, u, v):
        """The total value of the nodes from `u` to `v`, both included, or None across trees. O(log n)."""
        return amount_result(self, ask_path_sum, VALUE, as_id(u, "u"), as_id(v, "v"))

    def size(self, v):
        """The number of nodes in the subtree of `v`, itself included. O(log n)."""
        return integer_result(self, ask_size, v)

    def sum(self, v):
        """The total value of the subtree of `v`, itself included. O(log n)."""
        return amount_result(self, ask_sum, VALUE, as_id(v, "v"), None)

    def index(self, v):
        """The place of `v` in the preorder of the whole forest. O(log n)."""
        return integer_result(self, ask_index, v)

    def node_at(self, index):
        """The node at a place in the preorder. A negative one counts from the end. O(log n)."""
        cdef Call call = new_call(as_index(index))
        call.given = <PyObject*>index
        return node_result(self, ask_node_at, call, None, None)

    def value(self, v):
        """The node's own value. O(1)."""
        return amount_result(self, ask_amount, VALUE, as_id(v, "v"), None)

    def length(self, v):
        """The length of the branch above the node. O(1)."""
        return amount_result(self, ask_amount, LENGTH, as_id(v, "v"), None)

    def set_value(self, v, x):
        """Sets the node's own value. O(log n)."""
        cdef Call call = new_call(0)
        give_value(&call, x, "the value")
        perform(self, do_set_value, &call, as_id(v, "v"), None, None)

    def set_length(self, v, x):
        """Sets the length of the branch above the node. O(log n)."""
        cdef Call call = new_call(0)
        give_length(&call, x, "the length")
        perform(self, do_set_length, &call, as_id(v, "v"), None, None)

    def add(self, v, parent=None, *, before=None, length=1, value=0):
        """Adds a leaf, or a root: last among its siblings, or just ahead of `before`. O(log n) amortised."""
        cdef Call call = new_call(0)
        call.admits = True
        give_length(&call, length, "length")
        give_value(&call, value, "value")
        perform(self, do_add, &call, as_id(v, "v"), optional_id(parent), optional_id(before))

    def move(self, v, parent, *, before=None):
        """Moves a subtree: last under `parent`, or just ahead of `before`. None makes a root. O(log n)."""
        cdef Call call = new_call(0)
        perform(self, do_move, &call, as_id(v, "v"), optional_id(parent), optional_id(before))

    def remove(self, v):
        """Deletes one node. Its children take its place, and keep their lengths. O(log n) amortised."""
        node_result(self, do_remove, new_call(0), as_id(v, "v"), None)

    def prune(self, v):
        """Deletes a whole subtree. O(log n) amortised, plus its size."""
        cdef Call call = new_call(0)
        list_nodes(self, do_prune, &call, as_id(v, "v"), None, new_array(0, sizeof(Line)))

    def reroot(self, v):
        """Makes `v` its tree's root, and keeps every distance. O(log n) for each node above it.

        Each former parent becomes a last child. The tree keeps its place, and its root's length.
        """
        cdef Call call = new_call(0)
        perform(self, do_reroot, &call, as_id(v, "v"), None, None)

    def copy(self):
        """An independent forest with the same nodes. O(n)."""
        cdef ForestCore twin = ForestCore.__new__(type(self))
        ForestCore._restore(twin, ForestCore._payload(self))
        return twin

    def table(self):
        """A row for each node, in preorder. A root is its own parent, so the column keeps its type. O(n).

        The columns are `id, parent, depth, length, root_distance, value, subtree_size, subtree_sum`.
        """
        cdef Call call = new_call(INT64_MAX)
        cdef Array lines = new_array(0, sizeof(Line))
        ids = id_array(list_nodes(self, ask_outline, &call, None, None, lines))
        parents, lengths, values = line_columns(lines)
        return {
            "id": ids,
            "parent": ids[numpy_array(parents, "int64")],
            "depth": amount_array(add_up(parents, None, True), False),
            "length": amount_array(lengths, call.has_floats[0]),
            "root_distance": amount_array(add_up(parents, lengths, True), call.has_floats[0]),
            "value": amount_array(values, call.has_floats[1]),
            "subtree_size": amount_array(add_up(parents, None, False), False),
            "subtree_sum": amount_array(add_up(parents, values, False), call.has_floats[1]),
        }

    def _outline(self, v, max_depth):
        """The ids in preorder, and the place of each one's parent. A top node has its own."""
        cdef Call call = new_call(INT64_MAX if max_depth is None else as_count(max_depth, "max_depth") + 1)
        cdef Array lines = new_array(0, sizeof(Line))
        ids = list_nodes(self, ask_outline, &call, optional_id(v), None, lines)
        return array_list(ids), array_list(line_columns(lines)[0])

    def _payload(self):
        cdef Call call = new_call(INT64_MAX)
        cdef Array lines = new_array(0, sizeof(Line))
        ids = array_list(list_nodes(self, ask_outline, &call, None, None, lines))
        parents, lengths, values = line_columns(lines)
        packed = pack_integers(parents, 4), pack_integers(lengths, 8), pack_integers(values, 8)
        return ids, *packed, call.has_floats[0], call.has_floats[1]

    def _restore(self, payload, /):
        ids, packed_parents, packed_lengths, packed_values, has_float_lengths, has_float_values = payload
        cdef KeyTable table = new_key_table(WoodsOwner())
        cdef Tour* tour = &woods_of(table).tour
        cdef Array rows = stored_ids(ids), parents = unpack_places(packed_parents, rows.count)
        check_same_length("its ids", rows.count, "its parents", parents.count)
        lengths = unpack_amounts(packed_lengths, rows.count, has_float_lengths)
        values = unpack_amounts(packed_values, rows.count, has_float_values)
        tour.has_float_lengths, tour.has_float_values = has_float_lengths is True, has_float_values is True
        admit_rows(table, rows)
        load_rows(tour, 0, rows, parents, lengths, values)
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns whether the static index is there."""
        table = self.current()
        with cython.critical_section(table.owner):
            check_woods(woods_of(table), table)
            return woods_of(table).still.spots != NULL
