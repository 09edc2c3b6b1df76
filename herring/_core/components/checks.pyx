"""A graph's invariants, checked the slow way, for tests. Nothing here builds or changes a view."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint32_t

from herring._core.components.adjacency cimport NO_HALF, Adjacency
from herring._core.components.edges cimport CANDIDATE, NO_EDGE, NO_KEY, REMOVED, Edge, Edges
from herring._core.components.graph cimport Graph, graph_of, is_spanned
from herring._core.components.spanning cimport Vertex
from herring._core.keys.table cimport KeyTable, is_live
from herring._core.unions.checks cimport check_timeline
from herring._core.unions.timeline cimport step_count, step_edge


cdef int check_edges(Graph* graph, KeyTable table) except -1:
    cdef int32_t index, removed = 0, broken = graph.last_break
    cdef Edge* edge
    assert graph.keys == table.count and 0 <= graph.settled <= graph.edges.count <= graph.edges.capacity
    for index in range(graph.edges.count):
        edge = &graph.edges.items[index]
        assert 0 <= edge.ends[0] < graph.keys and 0 <= edge.ends[1] < graph.keys
        if edge.standing == REMOVED:
            removed += 1
        else:
            assert is_live(table, edge.ends[0]) and is_live(table, edge.ends[1])
    assert removed == graph.edges.removed <= graph.edges.count // 8
    while broken != NO_EDGE:
        assert graph.edges.items[broken].standing == REMOVED
        broken = graph.edges.items[broken].next_break
    return 0


cdef int check_lists(Adjacency* lists, Edges* edges) except -1:
    """Each half of a listed edge that is still there lies in its key's list, newest first."""
    cdef int32_t key, index
    cdef int64_t halves = 0
    cdef uint32_t half
    for key in range(lists.keys):
        half = lists.hubs[key].first_half
        assert lists.hubs[key].mark <= lists.last_mark + 1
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


cdef int check_spanning(Graph* graph) except -1:
    """Sizes and first keys add up, and the bonds are the settled candidates."""
    cdef Vertex* vertices = graph.spanning.vertices
    cdef int32_t key, above, index
    cdef list sizes = [1] * graph.spanning.count, bonded = []
    cdef dict firsts = {}
    for key in range(graph.spanning.count):
        above = key
        while vertices[above].parent != NO_KEY:
            assert vertices[vertices[above].parent].size > vertices[above].size
            above = vertices[above].parent
            sizes[above] += 1
        assert vertices[above].bond.edge == firsts.setdefault(above, key)
        if above != key:
            index = vertices[key].bond.edge
            assert index < graph.settled and vertices[key].bond.nearest == graph.edges.items[index].nearest
            bonded.append(index)
    for key in range(graph.spanning.count):
        assert vertices[key].size == sizes[key]
    cdef set edges = set(bonded)
    assert len(edges) == len(bonded) == graph.spanning.bonds
    for index in range(graph.settled):
        if graph.last_break == NO_EDGE or graph.edges.items[index].standing != REMOVED:
            assert (index in edges) == (graph.edges.items[index].standing == CANDIDATE)
    return 0


def check_graph(KeyTable table not None):
    cdef Graph* graph = graph_of(table)
    cdef int32_t step
    with cython.critical_section(table.owner):
        table.check()
        check_edges(graph, table)
        check_lists(&graph.lists, &graph.edges)
        check_spanning(graph)
        if graph.is_timely:
            check_timeline(&graph.timeline)
            assert graph.settled == graph.edges.count and graph.last_break == NO_EDGE
            assert step_count(&graph.timeline) == graph.spanning.bonds
            for step in range(graph.spanning.bonds):
                assert graph.edges.items[step_edge(&graph.timeline, step)].standing == CANDIDATE
        return graph.lists.listed == graph.edges.count, is_spanned(graph), graph.is_timely
