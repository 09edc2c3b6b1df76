"""What groups of ids do to a graph: join it, keep parts of it apart, or score its merges.

Each works on a table or arrays that nothing else can reach, so signal handlers may run anywhere.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memset

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, object_at
from herring._core.base.ordered cimport ordered_float
from herring._core.base.portable cimport LOOKAHEAD, prefetch, prefetch_bytes, scrambled
from herring._core.base.sorting cimport SortKey, radix_sort, sort_key_at
from herring._core.columns.column cimport OPTIONAL, PAIRED, UNPAIRED, Column, align, numpy_array, open_column
from herring._core.columns.ids cimport missing_id
from herring._core.components.edges cimport Edge, edge_of, edge_rank, edge_sort_key
from herring._core.components.edits cimport compact_edges, drop_edge, load_edges
from herring._core.components.graph cimport Graph, graph_of
from herring._core.components.tag_sets cimport (
    TagSets,
    find_both,
    give_tag,
    has_tag,
    merge_tags,
    open_tag_sets,
    prefetch_tags,
    release_tag_sets,
    shared_tag,
)
from herring._core.keys.batch cimport (
    ADMITTED,
    REFUSED,
    KeyBatch,
    Strangers,
    find_columns,
    find_keys,
    find_pairs,
)
from herring._core.keys.table cimport KeyTable, new_key_table, number_if_any

cdef enum:
    NO_GROUP = -1
    # Comparing sets with more tags than this costs more than trying the tags that have clashed before.
    FEW_TAGS = 4
    HINTS = 1 << 16
    # The first rules are bits of a word, which needs no set. Groups that are common come early.
    BITS = 64


@cython.final
@cython.internal
cdef class Tags:
    cdef TagSets tag_sets

    def __dealloc__(self):
        release_tag_sets(&self.tag_sets)


cdef Tags new_tags(int64_t keys):
    cdef Tags tags = Tags.__new__(Tags)
    open_tag_sets(&tags.tag_sets, keys)
    return tags


@cython.final
@cython.internal
cdef class Memberships:
    # For each row, an id and the number of its group, or NO_GROUP. Those numbers are below `count`.
    cdef readonly KeyBatch ids
    cdef Array groups
    cdef int64_t count


cdef Memberships read_memberships(KeyTable table, object ids, object groups, str name, Strangers strangers):
    """Groups have a table of their own, so they never clash with keys."""
    cdef Column members = open_column(ids, "ids", PAIRED), column = open_column(groups, name, OPTIONAL)
    align(members, column, None)
    cdef Memberships read = Memberships.__new__(Memberships)
    cdef KeyTable names = new_key_table(object())
    read.groups = find_keys(names, name, names.read(column, None)[0], None, ADMITTED).firsts
    read.ids, read.count = find_columns(table, members, None, strangers), names.count
    cdef int64_t row, missing = number_if_any(names, missing_id)
    for row in range(read.groups.count):
        read.groups.items[row] = NO_GROUP if read.groups.items[row] == missing else read.groups.items[row]
    return read


cdef tuple two_columns(object given, str name, str meaning):
    """A list of two pairs would pass for two columns, so only a tuple will do."""
    if not isinstance(given, tuple) or len(given) != 2:
        raise TypeError(f"{name} must be a tuple of two columns, as in {name}=({meaning})")
    return tuple(given)


cdef inline bint tag_row(Tags tags, Array keys, Array groups, int64_t row) except -1:
    """False if it has no group, or repeats an earlier row."""
    allow_interrupt(row)
    prefetch(tags.tag_sets.sets + keys.items[min(row + LOOKAHEAD, keys.count - 1)])
    return groups.items[row] != NO_GROUP and give_tag(&tags.tag_sets, keys.items[row], groups.items[row])


def load_groups(KeyTable table not None, groups, ids, keys):
    """Fills a new graph."""
    find_columns(table, open_column(keys, "keys", UNPAIRED), None, ADMITTED)
    cdef Memberships read = read_memberships(table, ids, groups, "groups", ADMITTED)
    cdef Array numbers = read.ids.firsts, firsts = new_integers(read.count)
    cdef Array us = new_integers(0), vs = new_integers(0)
    cdef Tags tags = new_tags(table.count)
    cdef int64_t row
    for row in range(numbers.count - 1, -1, -1):
        if read.groups.items[row] != NO_GROUP:
            firsts.items[read.groups.items[row]] = numbers.items[row]
    for row in range(numbers.count):
        group, key = read.groups.items[row], numbers.items[row]
        if tag_row(tags, numbers, read.groups, row) and firsts.items[group] != key:
            append_integer(us, firsts.items[group])
            append_integer(vs, key)
    load_edges(table, us, vs, None)


def constrain(KeyTable table not None, apart, one_per):
    """Drops edges from a copy of a graph. Each rule is a tag that no component may have twice."""
    cdef Tags tags = new_tags(table.count)
    cdef Array bits = new_integers(table.count)
    cdef Memberships read
    cdef int64_t row, used = 0
    memset(bits.items, 0, bits.count * sizeof(int64_t))
    if one_per is not None:
        ids, groups = two_columns(one_per, "one_per", "ids, groups")
        read = read_memberships(table, ids, groups, "groups", REFUSED)
        for row in range(read.groups.count):
            give_rule(tags, bits, read.ids.firsts.items[row], read.groups.items[row])
            allow_interrupt(row)
        used = read.count
    if apart is not None:
        us, vs = two_columns(apart, "apart", "us, vs")
        keep_apart(tags, bits, find_pairs(table, us, vs, None, REFUSED), used)
    drop_clashes(graph_of(table), tags, bits)


cdef inline int give_rule(Tags tags, Array bits, int64_t key, int64_t rule) except -1:
    if rule >= BITS:
        give_tag(&tags.tag_sets, key, rule)
    elif rule != NO_GROUP:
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
        allow_interrupt(row)
    return 0


cdef int drop_clashes(Graph* graph, Tags tags, Array bits) except -1:
    """Kruskal's algorithm, which passes over the merges that would break a rule."""
    cdef Array sort_keys = new_array(graph.edges.count, sizeof(SortKey))
    cdef Edge* edges = graph.edges.items
    cdef int32_t index, larger, smaller
    cdef int64_t pair_hints = min(<int32_t>HINTS, graph.edges.count)
    cdef Array hints = new_array(graph.keys + pair_hints, sizeof(int32_t))
    memset(hints.items, 0, hints.count * sizeof(int32_t))
    for index in range(graph.edges.count):
        sort_key_at(sort_keys, index)[0] = edge_sort_key(edge_rank(edges + index), index)
        allow_interrupt(index)
    radix_sort(sort_keys, True)
    for index in range(graph.edges.count):
        if index < graph.edges.count - 3 * LOOKAHEAD:
            look_ahead(&tags.tag_sets, bits, edges, sort_keys, index)
        larger, smaller = edges[edge_of(sort_keys, index)].ends[0], edges[edge_of(sort_keys, index)].ends[1]
        find_both(&tags.tag_sets, &larger, &smaller)
        allow_interrupt(index)
        if larger == smaller:
            continue
        if bits.items[larger] & bits.items[smaller] or do_clash(&tags.tag_sets, larger, smaller, hints):
            drop_edge(graph, edge_of(sort_keys, index))
        else:
            bits.items[larger] |= bits.items[smaller]
            merge_tags(&tags.tag_sets, larger, smaller)
    compact_edges(graph, ordered_float(INFINITY))
    return 0


