"""Components' checked calls."""

cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport INFINITY, isinf
from libc.stdint cimport INT64_MAX, int64_t

from herring._core.base.arguments cimport allow_interrupt, as_count, as_index, check_same_length, shown
from herring._core.base.arrays cimport (
    Array,
    array_list,
    new_array,
    new_references,
    object_at,
    pack_integers,
    unpack_places,
)
from herring._core.base.columns cimport (
    REPEATING,
    UNORDERED,
    as_id,
    id_array,
    is_usual_id,
    numpy_array,
    plain_id,
    read_ids,
    stored_ids,
)
from herring._core.base.key_batch cimport KeyBatch, find_keys
from herring._core.base.key_table cimport KeyTable, Keyed, new_key_table
from herring._core.base.memory cimport free_array
from herring._core.base.times cimport FOR_READ, FOR_UNION, Moment, moment_at
from herring._core.components.calls cimport (
    Meeting,
    add_batch,
    add_one_edge,
    add_one_key,
    append_edges,
    cluster_size,
    count_components,
    dense_labels,
    label_keys,
    meet,
    meet_each,
    rank_weights,
    remove_batch,
    remove_one_key,
    remove_one_pair,
    sees_meeting,
)
from herring._core.components.checks cimport check_graph
from herring._core.components.edges cimport reserve_edges
from herring._core.components.graph cimport Graph, clear_graph, graph_bytes, is_spanned, release_views
from herring._core.components.removals cimport trim_edges
from herring._core.components.snapshots cimport take_snapshot
from herring._core.components.weights cimport (
    Scale,
    Weight,
    Weights,
    as_weight,
    check_threshold,
    meeting_array,
    no_weights,
    pack_weights,
    read_thresholds,
    read_weights,
    threshold_rank,
    unpack_weights,
    weight_array,
    weight_object,
)
from herring._core.unions.batches cimport query_time
from herring._core.unions.exports cimport grouped

cdef enum:
    # Labelling one key alone costs about as much as labelling this many along with all the others.
    FEW_KEYS = 32


@cython.final
@cython.internal
cdef class GraphOwner:
    """Its lock guards the graph and the table of its keys."""

    cdef Graph graph

    def __cinit__(self):
        clear_graph(&self.graph)

    def __dealloc__(self):
        release_views(&self.graph)
        free_array(self.graph.edges.items)


cdef inline Graph* graph_of(KeyTable table) noexcept:
    return &(<GraphOwner>table.owner).graph


cdef KeyTable table_of(Array keys, bint is_descending):
    """The keys of a new graph without edges."""
    cdef KeyTable table = new_key_table(GraphOwner())
    graph_of(table).scale.is_descending = is_descending
    add_batch(find_keys(table, "keys", keys, None, True), graph_of(table), no_weights(0))
    return table


cdef int add_columns(KeyTable table, object us, object vs, object weights) except -1:
    cdef Array firsts = read_ids(us, "us", REPEATING), seconds = read_ids(vs, "vs", REPEATING)
    cdef Weights read = no_weights(firsts.count) if weights is None else read_weights(weights, "weights")
    check_same_length("us", firsts.count, "vs", seconds.count)
    check_same_length("us", firsts.count, "weights", read.moments.count)
    return add_batch(find_keys(table, "us", firsts, seconds, True), graph_of(table), read)


cdef KeyBatch known_pairs(KeyTable table, object us, object vs):
    return find_keys(table, "us", read_ids(us, "us", REPEATING), read_ids(vs, "vs", REPEATING), False)


cdef inline Weight as_threshold(object at) except *:
    cdef Weight threshold
    as_weight(at, &threshold, FOR_READ, "at")
    return threshold


cdef int64_t as_size(object given, str name) except -1:
    if not PyIndex_Check(given):
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}")
    cdef int64_t size = as_index(given)
    if size < 1:
        raise ValueError(f"{name} is {shown(size, given)}, but must be at least 1")
    return size


cdef int refuse_pair(object u, object v, str cause) except -1:
    error = KeyError((u, v))
    error.add_note(cause)
    raise error


