"""Components' checked reads."""

cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport INFINITY, NAN, isfinite, isinf
from libc.stdint cimport INT64_MAX, int32_t, int64_t

from herring._core.base.arguments cimport as_count, as_index, lazy_import, shown
from herring._core.base.arrays cimport Array, array_list, new_array, new_item, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.base.ordered cimport FLOAT, Ordered, ordered_float
from herring._core.columns.column cimport (
    OPTIONAL,
    PAIRED,
    UNPAIRED,
    Column,
    align,
    grouped,
    id_array,
    numpy_array,
    open_column,
)
from herring._core.columns.times cimport (
    DATES,
    Time,
    Times,
    check_thresholds,
    open_thresholds,
    ordered_array,
    ordered_at,
    ordered_object,
    read_threshold,
    read_thresholds,
    time_at,
)
from herring._core.components cimport reads
from herring._core.components.graph cimport open_graph, prepare_lists, prepare_tree, release_graph
from herring._core.components.labels cimport (
    component_sizes,
    keep_names,
    keys_in_large,
    labels_among,
    turn_to_codes,
)
from herring._core.components.memberships cimport two_columns
from herring._core.components.pairs cimport direct_rank
from herring._core.components.spanning_tree cimport bottleneck_rank
from herring._core.components.weights cimport Scale, oriented, threshold_rank
from herring._core.keys.batch cimport KeyBatch, find_keys, read_keys, read_pairs
from herring._core.keys.keyed cimport as_key, lock, stored_keys, unlock
from herring._core.keys.lookups cimport ADMIT, REFUSE, SKIP, Pair, find_pair, number_of
from herring._core.keys.table cimport ABSENT, key_at

cdef enum:
    # Labelling one key alone costs about as much as labelling this many along with all the others.
    FEW_KEYS = 32


cdef object bottleneck_array(Scale scale, int form, Array ranks):
    """Floats or dates, with NaN or NaT where the rank is infinite. Uses `ranks` up.

    An extra row gives the array the weights' width, even if no pair is joined.
    """
    (<Ordered*>new_item(ranks))[0] = ordered_float(INFINITY)
    cdef Array are_apart = new_array(ranks.count, 1)
    cdef Ordered* values = ordered_at(ranks, 0)
    cdef Ordered filler = Ordered(0, 0, form)
    cdef int64_t row
    for row in range(ranks.count):
        (<char*>are_apart.items)[row] = isinf(values[row].nearest) != 0
        values[row] = filler if isinf(values[row].nearest) else oriented(scale, values[row])
        if values[row].residual and scale.type < DATES:
            weight = ordered_object(values[row])
            raise OverflowError(f"us[{row}] and vs[{row}] join at {weight}, which a float would round")
        checkpoint(row)
    weights = ordered_array(ranks, scale.type)
    if scale.type < DATES and weights.dtype.kind != "f":
        weights = weights.astype("float64")
    weights[numpy_array(are_apart, "bool")] = NAN if scale.type < DATES else "NaT"
    return weights[:-1]


cdef int64_t as_size(object given, str name) except -1:
    if not PyIndex_Check(given):
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}")
    cdef int64_t size = as_index(given)
    if size < 1:
        raise ValueError(f"{name} is {shown(size, given)}, but must be at least 1")
    return size


cdef KeyBatch some_keys(ComponentsQueries core, object keys):
    return None if keys is None else read_keys(open_column(keys, "keys", UNPAIRED), None, stored_keys(core))


@cython.final
@cython.internal
@cython.no_gc
cdef class Naming:
    # An earlier result, whose names last; or two Nones, for codes.
    cdef KeyBatch ids
    cdef KeyBatch labels


cdef Naming read_naming(ComponentsQueries core, bint gives_codes, object previous):
    """None if each component takes its oldest key."""
    if previous is None:
        return Naming.__new__(Naming) if gives_codes else None
    if gives_codes:
        raise ValueError("previous does not go with codes, which are numbered afresh: leave one out")
    given_ids, given_labels = two_columns(previous, "previous", "ids, labels")
    cdef Column ids = open_column(given_ids, "ids", PAIRED)
    cdef Column labels = open_column(given_labels, "labels", OPTIONAL)
    cdef Naming naming = Naming.__new__(Naming)
    align(ids, labels, None)
    naming.ids = read_keys(ids, None, stored_keys(core))
    naming.labels = read_keys(labels, None, stored_keys(core))
    return naming


cdef inline int bottleneck_of(
    ComponentsQueries core, object u, object v, Scale* scale, Ordered* rank
) except -1:
    cdef Pair pair
    u, v = as_key(core, u, "u"), as_key(core, v, "v")
    lock(core)
    try:
        find_pair(core.table, u, v, REFUSE, &pair)
        prepare_tree(&core.graph)
        scale[0], rank[0] = core.graph.scale, bottleneck_rank(&core.graph.tree, pair.u, pair.v)
    finally:
        unlock(core)
    return 0


