"""Integers in and answers out, for every problem."""

from _io import BytesIO  # not every Python loads `io` at start
from codecs import utf_8_decode

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport INT64_MAX, int64_t, uint8_t, uint64_t

from herring._core.base.arrays cimport Array, new_array


cdef extern from "mapping.h":
    void mark_whole_heap "herring_mark_whole_heap" () noexcept


cdef enum:
    LONGEST_ANSWER = 21  # a sign, 19 digits and a newline
    LONGEST_QUOTE = 30
    LONGEST_TOKEN = 1000
    # A token is judged by this many bytes: one too many, and the rest of a no-break space that may end it.
    TOKEN_VIEW = LONGEST_TOKEN + 3
    PIECE_BYTES = 1 << 16

cdef bytes BYTE_ORDER_MARK = b"\xef\xbb\xbf"
cdef tuple NO_BREAK_SPACES = (b"\xc2\xa0", b"\xe2\x80\xaf", b"\xe2\x80\x87")  # plain, narrow and figure


class InputError(ValueError):
    """A broken input. `str` gives the cause, after the case and the query if there are any."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message, line)
        self.line = line

    def __str__(self) -> str:
        return self.args[0]


def prepare_heap():
    """For a solver's own process, never for a library call: see mapping.h."""
    mark_whole_heap()


cdef int64_t line_ends(const unsigned char* text, Py_ssize_t start, Py_ssize_t stop) noexcept:
    """CR, LF and CRLF count once each. This looks at the byte before `start`."""
    cdef int64_t total = 0
    cdef uint8_t subtotal  # one byte wide, so that the compiler counts a whole vector at a time
    cdef Py_ssize_t index
    while start < stop:
        subtotal = 0
        for index in range(start, min(start + 240, stop)):
            subtotal += (text[index] == c"\r") | ((text[index] == c"\n") & (text[index - 1] != c"\r"))
        total += subtotal
        start += 240
    return total


cdef bytes with_plain_spaces(bytes window, bint is_first):
    """A character that is cut short stays as part of the last token, until the next piece completes it."""
    if is_first and window.startswith(BYTE_ORDER_MARK, 1):
        window = window.replace(BYTE_ORDER_MARK, b" ", 1)
    for space in NO_BREAK_SPACES:
        window = window.replace(space, b" ")
    return window


cdef str not_text(object byte):
    return f"the input is not UTF-8 text (byte 0x{byte:02x}); save it as UTF-8"


cdef str entry_name(str name, int64_t index):
    return f"{name}[{index}]" if index else name


