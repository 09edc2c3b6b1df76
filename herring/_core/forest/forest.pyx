"""Forest's checked calls."""

cimport cython
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memset

from herring._core.base.amounts cimport amount_object
from herring._core.base.arguments cimport as_count, as_index
from herring._core.base.arrays cimport (
    Array,
    append_reference,
    array_list,
    new_array,
    new_integers,
    new_references,
)
from herring._core.base.columns cimport (
    REPEATING,
    as_id,
    id_array,
    is_usual_id,
    numpy_array,
    plain_id,
    read_ids,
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
from herring._core.forest cimport actions
from herring._core.forest.actions cimport Action, Call, Woods, id_of
from herring._core.forest.batches cimport answer_batch, lca_of_all
from herring._core.forest.brackets cimport LENGTH, VALUE, bracket_kind
from herring._core.forest.loading cimport as_optional_amount
from herring._core.forest.outlines cimport Line
from herring._core.forest.stills cimport drop_still, still_bytes
from herring._core.forest.tour cimport Home
from herring._core.sequence.tracked cimport Kind, close_sequence, open_sequence, sequence_bytes

cdef Kind* BRACKETS = bracket_kind()
cdef dict cold_modules = {}


cdef object cold(str name):
    """One of this family's modules, loaded on first use. An import statement would slow a small call."""
    if name not in cold_modules:
        cold_modules[name] = __import__(f"herring._core.forest.{name}", fromlist=["__name__"])
    return cold_modules[name]


@cython.final
cdef class WoodsOwner:
    """Its lock guards the tour and the table of its ids."""

    def __cinit__(self):
        open_sequence(&self.woods.tour.brackets, BRACKETS)

    def __dealloc__(self):
        close_sequence(&self.woods.tour.brackets)
        free_array(self.woods.tour.homes)
        drop_still(&self.woods.still)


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
    return amount_object(call.total, call.has_floats[0])


cdef Array list_nodes(Keyed forest, Action action, Call* call, object first, object second, Array lines):
    """The ids that the action lists, or None."""
    cdef Array keys = new_references()
    call.keys, call.lines = <PyObject*>keys, <PyObject*>lines
    return keys if perform(forest, action, call, first, second, None) else None


cdef list ids_below(Keyed forest, object top, int64_t levels):
    """Of a subtree, its top included; or of the whole forest."""
    cdef Call call = new_call(levels)
    cdef Array lines = new_array(0, sizeof(Line))
    return array_list(list_nodes(forest, actions.ask_outline, &call, top, None, lines))


cdef object exported(Keyed forest, object export, object top, int64_t levels):
    cdef Call call = new_call(levels)
    cdef Array lines = new_array(0, sizeof(Line))
    keys = list_nodes(forest, actions.ask_outline, &call, top, None, lines)
    return export(keys, lines, call.has_floats[0], call.has_floats[1])


cdef int give_length(Call* call, object length, str name) except -1:
    call.amounts[0] = as_optional_amount(length, name, -1, &call.has_floats[0])
    return 0


cdef int give_value(Call* call, object value, str name) except -1:
    cdef double amount = as_optional_amount(value, name, -1, &call.has_floats[1])
    call.amounts[1] = 0 if isnan(amount) else amount
    return 0


cdef Array answer_columns(Keyed forest, object us, object vs, bint are_nodes):
    table = forest.current()
    batch = find_keys(table, "us", read_ids(us, "us", REPEATING), read_ids(vs, "vs", REPEATING), False)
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
        table = new_key_table(WoodsOwner())
        cold("loading").load_columns(table, ids, parents, lengths, values, roots)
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
            used = sequence_bytes(&woods.tour.brackets) + woods.tour.capacity * <int64_t>sizeof(Home)
            used += table.bytes_used() + still_bytes(&woods.still)
        return type(self).__basicsize__ + used

    def parent(self, v):
        """The node just above `v`, or None for a root. O(log n)."""
        return node_result(self, actions.ask_ancestor, new_call(1), as_id(v, "v"), None)

    def root(self, v):
        """The root of the tree that holds `v`. O(log n)."""
        return node_result(self, actions.ask_root, new_call(0), as_id(v, "v"), None)

    def ancestor(self, v, k):
        """The node `k` steps above `v`: `v` for 0, its parent for 1, None past the root. O(log n)."""
        return node_result(self, actions.ask_ancestor, new_call(as_count(k, "k")), as_id(v, "v"), None)

    def children(self, v=None):
        """The list of nodes just below `v`, in order. Without `v`, the roots. O(log n) for each."""
        v = optional_id(v)
        return ids_below(self, None, 1) if v is None else ids_below(self, v, 2)[1:]

    def descendants(self, v):
        """The list of all k nodes below `v`, in preorder: each before those below it. O(log n + k)."""
        return ids_below(self, as_id(v, "v"), INT64_MAX)[1:]

    def depth(self, v):
        """The number of branches between `v` and its root, so 0 for a root. O(log n)."""
        return integer_result(self, actions.ask_depth, v)

    def is_ancestor(self, u, v):
        """Whether `u` is `v` or lies above it. O(log n)."""
        cdef Call call = new_call(0)
        return perform(self, actions.ask_is_ancestor, &call, as_id(u, "u"), as_id(v, "v"), None)

    def lca(self, v, *more):
        """The lowest common ancestor: the deepest node that is, or lies above, each of those given.

        None if they are in different trees. For each node, O(log n), and O(1) amortised once edits have
        stopped for a while.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d", "x"], [None, "a", "b", "a", None])
        >>> tree.lca("c", "d"), tree.lca("b", "c"), tree.lca("c", "x")
        ('a', 'b', None)
        """
        if len(more) == 1:
            return node_result(self, actions.ask_lca, new_call(0), as_id(v, "v"), as_id(more[0], "a node"))
        cdef Array nodes = new_references()
        for node in (v, *more):
            node = as_id(node, "a node" if nodes.count else "v")
            append_reference(nodes, <PyObject*>node)
        table = self.current()
        return lca_of_all(woods_of(table), find_keys(table, "nodes", nodes, None, False))

    def lca_many(self, us, vs):
        """The lowest common ancestor of `us[i]` and `vs[i]` for each row i, as a NumPy array.

        None where they are in different trees. For each row, O(log n), and O(1) amortised in a large batch
        or once edits have stopped for a while.
        """
        return id_array(answer_columns(self, us, vs, True))

    def path(self, u, v):
        """The list of nodes from `u` to `v`, both included. O(log n) for each.

        None if they are in different trees.
        """
        cdef Call call = new_call(0)
        nodes = list_nodes(self, actions.ask_path, &call, as_id(u, "u"), as_id(v, "v"), None)
        return None if nodes is None else array_list(nodes)

    def distance(self, u, v):
        """The total length of the branches between `u` and `v`, or None if they are in different trees.

        O(log n), and O(1) amortised once edits have stopped for a while.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], lengths=[0, 2, 3, 10])
        >>> tree.distance("c", "d")
        15
        """
        return amount_result(self, actions.ask_distance, LENGTH, as_id(u, "u"), as_id(v, "v"))

    def distance_many(self, us, vs):
        """The `distance` between `us[i]` and `vs[i]` for each row i, as a NumPy array of floats.

        NaN where they are in different trees, and `OverflowError` for an integer that a float would round.
        For each row, O(log n), and O(1) amortised in a large batch or once edits have stopped for a while.
        """
        return numpy_array(answer_columns(self, us, vs, False), "float64")

    def path_sum(self, u, v):
        """The total value of the nodes on the path from `u` to `v`, both included. O(log n).

        None if they are in different trees.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], values=[1, 20, 300, 4000])
        >>> tree.path_sum("b", "d")
        4021
        """
        return amount_result(self, actions.ask_path_sum, VALUE, as_id(u, "u"), as_id(v, "v"))

    def size(self, v):
        """The number of nodes in the subtree of `v`: itself and all below it. O(log n)."""
        return integer_result(self, actions.ask_size, v)

    def sum(self, v):
        """The total value of `v` and all the nodes below it. O(log n)."""
        return amount_result(self, actions.ask_sum, VALUE, as_id(v, "v"), None)

    def index(self, v):
        """The position of `v` in `list(forest)`, which is its line in `render()`, from 0. O(log n).

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.move("b", "d")
        >>> list(tree), tree.index("b"), tree.node_at(-1)
        (['a', 'd', 'b', 'c'], 2, 'c')
        """
        return integer_result(self, actions.ask_index, v)

    def node_at(self, index):
        """The node `list(forest)[index]`. A negative index counts from the end. O(log n)."""
        cdef Call call = new_call(as_index(index))
        call.given = <PyObject*>index
        return node_result(self, actions.ask_node_at, call, None, None)

    def value(self, v):
        """The value of `v` itself, without the nodes below it. O(1)."""
        return amount_result(self, actions.ask_amount, VALUE, as_id(v, "v"), None)

    def length(self, v):
        """The length of the branch between `v` and its parent. A root's counts in no distance. O(1)."""
        return amount_result(self, actions.ask_amount, LENGTH, as_id(v, "v"), None)

    def set_value(self, v, x):
        """Sets the value of `v` to `x`. A missing `x`, such as None or NaN, is 0. O(log n)."""
        cdef Call call = new_call(0)
        give_value(&call, x, "the value")
        perform(self, actions.do_set_value, &call, as_id(v, "v"), None, None)

    def set_length(self, v, x):
        """Sets the length of the branch between `v` and its parent to `x`. O(log n)."""
        cdef Call call = new_call(0)
        give_length(&call, x, "the length")
        perform(self, actions.do_set_length, &call, as_id(v, "v"), None, None)

    def add(self, v, parent=None, *, before=None, length=1, value=0):
        """Adds the new node `v` under `parent`, or as a root. `ValueError` if `v` is there already.

        It goes last among its siblings, or just ahead of the sibling `before`. O(log n) amortised.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b"], [None, "a"])
        >>> tree.add("last", "a")
        >>> tree.add("first", "a", before="b")
        >>> tree.children("a")
        ['first', 'b', 'last']
        """
        cdef Call call = new_call(0)
        call.admits = True
        give_length(&call, length, "length")
        give_value(&call, value, "value")
        perform(self, actions.do_add, &call, as_id(v, "v"), optional_id(parent), optional_id(before))

    def move(self, v, parent, *, before=None):
        """Moves `v`, with all the nodes below it, under `parent`. A `parent` of None makes it a root.

        It goes last among its new siblings, or just ahead of the sibling `before`, and keeps its length.
        `ValueError` if `parent` is `v` or lies below it. O(log n), however many nodes move.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.move("b", "d")
        >>> tree.path("a", "c")
        ['a', 'd', 'b', 'c']
        """
        cdef Call call = new_call(0)
        perform(self, actions.do_move, &call, as_id(v, "v"), optional_id(parent), optional_id(before))

    def remove(self, v):
        """Deletes `v` alone. Its children take its place, and keep their lengths. O(log n) amortised.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.remove("b")
        >>> tree.children("a")
        ['c', 'd']
        """
        node_result(self, actions.do_remove, new_call(0), as_id(v, "v"), None)

    def prune(self, v):
        """Deletes `v` and all k nodes below it. O(log n + k) amortised."""
        cdef Call call = new_call(0)
        list_nodes(self, actions.do_prune, &call, as_id(v, "v"), None, new_array(0, sizeof(Line)))

    def reroot(self, v):
        """Makes `v` the root of its tree, by turning the path to the old root around.

        Each former parent on that path becomes a last child, and every distance stays the same. The tree
        keeps its place among the others, and its root's length. O(log n) for each node above `v`.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.reroot("c")
        >>> tree.parent("a"), tree.parent("b"), tree.parent("c")
        ('b', 'c', None)
        """
        cdef Call call = new_call(0)
        perform(self, actions.do_reroot, &call, as_id(v, "v"), None, None)

    def copy(self):
        """An independent forest with the same nodes, order, lengths and values. O(n)."""
        cdef ForestCore twin = ForestCore.__new__(type(self))
        ForestCore._restore(twin, ForestCore._payload(self))
        return twin

    def table(self):
        """A row for each node, in preorder, as a `dict` of arrays that a DataFrame can take. O(n).

        The columns are `id, parent, depth, length, root_distance, value, subtree_size, subtree_sum`. A root
        is its own parent, so that the column keeps its type.

        >>> from herring import Forest
        >>> table = Forest(["b", "a"], ["a", None], values=[2, 5]).table()
        >>> table["id"].tolist(), table["parent"].tolist(), table["subtree_sum"].tolist()
        (['a', 'b'], ['a', 'a'], [7, 2])
        """
        return exported(self, cold("exports").table_of, None, INT64_MAX)

    def _outline(self, v, max_depth):
        """The ids in preorder, and the place of each one's parent. A top node has its own."""
        levels = INT64_MAX if max_depth is None else as_count(max_depth, "max_depth") + 1
        return exported(self, cold("exports").outline_of, optional_id(v), levels)

    def _payload(self):
        return exported(self, cold("exports").payload_of, None, INT64_MAX)

    def _restore(self, payload, /):
        table = new_key_table(WoodsOwner())
        cold("loading").load_payload(table, payload)
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns whether the static index is there."""
        return cold("checks").check_forest(self.current())
