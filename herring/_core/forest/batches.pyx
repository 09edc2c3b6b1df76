"""Forest's checked reads of columns of ids, and of whole subtrees."""

cimport cython
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport as_count, lazy_import
from herring._core.base.arrays cimport Array, append_integer, array_list, new_integers
from herring._core.base.gil cimport checkpoint
from herring._core.columns.column cimport SKIPPABLE, UNPAIRED, id_array, numpy_array, open_column
from herring._core.columns.ids cimport missing_id
from herring._core.forest.batch_queries cimport are_ancestors, turn_to_depths, turn_to_values
from herring._core.forest.common_ancestors cimport answer_rows, measure_rows
from herring._core.forest.flat cimport FlatForest, entries, flatten, new_flat, widened
from herring._core.forest.lca_cache cimport count_queries
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.tour cimport CLOSING, OPENING, position_of
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport as_key, as_optional_key, lock, stored_keys, unlock
from herring._core.keys.lookups cimport REFUSE, number_of
from herring._core.sequence.tracked cimport length_of


cdef KeyBatch read_rows(ForestQueries forest, object ids, str name, bint missing_ok):
    return read_keys(open_column(ids, name, SKIPPABLE if missing_ok else UNPAIRED), None, stored_keys(forest))


cdef object amount_array(Array amounts, bint has_floats):
    return numpy_array(amounts, "float64").astype("float64" if has_floats else "int64", copy=False)


cdef FlatForest subtree(ForestQueries forest, object top, int64_t levels):
    """Needs the lock. A node and those below it; or for `missing_id`, the whole forest."""
    if top is missing_id and levels == INT64_MAX:
        return whole_flat(forest)
    cdef FlatForest flat = new_flat()
    cdef int32_t start = 0, stop = length_of(&forest.tour.brackets)
    if top is not missing_id:
        node = number_of(forest.table, top)
        start, stop = position_of(&forest.tour, node, OPENING), position_of(&forest.tour, node, CLOSING) + 1
    flatten(&forest.tour, start, stop, levels, flat)
    return flat


cdef Array leaves_in(FlatForest flat):
    cdef Array leaves = new_integers(0)
    cdef int64_t place
    for place in range(flat.nodes.count):
        if place + 1 == flat.nodes.count or entries(flat.parents)[place + 1] != place:
            append_integer(leaves, entries(flat.nodes)[place])
        checkpoint(place)
    return leaves


cdef tuple ids_below(ForestQueries forest, object top, int64_t levels, bint only_leaves):
    """The ids in preorder, and their flat copy."""
    lock(forest)
    try:
        flat = subtree(forest, top, levels)
        ids = forest.table.keys_of(leaves_in(flat) if only_leaves else widened(flat.nodes))
    finally:
        unlock(forest)
    return ids, flat


cdef list preorder(ForestQueries forest, object top, int64_t levels):
    return array_list(ids_below(forest, top, levels, False)[0])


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
        return array_list(ids_below(self, as_optional_key(self, v, "v"), INT64_MAX, True)[0])

    def value_many(self, vs):
        """The `value` of each row, as a NumPy array. O(1) for each."""
        cdef KeyBatch batch = read_rows(self, vs, "vs", False)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            turn_to_values(self, batch.firsts)
            has_floats = self.tour.has_float_values
        finally:
            unlock(self)
        return amount_array(batch.firsts, has_floats)

    def depth_many(self, vs):
        """The `depth` of each row, as a NumPy array. O(log n) for each, and O(1) in a large batch."""
        cdef KeyBatch batch = read_rows(self, vs, "vs", False)
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            turn_to_depths(self, batch.firsts)
        finally:
            unlock(self)
        return numpy_array(batch.firsts, "int64")

    def is_ancestor_many(self, us, vs):
        """Whether `us[i]` is `vs[i]` or lies above it, for each row i, as a NumPy array of booleans.

        O(log n) for each, and O(1) in a large batch.
        """
        cdef KeyBatch batch = read_pairs(us, vs, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, REFUSE)
            mask = are_ancestors(self, batch.firsts, batch.seconds)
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
            count_queries(self, batch.us.count)
            answer_rows(&self.tour, self.flat, batch.firsts, batch.seconds, None)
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
            count_queries(self, batch.us.count)
            measure_rows(&self.tour, self.flat, batch.firsts, batch.seconds)
        finally:
            unlock(self)
        return numpy_array(batch.firsts, "float64")

    def _outline(self, v, max_depth):
        """The ids in preorder, and the place of each one's parent. A top node has its own."""
        levels = INT64_MAX if max_depth is None else as_count(max_depth, "max_depth") + 1
        ids, flat = ids_below(self, as_optional_key(self, v, "v"), levels, False)
        return lazy_import("forest.exports").outline_of(ids, flat)

    def _payload(self):
        return lazy_import("forest.exports").payload_of(self)
