"""A whole forest as a table or as what a pickle holds, a part of one likewise, and an outline to draw."""

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arrays cimport Array, array_list, new_integers, pack_integers
from herring._core.base.gil cimport checkpoint
from herring._core.columns.column cimport id_array, ids_at, numpy_array
from herring._core.forest.batch_queries cimport turn_to_values
from herring._core.forest.batches cimport amount_array
from herring._core.forest.brackets cimport LENGTH, VALUE
from herring._core.forest.flat cimport FlatForest, amounts_between, depths_in, sizes_in, widened
from herring._core.forest.queries cimport ForestQueries, whole_flat
from herring._core.forest.totals cimport fold_amounts
from herring._core.forest.tour cimport NO_NODE
from herring._core.forest.virtual_tree cimport spanned_part
from herring._core.keys.batch cimport KeyBatch, find_keys
from herring._core.keys.keyed cimport lock, unlock
from herring._core.keys.lookups cimport REFUSE
from herring._core.sequence.tracked cimport length_of


@cython.final
@cython.internal
cdef class Contents:
    cdef FlatForest flat
    # By place. The last two are the bits of floats.
    cdef Array ids
    cdef Array lengths
    cdef Array values
    cdef bint has_float_lengths
    cdef bint has_float_values
    cdef tuple fields


cdef Contents contents_with(ForestQueries forest, FlatForest flat, Array lengths, Array values):
    """Needs the lock."""
    cdef Contents contents = Contents.__new__(Contents)
    contents.flat, contents.lengths, contents.values = flat, lengths, values
    contents.ids, contents.fields = forest.table.keys_of(widened(flat.nodes)), forest.table.fields
    contents.has_float_lengths = forest.tour.has_float_lengths
    contents.has_float_values = forest.tour.has_float_values
    return contents


cdef Contents whole_contents(ForestQueries forest, bint needs_depths):
    lock(forest)
    try:
        lengths = amounts_between(&forest.tour, 0, length_of(&forest.tour.brackets), LENGTH)
        values = amounts_between(&forest.tour, 0, length_of(&forest.tour.brackets), VALUE)
        if needs_depths:
            depths_in(whole_flat(forest))
        return contents_with(forest, whole_flat(forest), lengths, values)
    finally:
        unlock(forest)


cdef Array parents_in(FlatForest flat):
    """As places. A root has its own."""
    cdef Array parents = widened(flat.parents)
    cdef int64_t place
    for place in range(parents.count):
        parents.items[place] = place if parents.items[place] == NO_NODE else parents.items[place]
        checkpoint(place)
    return parents


def table_of(ForestQueries forest not None):
    cdef Contents whole = whole_contents(forest, True)
    parent_ids = ids_at(whole.ids, parents_in(whole.flat))
    return {
        "id": id_array(whole.ids),
        "parent": parent_ids,
        "depth": numpy_array(widened(whole.flat.depths), "int64"),
        "length": amount_array(whole.lengths, whole.has_float_lengths),
        "root_distance": fold_amounts(whole.flat, whole.lengths, True, whole.has_float_lengths),
        "value": amount_array(whole.values, whole.has_float_values),
        "subtree_size": numpy_array(widened(sizes_in(whole.flat)), "int64"),
        "subtree_sum": fold_amounts(whole.flat, whole.values, False, whole.has_float_values),
    }


def outline_of(Array ids not None, FlatForest flat not None):
    return array_list(ids), array_list(parents_in(flat))


cdef tuple packed(Contents contents):
    return (
        array_list(contents.ids),
        pack_integers(parents_in(contents.flat), 4),
        pack_integers(contents.lengths, 8),
        pack_integers(contents.values, 8),
        contents.has_float_lengths,
        contents.has_float_values,
        contents.fields,
    )


def payload_of(ForestQueries forest not None):
    return packed(whole_contents(forest, False))


def spanned_payload(ForestQueries forest not None, KeyBatch batch not None):
    cdef Array lengths = new_integers(0), values
    lock(forest)
    try:
        find_keys(forest.table, batch, REFUSE)
        flat = spanned_part(forest, batch.firsts, lengths)
        values = widened(flat.nodes)
        turn_to_values(forest, values)
        contents = contents_with(forest, flat, lengths, values)
    finally:
        unlock(forest)
    return packed(contents)
