import pytest
from hypothesis import given
from hypothesis import strategies as st

from herring.problems._reader import InputError, Reader

LOW, HIGH = -(2**63), 2**63 - 1
NUMBERS = st.one_of(st.integers(0, 10**9), st.integers(LOW, HIGH), st.sampled_from([LOW, HIGH, 9_999_999]))
GAPS = st.lists(st.sampled_from([" ", "\t", "\n", "\r\n", "\r", "\xa0"]), min_size=1, max_size=3).map("".join)


def read_all(data, count):
    reader = Reader(data)
    numbers = [reader.integer("x", LOW, HIGH) for _ in range(count)]
    reader.finish()
    return numbers


@given(st.lists(st.tuples(GAPS, NUMBERS), min_size=1), st.sampled_from(["", "\ufeff"]), st.just("") | GAPS)
def test_any_spacing_gives_the_same_integers(spaced, mark, ending):
    text = mark + "".join(f"{gap}{number}" for gap, number in spaced) + ending
    assert read_all(text.encode(), len(spaced)) == [number for _, number in spaced]


def plain(data):
    for space in "\xa0", "\u202f", "\u2007":
        data = data.replace(space.encode(), b" ")
    return data.removeprefix(b"\xef\xbb\xbf")


def check_against_python(data):
    tokens = plain(data).split()
    is_valid = all(
        (token[1:] if token[:1] in b"+-" else token).isdigit() and LOW <= int(token) <= HIGH
        for token in tokens
    )
    if is_valid:
        assert read_all(data, len(tokens)) == [int(token) for token in tokens]
    else:
        with pytest.raises(InputError):
            read_all(data, len(tokens))


@given(st.lists(st.sampled_from(b"0123456789  \n-+.e_\x00\x1f:/\xff"), max_size=60).map(bytes))
def test_any_bytes_are_read_as_python_reads_them_or_refused(data):
    check_against_python(data)