cdef Array bottlenecks_of(ComponentsQueries core, KeyBatch batch, Scale* scale, int* form):
    """`form` gets that of some edge."""
    cdef Array ranks = new_array(0, sizeof(Ordered))
    lock(core)
    try:
        find_keys(core.table, batch, REFUSE)
        if batch.us.count:
            prepare_tree(&core.graph)
        reads.find_bottlenecks(&core.graph.tree, batch.firsts, batch.seconds, ranks)
        scale[0] = core.graph.scale
        form[0] = core.graph.edges.items[0].form if core.graph.edges.count else FLOAT
    finally:
        unlock(core)
    return ranks


# These need the lock.

cdef Array label_keys(ComponentsQueries core, Array numbers, Time at, int64_t max_size, Naming naming):
    """`numbers` is as for `labels_among`."""
    cdef int64_t row
    cdef bint are_few = numbers is not None and numbers.count <= core.table.live // FEW_KEYS
    if are_few and (numbers.count == 0 or (max_size == INT64_MAX and naming is None)):
        threshold_rank(core.graph.scale, at)
        for row in range(numbers.count):
            numbers.items[row] = reads.label_of(&core.graph, <int32_t>numbers.items[row], at)
            checkpoint(row)
        return numbers
    cdef Array every = reads.all_labels(&core.graph, at, max_size)
    if naming is not None and naming.ids is None:
        turn_to_codes(core.table, every)
    elif naming is not None:
        find_keys(core.table, naming.ids, SKIP)
        find_keys(core.table, naming.labels, ADMIT)
        keep_names(core.table, every, naming.ids.firsts, naming.labels.firsts)
    return labels_among(core.table, every, numbers)


