"""Components' checked calls."""

cimport cython
from cpython.number cimport PyIndex_Check
from libc.math cimport INFINITY, NAN, isinf
from libc.stdint cimport INT64_MAX, int64_t

from herring._core.base.arguments cimport allow_interrupt, as_count, as_index, lazy_import, shown
from herring._core.base.arrays cimport Array, array_list, new_array, new_integers, object_at, unpack_places
from herring._core.base.ordered cimport Ordered, ordered_float, ordered_integer
from herring._core.columns.column cimport (
    UNPAIRED,
    Column,
    grouped,
    id_array,
    numpy_array,
    open_beside,
    open_column,
)
from herring._core.columns.times cimport (
    DATES,
    UNWEIGHTED,
    WEIGHT,
    Time,
    Times,
    as_threshold,
    as_time,
    check_thresholds,
    ordered_array,
    ordered_at,
    ordered_object,
    open_thresholds,
    read_thresholds,
    read_times,
    time_at,
    unpack_times,
)
from herring._core.components.edits cimport (
    add_edge,
    add_edges,
    add_key,
    copy_graph,
    load_columns,
    load_edges,
    remove_edge,
    remove_edges,
    remove_key,
    trim_edges,
)
from herring._core.components.graph cimport Graph, GraphOwner, graph_bytes, graph_of
from herring._core.components.reads cimport (
    Meeting,
    about_cluster,
    ask_label,
    ask_members,
    ask_size,
    count_components,
    dense_labels,
    has_edge,
    label_keys,
    meet,
    meet_each,
    sees_meeting,
)
from herring._core.components.weights cimport Scale, oriented, threshold_rank
from herring._core.keys.batch cimport (
    ADMITTED,
    REFUSED,
    WAITING,
    KeyBatch,
    admit_stored,
    find_columns,
    find_pairs,
)
from herring._core.keys.table cimport KeyTable, Keyed, as_key, new_key_table

cdef enum:
    # Labelling one key alone costs about as much as labelling this many along with all the others.
    FEW_KEYS = 32


cdef object meeting_array(Scale scale, Array ranks):
    """Floats or dates, with NaN or NaT where the rank is infinite. Uses `ranks` up."""
    cdef Array are_apart = new_array(ranks.count, 1)
    cdef Ordered* values = ordered_at(ranks, 0)
    cdef int64_t row
    for row in range(ranks.count):
        (<char*>are_apart.items)[row] = isinf(values[row].nearest) != 0
        values[row] = ordered_float(0) if isinf(values[row].nearest) else oriented(scale, values[row])
        if values[row].residual and scale.type < DATES:
            weight = ordered_object(values[row])
            raise OverflowError(f"us[{row}] and vs[{row}] join at {weight}, which a float would round")
    weights = ordered_array(ranks, scale.type)
    if scale.type < DATES:
        weights = weights.astype("float64")
    weights[numpy_array(are_apart, "bool")] = NAN if scale.type < DATES else "NaT"
    return weights


cdef int64_t as_size(object given, str name) except -1:
    if not PyIndex_Check(given):
        raise TypeError(f"{name} must be an integer, not {type(given).__name__}")
    cdef int64_t size = as_index(given)
    if size < 1:
        raise ValueError(f"{name} is {shown(size, given)}, but must be at least 1")
    return size


