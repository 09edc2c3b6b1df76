# Pairwise precision and recall of the merges, against classes that are known to be true.

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, new_array, new_integers, object_at
from herring._core.base.gil cimport checkpoint
from herring._core.base.portable cimport LOOKAHEAD
from herring._core.columns.column cimport numpy_array
from herring._core.components.memberships cimport Memberships, Tags, new_tags, tag_row
from herring._core.components.tag_sets cimport find_both, merge_tags, prefetch_tags


cdef inline dict scores(Memberships truth, int64_t keys, Array us, Array vs):
    """Precision and recall after each merge. The truth's ids and the merges' ends come as places."""
    cdef Tags tags = new_tags(keys)
    cdef Array labelled = new_integers(keys)
    cdef Array precisions = new_array(us.count, sizeof(double)), recalls = new_array(us.count, sizeof(double))
    cdef int64_t row, joined = 0, right = 0, wanted = tag_classes(tags, truth, labelled)
    cdef int32_t larger, smaller
    for row in range(us.count):
        prefetch_tags(&tags.sets, us.items[min(row + LOOKAHEAD, us.count - 1)])
        prefetch_tags(&tags.sets, vs.items[min(row + LOOKAHEAD, us.count - 1)])
        larger, smaller = <int32_t>us.items[row], <int32_t>vs.items[row]
        find_both(&tags.sets, &larger, &smaller)
        right += merge_tags(&tags.sets, larger, smaller)
        joined += labelled.items[larger] * labelled.items[smaller]
        labelled.items[larger] += labelled.items[smaller]
        (<double*>precisions.items)[row] = <double>right / joined if joined else 1
        (<double*>recalls.items)[row] = <double>right / wanted if wanted else 1
        checkpoint(row)
    return {"precision": numpy_array(precisions, "float64"), "recall": numpy_array(recalls, "float64")}


cdef inline int64_t tag_classes(Tags tags, Memberships truth, Array labelled) except -1:
    """Returns how many pairs share a class. `labelled` gets 1 for each key that has one, and else 0."""
    cdef Array sizes = new_integers(truth.count), places = truth.ids.firsts
    cdef int64_t row, pairs = 0
    memset(sizes.items, 0, sizes.count * sizeof(int64_t))
    memset(labelled.items, 0, labelled.count * sizeof(int64_t))
    for row in range(places.count):
        if tag_row(&tags.sets, places, truth.groups, row):
            if labelled.items[places.items[row]]:
                key = object_at(truth.ids.us, row)
                raise ValueError(f"classes[{row}] is a second class for the id {key!r}: give each id one")
            labelled.items[places.items[row]] = 1
            pairs += sizes.items[truth.groups.items[row]]
            sizes.items[truth.groups.items[row]] += 1
    return pairs
