from herring._core.base.arrays cimport Array
from herring._core.forest.flat cimport FlatForest


cdef enum Fold:
    SUM
    PRODUCT
    LEAST
    GREATEST


cdef struct Folding:
    Fold fold
    bint is_downward
    bint has_floats


# `facts` are as `read_facts` gives them, for `places`; a negative place is none. Returns an array with a row
# for each of `wanted`. One that has no total turns negative there, or if `drops_empty`, is dropped.
cdef object fold_facts(
    FlatForest flat, Array places, Array facts, Folding folding, Array wanted, bint drops_empty
)
# For each place, the total of its path without the root, or of its subtree. `amounts` has floats' bits.
cdef object fold_amounts(FlatForest flat, Array amounts, bint is_downward, bint has_floats)
cdef Array every_place(FlatForest flat)
