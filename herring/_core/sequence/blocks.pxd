# The elements within one node, and their handles. Sizes in the tree above are the caller's business.

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from cpython.object cimport PyObject
from cpython.ref cimport Py_XDECREF
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.string cimport memcpy, memmove, memset

from herring._core.base.arrays cimport Item
from herring._core.base.portable cimport add_atomically, prefetch, scrambled
from herring._core.sequence cimport node as nodes
from herring._core.sequence.kind cimport Kind
from herring._core.sequence.node cimport BACKWARD, BLOCK_STALE, STALE, Node, Span, column_of, slots
from herring._core.sequence.shared cimport Handle, kind_of, settings


cdef extern from "kernels.h":
    void copy_reversed "herring_copy_reversed" (int64_t* to, const int64_t* source, Py_ssize_t count) noexcept


cdef inline uint32_t draw_priority() noexcept:
    """Forests draw too, each under its own lock."""
    return <uint32_t>(scrambled(add_atomically(&settings.random_state, 0x9E3779B97F4A7C15ULL)) >> 32)


cdef inline Item* new_columns(Kind* kind, int32_t capacity) noexcept:
    return <Item*>PyMem_Malloc(kind.columns * capacity * sizeof(Item))


cdef inline Node* new_node(Kind* kind, int32_t capacity) noexcept:
    cdef Node* node = <Node*>PyMem_Malloc(kind.node_bytes)
    cdef Item* items = new_columns(kind, capacity)
    if node == NULL or items == NULL:
        PyMem_Free(node)
        PyMem_Free(items)
        return NULL
    memset(node, 0, sizeof(Node))
    node.kind, node.flags, node.priority = kind.number, STALE | BLOCK_STALE, draw_priority()
    node.items, node.columns, node.capacity, node.parent = items, kind.columns, capacity, nodes.anchor(NULL)
    return node


cdef inline void free_node(Node* node) noexcept:
    PyMem_Free(node.items)
    PyMem_Free(node.handles)
    PyMem_Free(node)


cdef inline bint set_capacity(Node* node, int32_t capacity) noexcept:
    cdef Item* items = new_columns(kind_of(node), capacity)
    cdef PyObject** handles = NULL
    cdef int32_t head = (capacity - node.count) // 2
    if items != NULL and node.handles != NULL:
        handles = <PyObject**>PyMem_Malloc(capacity * sizeof(PyObject*))
    if items == NULL or (handles == NULL and node.handles != NULL):
        PyMem_Free(items)
        return False
    cdef Span target = Span(items + head, capacity, node.count)
    copy_span(kind_of(node), target, slots(node, node.head, node.count), False)
    if handles != NULL:
        memcpy(handles + head, node.handles + node.head, node.count * sizeof(PyObject*))
    PyMem_Free(node.items)
    PyMem_Free(node.handles)
    node.items, node.handles, node.head, node.capacity = items, handles, head, capacity
    return True


cdef inline bint make_room_for_items(Node* node, int32_t count) noexcept:
    return count <= node.capacity or set_capacity(node, max(count, min(2 * count, kind_of(node).block_limit)))


