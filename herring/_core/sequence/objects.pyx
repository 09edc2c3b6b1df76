"""Treaps of Python objects, with or without weights."""

from _collections_abc import GenericAlias

cimport cython
from cpython.number cimport PyIndex_Check, PyNumber_Index
from cpython.object cimport PyObject, PyTypeObject, inquiry, traverseproc, visitproc
from libc.stdint cimport INT32_MAX, int64_t

from herring._core.base cimport arguments, arrays
from herring._core.base.arguments cimport as_index, element_index
from herring._core.base.arrays cimport Array, Item, references_to
from herring._core.base.double_double cimport DoubleDouble, amount_object
from herring._core.columns.numbers cimport as_amount
from herring._core.sequence.arithmetic cimport Arithmetic
from herring._core.sequence.blocks cimport copy_items, release_handles
from herring._core.sequence.cursors cimport follow_edit
from herring._core.sequence.prefix_search cimport bisect_totals
from herring._core.sequence.edits cimport Sequence, element_at, open_sequence, set_root
from herring._core.sequence.elements cimport elements_in, room_for
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.kinds.floats cimport float_rank, ranked_float
from herring._core.sequence.kinds.objects cimport WEIGHT, object_kind, weight_arithmetic, weighted_kind
from herring._core.sequence.node cimport Node, Span, column_of
from herring._core.sequence.shared cimport register_kind, treap_lock
from herring._core.sequence.slices cimport replace_slice
from herring._core.sequence.sums cimport bisect_total, sum_of
from herring._core.sequence.treap cimport TreapCore, clear_treap
from herring._core.sequence.traversals cimport free_tree, kill_all_handles, visit_references

cdef Kind* OBJECTS = register_kind(object_kind())
cdef Kind* WEIGHTED = register_kind(weighted_kind())
cdef Arithmetic WEIGHING = weight_arithmetic()


cdef class ObjectTreapCore(TreapCore):
    # Always None. A class needs one object attribute for Cython to give it to the garbage collector.
    cdef object collected

    def __cinit__(self):
        self.sequence.kind = OBJECTS

    @classmethod
    def __class_getitem__(cls, item):
        return GenericAlias(cls, item)

    cdef TreapCore blank(self):
        return ObjectTreapCore.__new__(type(self))

    cdef int read_element(self, object given, Item* row, bint* has_floats) except -1:
        row.reference = <PyObject*>given
        return 0

    cdef Array read_elements(self, object source, object places, bint* has_floats):
        return references_to(source)

    def _payload(self):
        return arrays.array_list(self.copy_elements())

    def _restore(self, payload, /):
        if type(payload) is not list:
            raise ValueError("its elements are not a list")
        self.assign(0, INT32_MAX, 1, payload)


