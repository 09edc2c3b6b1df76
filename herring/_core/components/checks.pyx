"""A graph's invariants, checked the slow way, for tests. Nothing here builds or changes a view."""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.base.arrays cimport Array, new_array
from herring._core.base.moments cimport Moment, float_moment, is_after
from herring._core.base.sorting cimport Ticket, append_ticket, sort_tickets
from herring._core.components.adjacency cimport NO_HALF, Adjacency
from herring._core.components.edges cimport (
    BROKEN,
    CANDIDATE,
    NO_EDGE,
    REMOVED,
    UNTRIED,
    Edge,
    Edges,
    edge_of,
    edge_rank,
    edge_ticket,
    is_held,
    is_present,
)
from herring._core.components.graph cimport Graph, graph_of, is_spanned, may_merge
from herring._core.components.spanning cimport NO_NODE, Node, Spanning, bond_rank, ghost_count
from herring._core.components.sweeps cimport root_of
from herring._core.keys.table cimport KeyTable, is_live
from herring._core.unions.checks cimport check_timeline
from herring._core.unions.timeline cimport step_count, step_edge


cdef int check_edges(Graph* graph, KeyTable table) except -1:
    cdef int32_t index, removed = 0, breaks = 0, broken = graph.last_break
    cdef Edge* edge
    assert graph.keys == table.count and 0 <= graph.settled <= graph.edges.count <= graph.edges.capacity
    for index in range(graph.edges.count):
        edge = &graph.edges.items[index]
        assert 0 <= edge.ends[0] < graph.keys and 0 <= edge.ends[1] < graph.keys
        assert edge.standing != UNTRIED or index >= graph.settled
        assert not is_present(edge) or (is_live(table, edge.ends[0]) and is_live(table, edge.ends[1]))
        removed, breaks = removed + (not is_present(edge)), breaks + (edge.standing == BROKEN)
    assert removed == graph.edges.removed <= graph.edges.count // 8
    while broken != NO_EDGE:
        assert graph.edges.items[broken].standing == BROKEN
        broken, breaks = graph.edges.items[broken].link, breaks - 1
    assert breaks == 0
    return 0


cdef int check_lists(Adjacency* lists, Edges* edges) except -1:
    """Each half of a listed edge that is still there lies in its key's list, newest first."""
    cdef int32_t key, index
    cdef int64_t halves = 0
    cdef uint32_t half
    for key in range(lists.keys):
        half = lists.hubs[key].first_half
        assert lists.hubs[key].mark <= lists.last_mark + 3
        while half != NO_HALF:
            assert half // 2 < <uint32_t>lists.listed and edges.items[half // 2].ends[half % 2] == key
            assert lists.next_halves[half] == NO_HALF or lists.next_halves[half] < half
            halves += edges.items[half // 2].standing != REMOVED
            half = lists.next_halves[half]
    for index in range(lists.listed):
        if edges.items[index].standing != REMOVED:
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


cdef int check_nodes(Spanning* spanning) except -1:
    """Sizes and censuses add up, in the nodes that the keys reach. The other ghosts are never read."""
    cdef Node* nodes = spanning.nodes
    cdef int32_t key, node, roots = 0
    # For each: its children's sizes, its keys, and the first of those.
    cdef dict below = {}
    cdef list by_size = []
    assert spanning.keys <= spanning.count <= min(spanning.capacity, 2 * <int64_t>spanning.keys)
    assert len({nodes[key].home for key in range(spanning.keys)}) == spanning.keys
    for key in range(spanning.keys):
        node = nodes[key].home
        while node != NO_NODE and node not in below:
            assert 0 <= node < spanning.count
            below[node], node = [0, 0, key], nodes[node].parent
        below[nodes[key].home][1] = 1
    for node in below:
        by_size.append((nodes[node].size, node))
    for _, node in sorted(by_size):
        size, count, first = below[node]
        assert nodes[node].size > size if ghost_count(spanning) else nodes[node].size == size + 1
        if nodes[node].parent == NO_NODE:
            assert nodes[node].cargo.census.keys == count
            assert first == nodes[node].cargo.census.first or ghost_count(spanning)
            assert first >= nodes[node].cargo.census.first >= 0
            roots += 1
        else:
            assert nodes[nodes[node].parent].size > nodes[node].size
            below[nodes[node].parent][0] += nodes[node].size
            below[nodes[node].parent][1] += count
    assert spanning.joins == spanning.keys - roots
    return 0


cdef Array sorted_edges(Edges* edges):
    cdef Array tickets = new_array(0, sizeof(Ticket))
    cdef int32_t index
    for index in range(edges.count):
        append_ticket(tickets, edge_ticket(edge_rank(&edges.items[index]), index))
    sort_tickets(tickets, False)
    return tickets


cdef Moment way_rank(Spanning* spanning, int32_t first, int32_t second) noexcept:
    """As `meeting_rank`, without rotations."""
    cdef Node* nodes = spanning.nodes
    cdef int32_t u = nodes[first].home, v = nodes[second].home
    cdef Moment weakest = float_moment(-INFINITY)
    while u != v:
        u, v = (u, v) if nodes[u].size < nodes[v].size else (v, u)
        if nodes[u].parent == NO_NODE:
            return float_moment(INFINITY)
        weakest = bond_rank(&nodes[u]) if is_after(bond_rank(&nodes[u]), weakest) else weakest
        u = nodes[u].parent
    return weakest


cdef int check_standings(Graph* graph) except -1:
    """Kruskal's algorithm, twice. The tree joins just what its edges do, and no merge can be overlooked."""
    cdef Array tickets = sorted_edges(&graph.edges)
    cdef Array held = singletons(graph.keys), present = singletons(graph.keys)
    cdef int32_t place, index, joins = 0
    for place in range(graph.edges.count):
        index = edge_of(tickets, place)
        edge = &graph.edges.items[index]
        u, v, rank = edge.ends[0], edge.ends[1], edge_rank(edge)
        if is_present(edge) and unite(present, u, v):
            assert may_merge(graph, edge) or graph.last_break != NO_EDGE
        if index < graph.settled and is_held(edge) and unite(held, u, v):
            assert not is_after(rank, way_rank(&graph.spanning, u, v))
            joins += 1
        if (index < graph.settled and is_held(edge)) or (is_present(edge) and is_spanned(graph)):
            assert not is_after(way_rank(&graph.spanning, u, v), rank)
    assert joins == graph.spanning.joins
    return 0


def check_graph(KeyTable table not None):
    cdef Graph* graph = graph_of(table)
    cdef int32_t step
    with cython.critical_section(table.owner):
        table.check()
        check_edges(graph, table)
        check_lists(&graph.lists, &graph.edges)
        check_nodes(&graph.spanning)
        check_standings(graph)
        if graph.is_timely:
            check_timeline(&graph.timeline)
            assert graph.last_break == NO_EDGE and not ghost_count(&graph.spanning)
            assert step_count(&graph.timeline) == graph.spanning.joins
            for step in range(graph.spanning.joins):
                assert graph.edges.items[step_edge(&graph.timeline, step)].standing == CANDIDATE
        is_listed = graph.lists.listed == graph.edges.count
        return is_listed, is_spanned(graph), graph.is_timely, ghost_count(&graph.spanning)
