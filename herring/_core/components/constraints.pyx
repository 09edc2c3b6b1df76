"""Leaving out the edges that would break a rule. Each rule is a tag that no component may have twice."""

cimport cython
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
from herring._core.components.edges cimport NO_EDGE, NO_KEY, Edge, edge_of, edge_rank, edge_sort_key
from herring._core.components.edits cimport compact_edges, drop_edge
from herring._core.components.graph cimport Graph
from herring._core.components.groups cimport NO_GROUP, first_key, resize_groups
from herring._core.components.memberships cimport Memberships, Tags, new_tags, read_memberships, two_columns
from herring._core.components.queries cimport ComponentsQueries
from herring._core.components.subgroups cimport (
    NO_SUBGROUP,
    Subgroup,
    last_in_run,
    mark_subgroup,
    memo_for,
    number_for,
    start_subgroup,
    subgroup_at,
    subgroup_in,
)
from herring._core.components.tag_sets cimport (
    TagSets,
    find_both,
    give_tag,
    has_tag,
    merge_tags,
    prefetch_tags,
    shared_tag,
)
from herring._core.components.union_find cimport root_of
from herring._core.keys.batch cimport KeyBatch, find_keys, read_pairs
from herring._core.keys.keyed cimport stored_keys
from herring._core.keys.lookups cimport REFUSE, SKIP
from herring._core.keys.table cimport ABSENT, KeyTable, new_key_table

cdef enum:
    # Comparing sets with more tags than this costs more than trying the tags that have clashed before.
    FEW_TAGS = 4
    HINTS = 1 << 16
    # The first rules are bits of a word, which needs no set.
    BITS = 64
    # A merge's outcome, unless it is the tag that forbids it.
    MERGED = -1
    SHARED_BIT = -2


@cython.final
@cython.internal
cdef class Rules:
    # By root.
    cdef Tags tags
    cdef Array bits
    cdef int64_t count
    # The tag that last clashed: for each root, and after those, by a hash of the two roots. The first serve
    # when one group keeps many components apart, and the second when few have many rules.
    cdef Array hints
    cdef Array subgroups
    # For a group and a *cause*, which is a tag or a word of bits: the subgroup up to which all clash with it.
    # Without these, a group that splits into many would take quadratic time.
    cdef KeyTable words_of_bits
    cdef KeyTable causes
    cdef Array memos


def read_rules(ComponentsQueries core not None, apart, one_per):
    if one_per is not None:
        ids, groups = two_columns(one_per, "one_per", "ids, groups")
        one_per = read_memberships(ids, groups, "groups", stored_keys(core))
    if apart is not None:
        us, vs = two_columns(apart, "apart", "us, vs")
        apart = read_pairs(us, vs, None, stored_keys(core))
    return apart, one_per


def constrain(ComponentsQueries copied not None, KeyBatch apart, Memberships one_per, bint missing_ok):
    """For a copy that nothing else can reach."""
    cdef Graph* graph = &copied.graph
    cdef Rules rules = new_rules(graph)
    cdef int64_t row
    graph.is_constrained = True
    if one_per is not None:
        find_keys(copied.table, one_per.ids, SKIP if missing_ok else REFUSE)
        put_common_first(one_per)
        for row in range(one_per.groups.count):
            give_rule(rules, one_per.ids.firsts.items[row], one_per.groups.items[row])
            checkpoint(row)
        rules.count = one_per.count
    if apart is not None:
        find_keys(copied.table, apart, SKIP if missing_ok else REFUSE)
        keep_apart(rules, apart)
    check_size(rules.count + graph.groups.count)
    drop_clashes(graph, new_array(graph.edges.count, sizeof(SortKey)), rules)


