"""Hanging trees from their roots, given their undirected edges."""

cimport cython
from cpython.pystate cimport PyThreadState
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, array_list, new_array, new_integers
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.portable cimport LOOKAHEAD, prefetch
from herring._core.columns.column cimport PAIRED, open_column
from herring._core.columns.ids cimport checked_id, without_names
from herring._core.keys.batch cimport KeyBatch, find_keys, load_keys, read_keys
from herring._core.keys.lookups cimport ADMIT
from herring._core.keys.table cimport KeyTable, commit_keys, key_at, new_key_table


cdef struct Neighbour:
    int32_t node
    int32_t row


@cython.final
cdef class Rooting:
    pass


cdef Rooting root_edges(int64_t count, Array us, Array vs):
    cdef Rooting rooting = Rooting.__new__(Rooting)
    cdef Array starts = new_array(count + 2, sizeof(uint32_t)), are_met = new_array(count, 1)
    cdef Array neighbours = new_array(2 * us.count, sizeof(Neighbour))
    rooting.nodes, rooting.parents = new_integers(count), new_integers(count)
    rooting.rows = new_integers(count)
    list_neighbours(us, vs, starts, <Neighbour*>neighbours.items)
    rooting.closing_row = search(rooting, <uint32_t*>starts.items, <Neighbour*>neighbours.items, are_met)
    return rooting


cdef int list_neighbours(Array us, Array vs, Array offsets, Neighbour* neighbours) except -1 nogil:
    """A counting sort. Node v's are from offsets[v] up to offsets[v + 1]."""
    cdef PyThreadState* released = release_gil(us.count)
    cdef uint32_t* ends = <uint32_t*>offsets.items + 1
    cdef int64_t row
    try:
        memset(offsets.items, 0, offsets.count * sizeof(uint32_t))
        for row in range(us.count):
            ends[us.items[row] + 1] += 1
            ends[vs.items[row] + 1] += 1
            checkpoint(row)
        for row in range(1, offsets.count - 1):
            ends[row] += ends[row - 1]
        for row in range(us.count):
            u, v = us.items[row], vs.items[row]
            neighbours[ends[u]], ends[u] = Neighbour(<int32_t>v, <int32_t>row), ends[u] + 1
            neighbours[ends[v]], ends[v] = Neighbour(<int32_t>u, <int32_t>row), ends[v] + 1
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


cdef int64_t search(
    Rooting rooting, const uint32_t* starts, Neighbour* neighbours, Array flags
) except -2 nogil:
    """Returns the row that closes a cycle, or -1."""
    cdef PyThreadState* released = release_gil(flags.count)
    cdef char* are_met = <char*>memset(flags.items, 0, flags.count)
    cdef int64_t* nodes = rooting.nodes.items
    cdef int64_t place, index, root = 0, count = 0
    try:
        for place in range(flags.count):
            if place == count:
                while are_met[root]:
                    root += 1
                count = meet(rooting, count, Neighbour(<int32_t>root, -1), -1, are_met)
            prefetch(starts + nodes[min(place + 2 * LOOKAHEAD, count - 1)])
            prefetch(neighbours + starts[nodes[min(place + LOOKAHEAD, count - 1)]])
            for index in range(starts[nodes[place]], starts[nodes[place] + 1]):
                if neighbours[index].row != rooting.rows.items[place]:
                    if are_met[neighbours[index].node]:
                        return neighbours[index].row
                    count = meet(rooting, count, neighbours[index], place, are_met)
            checkpoint(place)
        return -1
    finally:
        retake_gil(released)


cdef inline int64_t meet(
    Rooting rooting, int64_t count, Neighbour found, int64_t parent, char* are_met
) noexcept nogil:
    rooting.nodes.items[count], rooting.rows.items[count] = found.node, found.row
    rooting.parents.items[count], are_met[found.node] = parent, True
    return count + 1


def tree_from(list us not None, list vs not None, root):
    """For `SqrtParentArray.from_edges`: the parents, and each node's label."""
    cdef KeyTable table = new_key_table()
    root = without_names(checked_id(root, "root", -1, None))
    load_keys(table, open_column([root], "root", PAIRED))
    cdef KeyBatch edges = read_keys(open_column(us, "edges", PAIRED), open_column(vs, "edges", PAIRED), None)
    find_keys(table, edges, ADMIT)
    commit_keys(table)
    cdef Rooting rooting = root_edges(table.count, edges.firsts, edges.seconds)
    cdef list parents
    if rooting.closing_row >= 0:
        refuse_cycle(table, edges, rooting.closing_row)
    parents = array_list(rooting.parents)
    if parents.count(-1) > 1:
        stray = parents.index(-1, 1)
        if stray == 1:
            raise ValueError(f"the root {root!r} is in no edge")
        label = key_at(table, rooting.nodes.items[stray])
        raise ValueError(f"{label!r} is not connected to the root {root!r}")
    return parents, array_list(table.keys_of(rooting.nodes))


cdef int refuse_cycle(KeyTable table, KeyBatch edges, int64_t row) except -1:
    cdef int64_t other, u = edges.firsts.items[row], v = edges.seconds.items[row]
    fault = "is on a cycle"
    for other in range(row):
        if {edges.firsts.items[other], edges.seconds.items[other]} == {u, v}:
            fault = "is repeated"
    raise ValueError(f"the edge between {key_at(table, u)!r} and {key_at(table, v)!r} {fault}")
