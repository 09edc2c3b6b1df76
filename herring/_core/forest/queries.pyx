"""Forest's checked reads of a node or two."""

cimport cython
from libc.stdint cimport int32_t, int64_t

from herring._core.base.arguments cimport as_count, as_index, element_index
from herring._core.base.arrays cimport array_list
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.base.gil cimport checkpoint
from herring._core.base.memory cimport free_array
from herring._core.columns.column cimport PAIRED, open_column
from herring._core.forest cimport tour as tours
from herring._core.forest.brackets cimport LENGTH, VALUE, Views, bracket_kind, views_of
from herring._core.forest.common_ancestors cimport common_ancestor, measure_path, sure_length
from herring._core.forest.lca_cache cimport count_queries
from herring._core.forest.paths cimport nodes_between, path_value, subtree_value
from herring._core.forest.sums cimport CheckedSum, is_sure, value_of
from herring._core.forest.tour cimport CLOSING, NO_NODE, OPENING, position_of
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys
from herring._core.keys.keyed cimport as_key, lock, stored_keys, unlock
from herring._core.keys.lookups cimport REFUSE, Pair, find_pair, number_of
from herring._core.keys.table cimport key_at
from herring._core.sequence.tracked cimport Kind, close_sequence, open_sequence

cdef Kind* BRACKETS = bracket_kind()
cdef Views VIEWS = views_of(BRACKETS)


# These need the lock.

cdef inline int32_t opening(ForestQueries forest, object v) except -1:
    return position_of(&forest.tour, number_of(forest.table, v), OPENING)


cdef inline object id_of(ForestQueries forest, int64_t node):
    return None if node == NO_NODE else key_at(forest.table, node)


cdef inline object id_at(ForestQueries forest, int32_t position):
    return id_of(forest, tours.node_at_position(&forest.tour, position))


cdef inline int32_t find_top(ForestQueries forest, object u, object v, Pair* openings) except -2:
    """The position of their common ancestor, or -1."""
    find_pair(forest.table, u, v, REFUSE, openings)
    openings.u = position_of(&forest.tour, openings.u, OPENING)
    openings.v = position_of(&forest.tour, openings.v, OPENING)
    return tours.lca_at(&forest.tour, openings.u, openings.v)


# These take it.

cdef object ancestor_of(ForestQueries forest, object v, int64_t steps):
    v = as_key(forest, v, "v")
    lock(forest)
    try:
        return id_at(forest, tours.ancestor_at(&forest.tour, opening(forest, v), steps))
    finally:
        unlock(forest)


cdef object ancestor_at_depth(ForestQueries forest, object v, int64_t depth):
    v = as_key(forest, v, "v")
    lock(forest)
    try:
        return id_at(forest, tours.ancestor_at_depth(&forest.tour, opening(forest, v), depth))
    finally:
        unlock(forest)


cdef object amount_of(ForestQueries forest, object v, int column):
    v = as_key(forest, v, "v")
    lock(forest)
    try:
        amount = tours.amount_of(&forest.tour, number_of(forest.table, v), column)
        has_floats = forest.tour.has_float_lengths if column == LENGTH else forest.tour.has_float_values
    finally:
        unlock(forest)
    return amount_object(DoubleDouble(amount, 0), has_floats)


cdef object lca_of_all(ForestQueries forest, tuple given):
    cdef KeyBatch batch = read_keys(open_column(given, "nodes", PAIRED), None, stored_keys(forest))
    cdef int64_t row, top
    lock(forest)
    try:
        find_keys(forest.table, batch, REFUSE)
        count_queries(forest, batch.us.count - 1)
        top = batch.firsts.items[0]
        for row in range(1, batch.us.count):
            if top != NO_NODE:
                top = common_ancestor(&forest.tour, forest.flat, top, batch.firsts.items[row])
            checkpoint(row)
        return id_of(forest, top)
    finally:
        unlock(forest)