@cython.final
cdef class Reader:
    """Reads whitespace-separated integers, a piece of the input at a time. Every refusal is an `InputError`.

    The source is the whole input, or a function that returns up to a given number of its next bytes.
    """

    def __cinit__(self, source not None):
        self.source = BytesIO(source).read if isinstance(source, bytes) else source
        self.window = b" "
        self.text = <const unsigned char*>PyBytes_AS_STRING(self.window)
        self.length = self.position = 1

    def integer(self, str name not None, int64_t low, int64_t high, int64_t index=0):
        """The next integer, between `low` and `high`. A message calls it `name`, or `name[index]`."""
        return read_entry(self, name, index, low, high)

    cdef int expect_integers(self, str name, int64_t count) except -1:
        """Blames the count just read if the input turns out too short for it, at two bytes an integer."""
        cdef int64_t stop = self.position + 2 * count - 1
        if stop > self.length:
            cause = f"{name} is {count}, but the input ends too soon to hold that many"
            self.promised_bytes, self.broken_promise = self.dropped_bytes + stop, self.error(cause)
        return 0

    cpdef int finish(self) except -1:
        """Refuses anything but whitespace after the last query."""
        cdef Py_ssize_t start = self.next_token()
        if start < self.length:
            self.position, self.case, self.query = start + 1, 0, 0
            raise self.error(f"input is left over after the last query, starting with {self.quote(start)}")
        return 0

    cpdef object error(self, str cause):
        """An `InputError` at the last integer read."""
        places = [f"case {self.case}"] if self.case else []
        if self.query:
            places.append(f"query {self.query}")
        message = f"{', '.join(places)}: {cause}" if places else cause
        return InputError(message, max(1, self.line()))

    cdef int64_t line(self) noexcept:
        """Of the last token read, or 0 before the first."""
        if self.position == 1:
            return self.earlier_line
        return 1 + self.dropped_lines + line_ends(self.text, 1, self.position - 1)

    cdef Py_ssize_t next_token(self) except -1:
        """Where it starts, or the window's length if there is none. Waits for no more input than it needs."""
        cdef Py_ssize_t stop, start = self.position
        while True:
            while start < self.length and is_space(self.text[start]):
                start += 1
            if start + TOKEN_VIEW <= self.length or self.source is None:
                return min(start, self.length)
            for stop in range(start, self.length):
                if is_space(self.text[stop]):
                    return start
            self.slide(start)
            start = 1

    cdef int slide(self, Py_ssize_t start) except -1:
        """Drops what lies before `start`, but for one space, and adds the next piece."""
        cdef bytes window = self.window
        cdef bytes piece = self.source(PIECE_BYTES)
        if self.window is not window:
            raise RuntimeError("a reader's source must not use that reader")
        window = window[start - 1:] + piece
        if not window.isascii():
            window = with_plain_spaces(window, self.dropped_bytes + start == 1)
        if not piece:
            self.source = None
        if self.position > 1:
            self.earlier_line = self.line()
            self.dropped_lines = self.earlier_line - 1
        self.dropped_lines += line_ends(self.text, max(1, self.position - 1), start)
        self.dropped_bytes += start - 1
        self.window, self.length, self.position = window, len(window), 1
        self.text = <const unsigned char*>PyBytes_AS_STRING(window)
        return 0

    cdef str quote(self, Py_ssize_t start):
        """The token, for a message. One that is not text is refused for that instead."""
        token = self.window[start:start + TOKEN_VIEW].split()[0][:LONGEST_TOKEN + 1]
        try:
            text = utf_8_decode(token, "strict", len(token) <= LONGEST_TOKEN)[0]
        except UnicodeDecodeError as error:
            raise InputError(not_text(token[error.start]), self.line()) from None
        if "\0" in text:
            raise self.error(not_text(0))
        return ascii(text if len(text) <= LONGEST_QUOTE else text[:LONGEST_QUOTE] + "...")

    cdef int64_t read_any_spelling(self, str name, int64_t index) except? -1:
        cdef Py_ssize_t start = self.next_token()
        if start == self.length:
            self.refuse_end(name, index)

        cdef bint negative = self.text[start] == c"-"
        cdef Py_ssize_t first_digit = start + (negative or self.text[start] == c"+")
        cdef Py_ssize_t stop = first_digit
        cdef uint64_t magnitude = 0
        cdef bint too_large = False
        # A bytes object ends in a zero byte.
        while c"0" <= self.text[stop] <= c"9" and stop - start <= LONGEST_TOKEN:
            too_large |= magnitude > <uint64_t>INT64_MAX // 10
            magnitude = magnitude * 10 + <uint64_t>(self.text[stop] - c"0")
            stop += 1
        self.position = stop + 1

        too_large |= magnitude > <uint64_t>INT64_MAX + negative
        if stop - start > LONGEST_TOKEN:
            if not too_large:
                self.refuse_token(name, index, start, f"which is longer than {LONGEST_TOKEN} characters")
        elif stop == first_digit or (stop < self.length and not is_space(self.text[stop])):
            self.refuse_token(name, index, start, "but must be an integer")
        if too_large:
            self.refuse_token(name, index, start, "which is too long for 64 bits")
        return <int64_t>(0 - magnitude if negative else magnitude)

    cdef int refuse_end(self, str name, int64_t index) except -1:
        if self.line() == 0:
            raise self.error("the input is empty")
        if self.dropped_bytes + self.length < self.promised_bytes:
            raise self.broken_promise
        raise self.error(f"the input ends where {entry_name(name, index)} should be")

    cdef int refuse_token(self, str name, int64_t index, Py_ssize_t start, str fault) except -1:
        raise self.error(f"{entry_name(name, index)} is {self.quote(start)}, {fault}")

    cdef int refuse_value(self, str name, int64_t index, int64_t value, int64_t low, int64_t high) except -1:
        if low > high:
            rule = f"no value fits: it must be at least {low} and at most {high}"
        elif low == high:
            rule = f"must be {low}"
        elif high == INT64_MAX:
            rule = f"must be at least {low}"
        else:
            rule = f"must be between {low} and {high}"
        raise self.error(f"{entry_name(name, index)} is {value}, but {rule}")


cdef bytes as_lines(Array answers):
    """The output is held back until now, so that a broken input prints none of it."""
    cdef Array text = new_array(answers.count * LONGEST_ANSWER, 1)
    cdef char* end = <char*>text.items + text.count
    cdef char* start = end
    cdef int64_t index
    for index in range(answers.count - 1, -1, -1):
        start = write_before(start, answers.items[index])
    return PyBytes_FromStringAndSize(start, end - start)


cdef inline char* write_before(char* end, int64_t answer) noexcept:
    """Writes a line that stops at `end`, and returns its start."""
    cdef uint64_t magnitude = 0 - <uint64_t>answer if answer < 0 else <uint64_t>answer
    cdef char* start = end - 1
    start[0] = c"\n"
    while magnitude or start == end - 1:
        start -= 1
        start[0] = <char>(c"0" + magnitude % 10)
        magnitude //= 10
    if answer < 0:
        start -= 1
        start[0] = c"-"
    return start
