# Reading and writing by index and by slice. These functions take the lock, and raise.
#
# Each edits under the lock without running Python code, and only afterwards lets go of what it removed.
# `has_floats` says that an amount among the elements added was not an integer.

cimport cython
from cpython.object cimport PyObject
from cpython.slice cimport PySlice_AdjustIndices
from libc.stdint cimport INT32_MAX, int32_t, int64_t

from herring._core.base.arguments cimport allow_interrupt, as_index, check_size, element_index, refuse_size
from herring._core.base.arrays cimport NEARBY, Array, Item, set_count
from herring._core.base.memory cimport require
from herring._core.sequence cimport edits, elements
from herring._core.sequence.blocks cimport copy_span, release_handles
from herring._core.sequence.cursors cimport follow_edit
from herring._core.sequence.edits cimport Sequence, element_at, item_at, replace_in_block, replace_range
from herring._core.sequence.elements cimport elements_in, new_elements, no_elements, retain, room_for
from herring._core.sequence.node cimport Node, Span, part_of
from herring._core.sequence.shared cimport treap_lock
from herring._core.sequence.traversals cimport copy_range, free_tree, kill_all_handles


cdef inline object remove_element(Sequence* sequence, int64_t position, object given, bint is_wanted):
    """Returns the element if it is wanted, and otherwise None."""
    cdef PyObject* dead = NULL
    cdef Item item
    cdef int32_t index
    with cython.critical_section(treap_lock):
        index = element_index(position, given, sequence.size)
        element = elements.item_object(sequence.kind, item_at(sequence, index)[0]) if is_wanted else None
        replace_in_block(sequence, index, 1, no_elements(), &item, &dead)
        follow_edit(sequence, index, index + 1, 0)
    release_handles(dead)
    elements.release_items(sequence.kind, &item, 1)
    return element


cdef inline Array copy_slice(Sequence* sequence, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step):
    cdef Array copied = new_elements(sequence.kind)
    cdef Span target
    cdef int32_t index, position
    with cython.critical_section(treap_lock):
        target = room_for(sequence.kind, copied, PySlice_AdjustIndices(sequence.size, &start, &stop, step))
        if step == 1:
            copy_range(sequence.root, <int32_t>start, <int32_t>stop, target)
        else:
            for index in range(target.count):
                position = <int32_t>(start + index * step)
                copy_span(sequence.kind, part_of(target, index, 1), element_at(sequence, position), False)
        retain(sequence.kind, target.items, target.count)
        copied.count = target.count
    return copied


cdef inline int replace_span(
    Sequence* sequence, Py_ssize_t start, Py_ssize_t stop, Span added, bint is_borrowed, bint has_floats
) except -1:
    """Takes over the references added, unless they are borrowed."""
    cdef PyObject* dead = NULL
    cdef Item few[NEARBY]
    cdef Node* many = NULL
    cdef int32_t length
    with cython.critical_section(treap_lock):
        length = <int32_t>PySlice_AdjustIndices(sequence.size, &start, &stop, 1)
        if length == added.count == 0:
            return 0
        check_size(<int64_t>sequence.size - length + added.count)
        if length > NEARBY or not replace_in_block(sequence, <int32_t>start, length, added, few, &dead):
            require(replace_range(sequence, <int32_t>start, <int32_t>start + length, added, &many, &dead))
        retain(sequence.kind, added.items, added.count if is_borrowed else 0)
        follow_edit(sequence, start, start + length, added.count)
        sequence.has_floats |= has_floats
    release_handles(dead)
    if many == NULL:
        elements.release_items(sequence.kind, few, length)
    else:
        free_tree(many, True)
    return 0


cdef inline int replace_slice(
    Sequence* sequence, Py_ssize_t start, Py_ssize_t stop, Array added, bint has_floats
) except -1:
    """Empties `added`, which may be None."""
    cdef Span span = no_elements() if added is None else elements_in(added)
    replace_span(sequence, start, stop, span, False, has_floats)
    if added is not None:
        added.count = 0
    return 0


cdef inline int swap_each(
    Sequence* sequence, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step, Array added, bint has_floats
) except -1:
    """Swaps an extended slice with `added`."""
    cdef int32_t index, count
    with cython.critical_section(treap_lock):
        count = <int32_t>PySlice_AdjustIndices(sequence.size, &start, &stop, step)
        if added.count != count:
            raise ValueError(
                f"attempt to assign sequence of size {added.count} to extended slice of size {count}"
            )
        for index in range(count):
            element = part_of(elements_in(added), index, 1)
            edits.swap_element(sequence, <int32_t>(start + index * step), element)
        sequence.has_floats |= has_floats
    return 0


cdef inline int remove_each(Sequence* sequence, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t step) except -1:
    """Deletes an extended slice."""
    cdef Array removed = new_elements(sequence.kind)
    cdef PyObject* dead = NULL
    cdef int32_t index, count, position
    with cython.critical_section(treap_lock):
        count = <int32_t>PySlice_AdjustIndices(sequence.size, &start, &stop, step)
        set_count(removed, count)
        for index in range(count):
            position = <int32_t>(start + (index if step < 0 else count - 1 - index) * step)
            replace_in_block(sequence, position, 1, no_elements(), <Item*>removed.items + index, &dead)
            follow_edit(sequence, position, position + 1, 0)
    release_handles(dead)
    return 0


cdef inline void remove_all(Sequence* sequence) noexcept:
    cdef PyObject* dead = NULL
    cdef Node* root
    with cython.critical_section(treap_lock):
        root = sequence.root
        follow_edit(sequence, 0, sequence.size, 0)
        edits.set_root(sequence, NULL)
        kill_all_handles(root, &dead)
    release_handles(dead)
    free_tree(root, True)


cdef inline int append_copies(Sequence* target, Sequence* source, object times, int64_t present) except -1:
    """Appends the source's elements until the target has them `times` over, given `present` copies."""
    cdef int64_t copy, copies = as_index(times)
    if copies <= present:
        return 0
    cdef Array original, repeated = new_elements(source.kind)
    cdef bint has_floats
    with cython.critical_section(treap_lock):
        original, has_floats = copy_slice(source, 0, INT32_MAX, 1), source.has_floats
    cdef Span once = elements_in(original)
    if once.count == 0:
        return 0
    if copies > INT32_MAX // once.count:
        refuse_size(once.count * times)
    cdef Span whole = room_for(source.kind, repeated, once.count * (copies - present))
    for copy in range(copies - present):
        copy_span(source.kind, part_of(whole, <int32_t>repeated.count, once.count), once, False)
        retain(source.kind, once.items, once.count)
        repeated.count += once.count
        allow_interrupt(copy)
    return replace_slice(target, INT32_MAX, INT32_MAX, repeated, has_floats)
