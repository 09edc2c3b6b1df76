"""Leaving out the edges that would break a rule. Each rule is a tag that no component may have twice."""

from cpython.pystate cimport PyThreadState
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport check_size
from herring._core.base.arrays cimport Array, new_array, new_integers, object_at
from herring._core.base.gil cimport checkpoint, release_gil, retake_gil
from herring._core.base.ordered cimport ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch, prefetch_bytes, scrambled
from herring._core.base.sorting cimport SortKey, radix_sort, sort_key_at
from herring._core.components.edges cimport Edge, edge_of, edge_rank, edge_sort_key
from herring._core.components.edits cimport compact_edges, drop_edge
from herring._core.components.graph cimport Graph
from herring._core.components.groups cimport Memberships, Tags, new_tags, read_memberships, two_columns
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.tag_sets cimport (
    TagSets,
    find_both,
    give_tag,
    has_tag,
    merge_tags,
    prefetch_tags,
    shared_tag,
)
from herring._core.keys.batch cimport KeyBatch, find_keys, read_pairs
from herring._core.keys.keyed cimport stored_keys
from herring._core.keys.lookups cimport REFUSE
from herring._core.keys.table cimport ABSENT

cdef enum:
    # Comparing sets with more tags than this costs more than trying the tags that have clashed before.
    FEW_TAGS = 4
    HINTS = 1 << 16
    # The first rules are bits of a word, which needs no set. Groups that are common come early.
    BITS = 64


def read_rules(ComponentsQueries core not None, apart, one_per):
    if one_per is not None:
        ids, groups = two_columns(one_per, "one_per", "ids, groups")
        one_per = read_memberships(ids, groups, "groups", stored_keys(core))
    if apart is not None:
        us, vs = two_columns(apart, "apart", "us, vs")
        apart = read_pairs(us, vs, None, stored_keys(core))
    return apart, one_per


def constrain(ComponentsQueries copied not None, KeyBatch apart, Memberships one_per):
    """For a copy that nothing else can reach."""
    cdef Graph* graph = &copied.graph
    cdef Tags tags = new_tags(graph.keys)
    cdef Array bits = new_integers(graph.keys)
    cdef int64_t row
    graph.is_constrained = True
    memset(bits.items, 0, bits.count * sizeof(int64_t))
    if one_per is not None:
        find_keys(copied.table, one_per.ids, REFUSE)
        for row in range(one_per.groups.count):
            give_rule(tags, bits, one_per.ids.firsts.items[row], one_per.groups.items[row])
            checkpoint(row)
    if apart is not None:
        find_keys(copied.table, apart, REFUSE)
        keep_apart(tags, bits, apart, 0 if one_per is None else one_per.count)
    cdef int64_t hint_count = graph.keys + <int64_t>min(<int32_t>HINTS, graph.edges.count)
    cdef Array hints = new_array(hint_count, sizeof(int32_t))
    memset(hints.items, 0, hints.count * sizeof(int32_t))
    drop_clashes(graph, new_array(graph.edges.count, sizeof(SortKey)), &tags.sets, bits, hints)


cdef inline int give_rule(Tags tags, Array bits, int64_t key, int64_t rule) except -1:
    if rule >= BITS:
        give_tag(&tags.sets, key, rule)
    elif rule != ABSENT:
        bits.items[key] |= <int64_t>(<uint64_t>1 << rule)
    return 0


cdef int keep_apart(Tags tags, Array bits, KeyBatch pairs, int64_t first_rule) except -1:
    cdef int64_t row
    check_size(first_rule + pairs.us.count)
    for row in range(pairs.us.count):
        if pairs.firsts.items[row] == pairs.seconds.items[row]:
            key = object_at(pairs.us, row)
            raise ValueError(f"us[{row}] and vs[{row}] are both {key!r}, which cannot be apart from itself")
        give_rule(tags, bits, pairs.firsts.items[row], first_rule + row)
        give_rule(tags, bits, pairs.seconds.items[row], first_rule + row)
        checkpoint(row)
    return 0


cdef int drop_clashes(Graph* graph, Array order, TagSets* sets, Array bits, Array hints) except -1 nogil:
    """Kruskal's algorithm, which passes over the merges that would break a rule."""
    cdef PyThreadState* released = release_gil(graph.edges.count)
    cdef Edge* edges = graph.edges.items
    cdef int32_t index
    try:
        for index in range(graph.edges.count):
            sort_key_at(order, index)[0] = edge_sort_key(edge_rank(edges + index), index)
            checkpoint(index)
        radix_sort(order)
        for index in range(graph.edges.count):
            if index < graph.edges.count - 3 * LOOKAHEAD:
                look_ahead(sets, bits, edges, order, index)
            if not try_edge(edges + edge_of(order, index), sets, bits, hints):
                drop_edge(graph, edge_of(order, index))
            checkpoint(index)
        compact_edges(graph, ordered_float(INFINITY))
    finally:
        retake_gil(released)
    return 0


cdef inline bint try_edge(Edge* edge, TagSets* sets, Array bits, Array hints) except -1 nogil:
    """Merges its ends' components. False if that would break a rule."""
    cdef int32_t larger = edge.ends[0], smaller = edge.ends[1]
    find_both(sets, &larger, &smaller)
    if larger == smaller:
        return True
    if bits.items[larger] & bits.items[smaller] or do_clash(sets, larger, smaller, hints):
        return False
    bits.items[larger] |= bits.items[smaller]
    merge_tags(sets, larger, smaller)
    return True


cdef inline void look_ahead(
    TagSets* sets, Array bits, Edge* edges, Array order, int64_t index
) noexcept nogil:
    cdef int side
    prefetch_bytes(edges + edge_of(order, index + 3 * LOOKAHEAD), sizeof(Edge))
    for side in range(2):
        prefetch(sets.up + edges[edge_of(order, index + 2 * LOOKAHEAD)].ends[side])
        key = edges[edge_of(order, index + LOOKAHEAD)].ends[side]
        prefetch_tags(sets, key)
        prefetch(bits.items + sets.up[key])


cdef inline bint both_have(TagSets* sets, int32_t larger, int32_t smaller, int32_t tag) noexcept nogil:
    return has_tag(sets.sets + smaller, tag) and has_tag(sets.sets + larger, tag)


cdef inline bint do_clash(TagSets* sets, int32_t larger, int32_t smaller, Array hints) noexcept nogil:
    """`hints` has the tag that last clashed: for each root, and after those, by a hash of the two roots.

    The first serve when one group keeps many components apart, and the second when few have many rules.
    """
    if sets.sets[smaller].different <= FEW_TAGS:
        return shared_tag(sets, larger, smaller) >= 0
    cdef int32_t* tags = <int32_t*>hints.items
    cdef uint64_t hashed = scrambled(<uint64_t>larger << 32 | smaller) >> 32
    cdef int64_t pair = sets.opened + <int64_t>(hashed % (hints.count - sets.opened))
    if both_have(sets, larger, smaller, tags[smaller]) or both_have(sets, larger, smaller, tags[pair]):
        return True
    cdef int32_t tag = shared_tag(sets, larger, smaller)
    if tag >= 0:
        tags[smaller] = tags[pair] = tag
    return tag >= 0
