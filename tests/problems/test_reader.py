from io import BytesIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from herring.problems._reader import InputError, Reader

LOW, HIGH = -(2**63), 2**63 - 1
NUMBERS = st.one_of(st.integers(0, 10**9), st.integers(LOW, HIGH), st.sampled_from([LOW, HIGH, 9_999_999]))
LONGEST_TOKEN = 1000
GAPS = st.lists(st.sampled_from([" ", "\t", "\n", "\r\n", "\r", "\xa0"]), min_size=1, max_size=3).map("".join)


def in_pieces(data, size):
    stream = BytesIO(data)
    return lambda most: stream.read(min(most, size))


def read_all(data, count):
    reader = Reader(data)
    numbers = [reader.integer("x", LOW, HIGH) for _ in range(count)]
    reader.finish()
    return numbers


@given(st.lists(st.tuples(GAPS, NUMBERS), min_size=1), st.sampled_from(["", "\ufeff"]), st.just("") | GAPS)
def test_any_spacing_gives_the_same_integers(spaced, mark, ending):
    text = mark + "".join(f"{gap}{number}" for gap, number in spaced) + ending
    for size in 1, 2, 3, 11, 2**16:
        assert read_all(in_pieces(text.encode(), size), len(spaced)) == [number for _, number in spaced]


def plain(data):
    for space in "\xa0", "\u202f", "\u2007":
        data = data.replace(space.encode(), b" ")
    return data.removeprefix(b"\xef\xbb\xbf")


def is_integer(token):
    digits = token[1:] if token[:1] in b"+-" else token
    return len(token) <= LONGEST_TOKEN and digits.isdigit() and LOW <= int(token) <= HIGH


def outcome(source, count):
    try:
        return read_all(source, count)
    except InputError as error:
        return error.line, str(error)


def check_against_python(data):
    """Also that it makes no difference where the pieces end, even to a refusal."""
    tokens = [
        (line, token) for line, text in enumerate(plain(data).splitlines(), 1) for token in text.split()
    ]
    whole = outcome(data, len(tokens))
    if wrong_lines := [line for line, token in tokens if not is_integer(token)]:
        assert isinstance(whole, tuple) and whole[0] == wrong_lines[0]
    else:
        assert whole == [int(token) for _, token in tokens]
    for size in 1, 2, 13:
        assert outcome(in_pieces(data, size), len(tokens)) == whole


PARTS = [bytes([byte]) for byte in b"0123456789  \n\r-+.e_\x00\x1f:/\xff\xc2"]
PARTS += [letter.encode() for letter in "\xa0\u202f\ufeff\xe9"] + [b"0" * (LONGEST_TOKEN - 2)]


@given(st.lists(st.sampled_from(PARTS), max_size=60).map(b"".join))
def test_any_bytes_are_read_as_python_reads_them_or_refused(data):
    check_against_python(data)


@pytest.mark.parametrize("size", [1, 7, 2**16])
@pytest.mark.parametrize("ending", ["", "\n", "\u202f"], ids=ascii)
def test_the_longest_token(size, ending):
    longest = f"{7:0{LONGEST_TOKEN}}{ending}".encode()
    assert outcome(in_pieces(longest, size), 1) == [7]
    message = f"x is '{'0' * 30}...', which is longer than 1000 characters"
    assert outcome(in_pieces(b"0" + longest, size), 1) == (1, message)


@pytest.mark.parametrize("size", [1, 7, 2**16])
@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_lines_are_counted_across_pieces(size, line_end):
    data = (b"12" + line_end) * 30_000 + line_end * 70_000
    assert outcome(in_pieces(data, size), 30_001) == (30_000, "the input ends where x should be")
    assert outcome(in_pieces(data + b"?", size), 30_001) == (100_001, "x is '?', but must be an integer")


def test_a_source_that_uses_its_own_reader_is_refused():
    pieces = [b"3 ", b"2 ", b"1" + b" " * 2**20]

    def source(most):
        piece = pieces.pop()
        if piece == b"2 ":
            reader.integer("x", 0, 9)
        return piece

    reader = Reader(source)
    assert reader.integer("x", 0, 9) == 1
    with pytest.raises(RuntimeError, match="must not use that reader"):
        reader.integer("x", 0, 9)