cdef inline void shrink(Node* node, int32_t slack) noexcept:
    """Gives memory back, if the block has room for `slack` times its elements."""
    if node.held == 0 and node.handles != NULL:
        PyMem_Free(node.handles)
        node.handles = NULL
    if 0 < slack * node.count < node.capacity - 16:
        set_capacity(node, node.count + node.count // 2)


cdef inline bint make_room_for_handles(Node* node) noexcept:
    if node.handles == NULL:
        node.handles = <PyObject**>PyMem_Malloc(node.capacity * sizeof(PyObject*))
        if node.handles == NULL:
            return False
        memset(node.handles + node.head, 0, node.count * sizeof(PyObject*))
    return True


cdef inline void move_slots(Node* node, int32_t slot, int32_t count, int32_t distance) noexcept:
    cdef Item* items
    cdef int column
    if distance and count:
        for column in range(node.columns):
            items = column_of(slots(node, slot, count), column)
            memmove(items + distance, items, count * sizeof(Item))
        if node.handles != NULL:
            memmove(node.handles + slot + distance, node.handles + slot, count * sizeof(PyObject*))


cdef inline void prefetch_slide(Node* node, int32_t slot) noexcept:
    """Asks for both ends of what `reshape` will move, so that they arrive while the tree is climbed."""
    prefetch(node.items + slot)
    prefetch(node.items + node.head + (0 if 2 * (slot - node.head) < node.count else node.count))


cdef inline int32_t reshape(Node* node, int32_t slot, int32_t removed, int32_t added) noexcept:
    """Turns `removed` slots into `added` blank ones, which must fit, and returns where they begin."""
    cdef int32_t lower = slot - node.head, upper = node.count - lower - removed, growth = added - removed
    cdef int32_t head = node.head - growth if lower < upper else node.head
    if head < 0 or head + node.count + growth > node.capacity:
        head = (node.capacity - node.count - growth) // 2
    cdef int32_t distance = head - node.head
    if distance <= 0:
        move_slots(node, node.head, lower, distance)
    move_slots(node, slot + removed, upper, distance + growth)
    if distance > 0:
        move_slots(node, node.head, lower, distance)
    node.head, node.count = head, node.count + growth
    node.flags |= BLOCK_STALE
    if node.handles != NULL:
        memset(node.handles + head + lower, 0, added * sizeof(PyObject*))
    return head + lower


cdef inline void copy_items(Item* target, const Item* source, Py_ssize_t count, bint is_reversed) noexcept:
    if count == 1:
        target[0] = source[0]
    elif count and is_reversed:
        copy_reversed(&target.integer, &source.integer, count)
    elif count:
        memcpy(target, source, count * sizeof(Item))


cdef inline void copy_span(Kind* kind, Span target, Span source, bint is_reversed) noexcept:
    cdef int column
    copy_items(target.items, source.items, source.count, is_reversed)
    for column in range(1, kind.columns):
        copy_items(column_of(target, column), column_of(source, column), source.count, is_reversed)


cdef inline void notify_arrival(Node* node, int32_t slot, int32_t count) noexcept:
    if kind_of(node).arrive != NULL and count:
        kind_of(node).arrive(node, slots(node, slot, count))


cdef inline void fill_slots(Node* node, int32_t slot, Span source, bint is_reversed) noexcept:
    copy_span(kind_of(node), slots(node, slot, source.count), source, is_reversed)
    notify_arrival(node, slot, source.count)


cdef inline bint has_handles(Node* node, int32_t slot, int32_t count) noexcept:
    if node.held:
        for slot in range(slot, slot + count):
            if node.handles[slot] != NULL:
                return True
    return False


cdef inline void hold_handle(Node* node, int32_t slot, PyObject* handle) noexcept:
    """Takes over a reference, or NULL. The one that was in the slot is the caller's."""
    node.held += (handle != NULL) - (node.handles[slot] != NULL)
    node.handles[slot] = handle
    if handle != NULL:
        (<Handle>handle).node, (<Handle>handle).hint = node, slot


cdef inline void kill_handles(Node* node, int32_t slot, int32_t count, PyObject** dead) noexcept:
    """Adds them to a chain, which the caller must give to `release_handles` once it has left the lock."""
    cdef PyObject* handle
    if node.held:
        for slot in range(slot, slot + count):
            handle = node.handles[slot]
            if handle != NULL:
                (<Handle>handle).is_alive = False
                (<Handle>handle).node = dead[0]
                dead[0], node.handles[slot] = handle, NULL
                node.held -= 1


cdef inline void release_handles(PyObject* dead) noexcept:
    cdef PyObject* handle
    while dead != NULL:
        handle, dead = dead, <PyObject*>(<Handle>dead).node
        Py_XDECREF(handle)


cdef inline int32_t offset_of_handle(Node* node, Handle handle) noexcept:
    cdef int32_t slot = handle.hint
    if not (node.head <= slot < node.head + node.count and node.handles[slot] == <PyObject*>handle):
        slot = node.head
        while node.handles[slot] != <PyObject*>handle:
            slot += 1
        handle.hint = slot
    return nodes.offset_of(node, slot)


cdef inline bint pass_over(Node* source, Node* target, int side, int32_t count, bint is_mirrored) noexcept:
    """Moves elements from one end of `source` (0 is its start, 1 its end) to the other end of `target`."""
    cdef int32_t index, place, slot = nodes.slot_of(source, source.count - count if side else 0, count)
    cdef bint with_handles = has_handles(source, slot, count)
    cdef bint is_reversed = is_mirrored != ((source.flags ^ target.flags) & BACKWARD != 0)
    if not make_room_for_items(target, target.count + count):
        return False
    if with_handles and not make_room_for_handles(target):
        return False
    cdef int32_t blank = reshape(target, nodes.slot_of(target, 0 if side else target.count, 0), 0, count)
    fill_slots(target, blank, slots(source, slot, count), is_reversed)
    if with_handles:
        for index in range(count):
            if source.handles[slot + index] != NULL:
                source.held -= 1
                place = blank + (count - 1 - index if is_reversed else index)
                hold_handle(target, place, source.handles[slot + index])
    reshape(source, slot, count, 0)
    shrink(source, 5)
    return True
