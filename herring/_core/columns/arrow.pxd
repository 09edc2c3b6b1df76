# Reading the cells of a column of strings or bytes where they lie, through Arrow's C stream interface.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t
from libc.stdlib cimport atol
from libc.string cimport memcpy

from herring._core.base.arrays cimport Array, new_item

cdef enum:
    NO_CODE = -1
    # The most bytes that lie in a view itself.
    INLINE_BYTES = 12


# Arrow's C interface fixes the layout of these four.

cdef struct Schema:
    const char* format
    void* unread[2]
    int64_t counts[2]
    void* children
    Schema* dictionary
    void (*release)(Schema* schema) noexcept
    void* private


cdef struct Chunk:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t buffer_count
    int64_t child_count
    # The bits that mark the rows present; the offsets or the views; the bytes.
    const uint8_t** buffers
    void* children
    Chunk* dictionary
    void (*release)(Chunk* chunk) noexcept
    void* private


cdef struct Stream:
    int (*get_schema)(Stream* stream, Schema* schema) noexcept
    int (*get_next)(Stream* stream, Chunk* chunk) noexcept
    const char* (*get_last_error)(Stream* stream) noexcept


cdef struct View:
    int32_t length
    int32_t prefix
    int32_t buffer
    int32_t offset


cdef struct Layout:
    # Arrow's letters for the type of the cells, and for that of a dictionary's codes, or 0.
    char cells
    char codes
    # Of each cell, where that is fixed.
    int64_t width


cdef struct Bytes:
    const uint8_t* start
    int64_t length


cdef inline int check_sound(bint is_sound) except -1 nogil:
    if not is_sound:
        with gil:
            raise ValueError("an Arrow column of strings or bytes is damaged")
    return 0


cdef inline int check_status(Stream* stream, int status, str name) except -1:
    if status == 0:
        return 0
    cdef const char* message = stream.get_last_error(stream)
    cause = f"error {status}" if message == NULL else message.decode(errors="replace")
    raise ValueError(f"the library that holds {name} could not hand it over: {cause}")


cdef inline Layout layout_of(Stream* stream, str name) except *:
    cdef Schema schema
    check_status(stream, stream.get_schema(stream, &schema), name)
    cdef const char* cells = schema.format if schema.dictionary == NULL else schema.dictionary.format
    cdef Layout layout = Layout(cells[0], 0 if schema.dictionary == NULL else schema.format[0], 0)
    if cells[0] == c"w" and cells[1] == c":":
        layout.width = atol(cells + 2)
    schema.release(&schema)
    check_sound(layout.cells in b"uUzZvw" and (layout.codes == 0 or layout.codes in b"cCsSiIlL"))
    return layout


cdef inline int take_chunks(Stream* stream, Array chunks, str name) except -1:
    """All of them first, since the stream may need the GIL."""
    cdef Chunk* chunk
    while True:
        chunk = <Chunk*>new_item(chunks)
        chunks.count -= 1
        check_status(stream, stream.get_next(stream, chunk), name)
        if chunk.release == NULL:
            return 0
        chunks.count += 1


cdef inline bint is_present(Chunk* chunk, int64_t row) noexcept nogil:
    row += chunk.offset
    return chunk.null_count == 0 or chunk.buffers[0] == NULL or chunk.buffers[0][row >> 3] >> (row & 7) & 1


cdef inline int64_t integer_at(Chunk* chunk, int64_t row, char width) noexcept nogil:
    """For one of Arrow's letters for integers. Buffers need not be aligned."""
    cdef int64_t wide = 0
    cdef uint32_t middle = 0
    cdef uint16_t narrow = 0
    row += chunk.offset
    if width in b"lL":
        memcpy(&wide, chunk.buffers[1] + 8 * row, 8)
    elif width in b"iI":
        memcpy(&middle, chunk.buffers[1] + 4 * row, 4)
    elif width in b"sS":
        memcpy(&narrow, chunk.buffers[1] + 2 * row, 2)
    else:
        narrow = chunk.buffers[1][row]
    return wide + middle + narrow


cdef inline int64_t code_at(Chunk* chunk, int64_t row, char width) except -2 nogil:
    if not is_present(chunk, row):
        return NO_CODE
    cdef int64_t code = integer_at(chunk, row, width)
    check_sound(0 <= code < chunk.dictionary.length)
    return code


cdef inline int read_cell(Chunk* chunk, int64_t row, Layout layout, Bytes* cell) except -1 nogil:
    """A null has no bytes."""
    if row == NO_CODE or not is_present(chunk, row):
        cell[0] = Bytes(NULL, 0)
    elif layout.cells == c"v":
        read_view(chunk, chunk.offset + row, cell)
    elif layout.cells == c"w":
        cell[0] = Bytes(chunk.buffers[1] + (chunk.offset + row) * layout.width, layout.width)
    else:
        read_offsets(chunk, row, c"l" if layout.cells in b"UZ" else c"i", cell)
    return 0


cdef inline int read_offsets(Chunk* chunk, int64_t row, char width, Bytes* cell) except -1 nogil:
    cdef int64_t start = integer_at(chunk, row, width), stop = integer_at(chunk, row + 1, width)
    check_sound(0 <= start <= stop <= integer_at(chunk, chunk.length, width))
    cell[0] = Bytes(chunk.buffers[2] + start, stop - start)
    return 0


cdef inline int read_view(Chunk* chunk, int64_t row, Bytes* cell) except -1 nogil:
    """The last buffer has the sizes of those that hold bytes."""
    cdef const int64_t* sizes = <const int64_t*>chunk.buffers[chunk.buffer_count - 1]
    cdef View view
    memcpy(&view, chunk.buffers[1] + sizeof(View) * row, sizeof(View))
    if 0 <= view.length <= INLINE_BYTES:
        cell[0] = Bytes(chunk.buffers[1] + sizeof(View) * row + sizeof(int32_t), view.length)
        return 0
    check_sound(view.length > 0 and view.offset >= 0 and 0 <= view.buffer < chunk.buffer_count - 3)
    check_sound(<int64_t>view.offset + view.length <= sizes[view.buffer])
    cell[0] = Bytes(chunk.buffers[2 + view.buffer] + view.offset, view.length)
    return 0
