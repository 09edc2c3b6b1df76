# Reads by the keys' numbers. Each needs the view that it names to be prepared.

from libc.stdint cimport INT64_MAX, int32_t, int64_t
from libc.string cimport memset

from herring._core.base.arrays cimport Array, append_integer, new_array, new_integers, new_item, set_count
from herring._core.base.times cimport Moment, is_after
from herring._core.components.adjacency cimport Visit, explore, new_queue, strongest_between, visit, visit_at
from herring._core.components.edges cimport NO_EDGE, NO_KEY
from herring._core.components.graph cimport Graph, prepare_lists
from herring._core.components.sorting cimport Ticket, sort_tickets, ticket, ticket_at
from herring._core.components.spanning cimport Vertex, balance
from herring._core.unions.merges cimport NO_STEP, Merge, Merges, catch_up, merge_of, size_after, step_time
from herring._core.unions.reads cimport list_labels, list_members, root_at, step_at, steps_until


cdef struct Cluster:
    int32_t first
    int32_t size


cdef inline Cluster whole_cluster(Graph* graph, int32_t key) noexcept:
    """From the forest."""
    cdef Vertex* root = &graph.spanning.vertices[balance(graph.spanning.vertices, key)]
    return Cluster(root.bond.edge, root.size)


cdef inline Cluster timed_cluster(Graph* graph, int32_t key, Moment at, Array members) except *:
    """From the timeline. Lists the members too, unless that is None."""
    cdef Merges* merges = &graph.timeline.history.merges
    cdef int32_t root = root_at(merges, key, at), step = step_at(merges, root, at)
    if members is not None:
        set_count(members, size_after(merges, step))
        list_members(merges, root, step, members.items)
    return Cluster(key if step == NO_STEP else graph.timeline.firsts[step], size_after(merges, step))


cdef inline bint search_cluster(
    Graph* graph, int32_t key, Moment at, Cluster* found, Array members
) except -1:
    """As `timed_cluster`, without it. False once searches since the last edit have cost what it would."""
    cdef int64_t index, untried = graph.edges.count - (graph.settled if graph.last_break == NO_EDGE else 0)
    cdef int64_t price = graph.keys + untried, budget = price - graph.searched
    prepare_lists(graph)
    cdef Array queue = new_queue(&graph.lists)
    visit(&graph.lists, queue, key, 0)
    is_done = explore(&graph.lists, &graph.edges, queue, at, NO_KEY, &budget)
    graph.searched = price - budget
    if not is_done:
        return False
    found[0] = Cluster(key, <int32_t>queue.count)
    for index in range(queue.count):
        found.first = min(found.first, visit_at(queue, index).key)
        if members is not None:
            append_integer(members, visit_at(queue, index).key)
    return True


cdef inline int sort_numbers(Array numbers) except -1:
    cdef Array tickets = new_array(numbers.count, sizeof(Ticket))
    cdef int64_t index
    for index in range(numbers.count):
        ticket_at(tickets, index)[0] = ticket(numbers.items[index], 0)
    sort_tickets(tickets, False)
    for index in range(numbers.count):
        numbers.items[index] = ticket_at(tickets, index).words[0]
    return 0


cdef inline int trace_path(Graph* graph, int32_t u, int32_t v, Moment at, Array stops, Array ranks) except -1:
    """For two different keys that `at` connects. Lists the keys from `u` to `v`, and the ranks between."""
    cdef int64_t budget = INT64_MAX
    prepare_lists(graph)
    cdef Array queue = new_queue(&graph.lists)
    visit(&graph.lists, queue, v, 0)
    explore(&graph.lists, &graph.edges, queue, at, u, &budget)
    cdef Visit here = visit_at(queue, queue.count - 1)[0], there
    append_integer(stops, u)
    while here.key != v:
        there = visit_at(queue, here.source)[0]
        append_integer(stops, there.key)
        (<Moment*>new_item(ranks))[0] = strongest_between(&graph.lists, &graph.edges, there.key, here.key)
        here = there
    return 0


cdef inline void mark_oversized(Merges* merges, int32_t steps, int64_t max_size, char* marks) noexcept:
    """The steps whose component is too large once all the steps that tie with them are done."""
    cdef int32_t step, earlier
    cdef Merge* merge
    catch_up(merges)
    memset(marks, 0, steps)
    for step in range(steps - 1, -1, -1):
        merge = merge_of(merges, step)
        if marks[step] or merge.size > max_size:
            marks[step] = True
            for earlier in (merge.previous, merge.inner):
                if earlier != NO_STEP and not is_after(step_time(merges, step), step_time(merges, earlier)):
                    marks[earlier] = True


cdef inline int label_all(Graph* graph, Moment at, int64_t max_size, Array labels) except -1:
    """From the timeline: the first key of each key's component."""
    cdef Merges* merges = &graph.timeline.history.merges
    cdef int32_t steps = steps_until(merges, at)
    cdef Array skipped = new_array(steps if max_size < merges.size else 0, 1)
    set_count(labels, merges.size)
    if skipped.count:
        mark_oversized(merges, steps, max_size, <char*>skipped.items)
    list_labels(merges, steps, <char*>skipped.items if skipped.count else NULL, labels.items)
    return 0


cdef inline int label_some(Graph* graph, Moment at, int64_t max_size, Array keys, Array labels) except -1:
    cdef Array every = new_integers(0)
    cdef int64_t row
    label_all(graph, at, max_size, every)
    set_count(labels, keys.count)
    for row in range(keys.count):
        labels.items[row] = every.items[keys.items[row]]
    return 0