cdef Rules new_rules(Graph* graph):
    cdef Rules rules = Rules.__new__(Rules)
    cdef int32_t group
    rules.tags, rules.bits = new_tags(graph.keys), new_integers(graph.keys)
    rules.hints = new_array(graph.keys + <int64_t>min(<int32_t>HINTS, graph.edges.count), sizeof(int32_t))
    memset(rules.bits.items, 0, rules.bits.count * sizeof(int64_t))
    memset(rules.hints.items, 0, rules.hints.count * sizeof(int32_t))
    rules.words_of_bits, rules.causes, rules.memos = new_key_table(), new_key_table(), new_integers(0)
    rules.subgroups = new_array(graph.groups.count, sizeof(Subgroup))
    for group in range(graph.groups.count):
        is_empty = graph.groups.items[group].first_edge == NO_EDGE
        key = NO_KEY if is_empty else first_key(&graph.groups, &graph.edges, group)
        subgroup_at(rules.subgroups, group)[0] = Subgroup(key, NO_SUBGROUP, 0)
    return rules


cdef int put_common_first(Memberships one_per) except -1:
    """Each group that has over a 64th of the rows swaps numbers with a rarer one, if it is not yet a bit."""
    cdef Array sizes = new_integers(one_per.count), numbers = new_integers(one_per.count)
    cdef int64_t group, row, spare = 0, common = one_per.groups.count // BITS
    memset(sizes.items, 0, sizes.count * sizeof(int64_t))
    for group in one_per.groups.items[:one_per.groups.count]:
        if group != ABSENT:
            sizes.items[group] += 1
    for group in range(one_per.count):
        numbers.items[group] = group
        if group >= BITS and sizes.items[group] > common:
            while sizes.items[spare] > common:
                spare += 1
            numbers.items[group], numbers.items[spare], spare = spare, group, spare + 1
    for row in range(one_per.groups.count):
        if one_per.groups.items[row] != ABSENT:
            one_per.groups.items[row] = numbers.items[one_per.groups.items[row]]
    return 0


cdef inline int give_rule(Rules rules, int64_t key, int64_t rule) except -1:
    if key == ABSENT or rule == ABSENT:
        return 0
    if rule >= BITS:
        give_tag(&rules.tags.sets, key, rule)
    else:
        rules.bits.items[key] |= <int64_t>(<uint64_t>1 << rule)
    return 0


cdef int keep_apart(Rules rules, KeyBatch pairs) except -1:
    cdef int64_t row
    check_size(rules.count + pairs.us.count)
    for row in range(pairs.us.count):
        if pairs.firsts.items[row] == pairs.seconds.items[row] != ABSENT:
            key = object_at(pairs.us, row)
            raise ValueError(f"us[{row}] and vs[{row}] are both {key!r}, which cannot be apart from itself")
        give_rule(rules, pairs.firsts.items[row], rules.count + row)
        give_rule(rules, pairs.seconds.items[row], rules.count + row)
        checkpoint(row)
    rules.count += pairs.us.count
    return 0


cdef int drop_clashes(Graph* graph, Array order, Rules rules) except -1 nogil:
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
                look_ahead(rules, edges, order, index)
            if not try_edge(graph, edge_of(order, index), rules):
                drop_edge(graph, edge_of(order, index))
            checkpoint(index)
        if graph.groups.covered:
            resize_groups(&graph.groups, rules.subgroups.count)
        compact_edges(graph, ordered_float(INFINITY))
    finally:
        retake_gil(released)
    return 0


cdef inline void look_ahead(Rules rules, Edge* edges, Array order, int64_t index) noexcept nogil:
    cdef TagSets* sets = &rules.tags.sets
    cdef int side
    prefetch_bytes(edges + edge_of(order, index + 3 * LOOKAHEAD), sizeof(Edge))
    for side in range(2):
        prefetch(sets.up + edges[edge_of(order, index + 2 * LOOKAHEAD)].ends[side])
        key = edges[edge_of(order, index + LOOKAHEAD)].ends[side]
        prefetch_tags(sets, key)
        prefetch(rules.bits.items + sets.up[key])


cdef inline bint try_edge(Graph* graph, int32_t index, Rules rules) except -1 nogil:
    """Whether it stays. A group's edge moves to its key's subgroup, unless the key starts a new one."""
    cdef Edge* edge = graph.edges.items + index
    if index >= graph.groups.covered or graph.groups.by_edge[index].group == NO_GROUP:
        return try_merge(rules, edge.ends[0], edge.ends[1]) == MERGED
    cdef int32_t number = place_in_group(rules, graph.groups.by_edge[index].group, edge.ends[1])
    cdef Subgroup* subgroup = subgroup_at(rules.subgroups, number)
    cdef bint is_first = subgroup.last_key == edge.ends[1]
    graph.groups.by_edge[index].group = NO_GROUP if is_first else number
    edge.ends[0], subgroup.last_key = subgroup.last_key, edge.ends[1]
    return not is_first


