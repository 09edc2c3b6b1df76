"""A graph's invariants, checked the slow way, for tests. Nothing here builds or changes a view."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array, new_array
from herring._core.base.ordered cimport Ordered, ordered_float, is_after
from herring._core.base.sorting cimport SortKey, append_sort_key, radix_sort
from herring._core.components.adjacency cimport NO_HALF, Adjacency
from herring._core.components.edges cimport (
    CUT,
    CANDIDATE,
    NO_EDGE,
    REMOVED,
    UNTRIED,
    Edge,
    Edges,
    edge_of,
    edge_rank,
    edge_sort_key,
    is_held,
    is_kept,
    is_present,
)
from herring._core.components.graph cimport KEPT_PARTITIONS, Graph, is_tree_ready, may_merge
from herring._core.components.groups cimport NO_GROUP, Groups, next_in_group
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.spanning_tree cimport NO_NODE, Node, SpanningTree, parent_rank, tombstone_count
from herring._core.components.union_find cimport Partition, root_of
from herring._core.keys.keyed cimport lock, unlock
from herring._core.keys.table cimport KeyTable, is_live
from herring._core.unions.checks cimport check_timeline
from herring._core.unions.timeline cimport step_count, step_edge


cdef int check_edges(Graph* graph, KeyTable table) except -1:
    cdef int32_t index, removed = 0, cuts = 0, cut_edge = graph.last_cut
    cdef Edge* edge
    assert graph.keys == table.count and 0 <= graph.inserted <= graph.edges.count <= graph.edges.capacity
    for index in range(graph.edges.count):
        edge = &graph.edges.items[index]
        assert 0 <= edge.ends[0] < graph.keys and 0 <= edge.ends[1] < graph.keys
        assert edge.state != UNTRIED or index >= graph.inserted
        assert not is_present(edge) or (is_live(table, edge.ends[0]) and is_live(table, edge.ends[1]))
        removed, cuts = removed + (not is_present(edge)), cuts + (edge.state == CUT)
    assert removed == graph.edges.removed <= graph.edges.count // 8
    while cut_edge != NO_EDGE:
        assert graph.edges.items[cut_edge].state == CUT
        cut_edge, cuts = graph.edges.items[cut_edge].link, cuts - 1
    assert cuts == 0
    return 0


cdef int check_groups(Groups* groups, Edges* edges) except -1:
    """Each is a path through different keys, whose edges are linked in order."""
    cdef dict paths = {}
    cdef int32_t index, later
    assert groups.covered <= edges.count
    for index in range(groups.covered):
        if is_present(edges.items + index) and groups.by_edge[index].group != NO_GROUP:
            paths.setdefault(groups.by_edge[index].group, []).append(index)
    for group, path in paths.items():
        record = groups.items[<int32_t>group]
        assert record.first_edge == path[0] and record.edge_count == len(path)
        keys = [edges.items[<int32_t>path[0]].ends[0]]
        for index, later in zip(path, [*path[1:], NO_EDGE]):
            assert edges.items[index].ends[0] == keys[-1] and next_in_group(groups, edges, index) == later
            keys.append(edges.items[index].ends[1])
        assert len(set(keys)) == len(keys)
    return 0


cdef int check_lists(Adjacency* lists, Edges* edges) except -1:
    """Each half of a listed edge that is still there lies in its key's list."""
    cdef int32_t key, index
    cdef int64_t halves = 0
    cdef uint32_t half
    for key in range(lists.keys):
        half = lists.heads[key].first_half
        assert lists.heads[key].mark <= lists.last_mark + 3
        while half != NO_HALF:
            assert half // 2 < <uint32_t>lists.listed and edges.items[half // 2].ends[half % 2] == key
            halves += edges.items[half // 2].state != REMOVED
            half = lists.next_halves[half]
    for index in range(lists.listed):
        if edges.items[index].state != REMOVED:
            halves -= 1 if edges.items[index].ends[0] == edges.items[index].ends[1] else 2
    assert halves == 0
    return 0


cdef Array singletons(int32_t count):
    cdef Array sets = new_array(count, sizeof(int32_t))
    cdef int32_t index
    for index in range(count):
        (<int32_t*>sets.items)[index] = index
    return sets


cdef bint unite(Array sets, int32_t u, int32_t v) noexcept:
    cdef int32_t* up = <int32_t*>sets.items
    u, v = root_of(up, u), root_of(up, v)
    up[max(u, v)] = min(u, v)
    return u != v


cdef int check_nodes(SpanningTree* tree) except -1:
    """Sizes and component infos add up, in the nodes that the keys reach. Other tombstones are never read."""
    cdef Node* nodes = tree.nodes
    cdef int32_t key, node, roots = 0
    # For each: its children's sizes, its keys, and the first of those.
    cdef dict below = {}
    cdef list by_size = []
    assert tree.keys <= tree.count <= min(tree.capacity, 2 * <int64_t>tree.keys)
    assert len({nodes[key].key_node for key in range(tree.keys)}) == tree.keys
    for key in range(tree.keys):
        node = nodes[key].key_node
        while node != NO_NODE and node not in below:
            assert 0 <= node < tree.count
            below[node], node = [0, 0, key], nodes[node].parent
        below[nodes[key].key_node][1] = 1
    for node in below:
        by_size.append((nodes[node].size, node))
    for _, node in sorted(by_size):
        size, count, first = below[node]
        assert nodes[node].size > size if tombstone_count(tree) else nodes[node].size == size + 1
        if nodes[node].parent == NO_NODE:
            assert nodes[node].payload.info.keys == count
            assert first == nodes[node].payload.info.first or tombstone_count(tree)
            assert first >= nodes[node].payload.info.first >= 0
            roots += 1
        else:
            assert nodes[nodes[node].parent].size > nodes[node].size
            below[nodes[node].parent][0] += nodes[node].size
            below[nodes[node].parent][1] += count
    assert tree.joins == tree.keys - roots
    return 0


cdef Array sorted_edges(Edges* edges):
    cdef Array sort_keys = new_array(0, sizeof(SortKey))
    cdef int32_t index
    for index in range(edges.count):
        append_sort_key(sort_keys, edge_sort_key(edge_rank(&edges.items[index]), index))
    radix_sort(sort_keys)
    return sort_keys


cdef Ordered plain_bottleneck(SpanningTree* tree, int32_t first, int32_t second) noexcept:
    """As `bottleneck_rank`, without rotations."""
    cdef Node* nodes = tree.nodes
    cdef int32_t u = nodes[first].key_node, v = nodes[second].key_node
    cdef Ordered weakest = ordered_float(-INFINITY)
    while u != v:
        u, v = (u, v) if nodes[u].size < nodes[v].size else (v, u)
        if nodes[u].parent == NO_NODE:
            return ordered_float(INFINITY)
        weakest = parent_rank(&nodes[u]) if is_after(parent_rank(&nodes[u]), weakest) else weakest
        u = nodes[u].parent
    return weakest


cdef int check_states(Graph* graph) except -1:
    """Kruskal's algorithm, twice. The tree joins just what its edges do, and no merge can be overlooked."""
    cdef Array sort_keys = sorted_edges(&graph.edges)
    cdef Array held = singletons(graph.keys), present = singletons(graph.keys)
    cdef int32_t place, index, joins = 0
    for place in range(graph.edges.count):
        index = edge_of(sort_keys, place)
        edge = &graph.edges.items[index]
        u, v, rank = edge.ends[0], edge.ends[1], edge_rank(edge)
        if is_present(edge) and unite(present, u, v):
            assert may_merge(graph, edge) or graph.last_cut != NO_EDGE
        if index < graph.inserted and is_held(edge) and unite(held, u, v):
            assert not is_after(rank, plain_bottleneck(&graph.tree, u, v))
            joins += 1
        if (index < graph.inserted and is_held(edge)) or (is_present(edge) and is_tree_ready(graph)):
            assert not is_after(plain_bottleneck(&graph.tree, u, v), rank)
    assert joins == graph.tree.joins
    return 0


cdef int check_partition(Partition partition, Graph* graph) except -1:
    """With the edges that it has yet to take in, it joins just what its threshold sees."""
    if partition.up == NULL:
        return 0
    cdef Array kept = singletons(graph.keys), fresh = singletons(graph.keys)
    cdef int32_t index, joins = 0
    for index in range(partition.keys):
        joins += unite(kept, index, partition.up[index])
    for index in range(graph.edges.count):
        edge = graph.edges.items + index
        if is_kept(edge, partition.at):
            unite(fresh, edge.ends[0], edge.ends[1])
            if index >= partition.united:
                unite(kept, edge.ends[0], edge.ends[1])
    for index in range(graph.keys):
        assert root_of(<int32_t*>kept.items, index) == root_of(<int32_t*>fresh.items, index)
    assert joins == partition.joins
    return 0


def check_graph(ComponentsQueries core not None):
    cdef Graph* graph = &core.graph
    cdef int32_t step
    lock(core)
    try:
        core.table.check()
        check_edges(graph, core.table)
        check_groups(&graph.groups, &graph.edges)
        check_lists(&graph.lists, &graph.edges)
        check_nodes(&graph.tree)
        check_states(graph)
        for step in range(KEPT_PARTITIONS):
            check_partition(graph.partitions[step], graph)
        if graph.has_timeline:
            check_timeline(&graph.timeline)
            assert graph.last_cut == NO_EDGE and not tombstone_count(&graph.tree)
            assert step_count(&graph.timeline) == graph.tree.joins
            for step in range(graph.tree.joins):
                assert graph.edges.items[step_edge(&graph.timeline, step)].state == CANDIDATE
        is_listed = graph.lists.listed == graph.edges.count
        return is_listed, is_tree_ready(graph), graph.has_timeline, tombstone_count(&graph.tree)
    finally:
        unlock(core)
