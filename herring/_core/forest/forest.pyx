"""Forest's checked edits, and the calls that make a new one."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, Item, new_integers, new_item, new_references, object_at
from herring._core.base.memory cimport free_array
from herring._core.columns.column cimport (
    OPTIONAL,
    PAIRED,
    Column,
    align,
    is_column,
    open_column,
    open_with,
)
from herring._core.columns.ids cimport missing_id
from herring._core.columns.numbers cimport as_optional_amount, read_optional_amounts
from herring._core.forest cimport tour as tours
from herring._core.forest.batch_moves cimport Refusal, move_all
from herring._core.forest.batches cimport ForestBatches, read_rows
from herring._core.forest.brackets cimport LENGTH, VALUE
from herring._core.forest.edits cimport (
    insert_leaf,
    move_pointers,
    set_amount,
    set_values,
    swap_tours,
    turn_path,
    unbracket,
)
from herring._core.forest.flat cimport FlatForest, drop_lca_index, entries, flat_bytes, flatten, new_flat
from herring._core.forest.layout cimport copy_tour
from herring._core.forest.queries cimport drop_flat
from herring._core.forest.tour cimport CLOSING, OPENING, LeafPointers, position_of
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys
from herring._core.keys.keyed cimport as_key, as_optional_key, copy_keys, lock, stored_keys, swap_keys, unlock
from herring._core.keys.lookups cimport ADMIT, REFUSE, find_one, number_of
from herring._core.keys.table cimport ABSENT, commit_keys
from herring._core.sequence.tracked cimport length_of, move_range, remove_range, sequence_bytes


cdef double as_value(object given, str name, bint* has_floats) except? -1:
    cdef double amount = as_optional_amount(given, name, -1, has_floats)
    return 0 if isnan(amount) else amount


cdef double checked_length(double length, object v, bint is_root) except? -1:
    if isnan(length) and not is_root:
        raise ValueError(f"the length of {v!r} is missing, which only a root's may be")
    return 0 if isnan(length) else length


cdef int refuse_move(KeyBatch batch, int64_t row, int64_t earlier) except -1:
    node = object_at(batch.us, row)
    if earlier >= 0:
        raise ValueError(f"vs[{row}] is {node!r}, a repeat: it is vs[{earlier}] too")
    parent = object_at(batch.vs, row)
    raise ValueError(f"vs[{row}] is {node!r}, which cannot move under {parent!r}, in its own new subtree")


cdef ForestCore take_over(ForestCore forest, ForestCore built):
    """`built` is new, and is left with the old contents."""
    lock(forest)
    swap_keys(forest, built)
    swap_tours(&forest.tour, &built.tour)
    drop_flat(forest)
    unlock(forest)
    return forest


cdef ForestCore restore(ForestCore forest, object payload):
    cdef ForestCore built = ForestCore.__new__(ForestCore)
    lazy_import("forest.loading").load_payload(built, payload)
    return take_over(forest, built)


# These need the lock.

cdef int32_t destination(ForestCore forest, object parent, object before) except -1:
    """Where a child goes: last, or ahead of `before`. Either may be `missing_id`."""
    cdef tours.Tour* tour = &forest.tour
    cdef int64_t above = ABSENT if parent is missing_id else number_of(forest.table, parent)
    if before is missing_id:
        return length_of(&tour.brackets) if above == ABSENT else position_of(tour, above, CLOSING)
    cdef int32_t position = position_of(tour, number_of(forest.table, before), OPENING)
    if tours.node_at_position(tour, tours.ancestor_at(tour, position, 1)) != above:
        place = "a root" if above == ABSENT else f"a child of {parent!r}"
        raise ValueError(f"before is {before!r}, which is not {place}")
    return position


cdef bint is_root(ForestCore forest, int64_t node) noexcept:
    return tours.depth_at(&forest.tour, position_of(&forest.tour, node, OPENING)) == 0


cdef void finish_removal(ForestCore forest) noexcept:
    """Removed nodes give their memory back once they are enough to pay for that."""
    drop_flat(forest)
    if forest.table.count - forest.table.live <= forest.table.live // 16:
        return
    cdef int64_t* places = forest.table.try_places()
    if places != NULL and move_pointers(&forest.tour, forest.table.live, places):
        forest.table.close_gaps()
    free_array(places)


@cython.no_gc_clear
cdef class ForestCore(ForestBatches):
    """ForestCore(ids=(), parents=(), *, lengths=None, values=None, roots=())\n--\n\n"""

    def __init__(self, ids=(), parents=(), *, lengths=None, values=None, roots=()):
        cdef ForestCore built = ForestCore.__new__(ForestCore)
        lazy_import("forest.loading").load_columns(built, ids, parents, lengths, values, roots)
        take_over(self, built)

    @classmethod
    def from_edges(cls, us, vs, *, lengths=None, roots=()):
        """A forest from undirected edges, such as the `merges()` of a `Components`. O(n).

        Each tree hangs from its id in `roots`, or else from its first id in the order `us[0]`, `vs[0]`,
        `us[1]` and so on. Trees come in that order, and siblings in the order of their edges. A cycle, or two
        roots in one tree, is a `ValueError`. A root that is in no edge is a tree by itself.

        >>> from herring import Forest
        >>> tree = Forest.from_edges(["a", "c"], ["b", "b"], lengths=[2, 3], roots=["c"])
        >>> list(tree), tree.distance("a", "c")
        (['c', 'b', 'a'], 5)
        """
        cdef ForestCore built = ForestCore.__new__(ForestCore)
        lazy_import("forest.loading").load_edges(built, us, vs, lengths, roots)
        return take_over(ForestCore.__new__(cls), built)

    def __sizeof__(self):
        lock(self)
        cdef int64_t used = sequence_bytes(&self.tour.brackets) + self.tour.capacity * sizeof(LeafPointers)
        used += self.table.bytes_used() + (0 if self.flat is None else flat_bytes(self.flat))
        unlock(self)
        return type(self).__basicsize__ + used

    def set_value(self, v, x):
        """Sets the value of `v` to `x`. A missing `x`, such as None or NaN, is 0. O(log n)."""
        cdef bint is_float = False
        cdef double value = as_value(x, "the value", &is_float)
        v = as_key(self, v, "v")
        lock(self)
        try:
            set_amount(&self.tour, number_of(self.table, v), VALUE, value)
            self.tour.has_float_values |= is_float
        finally:
            unlock(self)

    def set_value_many(self, vs, values):
        """`set_value` for each row: of all, or if it raises, of none.

        `values` is a column, or one number for all the rows. Where an id repeats, the last row wins.
        O(log n) for each, and O(1) in a large batch.
        """
        cdef Column column = open_column(values, "values", OPTIONAL) if is_column(values) else None
        cdef KeyBatch batch = read_keys(open_with(vs, "vs", column), None, stored_keys(self))
        cdef bint has_floats = False
        cdef Array amounts = new_integers(1) if column is None else read_optional_amounts(column, &has_floats)
        if column is None:
            (<double*>amounts.items)[0] = as_value(values, "the value", &has_floats)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            set_values(&self.tour, batch.firsts, amounts)
            self.tour.has_float_values |= has_floats and batch.us.count > 0
        finally:
            unlock(self)

    def set_length(self, v, x):
        """Sets the length of the branch between `v` and its parent to `x`. O(log n)."""
        cdef bint is_float = False
        cdef double length = as_optional_amount(x, "the length", -1, &is_float)
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            length = checked_length(length, v, isnan(length) and is_root(self, node))
            set_amount(&self.tour, node, LENGTH, length)
            self.tour.has_float_lengths |= is_float
            self.queries = 0
            if self.flat is not None:
                drop_lca_index(self.flat)
        finally:
            unlock(self)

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
        cdef bint is_float_length = False, is_float_value = False
        cdef double branch = as_optional_amount(length, "length", -1, &is_float_length)
        cdef double amount = as_value(value, "value", &is_float_value)
        v = as_key(self, v, "v")
        parent, before = as_optional_key(self, parent, "parent"), as_optional_key(self, before, "before")
        lock(self)
        try:
            position = destination(self, parent, before)  # first, or it could find the pending node
            node = find_one(self.table, v, ADMIT)
            if not self.table.pending:
                raise ValueError(f"{v!r} is in the forest already")
            insert_leaf(&self.tour, position, node, checked_length(branch, v, parent is missing_id), amount)
            commit_keys(self.table)
            self.tour.has_float_lengths |= is_float_length
            self.tour.has_float_values |= is_float_value
            drop_flat(self)
        finally:
            unlock(self)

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
        v = as_key(self, v, "v")
        parent, before = as_optional_key(self, parent, "parent"), as_optional_key(self, before, "before")
        lock(self)
        try:
            node = number_of(self.table, v)
            start, stop = position_of(&self.tour, node, OPENING), position_of(&self.tour, node, CLOSING) + 1
            position = destination(self, parent, before)
            if start < position < stop:
                raise ValueError(f"{v!r} cannot move under {parent!r}, in its own subtree")
            move_range(&self.tour.brackets, start, stop, position)
            drop_flat(self)
        finally:
            unlock(self)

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
        cdef Refusal refusal = Refusal(-1, -1)
        align(nodes, above, None)
        cdef KeyBatch batch = read_keys(nodes, above, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            if batch.us.count:
                refusal = move_all(self, batch.firsts, batch.seconds)
                if refusal.row < 0:
                    drop_flat(self)
        finally:
            unlock(self)
        if refusal.row >= 0:
            refuse_move(batch, refusal.row, refusal.earlier)

    def remove(self, v):
        """Deletes `v` alone. Its children take its place, and keep their lengths. O(log n) amortised.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.remove("b")
        >>> tree.children("a")
        ['c', 'd']
        """
        cdef Array removed = new_references()
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            unbracket(&self.tour, node)
            (<Item*>new_item(removed)).reference = self.table.remove(node)
            finish_removal(self)
        finally:
            unlock(self)

    def prune(self, v):
        """Deletes `v` and all k nodes below it. O(log n + k) amortised."""
        cdef Array removed = new_references()
        cdef FlatForest flat = new_flat()
        cdef int64_t index
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            start, stop = position_of(&self.tour, node, OPENING), position_of(&self.tour, node, CLOSING) + 1
            flatten(&self.tour, start, stop, INT64_MAX, flat)
            removed.reserve(flat.nodes.count)
            remove_range(&self.tour.brackets, start, stop)
            for index in range(flat.nodes.count):
                (<Item*>new_item(removed)).reference = self.table.remove(entries(flat.nodes)[index])
            finish_removal(self)
        finally:
            unlock(self)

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
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            if not is_root(self, node):
                turn_path(&self.tour, node)
                drop_flat(self)
        finally:
            unlock(self)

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
        cdef KeyBatch batch = read_rows(self, ids, "ids", False)
        payload = lazy_import("forest.exports").spanned_payload(self, batch)
        return restore(ForestCore.__new__(type(self)), payload)

    def copy(self):
        """An independent forest with the same nodes, order, lengths and values. O(n)."""
        cdef ForestCore copied = ForestCore.__new__(ForestCore)
        lock(self)
        try:
            copy_tour(&copied.tour, &self.tour, self.table.count)
            copy_keys(copied, self)
        finally:
            unlock(self)
        return take_over(ForestCore.__new__(type(self)), copied)

    def _restore(self, payload, /):
        restore(self, payload)

    def _check(self):
        """For tests: checks the invariants, and returns whether the LCA index is there."""
        return lazy_import("forest.checks").check_forest(self)
