from herring._core.sequence.edits cimport Sequence


# The tree's height, and the sizes of its blocks.
cdef tuple check_sequence(Sequence* sequence)
