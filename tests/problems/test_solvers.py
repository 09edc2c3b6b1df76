"""The compiled query loops, in this process."""

from importlib import import_module

import pytest
from commands import PROBLEMS, sample
from hypothesis import given
from hypothesis import strategies as st

from herring.problems._generating import generate
from herring.problems._problem import load
from herring.problems._reader import InputError, Reader

SHAPES = [(problem, shape) for problem in PROBLEMS for shape in load(problem).shapes]


def solve(problem, data, **flags):
    return load(problem).solver.solve(data, **flags)


def naive(problem, data, **flags):
    return import_module(f"herring.problems.{problem}._naive").solve(data, **flags)


@pytest.mark.parametrize(("problem", "shape"), SHAPES)
def test_answers_match_the_statement_at_sizes_around_block_boundaries(problem, shape):
    for seed, size in enumerate([2, 3, 5, 15, 16, 17, 33, 64, 255, 256, 257, 513, 700]):
        data = generate(problem, shape, size, seed)
        for flags in [{}, *({flag: True} for flag in load(problem).solver.flags)]:
            assert solve(problem, data, **flags) == naive(problem, data, **flags), (size, flags)


def test_the_two_readings_of_a_hoist_differ():
    data = b"1  4 2  -1 1 2 3  1 3 4  3 2 4"
    assert (solve("fallacy", data), solve("fallacy", data, simultaneous=True)) == (b"1\n", b"2\n")


def test_osama_products_past_32_bits():
    """Odd values make the answers, and so the keys, large."""
    n, top = 61, 2**32 - 1
    queries = [f"1 {v - 1} {v} 0" for v in range(1, 40)] + ["2 0 39 0"]
    queries += [f"{1 + (i % 5 > 0)} {top - 7 * i} {top - i} {40 if i % 2 else 40 + i}" for i in range(60)]
    data = f"{n} {len(queries)} {' '.join(map(str, range(1, 2 * n, 2)))} {' '.join(queries)}".encode()
    assert solve("osama", data).startswith(b"40\n")
    assert solve("osama", data) == naive("osama", data)


@pytest.mark.parametrize(
    ("problem", "text", "answers"),
    [
        ("fallacy", "0", ""),
        ("fallacy", "101" + " 1 1 -1 3 1 1" * 101, "1\n" * 101),
        ("fallacy", f"1 3 4 -1 1 2  2 2 3 0  3 2 3  2 3 3 {2**63 - 1}  3 2 3", "2\n1\n"),
        ("osama", f"2 2 {-(2**63)} {2**63 - 1}  1 0 1 0  2 0 1 0", "2\n"),
        ("ziftawi", f"{-(2**63)} 4  1 1 {2**63 - 1}  2 1 2  3 1  3 2", f"{2**63 - 1}\n{-(2**63)}\n"),
        ("ziftawi", "7 0", ""),
    ],
    ids=range(6),
)
def test_clear_inputs_past_the_statements_bounds_are_answered(problem, text, answers):
    assert solve(problem, text.encode()).decode() == answers


def test_counts_that_are_too_large_to_set_memory_aside_for():
    n = 300_000
    path = " ".join(map(str, range(1, n)))
    assert solve("fallacy", f"1 {n} 1 -1 {path} 3 {n} {n - 1}".encode()) == b"%d\n" % (n - 1)
    assert solve("osama", f"{n} {n} {path} {n}".encode() + b" 2 1 1 0" * n) == b"1\n" * n
    assert solve("ziftawi", b"7 %d" % n + b" 3 1" * n) == b"7\n" * n


SPELLINGS = {
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "byte-order mark": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b" ", b"\t"),
    "no-break spaces": lambda data: data.replace(b" ", b"\xc2\xa0"),
    "blank lines": lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
    "indentation": lambda data: b"  " + data.replace(b"\n", b" \n    "),
    "no final newline": bytes.rstrip,
    "one line": lambda data: data.replace(b"\n", b" "),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_every_ordinary_spelling_gives_the_same_answers(problem, spelling):
    data, answers = sample(problem)
    assert solve(problem, SPELLINGS[spelling](data)).decode() == answers