@cython.no_gc_clear
cdef class ComponentsCore(Keyed):
    """ComponentsCore(us=(), vs=(), weights=None, *, descending=False, keys=())\n--\n\n"""

    # Never read. With a field of its own, Python refuses a class that inherits from another Keyed too.
    cdef int64_t own_layout

    def __cinit__(self):
        self.key_table = new_key_table(GraphOwner())

    def __init__(self, us=(), vs=(), weights=None, *, bint descending=False, keys=()):
        cdef KeyTable table = table_of(read_ids(keys, "keys", UNORDERED), descending)
        add_columns(table, us, vs, weights)
        self.replace(table)

    def __contains__(self, key):
        return self.has_key(key if is_usual_id(key) else plain_id(key))

    def __sizeof__(self):
        table = self.current()
        with cython.critical_section(table.owner):
            used = table.bytes_used() + graph_bytes(graph_of(table))
        return type(self).__basicsize__ + used

    def add(self, key):
        """Adds a key with no edges. A known key is left as it is. O(1) amortised."""
        table = self.current()
        add_one_key(table, graph_of(table), as_id(key, "key"))

    def remove(self, key):
        """Drops a key and all its edges.

        O(log n) amortised for the key and for each edge. The next read may have to build the key's component
        again, in O(c log c) for the c edges that touch it.
        """
        table = self.current()
        remove_one_key(table, graph_of(table), as_id(key, "key"))

    def add_edge(self, u, v, weight=None):
        """Adds an edge between `u` and `v`, and the keys too if they are new. O(log n) amortised.

        Weights may come in any order. Loops and repeated edges are fine.
        """
        cdef Weight converted
        as_weight(weight, &converted, FOR_UNION, "weight")
        table = self.current()
        add_one_edge(table, graph_of(table), as_id(u, "u"), as_id(v, "v"), converted)

    def add_edges(self, us, vs, weights=None):
        """Adds the edge `us[i]`, `vs[i]`, `weights[i]` for each row i. O(log n) amortised for each.

        If a row is refused, none is added.
        """
        add_columns(self.current(), us, vs, weights)

    def remove_edge(self, u, v):
        """Removes every edge between `u` and `v`, either way round. `KeyError` if there is none.

        O(d log n) amortised, where the end with fewer edges has d. The next read may have to build their
        component again, in O(c log c) for the c edges that touch it.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "b"], ["b", "a", "c"])
        >>> graph.remove_edge("a", "b")
        >>> graph.groups()
        [['a'], ['b', 'c']]
        """
        table = self.current()
        if not remove_one_pair(table, graph_of(table), as_id(u, "u"), as_id(v, "v")):
            refuse_pair(u, v, "there is no edge between these two")

    def remove_edges(self, us, vs):
        """Removes every edge between `us[i]` and `vs[i]`, for each row i. A pair may be named twice.

        If a pair had no edge before the call, that is a `KeyError` and nothing is removed.

        O(log n) amortised for each row, and for each edge of the keys in `us`. The next read builds each of
        their components again, once, as after `remove_edge`.
        """
        batch = known_pairs(self.current(), us, vs)
        cdef int64_t row = remove_batch(batch, graph_of(batch.table))
        if row < batch.us.count:
            cause = f"there is no edge between us[{row}] and vs[{row}]"
            refuse_pair(object_at(batch.us, row), object_at(batch.vs, row), cause)

    def trim(self, at):
        """Forgets the edges that the threshold `at` does not see. Keys stay.

        O(m). If any edge went, the next read sorts those that are left.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [0.9, 0.4], descending=True)
        >>> graph.trim(0.5)
        >>> graph.groups()
        [['a', 'b'], ['c']]
        """
        cdef Weight threshold = as_threshold(at)
        table = self.current()
        with cython.critical_section(table.owner):
            trim_edges(graph_of(table), threshold_rank(graph_of(table).scale, threshold))

    def edges(self):
        """Every edge in the order added, as a `dict` of the arrays `u`, `v` and `weight`. O(m)."""
        table = self.current()
        return take_snapshot(table, graph_of(table), False, False).table()

    def connected(self, u, v, at=None):
        """Whether a chain of edges that `at` sees joins `u` and `v`. O(log n) amortised."""
        cdef Weight threshold = as_threshold(at)
        table = self.current()
        cdef Meeting meeting = meet(table, graph_of(table), as_id(u, "u"), as_id(v, "v"), None, None)
        return sees_meeting(threshold_rank(meeting.scale, threshold), meeting.rank)

    def connected_many(self, us, vs, at=None):
        """Whether `us[i]` and `vs[i]` are connected, for each row i, as a NumPy array of booleans.

        `at` is one threshold, or a column with one for each row. O(log n) amortised for each row.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.connected_many(["a", "a"], ["c", "c"], at=[15, 20]).tolist()
        [False, True]
        """
        batch = known_pairs(self.current(), us, vs)
        cdef Weights thresholds = read_thresholds(at, batch.us.count)
        cdef Array ranks = new_array(0, sizeof(Moment)), mask = new_array(batch.us.count, 1)
        cdef Scale scale = meet_each(batch, graph_of(batch.table), ranks)
        cdef int64_t row
        cdef Moment rank
        check_threshold(scale, thresholds.sort, thresholds.row)
        for row in range(mask.count):
            rank = threshold_rank(scale, Weight(query_time(thresholds.moments, row), thresholds.sort))
            (<char*>mask.items)[row] = sees_meeting(rank, moment_at(ranks, row)[0])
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
        table = self.current()
        cdef Meeting meeting = meet(table, graph_of(table), as_id(u, "u"), as_id(v, "v"), None, None)
        return None if isinf(meeting.rank.nearest) else weight_object(meeting.scale, meeting.rank)

    def joined_at_many(self, us, vs):
        """`joined_at(us[i], vs[i])` for each row i, as a NumPy array. O(log n) amortised for each.

        The array holds floats with NaN for None, or dates with NaT. An integer that a float would round is
        an `OverflowError`.
        """
        batch = known_pairs(self.current(), us, vs)
        cdef Array ranks = new_array(0, sizeof(Moment))
        cdef Scale scale = meet_each(batch, graph_of(batch.table), ranks)
        return meeting_array(scale, ranks)

    def path(self, u, v):
        """Why `u` and `v` are connected: a chain of edges from one to the other, as `(a, b, weight)`.

        It is a shortest chain among the edges that `joined_at(u, v)` sees. `[]` if `u == v`, and None if
        they are apart. O(log n + c) amortised, for the c edges that touch their component.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "a"], ["b", "c", "c"], [0.9, 0.8, 0.3], descending=True)
        >>> graph.path("a", "c")
        [('a', 'b', 0.9), ('b', 'c', 0.8)]
        """
        cdef Array stops = new_references(), ranks = new_array(0, sizeof(Moment))
        cdef int64_t index
        table = self.current()
        cdef Meeting meeting = meet(table, graph_of(table), as_id(u, "u"), as_id(v, "v"), stops, ranks)
        chain = []
        for index in range(ranks.count):
            weight = weight_object(meeting.scale, moment_at(ranks, index)[0])
            chain.append((object_at(stops, index), object_at(stops, index + 1), weight))
        return None if meeting.rank.nearest == INFINITY else chain

    def label(self, u, at=None):
        """The name of the component of `u`: whichever of its keys was added first.

        So a cluster keeps its name until it merges with an older one. O(log n) amortised; but at a threshold
        and while edits go on, O(c) for the c edges that touch the component.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [20, 10])
        >>> graph.label("c"), graph.label("c", at=15)
        ('a', 'b')
        """
        cdef Array named = new_references()
        table = self.current()
        cluster_size(table, graph_of(table), as_id(u, "u"), as_threshold(at), named, False)
        return object_at(named, 0)

    def size(self, u, at=None):
        """The number of keys in the component of `u`.

        O(log n) amortised; but at a threshold and while edits go on, O(c) for the c edges that touch the
        component.
        """
        table = self.current()
        return cluster_size(table, graph_of(table), as_id(u, "u"), as_threshold(at), None, False)

    def members(self, u, at=None):
        """The list of keys in the component of `u`, in the order they were added.

        O(log n + k log k) amortised, for k keys. While edits go on, add O(c) for the c edges that touch the
        component.
        """
        cdef Array named = new_references()
        table = self.current()
        cluster_size(table, graph_of(table), as_id(u, "u"), as_threshold(at), named, True)
        return array_list(named)

    def labels(self, at=None, *, keys=None, max_size=None):
        """The `label` of each of `keys`, or of every key in the order added, as a NumPy array.

        `max_size` breaks up large clusters: each key takes its largest component of at most that size, over
        `at` and all stricter thresholds. Tied edges count together.

        O(n), and O(n log n) after an edit. Without `max_size`, under n / 32 `keys` cost one `label` each.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "c"], ["b", "c", "d"], [0.9, 0.5, 0.8], descending=True)
        >>> graph.labels(0.85, keys=["d", "b"]).tolist()
        ['d', 'a']
        >>> graph.labels().tolist(), graph.labels(max_size=3).tolist()
        (['a', 'a', 'a', 'a'], ['a', 'a', 'c', 'c'])
        """
        cdef Weight threshold = as_threshold(at)
        cdef int64_t limit = INT64_MAX if max_size is None else as_size(max_size, "max_size")
        table = self.current()
        cdef KeyBatch batch = None
        if keys is not None:
            batch = find_keys(table, "keys", read_ids(keys, "keys", UNORDERED), None, False)
        if batch is None or max_size is not None or batch.us.count >= table.live // FEW_KEYS:
            return id_array(label_keys(table, graph_of(table), threshold, limit, batch))
        cdef Array named = new_references()
        cdef int64_t row
        check_threshold(graph_of(table).scale, threshold.sort, -1)
        for row in range(batch.us.count):
            cluster_size(table, graph_of(table), object_at(batch.us, row), threshold, named, False)
            allow_interrupt(row)
        return id_array(named)

    def count(self, at=None, *, min_size=1):
        """The number of components that have at least `min_size` keys.

        O(log n) amortised; but O(n log n) with a `min_size` above 1, or at a threshold after an edit.
        """
        cdef int64_t least = as_count(min_size, "min_size")
        if least > 1:
            return int((ComponentsCore.sizes(self, at) >= least).sum())
        table = self.current()
        return count_components(table, graph_of(table), as_threshold(at))

    def sizes(self, at=None):
        """The size of each component, largest first, as a NumPy array. O(n log n)."""
        import numpy

        table = self.current()
        labels = numpy_array(dense_labels(table, graph_of(table), as_threshold(at), None), "int64")
        sizes = numpy.bincount(labels)
        return -numpy.sort(-sizes[sizes > 0])

    def groups(self, at=None, *, min_size=1):
        """The components that have at least `min_size` keys, each as a list of its keys.

        Keys are in the order added, and so are the lists, by their first keys. O(n), and O(n log n) after
        an edit.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.groups(15), graph.groups(15, min_size=2)
        ([['a', 'b'], ['c']], [['a', 'b']])
        """
        cdef int64_t least = as_count(min_size, "min_size")
        cdef Array keys = new_references()
        table = self.current()
        groups = []
        for group in grouped(dense_labels(table, graph_of(table), as_threshold(at), keys), keys):
            if len(group) >= least:
                groups.append(group)
        return groups

    def merges(self):
        """How the components grow as the threshold loosens: a row for each edge that merges two of them.

        The result is a `dict` of arrays, with the strongest edge first. `u`, `v` and `weight` are the edge,
        and `merged_size` is the size of the component that it makes. `components` and `largest` are the
        number of components, and the size of the largest, from then on. O(n), and O(n log n) after an edit.

        >>> from herring import Components
        >>> table = Components(["a", "b", "a"], ["b", "c", "c"], [20, 10, 30]).merges()
        >>> table["weight"].tolist(), table["merged_size"].tolist(), table["components"].tolist()
        ([10, 20], [2, 3], [2, 1])
        """
        import numpy

        table = self.current()
        taken = take_snapshot(table, graph_of(table), True, False)
        sizes = numpy_array(taken.sizes, "int64")
        left, largest = taken.key_count - numpy.arange(1, len(sizes) + 1), numpy.maximum.accumulate(sizes)
        return dict(taken.table(), merged_size=sizes, components=left, largest=largest)

    def copy(self):
        """An independent structure with the same keys and edges. O(n + m)."""
        cdef ComponentsCore twin = ComponentsCore.__new__(type(self))
        ComponentsCore._restore(twin, ComponentsCore._payload(self))
        return twin

    def _numbered(self, bint of_merges):
        """Whether it descends; the keys; and the edges or merges, with their ends as places among those."""
        table = self.current()
        taken = take_snapshot(table, graph_of(table), of_merges, True)
        ends = numpy_array(taken.us, "int64"), numpy_array(taken.vs, "int64")
        weights = weight_array(taken.scale, taken.ranks)
        return taken.scale.is_descending, array_list(taken.keys), *ends, weights

    def _summary(self):
        """The number of edges, and whether it descends."""
        table = self.current()
        cdef Graph* graph = graph_of(table)
        with cython.critical_section(table.owner):
            edges = graph.edges.count - graph.edges.removed
        return edges, graph.scale.is_descending

    def _payload(self):
        table = self.current()
        taken = take_snapshot(table, graph_of(table), False, True)
        ends = pack_integers(taken.us, 4), pack_integers(taken.vs, 4)
        weights = pack_weights(taken.scale, taken.ranks)
        return taken.scale.is_descending, array_list(taken.keys), *ends, weights

    def _restore(self, payload, /):
        is_descending, keys, packed_us, packed_vs, packed_weights = payload
        if type(is_descending) is not bool:
            raise ValueError("it does not start with its direction")
        cdef Array ids = stored_ids(keys)
        cdef KeyTable table = table_of(ids, is_descending)
        if table.count != ids.count:
            raise ValueError("a key is repeated")
        cdef Array us = unpack_places(packed_us, table.count), vs = unpack_places(packed_vs, table.count)
        cdef Weights weights = unpack_weights(packed_weights)
        if not us.count == vs.count == weights.moments.count:
            raise ValueError("its arrays differ in length")
        cdef Graph* graph = graph_of(table)
        graph.scale = rank_weights(graph.scale, weights)
        reserve_edges(&graph.edges, us.count)
        append_edges(graph, us, vs, weights.moments)
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns which views are up to date, without building any."""
        table = self.current()
        cdef Graph* graph = graph_of(table)
        with cython.critical_section(table.owner):
            check_graph(graph, table)
            return graph.lists.listed == graph.edges.count, is_spanned(graph), graph.is_timely
