"""Integers in and answers out, for every problem."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport INT64_MAX, int64_t, uint64_t

from herring._core.base.arrays cimport Array, new_array


cdef extern from "mapping.h":
    void mark_whole_heap "herring_mark_whole_heap" () noexcept


cdef enum:
    LONGEST_ANSWER = 21  # a sign, 19 digits and a newline
    LONGEST_QUOTE = 30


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


cdef int64_t line_of(bytes data, Py_ssize_t offset) except -1:
    before = data[:offset]
    return 1 + before.count(b"\n") + before.count(b"\r") - before.count(b"\r\n")


cdef bytes with_plain_spaces(bytes data):
    """Drops a byte-order mark and turns no-break spaces into spaces."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        cause = f"the input is not UTF-8 text (byte 0x{error.object[error.start]:02x}); save it as UTF-8"
        raise InputError(cause, line_of(error.object, error.start)) from None
    for space in "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{FIGURE SPACE}":
        text = text.replace(space, " ")
    return text.encode()


cdef str entry_name(str name, int64_t index):
    return f"{name}[{index}]" if index else name


@cython.final
cdef class Reader:
    """Reads whitespace-separated integers. Every refusal is an `InputError`."""

    def __cinit__(self, bytes data not None):
        self.data = data if data.isascii() else with_plain_spaces(data)
        self.text = <const unsigned char*>PyBytes_AS_STRING(self.data)
        self.length = len(self.data)

    def integer(self, str name not None, int64_t low, int64_t high, int64_t index=0):
        """The next integer, between `low` and `high`. A message calls it `name`, or `name[index]`."""
        return read_entry(self, name, index, low, high)

    cpdef int require_room(self, str name, int64_t count, int64_t integers_each) except -1:
        """Refuses a count that the rest of the input cannot hold, at two bytes an integer."""
        if integers_each > 0 and count > (self.length + 1 - self.position) // 2 // integers_each:
            raise self.error(f"{name} is {count}, but the input ends too soon to hold that many")
        return 0

    cpdef int finish(self) except -1:
        """Refuses anything but whitespace after the last query."""
        cdef Py_ssize_t start = self.next_token()
        if start < self.length:
            self.position, self.case, self.query = start + 1, 0, 0
            raise self.error(f"input is left over after the last query, starting with {self.token_at(start)}")
        return 0

    cpdef object error(self, str cause):
        """An `InputError` at the last integer read."""
        places = [f"case {self.case}"] if self.case else []
        if self.query:
            places.append(f"query {self.query}")
        message = f"{', '.join(places)}: {cause}" if places else cause
        return InputError(message, line_of(self.data, max(0, self.position - 1)))

    cdef Py_ssize_t next_token(self) noexcept:
        cdef Py_ssize_t start = self.position
        while start < self.length and is_space(self.text[start]):
            start += 1
        return start

    cdef str token_at(self, Py_ssize_t start):
        token = self.data[start:start + 4 * LONGEST_QUOTE + 4].split()[0].decode(errors="ignore")
        return ascii(token if len(token) <= LONGEST_QUOTE else token[:LONGEST_QUOTE] + "...")

    cdef int64_t read_any_spelling(self, str name, int64_t index) except? -1:
        cdef Py_ssize_t start = self.next_token()
        if start >= self.length:
            if self.position == 0:
                raise self.error("the input is empty")
            raise self.error(f"the input ends where {entry_name(name, index)} should be")

        cdef bint negative = self.text[start] == c"-"
        cdef Py_ssize_t first_digit = start + (negative or self.text[start] == c"+")
        cdef Py_ssize_t stop = first_digit
        cdef uint64_t magnitude = 0
        cdef bint too_long = False
        while c"0" <= self.text[stop] <= c"9":  # a bytes object ends in a zero byte
            too_long |= magnitude > <uint64_t>INT64_MAX // 10
            magnitude = magnitude * 10 + <uint64_t>(self.text[stop] - c"0")
            stop += 1
        self.position = stop + 1

        if stop == first_digit or (stop < self.length and not is_space(self.text[stop])):
            if self.text[stop] == 0 and stop < self.length:
                raise self.error("the input is not UTF-8 text (byte 0x00); save it as UTF-8")
            raise self.error(f"{entry_name(name, index)} is {self.token_at(start)}, but must be an integer")
        if too_long or magnitude > <uint64_t>INT64_MAX + negative:
            raise self.error(
                f"{entry_name(name, index)} is {self.token_at(start)}, which is too long for 64 bits"
            )
        return <int64_t>(0 - magnitude if negative else magnitude)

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