cdef class WeightedTreapCore(ObjectTreapCore):
    """WeightedTreapCore(items=(), *, weight)\n--\n\n"""

    # Another thread's __init__ can replace it, so it is read and written under the lock.
    cdef object weigh

    def __cinit__(self):
        self.sequence.kind = WEIGHTED

    def __init__(self, items=(), *, weight):
        cdef bint has_floats = False
        if not callable(weight):
            raise TypeError(f"weight must be a function of an item, not {type(weight).__name__}")
        arguments.check_source_size(items)
        cdef Array elements = weighed(weight, references_to(items), &has_floats)
        self.start_again(elements, has_floats, weight)

    def weight(self, index):
        """The weight that an element was given when it was stored. O(log n)."""
        cdef int64_t position = as_index(index)
        cdef Span element
        cdef double weight
        cdef bint has_floats
        with cython.critical_section(treap_lock):
            element = element_at(&self.sequence, element_index(position, index, self.sequence.size))
            weight, has_floats = ranked_float(column_of(element, WEIGHT).integer), self.sequence.has_floats
        return amount_object(DoubleDouble(weight, 0), has_floats)

    def sum(self, start=0, stop=None, *, axis=..., out=None):
        """The sum of the weights of a range. O(log n) amortised.

        Leave out `axis` and `out`. They are there to refuse `numpy.sum`, which could mean the items.
        """
        if axis is not Ellipsis or out is not None:
            raise TypeError("numpy.sum could mean the weights or the items: call seq.sum(), or sum(seq)")
        return sum_of(&self.sequence, &WEIGHING, start, stop)

    def bisect_sum(self, total):
        """The length of the longest prefix that weighs at most `total`. O(log n) amortised.

        For a total below `sum()`, that is the index of an element whose weight is not 0.

        >>> from herring import WeightedTreap
        >>> words = WeightedTreap(["to", "", "be"], weight=len)
        >>> words[words.bisect_sum(2)]
        'be'
        """
        return bisect_total(&self.sequence, &WEIGHING, total)

    def bisect_sum_many(self, totals):
        """`bisect_sum` of each total, as a NumPy array. O(log n) amortised for each."""
        return bisect_totals(&self.sequence, &WEIGHING, totals)

    def _payload(self):
        cdef Array elements
        cdef bint has_floats
        with cython.critical_section(treap_lock):
            elements, has_floats, weigh = self.copy_elements(), self.sequence.has_floats, self.weigh
        cdef Array weights = arrays.new_integers(elements.count)
        copy_items(<Item*>weights.items, column_of(elements_in(elements), WEIGHT), elements.count, False)
        return arrays.array_list(elements), arrays.pack_integers(weights, 8), has_floats, weigh

    def _restore(self, payload, /):
        items, packed, has_floats, weigh = payload
        if type(items) is not list or type(has_floats) is not bool or not callable(weigh):
            raise ValueError("it needs a list of elements, the type of their weights, and a function")
        cdef Array weights = arrays.unpack_integers(packed, 8), elements = references_to(items)
        arguments.check_same_length("its elements", elements.count, "their weights", weights.count)
        cdef Item* column = column_of(room_for(WEIGHTED, elements, elements.count), WEIGHT)
        cdef bint met_floats = False
        cdef int64_t index
        for index in range(weights.count):
            weight = amount_object(DoubleDouble(ranked_float(weights.items[index]), 0), has_floats)
            column[index].integer = stored_weight(weight, &met_floats)
        if met_floats and not has_floats:
            raise ValueError("its weights should be integers")
        self.start_again(elements, has_floats, weigh)

    cdef object function(self):
        with cython.critical_section(treap_lock):
            return self.weigh

    cdef int start_again(self, Array elements, bint has_floats, object weigh) except -1:
        """Other threads see the elements, the type of their weights and the function change at once."""
        cdef Sequence* sequence = &self.sequence
        cdef Sequence staged
        cdef PyObject* dead = NULL
        cdef Node* old_root
        open_sequence(&staged, WEIGHTED)
        replace_slice(&staged, 0, 0, elements, False)
        with cython.critical_section(treap_lock):
            old_root, old_function = sequence.root, self.weigh
            follow_edit(sequence, 0, sequence.size, staged.size)
            set_root(sequence, staged.root)
            kill_all_handles(old_root, &dead)
            sequence.has_floats = has_floats
            self.weigh = weigh  # last, and the old one is freed only after the lock
        release_handles(dead)
        free_tree(old_root, True)
        del old_function
        return 0

    cdef TreapCore blank(self):
        cdef WeightedTreapCore piece = WeightedTreapCore.__new__(type(self))
        piece.weigh, piece.sequence.has_floats = self.function(), self.sequence.has_floats
        return piece

    cdef int read_element(self, object given, Item* row, bint* has_floats) except -1:
        row.reference = <PyObject*>given
        row[WEIGHT].integer = stored_weight(self.function()(given), has_floats)
        return 0

    cdef Array read_elements(self, object source, object places, bint* has_floats):
        cdef Array elements = references_to(source)
        return weighed(self.function(), elements, has_floats)


cdef inline int64_t stored_weight(object given, bint* has_floats) except -1:
    cdef double weight
    try:
        weight = as_amount(given, "a weight", -1, has_floats)
    except OverflowError:
        if not PyIndex_Check(given) or PyNumber_Index(given) >= 0:
            raise
        given, weight = arguments.spelled(PyNumber_Index(given)), -1
    if weight < 0:
        raise ValueError(f"a weight is {given}, but must not be negative")
    return float_rank(weight) if weight else 0


cdef Array weighed(object weigh, Array references, bint* has_floats):
    cdef Item* weights = column_of(room_for(WEIGHTED, references, references.count), WEIGHT)
    cdef int64_t index
    for index in range(references.count):
        weights[index].integer = stored_weight(weigh(arrays.object_at(references, index)), has_floats)
        arguments.allow_interrupt(index)
    return references


cdef int traverse(PyObject* treap, visitproc visit, void* argument) noexcept:
    return visit_references((<TreapCore>treap).sequence.root, visit, argument)


cdef int traverse_weighted(PyObject* treap, visitproc visit, void* argument) noexcept:
    return visit(<PyObject*>(<WeightedTreapCore>treap).weigh, argument) or traverse(treap, visit, argument)


cdef int clear_weighted(object treap) noexcept:
    (<WeightedTreapCore>treap).weigh = None
    return clear_treap(treap)


# Cython has no way to declare references that lie outside the object.
(<PyTypeObject*>ObjectTreapCore).tp_traverse = <traverseproc>traverse
(<PyTypeObject*>ObjectTreapCore).tp_clear = <inquiry>clear_treap
(<PyTypeObject*>WeightedTreapCore).tp_traverse = <traverseproc>traverse_weighted
(<PyTypeObject*>WeightedTreapCore).tp_clear = <inquiry>clear_weighted
