"""Forest's checked reads of columns of ids, and of whole subtrees."""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport as_count, lazy_import
from herring._core.base.arrays cimport Array, array_list, new_array, new_integers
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
from herring._core.columns.numbers cimport read_facts
from herring._core.forest.batch_queries cimport ancestors_at, are_ancestors, depths_of
from herring._core.forest.common_ancestors cimport answer_rows, measure_rows
from herring._core.forest.queries cimport ForestQueries
from herring._core.forest.tour cimport CLOSING, OPENING, FlatNode, flatten, nodes_in, position_of
from herring._core.forest.virtual_tree cimport list_covering, list_spanned
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport as_key, as_optional_key, lock, stored_keys, unlock
from herring._core.keys.lookups cimport REFUSE, number_of
from herring._core.sequence.tracked cimport length_of


cdef KeyBatch read_batch(ForestQueries forest, object ids, str name):
    return read_keys(open_column(ids, name, UNPAIRED), None, stored_keys(forest))


cdef tuple subtree(ForestQueries forest, object top, int64_t levels):
    """What `forest.exports` takes, for a node and those below it; or for `missing_id`, the whole forest."""
    cdef Array flat = new_array(0, sizeof(FlatNode))
    cdef int32_t start = 0, stop
    lock(forest)
    try:
        stop = length_of(&forest.tour.brackets)
        if top is not missing_id:
            node = number_of(forest.table, top)
            start = position_of(&forest.tour, node, OPENING)
            stop = position_of(&forest.tour, node, CLOSING) + 1
        flatten(&forest.tour, start, stop, levels, flat)
        ids = forest.table.keys_of(nodes_in(flat))
        has_float_lengths, has_float_values = forest.tour.has_float_lengths, forest.tour.has_float_values
        fields = forest.table.fields
    finally:
        unlock(forest)
    return ids, flat, has_float_lengths, has_float_values, fields


cdef list preorder(ForestQueries forest, object top, int64_t levels):
    return array_list(subtree(forest, top, levels)[0])


@cython.no_gc_clear
cdef class ForestBatches(ForestQueries):
    def __iter__(self):
        """The ids in preorder, as they are now."""
        return iter(preorder(self, missing_id, INT64_MAX))

    def children(self, v=None):
        """The list of nodes just below `v`, in order. Without `v`, the roots. O(log n) for each."""
        v = as_optional_key(self, v, "v")
        return preorder(self, v, 1) if v is missing_id else preorder(self, v, 2)[1:]

    def descendants(self, v):
        """The list of all k nodes below `v`, in preorder: each before those below it. O(log n + k)."""
        nodes = preorder(self, as_key(self, v, "v"), INT64_MAX)
        del nodes[0]
        return nodes

    def leaves(self, v=None):
        """The list of nodes without children in the subtree of `v`, or in the whole forest, in preorder.

        A leaf's are itself. O(log n + k), for the k nodes of the subtree.
        """
        v = as_optional_key(self, v, "v")
        return lazy_import("forest.exports").leaves_of(*subtree(self, v, INT64_MAX))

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
        cdef int64_t level = as_count(depth, "depth")
        cdef KeyBatch batch = read_batch(self, vs, "vs")
        cdef Array tops = new_integers(0)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            places = ancestors_at(&self.tour, batch.firsts, level, tops)
            ids = self.table.keys_of(tops)
        finally:
            unlock(self)
        return ids_at(ids, places)

    def depth_many(self, vs):
        """The `depth` of each row, as a NumPy array. O(log n) for each, and O(1) in a large batch."""
        cdef KeyBatch batch = read_batch(self, vs, "vs")
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            depths = depths_of(&self.tour, batch.firsts)
        finally:
            unlock(self)
        return numpy_array(depths, "int64")

    def is_ancestor_many(self, us, vs):
        """Whether `us[i]` is `vs[i]` or lies above it, for each row i, as a NumPy array of booleans.

        O(log n) for each, and O(1) in a large batch.
        """
        cdef KeyBatch batch = read_pairs(us, vs, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            mask = are_ancestors(&self.tour, batch.firsts, batch.seconds)
        finally:
            unlock(self)
        return numpy_array(mask, "bool")

    def lca_many(self, us, vs):
        """The lowest common ancestor of `us[i]` and `vs[i]` for each row i, as a NumPy array.

        None where they are in different trees. For each row, O(log n), and O(1) amortised in a large batch
        or once edits have stopped for a while.
        """
        cdef KeyBatch batch = read_pairs(us, vs, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            answer_rows(&self.tour, &self.cache, self.table.count, batch.firsts, batch.seconds, None)
            ids = self.table.keys_of(batch.firsts)
        finally:
            unlock(self)
        return id_array(ids)

    def distance_many(self, us, vs):
        """The `distance` between `us[i]` and `vs[i]` for each row i, as a NumPy array of floats.

        NaN where they are in different trees, and `OverflowError` for an integer that a float would round.
        For each row, O(log n), and O(1) amortised in a large batch or once edits have stopped for a while.
        """
        cdef KeyBatch batch = read_pairs(us, vs, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            measure_rows(&self.tour, &self.cache, self.table.count, batch.firsts, batch.seconds)
        finally:
            unlock(self)
        return numpy_array(batch.firsts, "float64")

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
        cdef Array facts = read_facts(column, how == "count", &has_floats)
        cdef Array flat = new_array(0, sizeof(FlatNode))
        cdef KeyBatch batch = read_keys(nodes, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            places = list_covering(&self.tour, batch.firsts, flat)
            keys = self.table.keys_of(nodes_in(flat))
        finally:
            unlock(self)
        return lazy_import("forest.exports").rollup_of(keys, flat, places, facts, how, has_floats)

    def _table(self):
        return lazy_import("forest.exports").table_of(*subtree(self, missing_id, INT64_MAX))

    def _outline(self, v, max_depth):
        """The ids in preorder, and the place of each one's parent. A top node has its own."""
        levels = INT64_MAX if max_depth is None else as_count(max_depth, "max_depth") + 1
        return lazy_import("forest.exports").outline_of(*subtree(self, as_optional_key(self, v, "v"), levels))

    def _payload(self):
        return lazy_import("forest.exports").payload_of(*subtree(self, missing_id, INT64_MAX))

    cdef object spanned_payload(self, object ids):
        cdef KeyBatch batch = read_batch(self, ids, "ids")
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            flat = list_spanned(&self.tour, batch.firsts)
            kept = self.table.keys_of(nodes_in(flat))
            has_float_lengths, has_float_values = self.tour.has_float_lengths, self.tour.has_float_values
            fields = self.table.fields
        finally:
            unlock(self)
        exports = lazy_import("forest.exports")
        return exports.payload_of(kept, flat, has_float_lengths, has_float_values, fields)
