"""Components' checked edits, and the calls that make a new one."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport lazy_import
from herring._core.base.arrays cimport Array, new_integers, new_references, object_at, unpack_places
from herring._core.columns.column cimport UNPAIRED, Column, open_beside, open_column
from herring._core.columns.times cimport (
    WEIGHT,
    Time,
    Times,
    read_threshold,
    read_times,
    read_weight,
    unpack_times,
)
from herring._core.components cimport additions, edits
from herring._core.components.graph cimport graph_bytes
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.weights cimport threshold_rank
from herring._core.keys.batch cimport KeyBatch, find_keys, load_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport (
    as_key,
    copy_keys,
    load_stored_keys,
    lock,
    stored_keys,
    swap_keys,
    unlock,
)
from herring._core.keys.lookups cimport ADMIT, REFUSE, SKIP, Pair, find_one, find_pair, number_of
from herring._core.keys.table cimport OTHER


cdef int refuse_pair(object u, object v, str cause) except -1:
    error = KeyError((u, v))
    error.add_note(cause)
    raise error


cdef inline int check_takes_edges(ComponentsCore core) except -1:
    """Needs the lock."""
    if core.graph.is_constrained:
        raise TypeError(
            "this graph came from constrained(), and a new edge could break its rules: "
            "add edges to the first graph, and call constrained() again"
        )
    return 0


cdef ComponentsCore new_graph(bint is_descending):
    cdef ComponentsCore built = ComponentsCore.__new__(ComponentsCore)
    built.graph.scale.is_descending = is_descending
    return built


cdef int load_edges(ComponentsCore built, Array us, Array vs, Times weights) except -1:
    additions.add_keys(&built.graph, built.table)
    additions.stage_ends(&built.graph.edges, us, vs)
    return additions.commit_staged(&built.graph, us.count, weights)


cdef int64_t stage_columns(ComponentsCore built, KeyBatch batch) except -1:
    """Returns the number of rows. Ids and their numbers are nearly as large as edges, so each goes early."""
    find_keys(built.table, batch, ADMIT)
    additions.add_keys(&built.graph, built.table)
    batch.us = batch.vs = None
    additions.stage_ends(&built.graph.edges, batch.firsts, batch.seconds)
    return batch.firsts.count


cdef ComponentsCore take_over(ComponentsCore core, ComponentsCore built):
    """`built` is new, and is left with the old contents."""
    lock(core)
    swap_keys(core, built)
    core.graph, built.graph = built.graph, core.graph
    unlock(core)
    return core


cdef ComponentsCore private_copy(ComponentsCore core):
    cdef ComponentsCore copied = new_graph(False)
    lock(core)
    try:
        additions.copy_graph(&copied.graph, &core.graph)
        copy_keys(copied, core)
    finally:
        unlock(core)
    return copied


@cython.no_gc_clear
cdef class ComponentsCore(ComponentsQueries):
    """ComponentsCore(us=(), vs=(), weights=None, *, descending=False, keys=())\n--\n\n"""

    def __init__(self, us=(), vs=(), weights=None, *, bint descending=False, keys=()):
        cdef ComponentsCore built = new_graph(descending)
        load_keys(built.table, open_column(keys, "keys", UNPAIRED))
        cdef Column column = open_beside(weights, "weights")
        cdef bint may_borrow = built.table.counts[<int>OTHER] == 0  # a key's __eq__ could free the columns
        cdef int64_t count = stage_columns(built, read_pairs(us, vs, column, None, may_borrow))
        additions.commit_staged(&built.graph, count, read_times(column, WEIGHT))
        take_over(self, built)

    @classmethod
    def from_groups(cls, groups, ids, *, keys=(), weight=None, bint descending=False):
        """A graph that joins the ids that share a group, such as a hash bucket or an e-mail address.

        Row i puts `ids[i]` in `groups[i]`. A missing group joins nobody, and groups are not keys. `groups`
        may also be a frame, a `dict` of columns or an array of two dimensions: each column has its own
        groups.

        A group acts as if each two of its ids had an edge, of that `weight`. O(r) for r cells.

        >>> from herring import Components
        >>> Components.from_groups(["a@x", "b@x", "a@x", None], [1, 2, 3, 4]).groups()
        [[1, 3], [2], [4]]
        """
        cdef ComponentsCore built = new_graph(descending)
        load_keys(built.table, open_column(keys, "keys", UNPAIRED))
        lazy_import("components.grouping").load_columns(built, groups, ids, weight)
        return take_over(ComponentsCore.__new__(cls), built)

    def __sizeof__(self):
        lock(self)
        cdef int64_t used = self.table.bytes_used() + graph_bytes(&self.graph)
        unlock(self)
        return type(self).__basicsize__ + used

    def add(self, key):
        """Adds a key with no edges. A known key is left as it is. O(1) amortised."""
        key = as_key(self, key, "key")
        lock(self)
        try:
            find_one(self.table, key, ADMIT)
            additions.add_keys(&self.graph, self.table)
        finally:
            unlock(self)

    def add_many(self, keys):
        """`add` of each key: of all, or if it raises, of none. O(1) amortised for each."""
        cdef KeyBatch batch = read_keys(open_column(keys, "keys", UNPAIRED), None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, ADMIT)
            additions.add_keys(&self.graph, self.table)
        finally:
            unlock(self)

    def remove(self, key):
        """Drops a key and all its edges. The rest of each of its groups stays together.

        O(d) amortised for its d edges. The next read searches as after `remove_edges`.
        """
        cdef Array numbers = new_integers(1), removed = new_references()
        key = as_key(self, key, "key")
        lock(self)
        try:
            numbers.items[0] = number_of(self.table, key)
            edits.remove_keys(&self.graph, self.table, numbers, removed)
        finally:
            unlock(self)

    def remove_many(self, keys, *, bint missing_ok=False):
        """`remove` of each key: of all, or if it raises, of none. O(d) amortised for their d edges.

        A key may be named twice. With `missing_ok`, unknown ones are passed over.
        """
        cdef KeyBatch batch = read_keys(open_column(keys, "keys", UNPAIRED), None, stored_keys(self))
        cdef Array removed = new_references()
        lock(self)
        try:
            find_keys(self.table, batch, SKIP if missing_ok else REFUSE)
            edits.remove_keys(&self.graph, self.table, batch.firsts, removed)
        finally:
            unlock(self)

    def add_edge(self, u, v, weight=None):
        """Adds an edge between `u` and `v`, and the keys too if they are new. O(log n) amortised.

        Weights may come in any order. Loops and repeated edges are fine.
        """
        cdef Time converted
        cdef Pair ends
        read_weight(weight, &converted)
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            check_takes_edges(self)
            find_pair(self.table, u, v, ADMIT, &ends)
            additions.add_edge(&self.graph, self.table, ends, converted)
        finally:
            unlock(self)

    def add_edges(self, us, vs, weights=None):
        """Adds the edge `us[i]`, `vs[i]`, `weights[i]` for each row i. O(log n) amortised for each.

        If a row is refused, none is added.
        """
        cdef Column column = open_beside(weights, "weights")
        cdef KeyBatch batch = read_pairs(us, vs, column, stored_keys(self))
        cdef Times converted = read_times(column, WEIGHT)
        lock(self)
        try:
            check_takes_edges(self)
            find_keys(self.table, batch, ADMIT)
            additions.add_edges(&self.graph, self.table, batch, converted)
        finally:
            unlock(self)

    def set_weight(self, u, v, weight):
        """In one step, replaces every edge between `u` and `v` with a new one, or adds it as `add_edge` does.

        O(d) amortised, as for `remove_edge`. `ValueError` if they are in a group of three or more.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "a"], [0.9, 0.8], descending=True)
        >>> graph.set_weight("a", "b", 0.4)
        >>> graph.joined_at("a", "b")
        0.4
        """
        cdef Time converted
        cdef Pair ends
        read_weight(weight, &converted)
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            check_takes_edges(self)
            find_pair(self.table, u, v, ADMIT, &ends)
            edits.replace_edge(&self.graph, self.table, ends, converted)
        finally:
            unlock(self)

    def set_weights(self, us, vs, weights):
        """`set_weight` for each row, in one step. Where a pair repeats, the last row wins.

        O(1) amortised for each row, and for each edge of its end that has fewer.
        """
        cdef Column column = open_beside(weights, "weights")
        cdef KeyBatch batch = read_pairs(us, vs, column, stored_keys(self))
        cdef Times converted = read_times(column, WEIGHT)
        lock(self)
        try:
            check_takes_edges(self)
            find_keys(self.table, batch, ADMIT)
            edits.replace_edges(&self.graph, self.table, batch, converted)
        finally:
            unlock(self)

    def remove_edge(self, u, v):
        """Removes every edge between `u` and `v`, either way round. `KeyError` if there is none.

        `ValueError` if they are in a group of three or more, whose other keys would still join them.

        O(d) amortised, where the end with fewer edges has d. If the edge was a merge, the next read searches
        from both ends, strongest edges first, until they meet or one side is used up. That costs the smaller
        side of the merge, and the way round. At worst it costs as much as a new build.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "b"], ["b", "a", "c"])
        >>> graph.remove_edge("a", "b")
        >>> graph.groups()
        [['a'], ['b', 'c']]
        """
        cdef Pair ends
        first, second = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, first, second, REFUSE, &ends)
            had_edge = edits.remove_edge(&self.graph, self.table, ends)
        finally:
            unlock(self)
        if not had_edge:
            refuse_pair(u, v, "there is no edge between these two")

    def remove_edges(self, us, vs, *, bint missing_ok=False):
        """Removes every edge between `us[i]` and `vs[i]`, for each row i. A pair may be named twice.

        If a pair had no edge before the call, that is a `KeyError` and nothing is removed. With `missing_ok`,
        such pairs are passed over, and so are those with an unknown id.

        O(1) amortised for each row, and for each edge of its end that has fewer. The next read searches as
        after `remove_edge`, for each row, but at worst costs as much as one new build.
        """
        cdef KeyBatch batch = read_pairs(us, vs, None, stored_keys(self))
        lock(self)
        try:
            find_keys(self.table, batch, SKIP if missing_ok else REFUSE)
            row = edits.remove_edges(&self.graph, self.table, batch, missing_ok)
        finally:
            unlock(self)
        if row < batch.us.count:
            cause = f"there is no edge between us[{row}] and vs[{row}]"
            refuse_pair(object_at(batch.us, row), object_at(batch.vs, row), cause)

    def trim(self, at, *, bint drop_keys=False):
        """Forgets the edges that the threshold `at` does not see.

        With `drop_keys`, it also drops the keys that this leaves without an edge, but not those that had
        none. O(m), or O(n + m) with `drop_keys`. If a merge went, the edges that are left must be sorted
        again.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [0.9, 0.4], descending=True)
        >>> graph.trim(0.5)
        >>> graph.groups()
        [['a', 'b'], ['c']]
        """
        cdef Time threshold
        cdef Array removed = new_references()
        read_threshold(at, &threshold)
        lock(self)
        try:
            if drop_keys:
                edits.trim_keys(&self.graph, self.table, threshold_rank(self.graph.scale, threshold), removed)
            else:
                edits.trim_edges(&self.graph, threshold_rank(self.graph.scale, threshold))
        finally:
            unlock(self)

    def constrained(self, *, apart=None, one_per=None, bint missing_ok=False):
        """A new graph with the same keys, and without the edges that would break a rule at any threshold.

        `apart=(us, vs)`: no component holds both ids of a row. `one_per=(ids, groups)`: none holds two ids of
        one group. An id may be in several groups, and a missing group is none. With `missing_ok`, rules
        for unknown ids are passed over.

        It is greedy: edges are taken strongest first, and one is left out if its merge would break a rule.
        In a group from `from_groups`, each id joins the first earlier one that it may.

        The result takes no new edges: add them to this graph, and call this again. O(m log m + r log r) for r
        rows of rules, unless many components with many rules each are kept apart.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [0.9, 0.8], descending=True)
        >>> graph.constrained(apart=(["a"], ["c"])).groups()
        [['a', 'b'], ['c']]
        """
        constraints = lazy_import("components.constraints")
        rules = constraints.read_rules(self, apart, one_per)
        cdef ComponentsCore copied = private_copy(self)
        constraints.constrain(copied, *rules, missing_ok)
        return take_over(ComponentsCore.__new__(type(self)), copied)

    def copy(self):
        """An independent structure with the same keys and edges. O(n + m)."""
        return take_over(ComponentsCore.__new__(type(self)), private_copy(self))

    def _payload(self):
        return lazy_import("components.exports").payload_of(self)

    def _restore(self, payload, /):
        is_descending, keys, packed_us, packed_vs, packed_weights, fields, is_constrained, groups = payload
        if type(is_descending) is not bool or type(is_constrained) is not bool:
            raise ValueError("its flags are not booleans")
        cdef ComponentsCore built = new_graph(is_descending)
        load_stored_keys(built, keys, fields)
        cdef Array us = unpack_places(packed_us, built.table.count)
        cdef Array vs = unpack_places(packed_vs, built.table.count)
        cdef Times weights = unpack_times(packed_weights)
        if not us.count == vs.count == weights.values.count:
            raise ValueError("its arrays differ in length")
        load_edges(built, us, vs, weights)
        built.graph.is_constrained = is_constrained
        if groups != b"":
            lazy_import("components.grouping").load_numbers(built, groups)
        take_over(self, built)

    def _check(self):
        """For tests: checks the invariants, and returns which views are up to date, and the tombstones."""
        return lazy_import("components.checks").check_graph(self)
