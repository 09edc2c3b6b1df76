"""herring gen, check and show."""

import hashlib
import random
import re
import shutil
import subprocess

import pytest
from commands import NO_SUCH_FILE, PROBLEMS, SAMPLES, posix_only, run, sample

from herring.problems._generating import generate, render
from herring.problems._problem import STATEMENT_SIZE, load
from herring.problems._reader import InputError, Reader

SHAPES = [(problem, shape) for problem in PROBLEMS for shape in load(problem).shapes]


def check(problem, data):
    load(problem).check(reader := Reader(data))
    reader.finish()


@pytest.mark.parametrize(("problem", "shape"), SHAPES)
def test_every_shape_is_valid_from_the_smallest_size_to_the_largest(problem, shape):
    for size in [*range(load(problem).smallest_size, 45), 1001, STATEMENT_SIZE]:
        check(problem, generate(problem, shape, size, seed=size))


@pytest.mark.parametrize(
    ("problem", "digest"),
    [("fallacy", "2054c938ef62"), ("osama", "f616074f5d58"), ("ziftawi", "2f97ebd3f1b6")],
)
def test_a_seed_gives_the_same_input_everywhere(problem, digest):
    inputs = b"".join(generate(problem, shape, 300, 7) for shape in load(problem).shapes)
    assert hashlib.sha256(inputs).hexdigest()[:12] == digest


@pytest.mark.parametrize(("problem", "shape"), SHAPES)
def test_every_reduction_keeps_an_input_valid(problem, shape):
    rng, statement = random.Random(1), load(problem)
    for seed in range(10):
        data = generate(problem, shape, 25, seed)
        cases = statement.parse(Reader(data))
        assert render(statement.rows(cases)) == data
        case = cases[0]
        while len(case.queries) > 2:
            case = statement.without_queries(case, start := rng.randrange(len(case.queries)), start + 1)
            case = statement.without_nodes(case, start := rng.randrange(len(case.start)), start + 1)
            for candidate in case, *statement.plainer(case):
                check(problem, render(statement.rows([candidate])))


def test_osama_queries_keep_their_meaning_when_earlier_ones_go():
    osama = load("osama")
    (case,) = osama.parse(Reader(generate("osama", "encoded", 30)))
    (smaller,) = osama.parse(Reader(render(osama.rows([osama.without_queries(case, 0, 35)]))))
    assert [query[4] for query in smaller.queries] == [query[4] for query in case.queries[35:]]


def test_gen_prints_lists_and_writes(tmp_path):
    expected = generate("osama", "chain", 9, 4).decode()
    assert run("herring", "gen", "osama", "--shape", "chain", "--size", 9, "--seed", 4) == (0, expected, "")
    listed = run("python", "-m", "herring", "gen", "osama", "--list")[1]
    assert [line.split()[0] for line in listed.splitlines()] == list(load("osama").shapes)
    assert run("herring", "gen", "fallacy", "--out", tmp_path / "new", "--size", 50, "--simultaneous")[0] == 0
    inputs = list(tmp_path.glob("new/*.in"))
    assert len(inputs) == len(load("fallacy").shapes)
    for path in inputs:
        answers = load("fallacy").solver.solve(path.read_bytes(), simultaneous=True)
        assert path.with_suffix(".out").read_bytes() == answers


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "herring: expected one of the commands"),
        ("solve", "PROBLEM"),
        ("solve sardine", "sardine"),
        ("gen osama --shape broom", "there is no shape broom; choose from random, "),
        ("gen fallacy --size 1", "--size is 1, but must be between 2 and 100000"),
        ("gen ziftawi --size 100001", "--size is 100001, but must be between 1 and 100000"),
        ("show osama --simultaneous", "--simultaneous does not apply to osama"),
        ("show osama", "<stdin>:1: the input is empty"),
        ("check osama missing.in", f"missing.in: {NO_SUCH_FILE}"),
        ("stress osama", "give your program's command after --"),
        ("stress osama --runs 0 -- x", "--runs must be more than 0"),
        ("stress osama --time-limit nan -- x", "--time-limit must be more than 0"),
        ("stress osama --save missing/case.in -- x", "in a folder that exists"),
        ("stress osama --shape broom -- x", "there is no shape broom; choose from random, "),
        ("stress osama --input missing.in -- x", f"missing.in: {NO_SUCH_FILE}"),
        ("stress osama --input= -- x", f"stress: '': {NO_SUCH_FILE}"),
        ("stress osama --input - -- x", "<stdin>:1: the input is empty"),
        ("stress osama --input - --shape chain -- x", "--shape"),
        pytest.param(
            f"stress osama --save {'x' * 300} -- x", "cannot save to xxx", marks=posix_only, id="long"
        ),
        ("stress osama -- ./missing-program", "cannot start ./missing-program"),
    ],
)
def test_a_bad_call_gets_one_line_and_status_2(arguments, message):
    status, output, errors = run("herring", *arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("fallacy", "101", "the number of cases is 101, but must be between 1 and 100"),
        ("fallacy", "1 1 1", "n is 1, but must be between 2 and 100000"),
        ("fallacy", "2 2 1 -1 1 3 1 1 2 100000", "case 2: q adds up to 100001, but must be at most 100000"),
        ("fallacy", "1 2 1 -1 1 2 2 2 2", "query 1: x is 2, but must be 1"),
        ("osama", "2 1 1 3", "a[2] is 3, but must be between 1 and 2"),
        ("osama", "2 200001", "q is 200001, but must be between 1 and 200000"),
        ("osama", "2 1 1 2 2 1 3 0", "query 1: t' is 3, but must be between 1 and 2"),
        ("ziftawi", "0 1", "x is 0, but must be between 1 and 100000"),
        ("ziftawi", "1 1 1 1 100001", "query 1: y is 100001, but must be between 1 and 100000"),
    ],
)
def test_check_names_the_broken_bound(problem, text, message):
    with pytest.raises(InputError) as refusal:
        check(problem, text.encode())
    assert str(refusal.value) == message