cdef KeyBatch some_keys(KeyTable table, object keys):
    return None if keys is None else find_columns(table, open_column(keys, "keys", UNPAIRED), None, REFUSED)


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
        cdef KeyTable table = new_key_table(GraphOwner())
        graph_of(table).scale.is_descending = descending
        find_columns(table, open_column(keys, "keys", UNPAIRED), None, ADMITTED)
        cdef Column column = open_beside(weights, "weights")
        load_columns(find_pairs(table, us, vs, column, ADMITTED), column)
        self.replace(table)

    @classmethod
    def from_groups(cls, groups, ids, *, keys=()):
        """A graph that joins the ids that share a group, such as a hash bucket or an e-mail address.

        Row i puts `ids[i]` in `groups[i]`, by an edge without weight from that group's first id. Groups are
        not keys. A missing group joins nobody, but its id is a key. O(r) for r rows.

        >>> from herring import Components
        >>> Components.from_groups(["a@x", "b@x", "a@x", None], [1, 2, 3, 4]).groups()
        [[1, 3], [2], [4]]
        """
        cdef KeyTable table = new_key_table(GraphOwner())
        lazy_import("components.rules").load_groups(table, groups, ids, keys)
        cdef ComponentsCore graph = ComponentsCore.__new__(cls)
        graph.replace(table)
        return graph

    def __sizeof__(self):
        table = self.current()
        with cython.critical_section(table.owner):
            used = table.bytes_used() + graph_bytes(graph_of(table))
        return type(self).__basicsize__ + used

    def add(self, key):
        """Adds a key with no edges. A known key is left as it is. O(1) amortised."""
        table = self.current()
        add_key(table, as_key(table, key, "key"))

    def remove(self, key):
        """Drops a key and all its edges.

        O(d) amortised for its d edges. The next read searches as after `remove_edges`.
        """
        table = self.current()
        remove_key(table, as_key(table, key, "key"))

    def add_edge(self, u, v, weight=None):
        """Adds an edge between `u` and `v`, and the keys too if they are new. O(log n) amortised.

        Weights may come in any order. Loops and repeated edges are fine.
        """
        cdef Time converted = Time(ordered_integer(0), UNWEIGHTED)
        if weight is not None:
            as_time(weight, &converted, WEIGHT, "weight", -1)
        table = self.current()
        add_edge(table, as_key(table, u, "u"), as_key(table, v, "v"), converted)

    def add_edges(self, us, vs, weights=None):
        """Adds the edge `us[i]`, `vs[i]`, `weights[i]` for each row i. O(log n) amortised for each.

        If a row is refused, none is added.
        """
        cdef Column column = open_beside(weights, "weights")
        batch = find_pairs(self.current(), us, vs, column, WAITING)
        add_edges(batch, read_times(column, WEIGHT))

    def remove_edge(self, u, v):
        """Removes every edge between `u` and `v`, either way round. `KeyError` if there is none.

        O(d) amortised, where the end with fewer edges has d. If the edge was a merge, the next read searches
        from both ends, strongest edges first, until they meet or one side is used up. That costs the smaller
        side of the merge, and the way round. At worst it costs as much as a new build.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "b"], ["b", "a", "c"])
        >>> graph.remove_edge("a", "b")
        >>> graph.groups()
        [['a'], ['b', 'c']]
        """
        table = self.current()
        if not remove_edge(table, as_key(table, u, "u"), as_key(table, v, "v")):
            refuse_pair(u, v, "there is no edge between these two")

    def remove_edges(self, us, vs, *, bint missing_ok=False):
        """Removes every edge between `us[i]` and `vs[i]`, for each row i. A pair may be named twice.

        If a pair had no edge before the call, that is a `KeyError` and nothing is removed. With `missing_ok`,
        such pairs are passed over, and so are those with an unknown id.

        O(1) amortised for each row, and for each edge of the keys in `us`. The next read searches as after
        `remove_edge`, for each row, but at worst costs as much as one new build.
        """
        batch = find_pairs(self.current(), us, vs, None, WAITING if missing_ok else REFUSED)
        cdef int64_t row = remove_edges(batch)
        if row < batch.us.count:
            cause = f"there is no edge between us[{row}] and vs[{row}]"
            refuse_pair(object_at(batch.us, row), object_at(batch.vs, row), cause)

    def trim(self, at):
        """Forgets the edges that the threshold `at` does not see. Keys stay.

        O(m). If a merge went, the edges that are left must be sorted again.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [0.9, 0.4], descending=True)
        >>> graph.trim(0.5)
        >>> graph.groups()
        [['a', 'b'], ['c']]
        """
        trim_edges(self.current(), as_threshold(at))

    def constrained(self, *, apart=None, one_per=None):
        """A new graph with the same keys, and without the edges that would break a rule at any threshold.

        `apart=(us, vs)`: no component holds both ids of a row. `one_per=(ids, groups)`: none holds two ids of
        one group. An id may be in several groups, and a missing group is none.

        It is greedy: edges are taken strongest first, and one is left out if its merge would break a rule.
        Edges that are added to the result are not checked. O(m log m + r log r) for r rows of rules, unless
        many components with many rules each are kept apart.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [0.9, 0.8], descending=True)
        >>> graph.constrained(apart=(["a"], ["c"])).groups()
        [['a', 'b'], ['c']]
        """
        cdef ComponentsCore twin = ComponentsCore.__new__(type(self))
        table = copy_graph(self.current())
        lazy_import("components.rules").constrain(table, apart, one_per)
        twin.replace(table)
        return twin

    def edges(self, keys=None):
        """Every edge in the order added, as a `dict` of the arrays `u`, `v` and `weight`. O(m).

        With `keys`, only the d edges that touch one of them, in O(d log d) amortised.
        """
        table = self.current()
        return lazy_import("components.exports").edges_table(table, some_keys(table, keys))

    def has_edge(self, u, v):
        """Whether there is an edge between `u` and `v`, either way round. False if either is not a key.

        O(d) amortised, where the end with fewer edges has d.
        """
        table = self.current()
        return has_edge(table, as_key(table, u, "u"), as_key(table, v, "v"))

    def bridges(self, at=None):
        """The edges that `at` sees, and whose removal would split a component there, in the order added.

        The result is a `dict` of the arrays `u`, `v` and `weight`, and of `u_side` and `v_side`, the sizes of
        the two parts. Two edges between the same keys are no bridges. Nearly O(n + m).

        >>> from herring import Components
        >>> table = Components(["a", "b", "c", "c"], ["b", "c", "a", "d"]).bridges()
        >>> table["v"].tolist(), table["u_side"].tolist(), table["v_side"].tolist()
        (['d'], [3], [1])
        """
        return lazy_import("components.exports").bridges_table(self.current(), at)

    def connected(self, u, v, at=None):
        """Whether a chain of edges that `at` sees joins `u` and `v`. O(log n) amortised."""
        cdef Time threshold = as_threshold(at)
        table = self.current()
        cdef Meeting meeting = meet(table, as_key(table, u, "u"), as_key(table, v, "v"), None, None)
        return sees_meeting(threshold_rank(meeting.scale, threshold), meeting.rank)

    def connected_many(self, us, vs, at=None):
        """Whether `us[i]` and `vs[i]` are connected, for each row i, as a NumPy array of booleans.

        `at` is one threshold, or a column with one for each row. O(log n) amortised for each row.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.connected_many(["a", "a"], ["c", "c"], at=[15, 20]).tolist()
        [False, True]
        """
        cdef Column column = open_thresholds(at)
        batch = find_pairs(self.current(), us, vs, column, REFUSED)
        cdef Times thresholds = read_thresholds(at, column)
        cdef Array ranks = new_array(0, sizeof(Ordered)), mask = new_array(batch.us.count, 1)
        cdef Scale scale = meet_each(batch, ranks)
        cdef int64_t row
        check_thresholds(scale.type, thresholds)
        for row in range(mask.count):
            rank = threshold_rank(scale, time_at(thresholds, row))
            (<char*>mask.items)[row] = sees_meeting(rank, ordered_at(ranks, row)[0])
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
        cdef Meeting meeting = meet(table, as_key(table, u, "u"), as_key(table, v, "v"), None, None)
        return None if isinf(meeting.rank.nearest) else ordered_object(oriented(meeting.scale, meeting.rank))

    def joined_at_many(self, us, vs):
        """`joined_at(us[i], vs[i])` for each row i, as a NumPy array. O(log n) amortised for each.

        The array holds floats with NaN for None, or dates with NaT. An integer that a float would round is
        an `OverflowError`.
        """
        batch = find_pairs(self.current(), us, vs, None, REFUSED)
        cdef Array ranks = new_array(0, sizeof(Ordered))
        cdef Scale scale = meet_each(batch, ranks)
        return meeting_array(scale, ranks)

    def path(self, u, v):
        """Why `u` and `v` are connected: a chain of edges from one to the other, as `(a, b, weight)`.

        It is a shortest chain among the edges that `joined_at(u, v)` sees. `[]` if `u == v`, and None if
        they are apart. It searches from both ends: at worst O(c), for the c edges of their component.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "a"], ["b", "c", "c"], [0.9, 0.8, 0.3], descending=True)
        >>> graph.path("a", "c")
        [('a', 'b', 0.9), ('b', 'c', 0.8)]
        """
        cdef Array stops = new_integers(0), ranks = new_array(0, sizeof(Ordered))
        cdef int64_t index
        table = self.current()
        cdef Meeting meeting = meet(table, as_key(table, u, "u"), as_key(table, v, "v"), stops, ranks)
        chain = []
        for index in range(ranks.count):
            weight = ordered_object(oriented(meeting.scale, ordered_at(ranks, index)[0]))
            chain.append((object_at(stops, index), object_at(stops, index + 1), weight))
        return None if meeting.rank.nearest == INFINITY else chain

    def label(self, u, at=None):
        """The name of the component of `u`: whichever of its keys was added first.

        So a cluster keeps its name until it merges with an older one. O(log n) amortised; but at a threshold
        and while merges change, or once the first key has left, up to O(c) for the component's c edges.

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [20, 10])
        >>> graph.label("c"), graph.label("c", at=15)
        ('a', 'b')
        """
        table = self.current()
        return about_cluster(table, ask_label, as_key(table, u, "u"), as_threshold(at), None)

    def size(self, u, at=None):
        """The number of keys in the component of `u`.

        O(log n) amortised; but at a threshold and while merges change, O(c) for the c edges that touch the
        component.
        """
        table = self.current()
        return about_cluster(table, ask_size, as_key(table, u, "u"), as_threshold(at), None)

    def members(self, u, at=None):
        """The list of keys in the component of `u`, in the order they were added.

        O(log n + k log k) amortised, for k keys. While merges change, add O(c) for the c edges that touch the
        component.
        """
        table = self.current()
        cdef Array named = new_integers(0)
        about_cluster(table, ask_members, as_key(table, u, "u"), as_threshold(at), named)
        return array_list(named)

    def labels(self, at=None, *, keys=None, max_size=None, bint codes=False):
        """The `label` of each of `keys`, or of every key in the order added, as a NumPy array.

        `max_size` breaks up large clusters: each key takes its largest component of at most that size, over
        `at` and all stricter thresholds. Tied edges count together. `codes` gives numbers from 0 in place of
        the labels, counting all the components in order of their labels.

        One pass, in O(n + m) or O(n). `max_size` needs the edges sorted. Without it or `codes`, under n / 32
        `keys` cost one `label` each.

        >>> from herring import Components
        >>> graph = Components(["a", "b", "c"], ["b", "c", "d"], [0.9, 0.5, 0.8], descending=True)
        >>> graph.labels(0.85, keys=["d", "b"]).tolist()
        ['d', 'a']
        >>> graph.labels().tolist(), graph.labels(max_size=3).tolist()
        (['a', 'a', 'a', 'a'], ['a', 'a', 'c', 'c'])
        """
        cdef Time threshold = as_threshold(at)
        cdef int64_t limit = INT64_MAX if max_size is None else as_size(max_size, "max_size")
        table = self.current()
        cdef KeyBatch batch = some_keys(table, keys)
        if batch is None or max_size is not None or codes or not 0 < batch.us.count < table.live // FEW_KEYS:
            return id_array(label_keys(table, threshold, limit, codes, batch))
        cdef Array named = new_integers(0)
        cdef int64_t row
        for row in range(batch.us.count):
            about_cluster(table, ask_label, object_at(batch.us, row), threshold, named)
            allow_interrupt(row)
        return id_array(named)

    def count(self, at=None, *, min_size=1):
        """The number of components that have at least `min_size` keys.

        O(log n) amortised; but a pass in a new graph, at a threshold while merges change, or with `min_size`.
        """
        cdef int64_t least = as_count(min_size, "min_size")
        if least > 1:
            return int((ComponentsCore.sizes(self, at) >= least).sum())
        return count_components(self.current(), as_threshold(at))

    def sizes(self, at=None):
        """The size of each component, largest first, as a NumPy array. A pass, and O(n log n)."""
        import numpy

        sizes = numpy.bincount(numpy_array(dense_labels(self.current(), as_threshold(at), None), "int64"))
        return -numpy.sort(-sizes[sizes > 0])

    def groups(self, at=None, *, min_size=1):
        """The components that have at least `min_size` keys, each as a list of its keys.

        Keys are in the order added, and so are the lists, by their first keys. One pass, in O(n + m) or
        O(n).

        >>> from herring import Components
        >>> graph = Components(["a", "b"], ["b", "c"], [10, 20])
        >>> graph.groups(15), graph.groups(15, min_size=2)
        ([['a', 'b'], ['c']], [['a', 'b']])
        """
        cdef int64_t least = as_count(min_size, "min_size")
        cdef Array keys = new_integers(0)
        groups = []
        for group in grouped(dense_labels(self.current(), as_threshold(at), keys), keys):
            if len(group) >= least:
                groups.append(group)
        return groups

    def merges(self, *, truth=None):
        """How the components grow as the threshold loosens: a row for each edge that merges two of them.

        The result is a `dict` of arrays, with the strongest edge first. `u`, `v` and `weight` are the edge,
        and `merged_size` is the size of the component that it makes. `components` and `largest` are the
        number of components, and the size of the largest, from then on. O(n), once the edges are sorted.

        `truth=(ids, classes)` adds `precision` and `recall` from then on, over the pairs of ids that have a
        class. Each is 1 where it would divide by 0. O(k log k) more, for k such ids.

        >>> from herring import Components
        >>> table = Components(["a", "b", "a"], ["b", "c", "c"], [20, 10, 30]).merges()
        >>> table["weight"].tolist(), table["merged_size"].tolist(), table["components"].tolist()
        ([10, 20], [2, 3], [2, 1])
        """
        return lazy_import("components.exports").merges_table(self.current(), truth)

    def copy(self):
        """An independent structure with the same keys and edges. O(n + m)."""
        cdef ComponentsCore twin = ComponentsCore.__new__(type(self))
        twin.replace(copy_graph(self.current()))
        return twin

    def _numbered(self, bint of_merges):
        """Whether it descends; the keys; and the edges or merges, with their ends as places among those."""
        return lazy_import("components.exports").numbered(self.current(), of_merges)

    def _summary(self):
        """The number of edges, and whether it descends."""
        table = self.current()
        cdef Graph* graph = graph_of(table)
        with cython.critical_section(table.owner):
            edges = graph.edges.count - graph.edges.removed
        return edges, graph.scale.is_descending

    def _payload(self):
        return lazy_import("components.exports").payload_of(self.current())

    def _restore(self, payload, /):
        is_descending, keys, packed_us, packed_vs, packed_weights = payload
        if type(is_descending) is not bool:
            raise ValueError("it does not start with its direction")
        cdef KeyTable table = new_key_table(GraphOwner())
        graph_of(table).scale.is_descending = is_descending
        admit_stored(table, keys)
        cdef Array us = unpack_places(packed_us, table.count), vs = unpack_places(packed_vs, table.count)
        cdef Times weights = unpack_times(packed_weights)
        if not us.count == vs.count == weights.values.count:
            raise ValueError("its arrays differ in length")
        load_edges(table, us, vs, weights)
        self.replace(table)

    def _check(self):
        """For tests: checks the invariants, and returns which views are up to date, and the ghosts."""
        return lazy_import("components.checks").check_graph(self.current())