cdef inline void look_ahead(TagSets* tag_sets, Array bits, Edge* edges, Array sort_keys, int64_t index) noexcept:
    cdef int side
    prefetch_bytes(edges + edge_of(sort_keys, index + 3 * LOOKAHEAD), sizeof(Edge))
    for side in range(2):
        prefetch(tag_sets.up + edges[edge_of(sort_keys, index + 2 * LOOKAHEAD)].ends[side])
        key = edges[edge_of(sort_keys, index + LOOKAHEAD)].ends[side]
        prefetch_tags(tag_sets, key)
        prefetch(bits.items + tag_sets.up[key])


cdef inline bint do_clash(TagSets* tag_sets, int32_t larger, int32_t smaller, Array hints) noexcept:
    """`hints` has the tag that last clashed: for each root, and after those, by a hash of the two roots.

    The first serve when one group keeps many components apart, and the second when few have many rules.
    """
    if tag_sets.sets[smaller].different <= FEW_TAGS:
        return shared_tag(tag_sets, larger, smaller) >= 0
    cdef int32_t* tags = <int32_t*>hints.items
    cdef uint64_t hashed = scrambled(<uint64_t>larger << 32 | smaller) >> 32
    cdef int64_t place, pair = tag_sets.opened + <int64_t>(hashed % (hints.count - tag_sets.opened))
    for place in (smaller, pair):
        if has_tag(tag_sets.sets + smaller, tags[place]) and has_tag(tag_sets.sets + larger, tags[place]):
            return True
    cdef int32_t tag = shared_tag(tag_sets, larger, smaller)
    if tag >= 0:
        tags[smaller] = tags[pair] = tag
    return tag >= 0


