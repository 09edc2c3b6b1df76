# Groups: sets of keys that act as if each two had an edge.
#
# A group has an edge for each key but its first, in the order of its keys, and they all have one rank. The
# user sees a star round the first key. But each edge is stored from the key before, as a path, so that any
# key can leave in O(1). A group of two is just an edge.

from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memset

from herring._core.base.memory cimport copy_array, free_array, resize, shrunk
from herring._core.base.ordered cimport Ordered
from herring._core.components.edges cimport NO_EDGE, Edges, is_kept, is_present

cdef enum:
    NO_GROUP = -1


cdef struct Group:
    int32_t first_edge
    int32_t edge_count


cdef struct GroupEdge:
    int32_t group
    # A later edge of the group, with none that is present between; or NO_EDGE.
    int32_t later


cdef struct Groups:
    # For the first `covered` edges, after which none is in a group. All zeros is no groups.
    GroupEdge* by_edge
    int32_t covered
    Group* items
    int32_t count
    # Made on first use: the groups of each of the first `keys` keys, in order, from starts[key] on. A key
    # that is there leaves only a group of two, so edits do not outdate them.
    uint32_t* starts
    int32_t* by_key
    int32_t keys


cdef inline void release_key_index(Groups* groups) noexcept nogil:
    free_array(groups.starts)
    free_array(groups.by_key)
    groups.starts, groups.by_key, groups.keys = NULL, NULL, 0


cdef inline void release_groups(Groups* groups) noexcept nogil:
    release_key_index(groups)
    free_array(groups.by_edge)
    free_array(groups.items)
    memset(groups, 0, sizeof(Groups))


cdef inline int64_t groups_bytes(Groups* groups) noexcept nogil:
    cdef int64_t indexed = <int64_t>groups.keys + groups.starts[groups.keys] if groups.keys else 0
    return indexed * sizeof(int32_t) + groups.covered * sizeof(GroupEdge) + groups.count * sizeof(Group)


cdef inline int32_t group_of(Groups* groups, int64_t edge) noexcept nogil:
    """For an edge that is present. NO_GROUP unless it is in a group of three or more."""
    cdef int32_t group = groups.by_edge[edge].group if edge < groups.covered else NO_GROUP
    return group if group != NO_GROUP and groups.items[group].edge_count > 1 else NO_GROUP


cdef inline int32_t first_key(Groups* groups, Edges* edges, int32_t group) noexcept nogil:
    return edges.items[groups.items[group].first_edge].ends[0]


cdef inline int32_t next_in_group(Groups* groups, Edges* edges, int32_t edge) noexcept nogil:
    cdef int32_t later = groups.by_edge[edge].later
    while later != NO_EDGE and not is_present(edges.items + later):
        later = groups.by_edge[later].later
    groups.by_edge[edge].later = later
    return later


cdef inline void leave_group(Groups* groups, Edges* edges, int32_t edge) noexcept nogil:
    """For any edge that is being dropped."""
    if edge < groups.covered and groups.by_edge[edge].group != NO_GROUP:
        group = groups.items + groups.by_edge[edge].group
        group.edge_count -= 1
        if group.first_edge == edge:
            group.first_edge = next_in_group(groups, edges, edge)


cdef inline int resize_groups(Groups* groups, int64_t count) except -1 nogil:
    """`link_groups` must follow."""
    groups.items = <Group*>resize(groups.items, count, sizeof(Group))
    groups.count = <int32_t>count
    return 0


cdef inline void renumber_groups(Groups* groups) noexcept nogil:
    """Only those of three or more keep a number. Meanwhile `first_edge` holds it."""
    cdef int32_t index, count = 0
    memset(groups.items, 0, groups.count * sizeof(Group))
    for index in range(groups.covered):
        if groups.by_edge[index].group != NO_GROUP:
            groups.items[groups.by_edge[index].group].edge_count += 1
    for index in range(groups.count):
        groups.items[index].first_edge = count if groups.items[index].edge_count > 1 else NO_GROUP
        count += groups.items[index].edge_count > 1
    for index in range(groups.covered):
        if groups.by_edge[index].group != NO_GROUP:
            groups.by_edge[index].group = groups.items[groups.by_edge[index].group].first_edge
    groups.items, groups.count = <Group*>shrunk(groups.items, count, sizeof(Group)), count


cdef inline void link_groups(Groups* groups) noexcept nogil:
    """Works out the rest from each edge's group. None of the edges may have been dropped."""
    cdef int32_t index
    renumber_groups(groups)
    release_key_index(groups)
    for index in range(groups.count):
        groups.items[index] = Group(NO_EDGE, 0)
    for index in range(groups.covered - 1, -1, -1):
        if groups.by_edge[index].group != NO_GROUP:
            group = groups.items + groups.by_edge[index].group
            groups.by_edge[index].later = group.first_edge
            group[0] = Group(index, group.edge_count + 1)
    if groups.count == 0:
        release_groups(groups)


cdef inline void compact_groups(Groups* groups, Edges* edges, Ordered at) noexcept nogil:
    """Comes just before `keep_seen` renumbers those edges, or a copy leaves out the dropped ones."""
    cdef int32_t index, count = 0
    for index in range(groups.covered):
        groups.by_edge[count] = groups.by_edge[index]
        count += is_kept(edges.items + index, at)
    if groups.covered:
        groups.by_edge, groups.covered = <GroupEdge*>shrunk(groups.by_edge, count, sizeof(GroupEdge)), count
        link_groups(groups)


cdef inline int copy_groups(Groups* twin, Groups* groups, Edges* edges, Ordered at) except -1 nogil:
    if groups.covered:
        resize_groups(twin, groups.count)
        twin.by_edge = <GroupEdge*>resize(NULL, groups.covered, sizeof(GroupEdge))
        copy_array(twin.by_edge, groups.by_edge, groups.covered, sizeof(GroupEdge))
        twin.covered = groups.covered
        compact_groups(twin, edges, at)
    return 0