@pytest.mark.parametrize(
    ("problem", "data", "line", "message"),
    [
        ("fallacy", b" \n", 1, "the input is empty"),
        ("fallacy", b"1\n2 1\n-1 1\n3 1\n", 4, "query 1: the input ends where v should be"),
        ("fallacy", b"1\r2 1\r-1 1\r3 1 two", 4, "query 1: v is 'two', but must be an integer"),
        ("fallacy", b"1\r\n2 1.0\r\n", 2, "q is '1.0', but must be an integer"),
        ("fallacy", b"1\n2 1\n-1 1\n4 1 1", 4, "query 1: the query type is 4, but must be between 1 and 3"),
        ("fallacy", b"1\n3 1\n-1 1 3\n3 1 1", 3, "a[3] is 3, but must be between 1 and 2"),
        ("fallacy", b"1\n2 1\n0 1\n3 1 1", 3, "a[1] is 0, but must be -1"),
        ("fallacy", b"1\n3 1\n-1 1 2\n1 3 2", 4, "query 1: r is 2, but must be 3"),
        ("fallacy", b"1\n3 1\n-1 1 2\n1 1 2", 4, "query 1: l is 1, but must be between 2 and 3"),
        ("fallacy", b"1\n2 1\n-1 1\n2 2 2 -1", 4, "query 1: x is -1, but must be at least 0"),
        (
            "fallacy",
            b"2\n1 0\n-1\n2 1\n-1 1\n3 1 3",
            6,
            "case 2, query 1: v is 3, but must be between 1 and 2",
        ),
        ("fallacy", b"1\n99999999 1\n-1", 2, "n is 99999999, but the input ends too soon to hold that many"),
        ("osama", b"100000001 1", 1, "n is 100000001, but must be between 1 and 100000000"),
        ("osama", b"1 99999999\n1\n", 2, "query 1: the input ends where the query type should be"),
        ("osama", b"1 1\n1\n2 1 1 1", 3, "query 1: x is 1, but must be 0"),
        (
            "osama",
            b"1 1\n1\n2 1 4294967296 0",
            3,
            "query 1: t' is 4294967296, but must be between 0 and 42949",
        ),
        ("osama", b"1 1\n9223372036854775808", 2, "a[1] is '9223372036854775808', which is too long for 64"),
        ("ziftawi", b"5 2\n1 1 6\n3 3", 3, "query 2: u is 3, but must be between 1 and 2"),
        ("ziftawi", b"5 1\n3 1\n\n3 1", 4, "input is left over after the last query, starting with '3'"),
        ("ziftawi", b"5 1\n3\xa01", 2, "the input is not UTF-8 text (byte 0xa0); save it as UTF-8"),
        ("ziftawi", "5 1\n3 1".encode("utf-16"), 1, "the input is not UTF-8 text"),
        ("ziftawi", "5 1\n3 1".encode("utf-16-le"), 1, "the input is not UTF-8 text"),
    ],
)
def test_a_broken_input_is_refused_with_its_line_and_cause(problem, data, line, message):
    with pytest.raises(InputError) as refusal:
        solve(problem, data)
    assert str(refusal.value).startswith(message)
    assert refusal.value.line == line


TOKENS = st.sampled_from([b"", b"0", b"1", b"2", b"3", b"-1", b"9", b"1 1", b"x", b"4294967295", b"9" * 19])


@given(st.sampled_from(PROBLEMS), st.lists(st.tuples(st.integers(0, 99), TOKENS), max_size=3))
def test_a_mangled_sample_is_refused_or_answered_rightly(problem, changes):
    tokens = sample(problem)[0].split()
    for index, token in changes:
        tokens[index % len(tokens)] = token
    data = b" ".join(tokens)
    try:
        answers = solve(problem, data)
    except InputError:
        with pytest.raises(InputError):  # the statement is stricter still
            load(problem).check(reader := Reader(data))
            reader.finish()
    else:
        assert answers == naive(problem, data)
