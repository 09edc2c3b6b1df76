"""Forest's checked calls."""

cimport cython
from cpython.object cimport PyObject
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int64_t
from libc.string cimport memset

from herring._core.base cimport arrays
from herring._core.base.arguments cimport SIGNAL_INTERVAL, allow_interrupt, as_count, as_index, lazy_import
from herring._core.base.arrays cimport Array, array_list, new_array, object_at
from herring._core.base.memory cimport free_array
from herring._core.columns.column cimport (
    OPTIONAL,
    PAIRED,
    UNPAIRED,
    Column,
    align,
    id_array,
    ids_at,
    is_column,
    numpy_array,
    open_column,
)
from herring._core.columns.ids cimport missing_id
from herring._core.columns.numbers cimport as_optional_amount, read_facts
from herring._core.forest cimport actions, batches
from herring._core.forest.actions cimport Action, Call, Woods
from herring._core.forest.brackets cimport LENGTH, VALUE, bracket_kind
from herring._core.forest.edits cimport move_pointers
from herring._core.forest.lca_cache cimport drop_cache, cache_bytes
from herring._core.forest.tour cimport LeafPointers, FlatNode
from herring._core.keys.batch cimport REFUSED, KeyBatch, find_columns, find_keys, find_pairs
from herring._core.keys.lookups cimport Found, perform, perform_batch, perform_rows
from herring._core.keys.table cimport KeyTable, Keyed, as_key, as_optional_key, new_key_table
from herring._core.sequence.tracked cimport Kind, close_sequence, open_sequence, sequence_bytes

cdef Kind* BRACKETS = bracket_kind()


@cython.final
cdef class WoodsOwner:
    """Its lock guards the tour and the table of its ids."""

    def __cinit__(self):
        open_sequence(&self.woods.tour.brackets, BRACKETS)

    def __dealloc__(self):
        close_sequence(&self.woods.tour.brackets)
        free_array(self.woods.tour.pointers)
        drop_cache(&self.woods.cache)


cdef inline Call new_call(Action action, int64_t integer) noexcept:
    cdef Call call
    memset(&call, 0, sizeof(Call))
    call.action, call.integer = action, integer
    return call


cdef object act(KeyTable table, Found* found, void* call):
    """Removed nodes give their memory back once they are enough to pay for that."""
    cdef int64_t live = table.live
    (<Call*>call).found = found
    result = (<Call*>call).action(woods_of(table), table, <Call*>call)
    if table.live < live and table.count - table.live > table.live // 16:
        table.close_gaps(renumber_nodes)
    return result


cdef bint renumber_nodes(KeyTable table, const int64_t* numbers) noexcept:
    drop_cache(&woods_of(table).cache)
    return move_pointers(&woods_of(table).tour, table.live, numbers)


cdef object about(Keyed forest, Call call, object v):
    table = forest.current()
    return perform(table, act, &call, 0, as_key(table, v, "v"), missing_id, missing_id)


cdef object between(Keyed forest, Call call, object u, object v):
    table = forest.current()
    return perform(table, act, &call, 0, as_key(table, u, "u"), as_key(table, v, "v"), missing_id)


cdef object place(Keyed forest, Call call, bint is_new, object v, object parent, object before):
    table = forest.current()
    v, parent = as_key(table, v, "v"), as_optional_key(table, parent, "parent")
    return perform(table, act, &call, is_new, v, parent, as_optional_key(table, before, "before"))


cdef object outline(Keyed forest, object top, int64_t levels, object export):
    """Of a subtree, its top included; or of the whole forest, for `missing_id`. Without `export`, only the ids."""
    cdef Call call = new_call(actions.ask_outline, levels)
    cdef Array flat = new_array(0, sizeof(FlatNode))
    call.rows = <PyObject*>flat
    keys = perform(forest.current(), act, &call, 0, top, missing_id, missing_id)
    return array_list(keys) if export is None else export(keys, flat, call.has_floats[0], call.has_floats[1])


cdef int give_length(Call* call, object length, str name) except -1:
    call.amounts[0] = as_optional_amount(length, name, -1, &call.has_floats[0])
    return 0


cdef int give_value(Call* call, object value, str name) except -1:
    cdef double amount = as_optional_amount(value, name, -1, &call.has_floats[1])
    call.amounts[1] = 0 if isnan(amount) else amount
    return 0


