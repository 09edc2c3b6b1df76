# Edits that wait. A long hoist starts the journal, and all later edits join it until it is flushed.

from cpython.pystate cimport PyThreadState
from libc.stdint cimport int16_t, int32_t, int64_t

from herring._core.base.gil cimport release_gil_to_scan, retake_gil
from herring._core.base.memory cimport try_resize
from herring._core.parents cimport blocks
from herring._core.parents.blocks cimport is_flat, live_block, stored_parent
from herring._core.parents.flush cimport flush_in_bulk
from herring._core.parents.tree cimport (
    ASSIGNMENT,
    HOIST,
    NEVER,
    READ_COST,
    SHIFT,
    SIMULTANEOUS_HOIST,
    Block,
    Edit,
    Journal,
    Tree,
    block_count,
    first_of,
    release_journal,
    stop_of,
)

cdef enum:
    # A hoist is long if it covers this many flat blocks.
    LONG_HOIST_BLOCKS = 4
    # A flush in bulk costs about as much as hoisting every node this many times.
    FLUSH_COST = 4
    # How deep a read may recurse, which a thread's stack must hold.
    DEEPEST_READ = 200
    TOO_SLOW = -1


cdef inline bint is_hoist(Edit edit) noexcept nogil:
    return edit.kind == HOIST or edit.kind == SIMULTANEOUS_HOIST


cdef inline bint is_long(Tree* tree, Edit edit) noexcept nogil:
    cdef int32_t number = edit.start >> tree.bits, last = (edit.stop - 1) >> tree.bits, flat = 0
    if last - number < LONG_HOIST_BLOCKS:
        return False
    number = live_block(tree, number)
    while number <= last and flat < LONG_HOIST_BLOCKS:
        flat += is_flat(tree, number)
        number = live_block(tree, number + 1)
    return flat == LONG_HOIST_BLOCKS