def read_truth(KeyTable table not None, truth):
    ids, classes = two_columns(truth, "truth", "ids, classes")
    return read_memberships(table, ids, classes, "classes", REFUSED)


def scores(
    Memberships truth not None, Array places not None, int64_t keys, Array us not None, Array vs not None
):
    """Precision and recall after each merge. The truth's ids and the merges' ends come as places."""
    cdef Tags tags = new_tags(keys)
    cdef Array labelled = new_integers(keys)
    cdef Array precisions = new_array(us.count, sizeof(double)), recalls = new_array(us.count, sizeof(double))
    cdef int64_t row, joined = 0, right = 0, wanted = tag_classes(tags, truth, places, labelled)
    cdef int32_t larger, smaller
    for row in range(us.count):
        prefetch_tags(&tags.tag_sets, us.items[min(row + LOOKAHEAD, us.count - 1)])
        prefetch_tags(&tags.tag_sets, vs.items[min(row + LOOKAHEAD, us.count - 1)])
        larger, smaller = <int32_t>us.items[row], <int32_t>vs.items[row]
        find_both(&tags.tag_sets, &larger, &smaller)
        right += merge_tags(&tags.tag_sets, larger, smaller)
        joined += labelled.items[larger] * labelled.items[smaller]
        labelled.items[larger] += labelled.items[smaller]
        (<double*>precisions.items)[row] = <double>right / joined if joined else 1
        (<double*>recalls.items)[row] = <double>right / wanted if wanted else 1
        allow_interrupt(row)
    return {"precision": numpy_array(precisions, "float64"), "recall": numpy_array(recalls, "float64")}


cdef int64_t tag_classes(Tags tags, Memberships truth, Array places, Array labelled) except -1:
    """Returns how many pairs share a class. `labelled` gets 1 for each key that has one, and else 0."""
    cdef Array sizes = new_integers(truth.count)
    cdef int64_t row, pairs = 0
    memset(sizes.items, 0, sizes.count * sizeof(int64_t))
    memset(labelled.items, 0, labelled.count * sizeof(int64_t))
    for row in range(places.count):
        if tag_row(tags, places, truth.groups, row):
            if labelled.items[places.items[row]]:
                key = object_at(truth.ids.us, row)
                raise ValueError(f"classes[{row}] is a second class for the id {key!r}: give each id one")
            labelled.items[places.items[row]] = 1
            pairs += sizes.items[truth.groups.items[row]]
            sizes.items[truth.groups.items[row]] += 1
    return pairs
