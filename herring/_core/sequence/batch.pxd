# Elements on their way into a treap, or out of one. These functions do raise and run Python code.

from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF, Py_XINCREF
from libc.stdint cimport INT32_MAX, int64_t
from libc.string cimport memcpy

from herring._core.base.arguments cimport allow_interrupt, as_int64, check_size, check_source_size
from herring._core.base.arrays cimport NEARBY, Array, Item, read_integers
from herring._core.base.memory cimport free_array, try_resize
from herring._core.sequence.node cimport INTEGERS, OBJECTS


cdef struct Batch:
    # Owns its items. Most edits are short, and never leave `nearby`.
    int kind
    Item* items
    int64_t count
    int64_t capacity
    Item nearby[NEARBY]


cdef inline int as_item(int kind, object given, Item* item) except -1:
    """A reference is borrowed until it is retained."""
    if kind == INTEGERS:
        item.integer = as_int64(given, "the element")
    else:
        item.reference = <PyObject*>given
    return 0


cdef inline object item_object(int kind, Item item):
    if kind == INTEGERS:
        return item.integer
    return <object>item.reference


cdef inline void retain(int kind, Item* items, int64_t count) noexcept:
    cdef int64_t index
    if kind == OBJECTS:
        for index in range(count):
            Py_XINCREF(items[index].reference)


cdef inline void let_go(int kind, Item* items, int64_t count) noexcept:
    """Can run any code, so it comes last, outside the lock."""
    cdef int64_t index
    if kind == OBJECTS:
        for index in range(count):
            Py_XDECREF(items[index].reference)


cdef inline void open_batch(Batch* batch, int kind) noexcept:
    batch.kind, batch.items, batch.count, batch.capacity = kind, batch.nearby, 0, NEARBY


cdef inline void close_batch(Batch* batch) noexcept:
    let_go(batch.kind, batch.items, batch.count)
    if batch.items != batch.nearby:
        free_array(batch.items)


cdef inline int reserve_batch(Batch* batch, int64_t capacity) except -1:
    if capacity <= batch.capacity:
        return 0
    check_size(capacity)
    cdef bint is_nearby = batch.items == batch.nearby
    cdef Item* items = <Item*>try_resize(NULL if is_nearby else batch.items, capacity, sizeof(Item))
    if items == NULL:
        raise MemoryError()
    if is_nearby:
        memcpy(items, batch.nearby, batch.count * sizeof(Item))
    batch.items, batch.capacity = items, capacity
    return 0


cdef inline int add_to_batch(Batch* batch, object given) except -1:
    if batch.count == batch.capacity:
        reserve_batch(batch, max(batch.count + 1, min(2 * batch.count, <int64_t>INT32_MAX)))
    as_item(batch.kind, given, &batch.items[batch.count])
    retain(batch.kind, &batch.items[batch.count], 1)
    batch.count += 1
    return allow_interrupt(batch.count)


cdef inline int take_integers(Batch* batch, Array integers) except -1:
    reserve_batch(batch, integers.count)
    memcpy(batch.items, integers.items, integers.count * sizeof(Item))
    batch.count = integers.count
    return 0


cdef inline int read_batch(Batch* batch, object source) except -1:
    """Fills an empty batch from any iterable."""
    if type(source) is str and batch.kind == OBJECTS:
        for letter in <str>source:
            add_to_batch(batch, letter)
        return 0
    if type(source) is not list and type(source) is not tuple:
        check_source_size(source)
    if batch.kind == INTEGERS:
        return take_integers(batch, read_integers(source, "items", OverflowError))
    for item in source:
        add_to_batch(batch, item)
    return 0


cdef inline list batch_objects(Batch* batch):
    cdef int64_t index
    cdef list elements = []
    for index in range(batch.count):
        elements.append(item_object(batch.kind, batch.items[index]))
    return elements