cdef int32_t place_in_group(Rules rules, int32_t group, int32_t key) except -1 nogil:
    """Merges the key's component with the first subgroup that it may, or starts a new one. Returns that."""
    cdef TagSets* sets = &rules.tags.sets
    cdef int32_t tag = <int32_t>rules.count + group, number = subgroup_in(sets, key, tag)
    cdef int32_t before, later = group
    if number != NO_SUBGROUP:
        return number
    while later != NO_SUBGROUP:
        outcome = try_merge(rules, subgroup_at(rules.subgroups, later).last_key, key)
        if outcome == MERGED:
            return later
        before, number = number, later
        subgroup = subgroup_at(rules.subgroups, number)
        subgroup.bits = bits_of(rules, subgroup.last_key)
        if subgroup.later != NO_SUBGROUP:
            number = skip_clashes(rules, group, bits_of(rules, key), outcome, before, number)
        later = subgroup_at(rules.subgroups, number).later
    if number == group:
        mark_subgroup(sets, subgroup_at(rules.subgroups, group).last_key, tag, group)
    number = start_subgroup(rules.subgroups, number, key)
    mark_subgroup(sets, key, tag, number)
    return number


cdef inline int64_t bits_of(Rules rules, int32_t key) noexcept nogil:
    return rules.bits.items[root_of(rules.tags.sets.up, key)]


cdef inline int32_t skip_clashes(
    Rules rules, int32_t group, int64_t bits, int32_t outcome, int32_t before, int32_t number
) except -1 nogil:
    """For a subgroup that clashed with a key, and the one before it. Returns the last that is known to."""
    cdef int64_t cause = <int64_t>group << 32
    cause = ~(cause | number_for(rules.words_of_bits, bits)) if outcome == SHARED_BIT else cause | outcome
    cdef int64_t* memo = memo_for(rules.causes, rules.memos, cause)
    cdef int32_t last = max(<int32_t>memo[0], number)
    last = last_in_run(rules.subgroups, last, bits if outcome == SHARED_BIT else 0)
    if memo[0] >= before:
        memo[0] = last
    return last


cdef inline int32_t try_merge(Rules rules, int32_t larger, int32_t smaller) except -3 nogil:
    cdef TagSets* sets = &rules.tags.sets
    cdef int64_t* bits = rules.bits.items
    find_both(sets, &larger, &smaller)
    if larger == smaller:
        return MERGED
    if bits[larger] & bits[smaller]:
        return SHARED_BIT
    cdef int32_t tag = clashing_tag(sets, larger, smaller, rules.hints)
    if tag >= 0:
        return tag
    bits[larger] |= bits[smaller]
    merge_tags(sets, larger, smaller)
    return MERGED


cdef inline bint both_have(TagSets* sets, int32_t larger, int32_t smaller, int32_t tag) noexcept nogil:
    return has_tag(sets.sets + smaller, tag) and has_tag(sets.sets + larger, tag)


cdef inline int32_t clashing_tag(TagSets* sets, int32_t larger, int32_t smaller, Array hints) noexcept nogil:
    """Or -1."""
    if sets.sets[smaller].different <= FEW_TAGS:
        return shared_tag(sets, larger, smaller)
    cdef int32_t* tags = <int32_t*>hints.items
    cdef uint64_t hashed = scrambled(<uint64_t>larger << 32 | smaller) >> 32
    cdef int64_t pair = sets.opened + <int64_t>(hashed % (hints.count - sets.opened))
    if both_have(sets, larger, smaller, tags[smaller]):
        return tags[smaller]
    if both_have(sets, larger, smaller, tags[pair]):
        return tags[pair]
    cdef int32_t tag = shared_tag(sets, larger, smaller)
    if tag >= 0:
        tags[smaller] = tags[pair] = tag
    return tag