def test_the_statuses_of_check():
    assert run("herring", "check", "ziftawi", SAMPLES / "ziftawi-1.in")[0] == 0
    message = "herring check: <stdin>:2: query 1: y is 0, but must be between 1 and 100000\n"
    assert run("herring", "check", "ziftawi", data=b"1 1\n1 1 0\n") == (1, "", message)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_show_gives_the_answers_and_refuses_a_large_input(problem):
    data, answers = sample(problem)
    lines = run("herring", "show", problem, data=data)[1].splitlines()
    assert [line.split()[1] for line in lines if "answer:" in line] == answers.split()
    status, _, errors = run("herring", "show", problem, data=generate(problem, "random", 3000))
    assert status == 2 and "the limit is 5000 integers" in errors


@pytest.mark.parametrize(("problem", "size"), [("fallacy", 1100), ("osama", 550), ("ziftawi", 1600)])
def test_show_gives_a_line_or_so_for_each_query_of_a_longer_input(problem, size):
    data = generate(problem, "random", size)
    assert 4000 < len(data.split()) <= 5000
    status, output, _ = run("herring", "show", problem, data=data)
    lines, answers = output.splitlines(), load(problem).solver.solve(data).decode().split()
    assert status == 0 and [line.split()[1] for line in lines if "answer:" in line] == answers
    assert max(map(len, lines)) < 160 and len(lines) < 3 * data.count(b"\n") + 100
    source = run("herring", "show", problem, "--dot", data=data)[1]
    assert all(0 < panel.count(" [label=") <= 36 for panel in source.split("subgraph")[1:])
    assert re.search(r"\d", lines[1])  # the start


def test_show_gives_the_part_of_a_long_array_that_a_query_touched():
    queries = [[2, 300, 302, 5], [1, 400, 600], [3, 302, 299]]
    data = render([[1], [600, 3], [-1, *range(1, 600)], *queries])
    assert run("herring", "show", "fallacy", data=data)[1].split("query 1: ")[1].splitlines() == [
        "shift 300..302 by 5",
        "    a[300..302] = 294 295 296",
        "query 2: hoist 400..600",
        "    a[400..600] = 398 398 398 398 398 398 [189 more] 398 398 398 398 398 398",
        "query 3: the lowest common ancestor of 302 and 299",
        "    paths up: 302 296 and 299 298 297 296",
        "    answer: 296",
    ]
    assert '[label="398 (+191)"' in run("herring", "show", "fallacy", "--dot", data=data)[1]


def test_show_follows_the_reading_of_a_hoist():
    output = run("herring", "show", "fallacy", "--simultaneous", data=b"1 4 1 -1 1 2 3 1 3 4")[1]
    assert output == "start\n    a = -1 1 2 3\nquery 1: hoist 3..4\n    a = -1 1 1 2\n"


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
@pytest.mark.parametrize("problem", PROBLEMS)
def test_graphviz_draws_a_panel_for_each_step(problem):
    data, answers = sample(problem)
    source = run("herring", "show", problem, "--dot", data=data)[1]
    drawn = subprocess.run(["dot", "-Tsvg"], input=source, capture_output=True, text=True, check=True)
    assert drawn.stderr == "" and drawn.stdout.count(">answer: ") == len(answers.split())
