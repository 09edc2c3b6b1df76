# The kind of element in a forest's Euler tour. Each node is two brackets, with its subtree between them.
#
# An opening bracket has its node's length and value, and a closing one has them negated. So a prefix adds up
# the nodes that are open at its end, which are a path from a root.

from libc.stdint cimport int32_t, int64_t, uintptr_t
from libc.string cimport memcpy

from herring._core.base.arrays cimport Item
from herring._core.sequence.kind cimport Kind, plain_kind, set_nothing
from herring._core.sequence.node cimport Node, Stretch, column_of

cdef enum:
    # The columns. A *token* is the address of the bracket's home, plus 1 if it closes. The home is where the
    # bracket's block is noted, and the tree's hook knows of nothing but the elements.
    TOKEN = 0
    LENGTH = 1
    VALUE = 2
    COLUMNS = 3


cdef struct Profile:
    int32_t opened
    # Opening brackets less closing ones: in all, and in the prefix that has the fewest, which may be empty.
    int32_t rise
    int32_t lowest
    double length
    double length_at_lowest
    double path_value
    # Of the opening brackets alone.
    double value


cdef inline double amount_in(Item item) noexcept:
    cdef double amount = 0
    memcpy(&amount, &item, sizeof(double))
    return amount


cdef inline Item amount_item(double amount) noexcept:
    cdef Item item
    memcpy(&item, &amount, sizeof(double))
    return item


cdef inline bint closes(Item token) noexcept:
    return token.integer & 1


cdef inline Node** home_in(Item token) noexcept:
    return <Node**><uintptr_t>(token.integer - closes(token))


cdef inline void summarise_brackets(void* summary, Stretch stretch) noexcept:
    """Nothing here branches on a bracket's side, which is as good as random."""
    cdef Item* tokens = column_of(stretch, TOKEN)
    cdef Item* lengths = column_of(stretch, LENGTH)
    cdef Item* values = column_of(stretch, VALUE)
    cdef Profile profile = Profile(0, 0, 0, 0, 0, 0, 0)
    cdef int32_t index
    cdef Item value
    for index in range(stretch.count):
        value.integer = values[index].integer * (1 - closes(tokens[index]))
        profile.rise += 1 - 2 * closes(tokens[index])
        profile.length += amount_in(lengths[index])
        profile.path_value += amount_in(values[index])
        profile.value += amount_in(value)
        if profile.rise < profile.lowest:
            profile.lowest, profile.length_at_lowest = profile.rise, profile.length
    profile.opened = (stretch.count + profile.rise) // 2
    (<Profile*>summary)[0] = profile


cdef inline void combine_profiles(void* total, const void* first, const void* second) noexcept:
    cdef Profile joined = (<Profile*>first)[0], other = (<Profile*>second)[0]
    if joined.rise + other.lowest < joined.lowest:
        joined.lowest = joined.rise + other.lowest
        joined.length_at_lowest = joined.length + other.length_at_lowest
    joined.opened += other.opened
    joined.rise += other.rise
    joined.length += other.length
    joined.path_value += other.path_value
    joined.value += other.value
    (<Profile*>total)[0] = joined


cdef inline void note_homes(Node* block, Stretch stretch) noexcept:
    cdef int32_t index
    for index in range(stretch.count):
        home_in(stretch.items[index])[0] = block


cdef inline Kind bracket_kind() noexcept:
    """Blocks are small, since finding a bracket scans one, and moving one writes to its home."""
    cdef Kind kind = plain_kind()
    cdef Profile nothing = Profile(0, 0, 0, 0, 0, 0, 0)
    set_nothing(&kind, &nothing, sizeof(Profile))
    kind.columns, kind.usual_block_limit = COLUMNS, 64
    kind.summarise, kind.combine, kind.arrive = summarise_brackets, combine_profiles, note_homes
    return kind


# Two searches. The state of each is how far it has still to go.

cdef inline bint skip_to_ancestor(void* state, const void* summary) noexcept:
    """Backward, to the bracket where that many more have opened than closed."""
    cdef Profile* profile = <Profile*>summary
    if profile.rise - profile.lowest >= (<int64_t*>state)[0]:
        return False
    (<int64_t*>state)[0] -= profile.rise
    return True


cdef inline int32_t scan_to_ancestor(void* state, Stretch stretch, bint _is_backward) noexcept:
    cdef int64_t left = (<int64_t*>state)[0]
    cdef int32_t passed
    for passed in range(stretch.count):
        left -= 1 - 2 * closes(stretch.items[stretch.count - 1 - passed])
        if left == 0:
            return passed
    (<int64_t*>state)[0] = left
    return stretch.count


cdef inline bint skip_to_index(void* state, const void* summary) noexcept:
    """Forward, to the opening bracket that comes after that many others."""
    if (<Profile*>summary).opened > (<int64_t*>state)[0]:
        return False
    (<int64_t*>state)[0] -= (<Profile*>summary).opened
    return True


cdef inline int32_t scan_to_index(void* state, Stretch stretch, bint _is_backward) noexcept:
    cdef int32_t passed
    for passed in range(stretch.count):
        (<int64_t*>state)[0] -= 1 - closes(stretch.items[passed])
        if (<int64_t*>state)[0] < 0:
            return passed
    return stretch.count
