"""SqrtParentArray's checked calls. A query may flush the journal or build the LCA index."""

from cpython.pystate cimport PyThreadState
from libc.stdint cimport INT32_MAX, int32_t, int64_t
from libc.string cimport memcpy

from herring._core.base cimport arguments, arrays
from herring._core.base.arguments cimport Range, as_count, as_node, check_id, check_range
from herring._core.base.arrays cimport Array, check_batch_id
from herring._core.base.gil cimport checkpoint, release_gil, release_gil_to_scan, retake_gil
from herring._core.base.lock cimport acquire, release
from herring._core.columns.column cimport (
    PAIRED,
    Column,
    align,
    is_missing,
    numpy_array,
    open_column,
    plain_scalar,
)
from herring._core.columns.numbers cimport read_nodes
from herring._core.parents cimport blocks, lca_index
from herring._core.parents.climbs cimport climb, climb_to_lca, climb_to_root
from herring._core.parents.journal cimport flush_everything, parent_of, submit
from herring._core.parents.tree cimport (
    ASSIGNMENT,
    HOIST,
    SHIFT,
    SIMULTANEOUS_HOIST,
    Edit,
    Tree,
    allocate_tree,
    release_tree,
    suitable_bits,
    tree_bytes,
)

cdef enum:
    # The LCA index costs about this many hops a node to build.
    INDEX_PRICE = 2


cdef int64_t first_unsound(Array parents) noexcept nogil:
    """The first node after the root whose parent does not come before it, or else the count."""
    cdef int64_t node = 1
    cdef PyThreadState* released = release_gil_to_scan(parents.count)
    while node < parents.count and 0 <= parents.items[node] < node:
        node += 1
    retake_gil(released)
    return node


cdef Array checked(Array parents):
    arguments.check_size(parents.count)
    if parents.count == 0:
        raise ValueError("a tree needs a root: parents is empty, but must start with -1")
    if parents.items[0] != -1:
        raise ValueError(f"parents[0] is {parents.items[0]}, but must be -1: node 0 is the root")
    node = first_unsound(parents)
    if node < parents.count:
        raise ValueError(f"parents[{node}] is {parents.items[node]}, but must be between 0 and {node - 1}")
    return parents


cdef void store_parents(Tree* tree, Array parents) noexcept nogil:
    cdef int32_t node
    cdef PyThreadState* released = release_gil_to_scan(2 * parents.count)
    for node in range(parents.count):
        tree.stored[node] = <int32_t>max(<int64_t>0, parents.items[node])
    blocks.start_using(tree, <int32_t>parents.count)
    retake_gil(released)


cdef void index_tree(Tree* tree, lca_index.LcaIndex* index) noexcept nogil:
    cdef PyThreadState* released = release_gil(tree.size)
    flush_everything(tree)
    lca_index.build_index(index, tree.stored, tree.size)
    retake_gil(released)


cdef int answer_rows(ParentArrayCore core, Array us, Array vs) except -1 nogil:
    """Needs the lock. The answers take the place of `us`."""
    cdef int64_t row
    cdef PyThreadState* released = release_gil(us.count)
    try:
        for row in range(us.count):
            check_batch_id("us", us, row, core.tree.size)
            check_batch_id("vs", vs, row, core.tree.size)
            us.items[row] = core.lca_of(<int32_t>us.items[row], <int32_t>vs.items[row])
            checkpoint(row)
    finally:
        retake_gil(released)
    return 0


def label_text(label):
    return "" if is_missing(plain_scalar(label)) else str(label)