cdef Array answer_columns(Keyed forest, object us, object vs, bint is_measuring):
    """A stretch of rows at a time. In between, signal handlers and other threads may edit."""
    batch = find_pairs(forest.current(), us, vs, None, REFUSED)
    cdef Array answers = arrays.new_integers(batch.us.count if is_measuring else 0)
    cdef Call call = new_call(batches.ask_rows, is_measuring)
    cdef int64_t start
    answers.reserve(batch.us.count)
    call.rows = <PyObject*>answers
    for start in range(0, max(1, batch.us.count), SIGNAL_INTERVAL):
        perform_rows(batch, start, min(start + SIGNAL_INTERVAL, batch.us.count), act, &call)
        allow_interrupt(start - 1)
    return answers


cdef object about_each(Keyed forest, Call call, Column nodes):
    return perform_batch(find_columns(forest.current(), nodes, None, REFUSED), act, &call)


cdef int refuse_move(KeyBatch batch, int64_t row, int64_t earlier) except -1:
    node = object_at(batch.us, row)
    if earlier >= 0:
        raise ValueError(f"vs[{row}] is {node!r}, a repeat: it is vs[{earlier}] too")
    parent = object_at(batch.vs, row)
    raise ValueError(f"vs[{row}] is {node!r}, which cannot move under {parent!r}, in its own new subtree")