@cython.no_gc_clear
cdef class ForestQueries(Keyed):
    def __cinit__(self):
        open_sequence(&self.tour.brackets, BRACKETS)
        self.tour.views = &VIEWS

    def __dealloc__(self):
        close_sequence(&self.tour.brackets)
        free_array(self.tour.pointers)

    def parent(self, v):
        """The node just above `v`, or None for a root. O(log n)."""
        return ancestor_of(self, v, 1)

    def root(self, v):
        """The root of the tree that holds `v`. O(log n)."""
        return ancestor_at_depth(self, v, 0)

    def ancestor(self, v, k):
        """The node `k` steps above `v`: `v` for 0, its parent for 1, None past the root. O(log n)."""
        return ancestor_of(self, v, as_count(k, "k"))

    def ancestor_at(self, v, depth):
        """The node at that depth on the way from the root to `v`; None if `v` is not that deep. O(log n)."""
        return ancestor_at_depth(self, v, as_count(depth, "depth"))

    def depth(self, v):
        """The number of branches between `v` and its root, so 0 for a root. O(log n)."""
        v = as_key(self, v, "v")
        lock(self)
        try:
            return tours.depth_at(&self.tour, opening(self, v))
        finally:
            unlock(self)

    def is_ancestor(self, u, v):
        """Whether `u` is `v` or lies above it. O(log n)."""
        cdef Pair nodes
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &nodes)
            inner = position_of(&self.tour, nodes.v, OPENING)
            start = position_of(&self.tour, nodes.u, OPENING)
            return start <= inner < position_of(&self.tour, nodes.u, CLOSING)
        finally:
            unlock(self)

    def lca(self, v, *more):
        """The lowest common ancestor: the deepest node that is, or lies above, each of those given.

        None if they are in different trees. For each node, O(log n), and O(1) amortised once edits have
        stopped for a while.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d", "x"], [None, "a", "b", "a", None])
        >>> tree.lca("c", "d"), tree.lca("b", "c"), tree.lca("c", "x")
        ('a', 'b', None)
        """
        cdef Pair nodes
        if len(more) != 1:
            return lca_of_all(self, (v, *more))
        u, v = as_key(self, v, "u"), as_key(self, more[0], "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &nodes)
            count_queries(self, 1)
            return id_of(self, common_ancestor(&self.tour, self.flat, nodes.u, nodes.v))
        finally:
            unlock(self)

    def path(self, u, v):
        """The list of nodes from `u` to `v`, both included. O(log n) for each.

        None if they are in different trees.
        """
        cdef Pair ends
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            if find_top(self, u, v, &ends) < 0:
                return None
            ids = self.table.keys_of(nodes_between(&self.tour, ends.u, ends.v, True))
        finally:
            unlock(self)
        return array_list(ids)

    def distance(self, u, v):
        """The total length of the branches between `u` and `v`, or None if they are in different trees.

        O(log n), and O(1) amortised once edits have stopped for a while.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], lengths=[0, 2, 3, 10])
        >>> tree.distance("c", "d")
        15
        """
        cdef Pair nodes
        cdef CheckedSum path
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &nodes)
            count_queries(self, 1)
            if not measure_path(&self.tour, self.flat, nodes.u, nodes.v, &path):
                return None
            length = value_of(path) if is_sure(path) else sure_length(&self.tour, nodes.u, nodes.v)
            return amount_object(length, self.tour.has_float_lengths)
        finally:
            unlock(self)

    def path_sum(self, u, v):
        """The total value of the nodes on the path from `u` to `v`, both included. O(log n).

        None if they are in different trees.

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"], values=[1, 20, 300, 4000])
        >>> tree.path_sum("b", "d")
        4021
        """
        cdef Pair ends
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            top = find_top(self, u, v, &ends)
            if top < 0:
                return None
            return amount_object(path_value(&self.tour, ends.u, ends.v, top), self.tour.has_float_values)
        finally:
            unlock(self)

    def size(self, v):
        """The number of nodes in the subtree of `v`: itself and all below it. O(log n)."""
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            return (position_of(&self.tour, node, CLOSING) - position_of(&self.tour, node, OPENING) + 1) // 2
        finally:
            unlock(self)

    def sum(self, v):
        """The total value of `v` and all the nodes below it. O(log n)."""
        v = as_key(self, v, "v")
        lock(self)
        try:
            node = number_of(self.table, v)
            start, stop = position_of(&self.tour, node, OPENING), position_of(&self.tour, node, CLOSING) + 1
            return amount_object(subtree_value(&self.tour, start, stop), self.tour.has_float_values)
        finally:
            unlock(self)

    def index(self, v):
        """The position of `v` in `list(forest)`, which is its line in `render()`, from 0. O(log n).

        >>> from herring import Forest
        >>> tree = Forest(["a", "b", "c", "d"], [None, "a", "b", "a"])
        >>> tree.move("b", "d")
        >>> list(tree), tree.index("b"), tree.node_at(-1)
        (['a', 'd', 'b', 'c'], 2, 'c')
        """
        v = as_key(self, v, "v")
        lock(self)
        try:
            return tours.heights_of(&self.tour, 0, opening(self, v)).opened
        finally:
            unlock(self)

    def node_at(self, index):
        """The node `list(forest)[index]`. A negative index counts from the end. O(log n)."""
        cdef int64_t place = as_index(index)
        lock(self)
        try:
            place = element_index(place, index, <int32_t>self.table.live)
            return id_at(self, tours.position_of_index(&self.tour, place))
        finally:
            unlock(self)

    def value(self, v):
        """The value of `v` itself, without the nodes below it. O(1)."""
        return amount_of(self, v, VALUE)

    def length(self, v):
        """The length of the branch between `v` and its parent. A root's counts in no distance. O(1)."""
        return amount_of(self, v, LENGTH)