cdef class ParentArrayCore:
    """ParentArrayCore(parents)\n--\n\n"""

    def __init__(self, parents):
        try:
            self.load(checked(read_nodes(open_column(parents, "parents", PAIRED), ValueError)))
        except (TypeError, ValueError) as error:
            if str(error).startswith("parents[0] is missing"):  # dropping that row would not help
                raise type(error)("parents[0] is missing, but must be -1: node 0 is the root") from None
            raise

    def __dealloc__(self):
        release_tree(&self.tree)
        lca_index.drop_index(&self.index)

    def __len__(self):
        acquire(&self.lock)
        cdef int32_t size = self.tree.size
        release(&self.lock)
        return size

    def __getitem__(self, v):
        cdef int64_t node = as_node(v)
        acquire(&self.lock)
        try:
            check_id("node", node, v, self.tree.size)
            return parent_of(&self.tree, <int32_t>node) if node else -1
        finally:
            release(&self.lock)

    def __setitem__(self, v, p):
        cdef int64_t node = as_node(v), parent = as_node(p)
        acquire(&self.lock)
        try:
            check_id("node", node, v, self.tree.size)
            if node == 0:
                raise ValueError("node 0 is the root, and cannot be given a parent")
            check_id("parent", parent, p, self.tree.size)
            if parent >= node:
                raise ValueError(f"the parent of node {node} must be less than {node}, but is {parent}")
            self.edit(Edit(ASSIGNMENT, <int32_t>node, <int32_t>node + 1, <int32_t>parent))
        finally:
            release(&self.lock)

    def __delitem__(self, v):
        raise TypeError("nodes cannot be deleted")

    def __iter__(self):
        """The parents as they are now, whatever is edited meanwhile."""
        parents = self.all_parents()
        return iter(memoryview(parents).cast("q") if parents.count else ())

    def __contains__(self, v):
        raise TypeError("'in' could mean a node or a parent: use 0 <= v < len(tree), or v in list(tree)")

    def __sizeof__(self):
        acquire(&self.lock)
        try:
            used = tree_bytes(&self.tree)
            if self.index.ancestries != NULL:
                used += self.tree.size * <int64_t>lca_index.index_bytes_per_node()
        finally:
            release(&self.lock)
        return type(self).__basicsize__ + used

    def append(self, p):
        """Adds a leaf under `p`, and returns its number.

        O(sqrt n) amortised, or up to O(n) where appends are mixed with long shifts.
        """
        cdef int64_t parent = as_node(p), capacity
        cdef int32_t node
        acquire(&self.lock)
        try:
            node = self.tree.size
            check_id("parent", parent, p, node)
            arguments.check_size(<int64_t>node + 1)
            number = <object>node
            if node == self.tree.capacity:
                capacity = min(<int64_t>INT32_MAX, <int64_t>node + node // 4 + 8)
                self.move_to(<int32_t>capacity, suitable_bits(capacity))
            self.begin_edit()
            self.tree.stored[node] = 0
            self.tree.size += 1
            blocks.assign(&self.tree, node, <int32_t>parent)  # no pending edit covers a new node, or reads it
            return number
        finally:
            release(&self.lock)

    def shift(self, start, stop, amount):
        """Lowers the parent's number by `amount`, but not below 0, for each node in `range(start, stop)`.

        `start` is at least 1, since the root has no parent. O(sqrt n) amortised.

        >>> from herring import SqrtParentArray
        >>> tree = SqrtParentArray([-1, 0, 1, 2, 3, 4])
        >>> tree.shift(2, 5, 2)
        >>> list(tree)
        [-1, 0, 0, 0, 1, 4]
        """
        cdef Range span = Range(as_node(start), as_node(stop))
        cdef int64_t by = as_count(amount, "amount")
        acquire(&self.lock)
        try:
            check_range(&span, start, stop, 1, self.tree.size)
            if span.start < span.stop and by:
                self.shift_range(<int32_t>span.start, <int32_t>span.stop, by)
        finally:
            release(&self.lock)

    def hoist(self, start, stop, *, bint simultaneous=False):
        """Gives each node in `range(start, stop)` its grandparent, or the root, as its parent.

        Nodes move in ascending order and see earlier moves; with `simultaneous`, each takes its old
        grandparent. `start` is at least 1. O(stop - start + sqrt n) amortised at worst, and
        usually O(sqrt n log n) in a series of long hoists, which are done together.

        >>> from herring import SqrtParentArray
        >>> tree = SqrtParentArray([-1, 0, 1, 2, 3, 4])
        >>> twin = tree.copy()
        >>> tree.hoist(3, 6)
        >>> twin.hoist(3, 6, simultaneous=True)
        >>> list(tree), list(twin)
        ([-1, 0, 1, 1, 1, 1], [-1, 0, 1, 1, 2, 3])
        """
        cdef Range span = Range(as_node(start), as_node(stop))
        acquire(&self.lock)
        try:
            check_range(&span, start, stop, 1, self.tree.size)
            if span.start < span.stop:
                self.hoist_range(<int32_t>span.start, <int32_t>span.stop, simultaneous)
        finally:
            release(&self.lock)

    def lca(self, u, v=..., *more):
        """The lowest common ancestor: the deepest node that is, or lies above, each of one or more nodes.

        For each node, O(sqrt n) amortised, and O(1) once edits have stopped for a while.

        >>> from herring import SqrtParentArray
        >>> tree = SqrtParentArray([-1, 0, 1, 1, 0])
        >>> tree.lca(2, 3), tree.lca(1, 3), tree.lca(2, 3, 4)
        (1, 1, 0)
        """
        cdef int64_t first = as_node(u), second = first if v is Ellipsis and not more else as_node(v), index
        cdef Array others = read_nodes(open_column(more, "more", PAIRED), IndexError) if more else None
        acquire(&self.lock)
        try:
            check_id("node", first, u, self.tree.size)
            check_id("node", second, v, self.tree.size)
            first = self.lca_of(<int32_t>first, <int32_t>second)
            if others is not None:
                for index in range(others.count):
                    check_id("node", others.items[index], None, self.tree.size)
                    first = self.lca_of(<int32_t>first, <int32_t>others.items[index])
        finally:
            release(&self.lock)
        return first

    def lca_many(self, us, vs):
        """The lowest common ancestor of `us[i]` and `vs[i]` for each i, as a NumPy array.

        For each pair, O(sqrt n) amortised, and O(1) once edits have stopped for a while.
        """
        cdef Column first = open_column(us, "us", PAIRED), second = open_column(vs, "vs", PAIRED)
        align(first, second, None)
        cdef Array firsts = read_nodes(first, IndexError), seconds = read_nodes(second, IndexError)
        acquire(&self.lock)
        try:
            answer_rows(self, firsts, seconds)
        finally:
            release(&self.lock)
        return numpy_array(firsts, "int64")

    def depth(self, v):
        """The number of edges between `v` and the root.

        O(sqrt n) amortised, and O(1) once edits have stopped for a while.
        """
        cdef int64_t node = as_node(v)
        acquire(&self.lock)
        try:
            check_id("node", node, v, self.tree.size)
            return self.depth_of(<int32_t>node)
        finally:
            release(&self.lock)

    def distance(self, u, v):
        """The number of edges between `u` and `v`.

        O(sqrt n) amortised, and O(1) once edits have stopped for a while.
        """
        cdef int64_t first = as_node(u), second = as_node(v)
        acquire(&self.lock)
        try:
            route = plan_route(self, first, u, second, v)
        finally:
            release(&self.lock)
        return route.up + route.down

    def is_ancestor(self, u, v):
        """Whether `u` is `v` or lies above it.

        O(sqrt n) amortised, and O(1) once edits have stopped for a while.
        """
        cdef int64_t first = as_node(u), second = as_node(v)
        acquire(&self.lock)
        try:
            check_id("node", first, u, self.tree.size)
            check_id("node", second, v, self.tree.size)
            return first <= second and self.lca_of(<int32_t>first, <int32_t>second) == first
        finally:
            release(&self.lock)

    def ancestor(self, v, k):
        """The node `k` steps above `v`, or None past the root.

        O(sqrt n) amortised, and O(log n) once edits have stopped for a while.
        """
        cdef int64_t node = as_node(v), distance = as_count(k, "k")
        acquire(&self.lock)
        try:
            check_id("node", node, v, self.tree.size)
            node = self.ancestor_of(<int32_t>node, distance)
        finally:
            release(&self.lock)
        return None if node < 0 else node

    def jump(self, u, v, k):
        """The node `k` steps from `u` toward `v`, or None past `v`.

        O(sqrt n) amortised, and O(log n) once edits have stopped for a while.

        >>> from herring import SqrtParentArray
        >>> tree = SqrtParentArray([-1, 0, 1, 0])
        >>> [tree.jump(2, 3, k) for k in range(5)]
        [2, 1, 0, 3, None]
        """
        cdef int64_t first = as_node(u), second = as_node(v), distance = as_count(k, "k")
        acquire(&self.lock)
        try:
            route = plan_route(self, first, u, second, v)
            if distance <= route.up:
                return self.ancestor_of(<int32_t>first, distance)
            if distance <= route.up + route.down:
                return self.ancestor_of(<int32_t>second, route.up + route.down - distance)
        finally:
            release(&self.lock)
        return None

    def path(self, u, v):
        """The list of nodes from `u` to `v`, both included.

        O(sqrt n + length) amortised, and O(length) once edits have stopped for a while.
        """
        cdef int64_t first = as_node(u), second = as_node(v), index
        cdef Array nodes
        acquire(&self.lock)
        try:
            route = plan_route(self, first, u, second, v)
            nodes = arrays.new_integers(route.up + route.down + 1)
            for index in range(route.up + 1):
                nodes.items[index] = first
                first = parent_of(&self.tree, <int32_t>first)
            for index in range(route.up + route.down, route.up, -1):
                nodes.items[index] = second
                second = parent_of(&self.tree, <int32_t>second)
        finally:
            release(&self.lock)
        return arrays.array_list(nodes)

    def copy(self):
        """An independent tree with the same parents. O(n), after any pending edits are done."""
        cdef ParentArrayCore twin = ParentArrayCore.__new__(type(self))
        twin.load(self.all_parents())
        return twin

    def _payload(self):
        return arrays.pack_integers(self.all_parents(), 4)

    def _restore(self, payload, /):
        self.load(checked(arrays.unpack_integers(payload, 4)))

    def _use_blocks_of(self, int bits, int edits):
        """For tests: blocks of 2^bits nodes, and a journal of that many edits, which starts at once.

        Both last until the tree outgrows its arrays.
        """
        if not (1 <= bits <= 15 and 1 <= edits <= 1000):
            raise ValueError("bits must be between 1 and 15, and edits between 1 and 1000")
        acquire(&self.lock)
        try:
            self.move_to(self.tree.capacity + 64, bits)
            self.tree.journal.capacity = self.tree.journal.hoist_limit = edits
            self.tree.journal.hoisted_at_once = INT32_MAX
        finally:
            release(&self.lock)

    def _pending_edits(self):
        """For tests."""
        return self.tree.journal.count

    def _check(self):
        """For tests: checks the invariants, and returns the parents without a flush."""
        return arguments.lazy_import("parents.checks").check_parent_array(self)

    cdef int load(self, Array parents) except -1:
        cdef Tree loaded
        allocate_tree(&loaded, <int32_t>parents.count, suitable_bits(parents.count))
        try:
            store_parents(&loaded, parents)
            acquire(&self.lock)
            self.begin_edit()
            self.tree, loaded = loaded, self.tree
            release(&self.lock)
        finally:
            release_tree(&loaded)
        return 0

    cdef int move_to(self, int32_t capacity, int bits) except -1:
        cdef Tree moved
        allocate_tree(&moved, capacity, bits)
        if self.tree.size:
            flush_everything(&self.tree)
            memcpy(moved.stored, self.tree.stored, self.tree.size * sizeof(int32_t))
        blocks.start_using(&moved, self.tree.size)
        release_tree(&self.tree)
        self.tree = moved
        return 0

    cdef void begin_edit(self) noexcept nogil:
        self.tree.work = 0
        lca_index.drop_index(&self.index)

    cdef void edit(self, Edit edit) noexcept:
        self.begin_edit()
        submit(&self.tree, edit)

    cdef void shift_range(self, int32_t start, int32_t stop, int64_t amount) noexcept:
        self.edit(Edit(SHIFT, start, stop, <int32_t>min(amount, <int64_t>INT32_MAX)))

    cdef void hoist_range(self, int32_t start, int32_t stop, bint simultaneous) noexcept:
        self.edit(Edit(SIMULTANEOUS_HOIST if simultaneous else HOIST, start, stop, 0))

    cdef bint is_indexed(self) noexcept nogil:
        """Builds the index once queries since the last edit have cost about as much as that."""
        if self.index.ancestries == NULL and self.tree.work > INDEX_PRICE * <int64_t>self.tree.size:
            self.tree.work = 0
            index_tree(&self.tree, &self.index)
        return self.index.ancestries != NULL

    cdef int32_t lca_of(self, int32_t u, int32_t v) noexcept nogil:
        if self.is_indexed():
            return lca_index.indexed_lca(&self.index, u, v)
        return climb_to_lca(&self.tree, u, v)

    cdef int32_t depth_of(self, int32_t node) noexcept:
        return self.index.depths[node] if self.is_indexed() else climb_to_root(&self.tree, node)

    cdef int32_t ancestor_of(self, int32_t node, int64_t distance) noexcept:
        if self.is_indexed():
            return lca_index.indexed_ancestor(&self.index, node, distance)
        return climb(&self.tree, node, distance)

    cdef Array all_parents(self):
        cdef int32_t node
        acquire(&self.lock)
        try:
            parents = arrays.new_integers(self.tree.size)
            if self.tree.size:
                flush_everything(&self.tree)
            for node in range(self.tree.size):
                parents.items[node] = self.tree.stored[node] if node else -1
        finally:
            release(&self.lock)
        return parents


cdef struct Route:
    # The edges from the first node up to the common ancestor, and from there down to the second.
    int64_t up
    int64_t down


cdef Route plan_route(ParentArrayCore core, int64_t first, object u, int64_t second, object v) except *:
    check_id("node", first, u, core.tree.size)
    check_id("node", second, v, core.tree.size)
    cdef int32_t top = core.depth_of(core.lca_of(<int32_t>first, <int32_t>second))
    return Route(core.depth_of(<int32_t>first) - top, core.depth_of(<int32_t>second) - top)