cdef inline void clear_times(int16_t* times, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t index
    for index in range(count):
        times[index] = NEVER


cdef inline bint open_journal(Tree* tree, Edit hoist) noexcept nogil:
    """False until long hoists have cost as much as a flush in bulk, or if there is no memory."""
    cdef Journal* journal = &tree.journal
    if journal.hoisted_at_once < FLUSH_COST * <int64_t>tree.size:
        journal.hoisted_at_once += hoist.stop - hoist.start
        return False
    if journal.edits == NULL:
        journal.edits = <Edit*>try_resize(NULL, journal.capacity, sizeof(Edit))
        journal.first_edit_times = <int16_t*>try_resize(NULL, tree.capacity, sizeof(int16_t))
        if journal.edits == NULL or journal.first_edit_times == NULL:
            release_journal(journal)
            return False
        clear_times(journal.first_edit_times, tree.capacity)
    return True


cdef inline void mark_pending(Tree* tree, Edit edit, int32_t number) noexcept nogil:
    cdef Block* block = &tree.blocks[number]
    cdef int32_t start = max(edit.start, first_of(tree, number)), stop = min(edit.stop, stop_of(tree, number))
    cdef int16_t* times = tree.journal.first_edit_times + start
    cdef int16_t time = <int16_t>tree.journal.count
    cdef Py_ssize_t index
    for index in range(stop - start):
        times[index] = min(times[index], time)
    blocks.forget_exits(block)
    block.pending += stop - start
    if is_flat(tree, number):
        block.is_wholly_pending = stop - start == stop_of(tree, number) - first_of(tree, number)
    else:
        tree.journal.nested += stop - start


cdef inline void record(Tree* tree, Edit edit) noexcept nogil:
    cdef Journal* journal = &tree.journal
    cdef int32_t number = edit.start >> tree.bits, last = (edit.stop - 1) >> tree.bits
    cdef int64_t live = 0
    if edit.kind == ASSIGNMENT:
        blocks.make_room_for_parent(tree, number, edit.operand)
    number = live_block(tree, number)
    while number <= last:
        if not tree.blocks[number].is_wholly_pending:
            mark_pending(tree, edit, number)
        live += 1
        number = live_block(tree, number + 1)
    if is_hoist(edit):
        journal.hoisted += min(live << tree.bits, <int64_t>edit.stop - edit.start)
    journal.edits[journal.count] = edit
    journal.count += 1


cdef inline bint is_due(Tree* tree) noexcept nogil:
    cdef Journal* journal = &tree.journal
    return (
        journal.count == journal.capacity
        or journal.hoisted > journal.hoist_limit * <int64_t>tree.size
        or journal.nested > FLUSH_COST * <int64_t>tree.size
    )


cdef inline int64_t flush_cost(Tree* tree) noexcept nogil:
    """In hoists of one node, roughly."""
    return tree.size // 2 + min(tree.journal.hoisted, 2 * FLUSH_COST * <int64_t>tree.size)


cdef inline void flush(Tree* tree) noexcept nogil:
    """Does the pending edits. Few hoists, or any for which there is no memory, are done one by one."""
    cdef Journal* journal = &tree.journal
    cdef int32_t time, number, first
    cdef Block* block
    cdef PyThreadState* released = release_gil_to_scan(min(journal.hoisted, flush_cost(tree)))
    if journal.hoisted <= tree.size or not flush_in_bulk(tree):
        journal.hoisted_at_once = 0
        for time in range(journal.count):
            blocks.apply_at_once(tree, journal.edits[time])
    for number in range(block_count(tree, tree.size)):
        block, first = &tree.blocks[number], first_of(tree, number)
        if block.pending:
            clear_times(journal.first_edit_times + first, stop_of(tree, number) - first)
            block.pending = block.is_wholly_pending = 0
            if blocks.is_live(tree, number):
                blocks.measure(tree, number)
    journal.count = journal.hoisted = journal.nested = journal.read_steps = 0
    retake_gil(released)


cdef inline void flush_everything(Tree* tree) noexcept nogil:
    """Afterwards `stored` holds the true parents, and the journal's memory is free."""
    if tree.journal.count:
        flush(tree)
    release_journal(&tree.journal)
    blocks.push_all_shifts(tree)


cdef inline void submit(Tree* tree, Edit edit) noexcept nogil:
    """Its range must not be empty."""
    if tree.journal.count or (is_hoist(edit) and is_long(tree, edit) and open_journal(tree, edit)):
        record(tree, edit)
        if is_due(tree):
            flush(tree)
    else:
        blocks.apply_at_once(tree, edit)


cdef inline int32_t parent_after(Tree* tree, int32_t node, int32_t count, int depth) noexcept nogil:
    """The parent after the first `count` edits, or TOO_SLOW once reads have cost as much as a flush."""
    cdef Journal* journal = &tree.journal
    cdef int32_t parent = stored_parent(tree, node), time, seen
    cdef Edit* edit
    journal.read_steps += count - journal.first_edit_times[node]
    if depth == DEEPEST_READ or READ_COST * journal.read_steps > flush_cost(tree):
        return TOO_SLOW
    for time in range(journal.first_edit_times[node], count):
        edit = &journal.edits[time]
        if not edit.start <= node < edit.stop:
            continue
        if is_hoist(edit[0]):
            seen = time + (edit.kind == HOIST)
            if journal.first_edit_times[parent] >= seen:
                parent = stored_parent(tree, parent)
            elif (parent := parent_after(tree, parent, seen, depth + 1)) == TOO_SLOW:
                break
        else:
            parent = max(0, parent - edit.operand) if edit.kind == SHIFT else edit.operand
    return parent


cdef inline int32_t pending_parent(Tree* tree, int32_t node) noexcept nogil:
    cdef int32_t parent = parent_after(tree, node, tree.journal.count, 0)
    if parent == TOO_SLOW:
        flush(tree)
        return stored_parent(tree, node)
    return parent


cdef inline int32_t parent_in(Tree* tree, Block* block, int32_t node) noexcept nogil:
    """The true parent of a node in that block. The root's is 0. This may flush."""
    if block.pending and tree.journal.first_edit_times[node] != NEVER:
        return pending_parent(tree, node)
    return max(0, tree.stored[node] - block.shift)


cdef inline int32_t parent_of(Tree* tree, int32_t node) noexcept nogil:
    return parent_in(tree, &tree.blocks[node >> tree.bits], node)