@cython.no_gc_clear
cdef class ForestCore(Keyed):
    """ForestCore(ids=(), parents=(), *, lengths=None, values=None, roots=())\n--\n\n"""

    # Never read. With a field of its own, Python refuses a class that inherits from another Keyed too.
    cdef int64_t own_layout

    def __cinit__(self):
        self.key_table = new_key_table(WoodsOwner())

    def __init__(self, ids=(), parents=(), *, lengths=None, values=None, roots=()):
        table = new_key_table(WoodsOwner())
        lazy_import("forest.loading").load_columns(table, ids, parents, lengths, values, roots)
        self.replace(table)

    def __iter__(self):
        """The ids in preorder, as they are now."""
        return iter(outline(self, missing_id, INT64_MAX, None))

    def __sizeof__(self):
        table = self.current()
        cdef Woods* woods = woods_of(table)
        with cython.critical_section(table.owner):
            used = sequence_bytes(&woods.tour.brackets) + woods.tour.capacity * <int64_t>sizeof(LeafPointers)
            used += table.bytes_used() + cache_bytes(&woods.cache)
        return type(self).__basicsize__ + used

    def parent(self, v):
        """The node just above `v`, or None for a root. O(log n)."""
        return about(self, new_call(actions.ask_ancestor, 1), v)

    def root(self, v):
        """The root of the tree that holds `v`. O(log n)."""
        return about(self, new_call(actions.ask_ancestor_at, 0), v)

    def ancestor(self, v, k):
        """The node `k` steps above `v`: `v` for 0, its parent for 1, None past the root. O(log n)."""
        return about(self, new_call(actions.ask_ancestor, as_count(k, "k")), v)

    def ancestor_at(self, v, depth):
        """The node at that depth on the way from the root to `v`; None if `v` is not that deep. O(log n)."""
        return about(self, new_call(actions.ask_ancestor_at, as_count(depth, "depth")), v)

    def ancestor_at_many(self, vs, depth):
        """`ancestor_at` for each row, as a NumPy array. O(log n) for each, and O(1) in a large batch.

        If a row has None, the array holds objects, so for polars use `polars.Series(array.tolist())`.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.ancestor_at_many(["c", "d", "a"], 1).tolist()
        ['b', 'd', None]
        """
        if is_column(depth):
            raise TypeError("depth must be one integer, for all the rows")
        cdef Call call = new_call(batches.ask_ancestors_at, as_count(depth, "depth"))
        ids, places = about_each(self, call, open_column(vs, "vs", UNPAIRED))
        return ids_at(ids, places)

    def children(self, v=None):
        """The list of nodes just below `v`, in order. Without `v`, the roots. O(log n) for each."""
        v = as_optional_key(self.current(), v, "v")
        return outline(self, v, 1, None) if v is missing_id else outline(self, v, 2, None)[1:]

    def descendants(self, v):
        """The list of all k nodes below `v`, in preorder: each before those below it. O(log n + k)."""
        nodes = outline(self, as_key(self.current(), v, "v"), INT64_MAX, None)
        del nodes[0]
        return nodes

    def leaves(self, v=None):
        """The list of nodes without children in the subtree of `v`, or in the whole forest, in preorder.

        A leaf's are itself. O(log n + k), for the k nodes of the subtree.
        """
        v = as_optional_key(self.current(), v, "v")
        return outline(self, v, INT64_MAX, lazy_import("forest.exports").leaves_of)

    def depth(self, v):
        """The number of branches between `v` and its root, so 0 for a root. O(log n)."""
        return about(self, new_call(actions.ask_depth, 0), v)

    def depth_many(self, vs):
        """The `depth` of each row, as a NumPy array. O(log n) for each, and O(1) in a large batch."""
        depths = about_each(self, new_call(batches.ask_depths, 0), open_column(vs, "vs", UNPAIRED))
        return numpy_array(depths, "int64")

    def is_ancestor(self, u, v):
        """Whether `u` is `v` or lies above it. O(log n)."""
        return between(self, new_call(actions.ask_is_ancestor, 0), u, v)

    def is_ancestor_many(self, us, vs):
        """Whether `us[i]` is `vs[i]` or lies above it, for each row i, as a NumPy array of booleans.

        O(log n) for each, and O(1) in a large batch.
        """
        cdef Call call = new_call(batches.ask_are_ancestors, 0)
        batch = find_pairs(self.current(), us, vs, None, REFUSED)
        return numpy_array(perform_batch(batch, act, &call), "bool")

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
            return between(self, new_call(actions.ask_lca, 0), v, more[0])
        cdef Array nodes = arrays.new_references()
        cdef Call call = new_call(batches.ask_lca_of_all, 0)
        table = self.current()
        for node in (v, *more):
            node = as_key(table, node, "a node")
            arrays.append_reference(nodes, <PyObject*>node)
        return perform_batch(find_keys(table, "nodes", nodes, None, REFUSED), act, &call)

    def lca_many(self, us, vs):
        """The lowest common ancestor of `us[i]` and `vs[i]` for each row i, as a NumPy array.

        None where they are in different trees. For each row, O(log n), and O(1) amortised in a large batch
        or once edits have stopped for a while.
        """
        return id_array(answer_columns(self, us, vs, False))

    def path(self, u, v):
        """The list of nodes from `u` to `v`, both included. O(log n) for each.

        None if they are in different trees.
        """
        nodes = between(self, new_call(actions.ask_path, 0), u, v)
        return None if nodes is None else array_list(nodes)

    def distance(self, u, v):
        """The total length of the branches between `u` and `v`, or None if they are in different trees.

        O(log n), and O(1) amortised once edits have stopped for a while.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], lengths=[0, 2, 3, 10])
        >>> tree.distance("c", "d")
        15
        """
        return between(self, new_call(actions.ask_distance, 0), u, v)

    def distance_many(self, us, vs):
        """The `distance` between `us[i]` and `vs[i]` for each row i, as a NumPy array of floats.

        NaN where they are in different trees, and `OverflowError` for an integer that a float would round.
        For each row, O(log n), and O(1) amortised in a large batch or once edits have stopped for a while.
        """
        return numpy_array(answer_columns(self, us, vs, True), "float64")

    def path_sum(self, u, v):
        """The total value of the nodes on the path from `u` to `v`, both included. O(log n).

        None if they are in different trees.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], values=[1, 20, 300, 4000])
        >>> tree.path_sum("b", "d")
        4021
        """
        return between(self, new_call(actions.ask_path_sum, 0), u, v)

    def size(self, v):
        """The number of nodes in the subtree of `v`: itself and all below it. O(log n)."""
        return about(self, new_call(actions.ask_size, 0), v)

    def sum(self, v):
        """The total value of `v` and all the nodes below it. O(log n)."""
        return about(self, new_call(actions.ask_sum, 0), v)

    def rollup(self, ids, values, how="sum"):
        """The `sum`, `min`, `max` or `count` of a table of facts, over each node's subtree.

        Row i gives `values[i]` to the node `ids[i]`, and ids may repeat. The result is a `dict` of the arrays
        `id` and `value`, in preorder. Missing values are passed over, and nodes with none at or below them
        are left out. Integers stay exact. O(log n) for each row in and out, and O(1) in a large batch.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> table = tree.rollup(["c", "b", "c", "d"], [1, 20, 300, None])
        >>> table["id"].tolist(), table["value"].tolist()
        (['a', 'b', 'c'], [321, 321, 301])
        """
        if not isinstance(how, str) or how not in ("sum", "min", "max", "count"):
            raise ValueError(f"how is {how!r}, but must be 'sum', 'min', 'max' or 'count'")
        cdef Column nodes = open_column(ids, "ids", PAIRED), column = open_column(values, "values", OPTIONAL)
        cdef bint has_floats = False
        align(nodes, column, None)
        facts = read_facts(column, how == "count", &has_floats)
        keys, flat, places = about_each(self, new_call(batches.ask_covering, 0), nodes)
        return lazy_import("forest.exports").rollup_of(keys, flat, places, facts, how, has_floats)

    def index(self, v):
        """The position of `v` in `list(forest)`, which is its line in `render()`, from 0. O(log n).

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.move("b", "d")
        >>> list(tree), tree.index("b"), tree.node_at(-1)
        (['a', 'd', 'b', 'c'], 2, 'c')
        """
        return about(self, new_call(actions.ask_index, 0), v)

    def node_at(self, index):
        """The node `list(forest)[index]`. A negative index counts from the end. O(log n)."""
        cdef Call call = new_call(actions.ask_node_at, as_index(index))
        call.given = <PyObject*>index
        return perform(self.current(), act, &call, 0, missing_id, missing_id, missing_id)

    def value(self, v):
        """The value of `v` itself, without the nodes below it. O(1)."""
        return about(self, new_call(actions.ask_amount, VALUE), v)

    def length(self, v):
        """The length of the branch between `v` and its parent. A root's counts in no distance. O(1)."""
        return about(self, new_call(actions.ask_amount, LENGTH), v)

    def set_value(self, v, x):
        """Sets the value of `v` to `x`. A missing `x`, such as None or NaN, is 0. O(log n)."""
        cdef Call call = new_call(actions.do_set_value, 0)
        give_value(&call, x, "the value")
        about(self, call, v)

    def set_length(self, v, x):
        """Sets the length of the branch between `v` and its parent to `x`. O(log n)."""
        cdef Call call = new_call(actions.do_set_length, 0)
        give_length(&call, x, "the length")
        about(self, call, v)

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
        cdef Call call = new_call(actions.do_add, 0)
        give_length(&call, length, "length")
        give_value(&call, value, "value")
        place(self, call, True, v, parent, before)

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
        place(self, new_call(actions.do_move, 0), False, v, parent, before)

    def move_many(self, vs, parents):
        """Moves `vs[i]` under `parents[i]` for each row i, all at once. O(log n) for each.

        A node whose parent is missing, or itself, becomes a root. Only the end state must be free of cycles.
        Moved nodes go last among their siblings, in the order of their rows. `ValueError` for a cycle or a
        repeated id, and then nothing moves.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c"], [None, "a", "b"])
        >>> tree.move_many(["b", "c"], ["c", "a"])
        >>> tree.path("a", "b")
        ['a', 'c', 'b']
        """
        cdef Column nodes = open_column(vs, "vs", PAIRED), above = open_column(parents, "parents", OPTIONAL)
        cdef Call call = new_call(batches.do_move_many, 0)
        align(nodes, above, None)
        batch = find_columns(self.current(), nodes, above, REFUSED)
        refusal = perform_batch(batch, act, &call) if batch.us.count else None
        if refusal is not None:
            refuse_move(batch, refusal[0], refusal[1])

    def remove(self, v):
        """Deletes `v` alone. Its children take its place, and keep their lengths. O(log n) amortised.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.remove("b")
        >>> tree.children("a")
        ['c', 'd']
        """
        about(self, new_call(actions.do_remove, 0), v)

    def prune(self, v):
        """Deletes `v` and all k nodes below it. O(log n + k) amortised."""
        about(self, new_call(actions.do_prune, 0), v)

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
        about(self, new_call(actions.do_reroot, 0), v)

    def spanned(self, ids):
        """A new forest of those nodes and the common ancestor of each two, in this forest's order.

        Lengths are added up, so that distances stay, up to a float's rounding, and a root's is 0. Nodes keep
        their values. O(log n) for each id.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d", "e"], [None, "a", "b", "a", "a"])
        >>> sample = tree.spanned(["c", "d"])
        >>> list(sample), sample.distance("c", "d")
        (['a', 'c', 'd'], 3)
        """
        cdef ForestCore part = ForestCore.__new__(type(self))
        chosen = about_each(self, new_call(batches.ask_spanned, 0), open_column(ids, "ids", UNPAIRED))
        ForestCore._restore(part, lazy_import("forest.exports").payload_of(*chosen))
        return part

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
        return outline(self, missing_id, INT64_MAX, lazy_import("forest.exports").table_of)

    def _outline(self, v, max_depth):
        """The ids in preorder, and the place of each one's parent. A top node has its own."""
        levels = INT64_MAX if max_depth is None else as_count(max_depth, "max_depth") + 1
        v = as_optional_key(self.current(), v, "v")
        return outline(self, v, levels, lazy_import("forest.exports").outline_of)

    def _payload(self):
        return outline(self, missing_id, INT64_MAX, lazy_import("forest.exports").payload_of)

    def _restore(self, payload, /):
        table = new_key_table(WoodsOwner())
        lazy_import("forest.loading").load_payload(table, payload)
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns whether the LCA index is there."""
        return lazy_import("forest.checks").check_forest(self.current())