@cython.no_gc_clear
cdef class ComponentsQueries(Keyed):
    def __cinit__(self):
        open_graph(&self.graph)

    def __dealloc__(self):
        release_graph(&self.graph)

    def edges(self, keys=None):
        """Every edge in the order added, as a `dict` of the arrays `u`, `v` and `weight`. O(m).

        With `keys`, only the d edges that touch one of them, in O(d log d) amortised. Edges without weights
        have 0. A group has an edge from its first key to each of the others.
        """
        return lazy_import("components.exports").edges_table(self, some_keys(self, keys))

    def has_edge(self, u, v):
        """Whether `u` and `v` have an edge, either way round, or share a group. False if either is unknown.

        O(d) amortised, where the end with fewer edges has d.
        """
        cdef Pair pair
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, SKIP, &pair)
            if pair.u == ABSENT or pair.v == ABSENT:
                return False
            prepare_lists(&self.graph)
            return direct_rank(&self.graph, pair.u, pair.v).nearest != INFINITY
        finally:
            unlock(self)

    def bridges(self, at=None):
        """The pairs whose `remove_edge` would split a component at `at`, each by its strongest edge.

        The result is a `dict` of the arrays `u`, `v` and `weight`, in the order added, and of `u_side` and
        `v_side`, the sizes of the two parts. No pair in a group of three or more is one. Nearly O(n + m).

        >>> from herring import Components
        >>> table = Components(["a", "b", "c", "c"], ["b", "c", "a", "d"]).bridges()
        >>> table["v"].tolist(), table["u_side"].tolist(), table["v_side"].tolist()
        (['d'], [3], [1])
        """
        return lazy_import("components.exports").bridges_table(self, at)

    def connected(self, u, v, at=None):
        """Whether a chain of edges that `at` sees joins `u` and `v`. O(log n) amortised."""
        cdef Time threshold
        cdef Scale scale
        cdef Ordered rank
        read_threshold(at, &threshold)
        bottleneck_of(self, u, v, &scale, &rank)
        return reads.sees_bottleneck(threshold_rank(scale, threshold), rank)

    def connected_many(self, us, vs, at=None):
        """Whether `us[i]` and `vs[i]` are connected, for each row i, as a NumPy array of booleans.

        `at` is one threshold, or a column with one for each row. O(log n) amortised for each row.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.connected_many(["a", "a"], ["c", "c"], at=[15, 20]).tolist()
        [False, True]
        """
        cdef Column column = open_thresholds(at)
        cdef KeyBatch batch = read_pairs(us, vs, column, stored_keys(self))
        cdef Times thresholds = read_thresholds(at, column)
        cdef Scale scale
        cdef int form
        cdef Array ranks = bottlenecks_of(self, batch, &scale, &form), mask = new_array(batch.us.count, 1)
        cdef int64_t row
        check_thresholds(scale.type, thresholds)
        for row in range(mask.count):
            rank = threshold_rank(scale, time_at(thresholds, row))
            (<char*>mask.items)[row] = reads.sees_bottleneck(rank, ordered_at(ranks, row)[0])
            checkpoint(row)
        return numpy_array(mask, "bool")

    def joined_at(self, u, v):
        """The strictest threshold at which `u` and `v` are connected. O(log n) amortised.

        That is the weight of the weakest edge on the best chain between them. None if there is no chain, or
        if `u == v`.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "a"], ["b", "c", "c"], [0.9, 0.8, 0.3], descending=True)
        >>> graph.joined_at("a", "c")
        0.8
        """
        cdef Scale scale
        cdef Ordered rank
        bottleneck_of(self, u, v, &scale, &rank)
        return None if isinf(rank.nearest) else ordered_object(oriented(scale, rank))

    def joined_at_many(self, us, vs):
        """`joined_at(us[i], vs[i])` for each row i, as a NumPy array. O(log n) amortised for each.

        The array holds floats, as narrow as the weights, with NaN for None; or dates with NaT. An integer
        that a float would round is an `OverflowError`.
        """
        cdef Scale scale
        cdef int form
        cdef Array ranks = bottlenecks_of(self, read_pairs(us, vs, None, stored_keys(self)), &scale, &form)
        return bottleneck_array(scale, form, ranks)

    def path(self, u, v):
        """Why `u` and `v` are connected: a chain of edges from one to the other, as `(a, b, weight)`.

        It is a shortest chain among the edges that `joined_at(u, v)` sees. `[]` if `u == v`, and None if
        they are apart. It searches from both ends: at worst O(c), for the c edges of their component.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "a"], ["b", "c", "c"], [0.9, 0.8, 0.3], descending=True)
        >>> graph.path("a", "c")
        [('a', 'b', 0.9), ('b', 'c', 0.8)]
        """
        cdef Array stops = None, ranks = new_array(0, sizeof(Ordered))
        cdef Pair pair
        cdef int64_t index
        u, v = as_key(self, u, "u"), as_key(self, v, "v")
        lock(self)
        try:
            find_pair(self.table, u, v, REFUSE, &pair)
            prepare_tree(&self.graph)
            scale, rank = self.graph.scale, bottleneck_rank(&self.graph.tree, pair.u, pair.v)
            if isfinite(rank.nearest):
                stops = self.table.keys_of(reads.find_path(&self.graph, pair.u, pair.v, rank, ranks))
        finally:
            unlock(self)
        chain = []
        for index in range(ranks.count):
            weight = ordered_object(oriented(scale, ordered_at(ranks, index)[0]))
            chain.append((object_at(stops, index), object_at(stops, index + 1), weight))
        return None if rank.nearest == INFINITY else chain

    def label(self, u, at=None):
        """The name of the component of `u`: whichever of its keys was added first.

        So a cluster keeps its name until it merges with an older one. O(log n) amortised while edges only
        arrive and the threshold stays. Otherwise it may take a short search, or a pass in O(n + m).

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [20, 10])
        >>> graph.label("c"), graph.label("c", at=15)
        ('a', 'b')
        """
        cdef Time threshold
        read_threshold(at, &threshold)
        u = as_key(self, u, "u")
        lock(self)
        try:
            return key_at(self.table, reads.label_of(&self.graph, number_of(self.table, u), threshold))
        finally:
            unlock(self)

    def size(self, u, at=None):
        """The number of keys in the component of `u`.

        It costs what `label` does: O(log n) amortised, a short search, or a pass.
        """
        cdef Time threshold
        read_threshold(at, &threshold)
        u = as_key(self, u, "u")
        lock(self)
        try:
            return reads.size_of(&self.graph, number_of(self.table, u), threshold)
        finally:
            unlock(self)

    def members(self, u, at=None):
        """The list of keys in the component of `u`, in the order they were added.

        O(k log k) for k keys, and a search of their edges; or for a large component, a pass in O(n + m).
        """
        cdef Time threshold
        read_threshold(at, &threshold)
        u = as_key(self, u, "u")
        lock(self)
        try:
            members = self.table.keys_of(reads.members_of(&self.graph, number_of(self.table, u), threshold))
        finally:
            unlock(self)
        return array_list(members)

    def labels(self, at=None, *, keys=None, max_size=None, bint codes=False, previous=None):
        """The `label` of each of `keys`, or of every key in the order added, as a NumPy array.

        `max_size` breaks up large clusters: each key takes its largest component of at most that size, over
        `at` and all stricter thresholds. Tied edges count together. `codes` gives numbers from 0 in place of
        the labels, counting all the components in order of their labels.

        `previous=(ids, labels)` is an earlier result, whose names last. A component keeps the previous label
        of its oldest key that has one: if that label is one of its keys, or if it is no key any more and no
        older component has kept it. Otherwise it takes its oldest key. Ids that have left are passed over.

        At most a pass, in O(n + m), but `max_size` needs the edges sorted. With no other option, up to n / 32
        `keys` cost one `label` each.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "c"], ["b", "c", "d"], [0.9, 0.5, 0.8], descending=True)
        >>> graph.labels(0.85, keys=["d", "b"]).tolist()
        ['d', 'a']
        >>> graph.labels().tolist(), graph.labels(max_size=3).tolist()
        (['a', 'a', 'a', 'a'], ['a', 'a', 'c', 'c'])
        """
        cdef Time threshold
        read_threshold(at, &threshold)
        cdef int64_t limit = INT64_MAX if max_size is None else as_size(max_size, "max_size")
        cdef KeyBatch batch = some_keys(self, keys)
        cdef Naming naming = read_naming(self, codes, previous)
        lock(self)
        try:
            if batch is not None:
                find_keys(self.table, batch, REFUSE)
            labels = label_keys(self, None if batch is None else batch.firsts, threshold, limit, naming)
            labels = labels if codes else self.table.keys_of(labels)
        finally:
            unlock(self)
        return id_array(labels)

    def count(self, at=None, *, min_size=1):
        """The number of components that have at least `min_size` keys.

        O(log n) amortised while edges only arrive and the threshold stays. Otherwise, or with `min_size`, it
        may take a pass in O(n + m).
        """
        cdef Time threshold
        cdef int64_t least = as_count(min_size, "min_size")
        if least > 1:
            return int((ComponentsQueries.sizes(self, at) >= least).sum())
        read_threshold(at, &threshold)
        lock(self)
        try:
            return self.table.live - reads.count_merges(&self.graph, threshold)
        finally:
            unlock(self)

    def sizes(self, at=None):
        """The size of each component, largest first, as a NumPy array. A pass, and O(n log n)."""
        import numpy

        cdef Time threshold
        read_threshold(at, &threshold)
        lock(self)
        try:
            by_key = component_sizes(self.table, reads.all_labels(&self.graph, threshold, INT64_MAX))
        finally:
            unlock(self)
        sizes = numpy_array(by_key, "int32")
        return -numpy.sort(-sizes[sizes > 0]).astype("int64")

    def groups(self, at=None, *, min_size=1):
        """The components that have at least `min_size` keys, each as a list of its keys.

        Keys are in the order added, and so are the lists, by their first keys. One pass, in O(n + m) or
        O(n).

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.groups(15), graph.groups(15, min_size=2)
        ([['a', 'b'], ['c']], [['a', 'b']])
        """
        cdef Time threshold
        cdef int64_t least = as_count(min_size, "min_size")
        read_threshold(at, &threshold)
        lock(self)
        try:
            labels = reads.all_labels(&self.graph, threshold, INT64_MAX)
            keys = self.table.keys_of(keys_in_large(self.table, labels, least))
        finally:
            unlock(self)
        return grouped(labels, keys)

    def merges(self, *, truth=None):
        """How the components grow as the threshold loosens: a row for each edge that merges two of them.

        The result is a `dict` of arrays, with the strongest edge first. `u`, `v` and `weight` are the edge,
        and `merged_size` is the size of the component that it makes. `components` and `largest` are the
        number of components, and the size of the largest, from then on. O(n), once the edges are sorted.

        `truth=(ids, classes)` adds `precision` and `recall` from then on, over the pairs of ids that have a
        class. Each is 1 where it would divide by 0, and of rows that tie, the last is their threshold's.
        O(k log k) more, for k such ids.

        >>> from herring import Components
        >>> table = Components(["a", "b", "a"], ["b", "c", "c"], [20, 10, 30]).merges()
        >>> table["weight"].tolist(), table["merged_size"].tolist(), table["components"].tolist()
        ([10, 20], [2, 3], [2, 1])
        """
        return lazy_import("components.exports").merges_table(self, truth)

    def _numbered(self):
        """Whether it descends; the keys; and the edges, with their ends as places among those."""
        return lazy_import("components.exports").numbered(self)

    def _linkage(self):
        """Whether it descends; the merges' edges; and the linkage matrix, without its heights."""
        return lazy_import("components.exports").linkage_parts(self)

    def _summary(self):
        """The numbers of keys and of edges, and whether it descends."""
        lock(self)
        cdef int64_t keys = self.table.live, edges = self.graph.edges.count - self.graph.edges.removed
        cdef bint is_descending = self.graph.scale.is_descending
        unlock(self)
        return keys, edges, is_descending
