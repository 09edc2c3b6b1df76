# A column, once it is known to be one, in one of a few plain forms; and arrays for results.
#
# A call opens all its columns, aligns those that lie side by side, and then has each read as ids, numbers or
# times. A refusal calls a cell `name[row]`, or `name` if the row is negative, as for a single argument.

cimport cython
from libc.stdint cimport int64_t

from herring._core.base.arguments cimport allow_interrupt, check_size
from herring._core.base.arrays cimport Array

cdef enum:
    # The rows that NumPy converts at a time, so that Ctrl-C gets its turn. Each time it releases the GIL.
    SLICE = 1 << 22


cdef enum Rule:
    # Its rows lie beside those of another column, or their places have a meaning.
    PAIRED
    # Keys by themselves, for which a set will do.
    UNPAIRED
    # From here on cells may be missing. As PAIRED, but the call gives a missing cell a meaning.
    OPTIONAL
    # The same, for ids that say whose each row is.
    SKIPPABLE


@cython.final
cdef class Column:
    cdef str name
    cdef Rule rule
    # Iterating it gives the cells, which may be libraries' scalars. For most arrays it is a `cells.Plain`.
    cdef object source
    # NumPy's letter for the type of `array`, or 0 if there is no array or it has missing cells.
    cdef char kind
    cdef object array
    # As in a Plain.
    cdef object encoding
    cdef tuple fields
    # The index of a Series that has labels, or None. `align` lists the other columns' names and indexes.
    cdef object index
    cdef list indexes_beside
    # -1 if it is not known.
    cdef int64_t length
    # Whether its ids need no copy. Another thread may then change them, so each is checked where it is used.
    cdef bint may_lend

    # Whether NumPy can copy it as integers of 64 bits with a sign.
    cdef bint holds_integers(self) except -1
    cdef int refuse_length(self) except -1


cdef Column open_column(object source, str name, Rule rule)
# Gives them all one known length. All but the first may be None.
cdef int align_all(tuple given) except -1
cdef bint is_column(object given) except -1
cdef Array copy_words(object array, str dtype)
cdef Array borrow_words(object array, str dtype)

cdef object plain_scalar(object given)
cdef bint is_python_class(object given) noexcept
cdef int narrow_form(object given) except -1
cdef int refuse_missing(object error, str name, int64_t row) except -1

cdef object ids_at(Array ids, Array places)
# These use their arrays up.
cdef object numpy_array(Array array, str dtype)
cdef object id_array(Array ids)
cdef list grouped(Array labels, Array names)


cdef inline Column open_beside(object source, str name):
    """For a column that may be left out."""
    return None if source is None else open_column(source, name, PAIRED)


cdef inline bint is_aligned(Column first, Column other) noexcept:
    return other is None or (0 <= other.length == first.length and other.index is None is first.index)


cdef inline int align(Column first, Column second, Column third) except -1:
    return 0 if is_aligned(first, second) and is_aligned(first, third) else align_all((first, second, third))


cdef inline Column open_with(object source, str name, Column beside):
    """Keys or numbers, aligned with `beside`. If that is None, they may be a set."""
    cdef Column column = open_column(source, name, UNPAIRED if beside is None else PAIRED)
    align(column, beside, None)
    return column


cdef inline Array with_room(Array array, Column column):
    array.reserve(column.length)
    return array


cdef inline int check_row(Column column, int64_t row) except -1:
    """Comes before each cell of a column is read, since a callback can make a list longer."""
    if row == column.length:
        column.refuse_length()
    check_size(row)
    return allow_interrupt(row)


cdef inline Array whole(Array array, Column column):
    """Comes after the last. A callback can reshape an array too."""
    if 0 <= column.length != array.count:
        column.refuse_length()
    return array


cdef inline bint is_missing(object plain) except -1:
    """For what `plain_scalar` has given."""
    return plain is None or (type(plain) is float and plain != plain)
