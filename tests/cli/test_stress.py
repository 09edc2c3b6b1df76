"""herring stress, on programs with planted bugs."""

import inspect
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import pytest
from commands import PROBLEMS, SAMPLES, limit, needs_dev_full, not_under_qemu, posix_only, run, script

from herring.cli._schedule import schedule
from herring.problems._generating import generate
from herring.problems._problem import load
from herring.problems._reader import Reader

MAIN = "\nimport sys\nsys.stdout.buffer.write(solve(sys.stdin.buffer.read()))\n"
# Each replaces the first text with the second in the problem's naive solver.
LOGIC_BUGS = {
    "a shift is one short": ("fallacy", "a[i] - x)", "a[i] - x * (i < second))"),
    "a hoist is simultaneous": ("fallacy", "a.copy() if self.simultaneous else a", "a.copy()"),
    "only the first case is read": ("fallacy", "for _ in range(read()):", "for _ in range(min(1, read())):"),
    "the time is one early": ("osama", "self.component(u, other)", "self.component(u, other - 1)"),
    "the key is ignored": ("osama", "self.keys[x]", "1"),
    "distinct values are counted": ("osama", "value - 1 not in present", "1"),
    "children are in reverse order": ("ziftawi", "reversed(self.children", "iter(self.children"),
    "a reversal starts one late": ("ziftawi", "[first - 1 : second]", "[first:second]"),
    "the order is breadth-first": ("ziftawi", "stack.extend(", "stack[:0] = ("),
}


def naive_source(problem):
    return inspect.getsource(import_module(f"herring.problems.{problem}._naive")) + MAIN


def shrinking_for(seconds):
    """The command, with another deadline, so that how far an input shrinks is not up to the machine."""
    code = (
        f"from herring.cli import _shrinking, main; _shrinking.SECONDS = {seconds}; raise SystemExit(main())"
    )
    return "python", "-c", code


def stress(folder, problem, source, *options, seconds=600):
    (folder / "my program.py").write_text(source)
    call = "stress", problem, "--time-limit", 120, *options, "--", sys.executable, "-S", "my program.py"
    status, output, errors = run(*shrinking_for(seconds), *call, cwd=folder)
    assert errors == ""  # no progress bar in a pipe
    return status, output


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_right_program_passes_whatever_its_spacing(problem, tmp_path):
    source = naive_source(problem).replace('b"%d\\n"', 'b" %d\\r\\n\\n"')
    status, output = stress(tmp_path, problem, source, "--runs", 12, "--max-size", 60)
    assert status == 0 and output.startswith("all 12 runs passed\nSlowest run: ")


@pytest.mark.parametrize("bug", LOGIC_BUGS)
def test_a_logic_bug_is_caught_and_shrunk(bug, tmp_path):
    problem, right, wrong = LOGIC_BUGS[bug]
    source = naive_source(problem).replace(right, wrong)
    status, output = stress(tmp_path, problem, source, "--runs", 40, "--max-size", 100, "--save", "small.in")
    data = (tmp_path / "small.in").read_bytes()
    assert status == 1 and data.decode() in output and len(data.split()) <= 40
    assert re.search(r"Answer \d+, to (case \d, )?query \d+ \(.+\): expected \d+, but", output)
    load(problem).check(Reader(data))
    assert (
        run("python", tmp_path / "my program.py", data=data)[1] != load(problem).solver.solve(data).decode()
    )
    assert ("try again with --simultaneous" in output) == (bug == "a hoist is simultaneous")


def test_the_usual_reading_is_recognised_too(tmp_path):
    status, output = stress(tmp_path, "fallacy", naive_source("fallacy"), "--runs", 40, "--simultaneous")
    assert status == 1 and "try again without --simultaneous" in output


WRAPS_AT_32_BITS = """
import sys
from herring import PersistentDSU
read = map(int, sys.stdin.buffer.read().split()).__next__
n, q, keys = read(), read(), [1]
graph = PersistentDSU(n, values=[read() for _ in range(n)])
for i in range(1, q + 1):
    kind, first, second, key = read(), read(), read(), keys[read()]
    u, other = first * key % 2**32 % n, second * key % 2**32
    keys.append(graph.runs(u, other % i + 1) if kind == 2 else graph.union(u, other % n, i) * 0 + 1)
    if kind == 2:
        print(keys[-1])
"""


def test_a_32_bit_product_is_caught_and_its_query_is_decoded(tmp_path):
    options = "--shape", "big-products", "--runs", 2, "--time-limit", 120
    arguments = "stress", "osama", *options, "--", sys.executable, "-c", WRAPS_AT_32_BITS
    status, output, _ = run(*shrinking_for(0), *arguments, cwd=tmp_path)
    assert status == 1 and output.startswith("wrong answer") and "--shape big-products" in output
    assert "no failing input smaller than its 900002 integers" in output and "shrinks" not in output

    number, u, t = map(int, re.search(r"query (\d+) \(.* of (\d+) after query (\d+)\)", output).groups())
    written = (tmp_path / "osama-failure.in").read_text().splitlines()[number + 1]
    _, first, second, x = written.split()
    assert f"That query is on line {number + 2} of osama-failure.in: {written}\n" in output
    assert f"{written}\n    k = 49999, from x = {x}\n" in output
    assert f"u = {first} * 49999 mod 100000 + 1 = {u}" in output
    assert f"t = {second} * 49999 mod {number} + 1 = {t}" in output and "is past 2^32" in output


KEEPS_ITS_INPUTS = "sys.stdin.seek(0); open('seen', 'ab').write(sys.stdin.buffer.read() + b';')"


def test_every_shape_reaches_full_size_within_the_first_half(tmp_path):
    problem, runs = "ziftawi", 80
    shapes, source = load(problem).shapes, naive_source(problem) + KEEPS_ITS_INPUTS
    assert stress(tmp_path, problem, source, "--runs", runs, "--max-size", 50)[0] == 0
    *seen, _ = (tmp_path / "seen").read_bytes().split(b";")
    assert len(seen) == runs
    for shape in shapes:
        assert any(
            data == generate(problem, shape, 50, seed) for seed, data in enumerate(seen[: runs // 2], 1)
        )


@pytest.mark.parametrize("problem", PROBLEMS)
def test_small_inputs_come_first_at_any_number_of_runs(problem):
    problem = load(problem)
    for shapes in list(problem.shapes), ["random"]:
        for runs in range(1, 210):
            sizes = [size for _, size in schedule(problem, shapes, runs, 100_000)]
            assert len(sizes) == runs and sizes[0] <= 40 and (100_000 in sizes) == (runs > 1)
            assert 100_000 not in sizes[: min(20, (runs + 1) // 2)]


def test_a_wrong_program_fails_on_a_tiny_input_with_two_runs_for_each_shape(tmp_path):
    status, output = stress(tmp_path, "ziftawi", "print(0)", "--runs", 2 * len(load("ziftawi").shapes))
    assert status == 1 and int(re.search(r"--size (\d+)", output)[1]) < 10


def test_one_shape_can_be_chosen(tmp_path):
    status, output = stress(tmp_path, "ziftawi", "raise SystemExit(3)", "--shape", "comb")
    assert status == 1 and "--shape comb" in output and "Slowest run: " in output
    assert "no failing input smaller than these " in output and "stack" not in output


def test_a_given_input_is_tested_and_shrunk(tmp_path):
    typed, source = "\ufeff1\r\n5\xa03  -1 1 2 3 4\r\n3 4 5  1 3 4  3 2 4".encode(), naive_source("fallacy")
    (tmp_path / "typed.in").write_bytes(typed)
    status, output = stress(tmp_path, "fallacy", source, "--input", "typed.in")
    assert status == 0 and re.match(r"typed.in passed\nSlowest run: [\d.]+ s, on typed.in\.", output)

    status, output = stress(tmp_path, "fallacy", source, "--input", "typed.in", "--simultaneous")
    assert status == 1 and output.startswith("wrong answer on typed.in\n\nIt shrinks to these 13 integers")
    assert (tmp_path / "fallacy-failure.in").read_text() == "1\n4 2\n-1 1 2 3\n1 3 4\n3 2 4\n"
    assert (tmp_path / "typed.in").read_bytes() == typed


def test_a_retest_replaces_no_file_unless_told_to(tmp_path):
    first, case = tmp_path / "ziftawi-failure.in", "7 3 3 1 3 1 3 1"
    first.write_text(case)
    for given, saved in (
        (first.name, "ziftawi-failure-2.in"),
        ("ziftawi-failure-2.in", "ziftawi-failure-3.in"),
    ):
        assert f"saved in {saved}\n" in stress(tmp_path, "ziftawi", "", "--input", given)[1]
        assert (tmp_path / saved).exists() and first.read_text() == case
    stress(tmp_path, "ziftawi", "", "--input", first, "--save", first)
    assert first.read_text() == "1 1\n3 1\n"


@needs_dev_full
def test_the_costs_are_told_even_if_saving_fails():
    call = "stress", "ziftawi", "--save", "/dev/full", "--time-limit", 120, "--", "true"
    status, output, errors = run("herring", *call)
    assert (status, errors.count("\n")) == (2, 1) and "cannot save" in errors and "Slowest run: " in output


def test_a_given_input_must_be_within_the_statements_bounds():
    call = "stress", "ziftawi", "--input", "-", "--", "x"
    message = "herring stress: <stdin>:1: query 1: y is 0, but must be between 1 and 100000\n"
    assert run("herring", *call, data=b"1 1 1 1 0") == (2, "", message)


def test_a_large_crash_is_cut_down_to_the_query_that_causes_it(tmp_path):
    (tmp_path / "asks.in").write_text("7 400" + " 3 1" * 300 + " 1 1 5" + " 3 1" * 99)
    source = "import sys; sys.exit('1 1 5\\n' in sys.stdin.readlines()[301:])"
    status, output = stress(tmp_path, "ziftawi", source, "--input", "asks.in")
    assert status == 1 and "It shrinks to 605 integers" in output
    assert "up to 16 more times" in output and "It crashed in 8 of 8 reruns on this input.\n" in output
    assert "0 of 8 without the last query, query 301 (add a child with the value 5 under node 1)" in output
    assert "That query is on line 302 of ziftawi-failure.in: 1 1 5\n" in output


COUNTS_ITS_RUNS = """
import os, sys
with open("runs", "ab") as file:
    file.write(b".")
run, lines = os.path.getsize("runs"), len(sys.stdin.readlines())
"""


@pytest.mark.parametrize(
    "crashes",
    ["run == 1", "run % 2", "run % 3 != 2", "run % 9 == 1", "run == 1 or run % 5 and lines > 300"],
)
def test_a_crash_that_comes_and_goes_is_blamed_on_no_query(crashes, tmp_path):
    (tmp_path / "asks.in").write_text("7 400" + " 3 1" * 400)
    source = COUNTS_ITS_RUNS + f"print('7\\n' * (lines - 1)); sys.exit(bool({crashes}))"
    status, output = stress(tmp_path, "ziftawi", source, "--input", "asks.in", seconds=0)
    assert status == 1 and "crashes only some of the time" in output and not re.search(r"query \d", output)
    assert "a smaller input may crash too" in output and "8 of 8" not in output


def test_the_reruns_are_announced_before_they_begin(tmp_path):
    (tmp_path / "program.py").write_text("open('seen', 'w').write(open('report').read()); 1 / 0")
    (tmp_path / "ask.in").write_text("7 1 3 1")
    call = "stress", "ziftawi", "--input", "ask.in", "--time-limit", "120", "--", sys.executable, "program.py"
    with open(tmp_path / "report", "wb") as report:
        subprocess.run([script("herring"), *call], stdout=report, cwd=tmp_path)
    assert (tmp_path / "seen").read_text().endswith("8 more times, to see whether the crash repeats.\n")


@pytest.mark.parametrize(("count", "width"), [(17, 1), (18, 1), (100, 70), (3, 5000)])
def test_a_crash_shows_both_ends_of_its_errors(count, width, tmp_path):
    source = f"raise SystemExit('cause\\n' + ('x' * {width} + '\\n') * {count - 2} + 'legend')"
    output = stress(tmp_path, "ziftawi", source, "--runs", 1, seconds=0)[1]
    shown = re.search(r"status 1\.\n    (cause\n.*    legend)\n", output, re.DOTALL)[1]
    assert shown.count("\n") <= 16 and len(shown) < 4100 and ("...\n" in shown) == (count != 17)


LOGS_40_MB = "import sys; sys.stderr.write('first\\n' + ('x' * 399 + '\\n') * 100_000)\n"


def test_a_right_program_may_log_any_amount(tmp_path):
    status, output = stress(
        tmp_path, "ziftawi", LOGS_40_MB + naive_source("ziftawi"), "--runs", 2, "--max-size", 9
    )
    assert status == 0 and output.startswith("all 2 runs passed")


def test_a_crash_after_a_long_log_shows_both_its_ends(tmp_path):
    output = stress(tmp_path, "ziftawi", LOGS_40_MB + "sys.exit('last')", "--runs", 1, seconds=0)[1]
    assert re.search(r"status 1\.\n    first\n.*\n    last\n", output, re.DOTALL) and len(output) < 5000


def test_a_sanitizers_diagnosis_is_shown_although_a_log_comes_first(tmp_path):
    report = "\n==1==ERROR: AddressSanitizer: heap-buffer-overflow\n#0 in main a.c:3\n" + "legend\n" * 500
    source = LOGS_40_MB + f"sys.exit({report!r})"
    output = stress(tmp_path, "ziftawi", source, "--runs", 1, seconds=0)[1]
    assert "heap-buffer-overflow\n    #0 in main a.c:3\n" in output


@posix_only
def test_a_log_is_not_stored(tmp_path):
    (tmp_path / "program.py").write_text(LOGS_40_MB + naive_source("ziftawi"))
    call = "stress", "ziftawi", *ZIFTAWI_SAMPLE, "--time-limit", 120, "--", sys.executable, "program.py"
    assert run("herring", *call, cwd=tmp_path, before=limit("FSIZE", 1 << 20))[0] == 0


@not_under_qemu
@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits on memory")
def test_the_log_is_read_under_a_judges_limits(tmp_path):
    call = (
        f"ulimit -v 262144; ulimit -s 262144; exec {script('herring')} stress ziftawi --runs 2 --max-size 9"
    )
    command = ["sh", "-c", f"{call} --time-limit 120 -- {script('herring-ziftawi')}"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.startswith(b"all 2 runs passed")


def test_a_query_is_not_blamed_if_the_crash_can_come_without_it(tmp_path):
    (tmp_path / "asks.in").write_text("7 400" + " 3 1" * 400)
    source = COUNTS_ITS_RUNS + "sys.exit(lines == 401 or run % 5 == 0)"
    status, output = stress(tmp_path, "ziftawi", source, "--input", "asks.in", seconds=0)
    assert status == 1 and output.startswith("crash") and "query" not in output


def test_the_manuals_example(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "commands.md").read_text("utf-8")
    line, expected = re.search(r"\$ herring (stress .*?)\n(.*?)```", page, re.DOTALL).groups()
    line = line.replace(" -- ", " --time-limit 120 -- ")
    status, output, _ = run(*shrinking_for(600), *line.split(), cwd=tmp_path)
    got, expected = (text.partition("Slowest run: ")[0].splitlines() for text in (output, expected))
    assert (status, got) == (1, expected)


ZIFTAWI_SAMPLE = "--input", SAMPLES / "ziftawi-1.in"


def test_a_slow_program_passes_but_is_told_so(tmp_path):
    source = naive_source("ziftawi") + "import time; time.sleep(1.05)"
    status, output = stress(tmp_path, "ziftawi", source, "--shape", "path", "--runs", 1, "--max-size", 30)
    slowest = r"Slowest run: ([\d.]+) s, on the shape path at size 30 \(seed 1\)\. "
    assert status == 0 and float(re.search(slowest + "That is over .* limit of 1 s", output)[1]) > 1


@posix_only
def test_a_large_program_passes_but_is_told_so(tmp_path):
    source = naive_source("ziftawi") + "b'x' * (270 << 20 * (sys.stdin.tell() > 1000))"
    status, output = stress(tmp_path, "ziftawi", source, "--shape", "path", "--runs", 2, "--max-size", 300)
    peak = r"Peak memory: (\d+) MB, on the shape path at size 300 \(seed 2\)\. "
    assert status == 0 and 270 <= int(re.search(peak + "That is over .* of 256 MB.\n$", output)[1]) < 330


@posix_only
def test_the_peak_memory_is_not_that_of_stress_itself(tmp_path):
    large = "from herring.cli import main; ballast = b'x' * (150 << 20); raise SystemExit(main())"
    call = "stress", "ziftawi", *ZIFTAWI_SAMPLE, "--time-limit", 120, "--", "true"
    output = run("python", "-c", large, *call, cwd=tmp_path)[1]
    assert int(re.search(r"Peak memory: (?:under )?(\d+) MB", output)[1]) < 100


RECURSES = r"""
#include <stdio.h>
int walk(int depth) {
    volatile char frame[400];
    frame[0] = 0;
    return depth ? walk(depth - 1) + frame[0] : 0;
}
int main(void) {
    int x, q;
    if (scanf("%d %d", &x, &q) != 2 || walk(x == 7 ? q : -1)) return 1;
    while (q--) printf("%d\n", x);
    return 0;
}
"""


linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def room_for_a_stack():
    resource = pytest.importorskip("resource")
    if sys.platform != "linux" or 0 <= resource.getrlimit(resource.RLIMIT_STACK)[1] < 2**28:
        pytest.skip("needs Linux, and a hard limit on the stack of at least 256 MB")
    if any(
        resource.getrlimit(kind)[0] != resource.RLIM_INFINITY
        for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    ):
        pytest.skip("needs unlimited memory")


def recurse(folder, case, before):
    """The program recurses once for each query if the root's value is 7, and otherwise without end."""
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    subprocess.run(["cc", "-x", "c", "-o", folder / "deep", "-"], input=RECURSES.encode(), check=True)
    (folder / "deep.in").write_text(case)
    call = "stress", "ziftawi", "--input", "deep.in", "--time-limit", 120, "--", "./deep"
    return run(*shrinking_for(0), *call, cwd=folder, before=lambda: (limit("CORE", 0)(), before()))[:2]


DEEP = "7 100000" + " 3 1" * 100_000


@not_under_qemu
def test_a_deep_recursion_gets_a_judges_stack(room_for_a_stack, tmp_path):
    assert recurse(tmp_path, DEEP, limit("STACK", 2**22))[0] == 0


@linux_only
@not_under_qemu
def test_a_deep_recursion_in_a_small_stack_gets_a_hint(tmp_path):
    status, output = recurse(tmp_path, DEEP, limit("STACK", 2**22, 2**22))
    assert status == 1 and output.startswith("crash") and "without end" not in output
    assert "run out of stack: a judge may give it 256 MB, but ulimit -Hs allows less." in output


@not_under_qemu
def test_an_endless_recursion_gets_a_hint(room_for_a_stack, tmp_path):
    status, output = recurse(tmp_path, "1 1 3 1", limit("STACK", 2**22))
    assert status == 1 and "may recurse without end" in output


@pytest.mark.parametrize(("kind", "option"), [("AS", "-v"), ("DATA", "-d")])
@not_under_qemu
def test_threads_fit_under_a_limit_on_memory(kind, option, room_for_a_stack, tmp_path):
    def before():
        limit("STACK", 2**22)()
        limit(kind, 2**32)()

    threads = "import _thread, time\nfor _ in range(8): _thread.start_new_thread(time.sleep, (600,))"
    program = sys.executable, "-c", naive_source("osama") + threads
    call = "stress", "osama", "--runs", 1, "--time-limit", 120, "--", *program
    assert run("herring", *call, cwd=tmp_path, before=before)[0] == 0
    assert f"does not raise it under ulimit {option}." in recurse(tmp_path, DEEP, before)[1]


@not_under_qemu
def test_a_larger_stack_is_kept(room_for_a_stack, tmp_path):
    import resource

    hard = resource.getrlimit(resource.RLIMIT_STACK)[1]
    call = "stress", "ziftawi", "--runs", 1, "--time-limit", 120, "--", "sh", "-c", "ulimit -s > stack"
    run("herring", *call, cwd=tmp_path, before=limit("STACK", hard))
    assert (tmp_path / "stack").read_text().strip() == (
        "unlimited" if hard == resource.RLIM_INFINITY else str(hard >> 10)
    )


def test_a_command_in_quotes_gets_advice():
    status, _, errors = run("herring", "stress", "osama", "--", "herring solve osama")
    assert status == 2 and errors.endswith("; leave out the quotes around the command\n")


@posix_only
@pytest.mark.parametrize(
    ("name", "mode", "advice"),
    [
        ("o1", 0o755, "; try ./o1 fast\n"),
        ("o 1", 0o755, "; try './o 1' fast\n"),
        ("sol.py", 0o644, "; try python sol.py fast\n"),
        ("./sol.py", 0o644, "; try python ./sol.py fast\n"),
        ("sol.cpp", 0o644, "compile it or put its interpreter first\n"),
    ],
)
def test_a_file_in_this_folder_gets_advice(name, mode, advice, tmp_path):
    (tmp_path / name).touch(mode)
    status, output, errors = run("herring", "stress", "osama", "--", name, "fast", cwd=tmp_path)
    assert (status, output, errors.count("\n")) == (2, "", 1) and errors.endswith(advice)


@posix_only
@pytest.mark.parametrize("most", [0, 1000, 5000], ids=["nothing fits", "no input fits", "no output fits"])
def test_a_limit_on_file_sizes_is_not_the_programs_fault(most, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # or the limit could leave a cached module cut short
    (tmp_path / "asks.in").write_text("100000 1000" + " 3 1" * 1000)
    call = "stress", "ziftawi", "--input", "asks.in", "--time-limit", 120, "--", "herring-ziftawi"
    status, output, errors = run("herring", *call, cwd=tmp_path, before=limit("FSIZE", most))
    assert (status, output, errors.count("\n")) == (2, "", 1) and "temporary files" in errors


@posix_only
def test_a_closed_pipe_is_quiet_under_the_spawn_start_method(tmp_path):
    spawning = "import multiprocessing as m, herring.cli; m.set_start_method('spawn'); herring.cli.main()"
    call = "stress", "osama", "--runs", "1", "--time-limit", "120", "--", script("herring-osama")
    command = [sys.executable, "-c", spawning, *call]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=tmp_path) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == -signal.SIGPIPE


@posix_only
def test_a_pass_is_told_in_one_write(tmp_path):
    """Or a reader such as `grep -q` could close the pipe between two."""
    options = "--runs", "1", "--time-limit", "120"
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    with ours, theirs:
        command = [script("herring"), "stress", "osama", *options, "--", script("herring-osama")]
        subprocess.run(command, stdout=theirs, cwd=tmp_path, check=True)
        assert re.fullmatch(rb"the only run passed\nSlowest run: .*\nPeak memory: .*\n", ours.recv(1000))


@posix_only
def test_a_paused_non_blocking_terminal_does_not_stop_the_test(tmp_path, monkeypatch):
    import termios

    monkeypatch.setenv("PYTHONUNBUFFERED", "")
    ours, theirs = os.openpty()
    os.set_blocking(theirs, False)
    termios.tcsetwinsize(theirs, (24, 80))
    termios.tcflow(theirs, termios.TCOOFF)
    slow = "sh", "-c", "sleep 0.6; herring-ziftawi"  # long enough for a progress bar
    call = "stress", "ziftawi", *ZIFTAWI_SAMPLE, "--time-limit", 120, "--", *slow
    with open(ours), open(theirs):
        assert run("herring", *call, cwd=tmp_path, before=lambda: os.dup2(theirs, 2))[0] == 0


def test_a_program_that_hangs_times_out_and_the_command_given_makes_its_input(tmp_path):
    options = "--shape", "extremes", "--seed", 5, "--time-limit", 0.5
    status, output = stress(tmp_path, "ziftawi", "import time; time.sleep(600)", *options)
    assert status == 1 and output.startswith("time-out") and "still running after 0.5 s" in output
    arguments = re.search(r"herring (gen .*)", output)[1].split()
    assert run("herring", *arguments)[1] == (tmp_path / "ziftawi-failure.in").read_text()


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("raise KeyError('lost')", "exited with status 1.*KeyError: 'lost'"),
        ("while True: print('x' * 99999)", "printed more than 32 MB"),
        ("", "but the output ends"),
        (naive_source("ziftawi") + "print('done\\x1b')", r"the output goes on with done\\x1b"),
    ],
    ids=["crash", "flood", "silence", "extra output"],
)
def test_other_failures_are_named(source, message, tmp_path):
    status, output = stress(tmp_path, "ziftawi", source, "--runs", 5)
    assert status == 1 and re.search(message, output, re.DOTALL)


# The child lives as long as its connection to the test, and the other way round.
LEAVES_A_CHILD = """
import subprocess, sys
holds = "import socket; held = socket.create_connection({address}); print(flush=True); held.recv(1)"
child = subprocess.Popen([sys.executable, "-S", "-c", holds], stdout=subprocess.PIPE)
child.stdout.readline()
"""


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(120)
        yield server


def has_ended(child):
    child.settimeout(120)
    with child, suppress(ConnectionResetError):
        return child.recv(1) == b""
    return True


def test_children_that_are_left_behind_are_ended(server, tmp_path):
    source = LEAVES_A_CHILD.format(address=server.getsockname()) + naive_source("ziftawi")
    assert stress(tmp_path, "ziftawi", source, "--runs", 1)[0] == 0
    assert has_ended(server.accept()[0])


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGQUIT", "SIGUSR1", "SIGKILL"])
def test_ending_stress_ends_the_program(name, server, tmp_path):
    program = [sys.executable, "-c", LEAVES_A_CHILD.format(address=server.getsockname()) + "child.wait()"]
    command = [script("herring"), "stress", "osama", "--time-limit", "600", "--", *program]
    # A background job, as a test run may be, starts with SIGQUIT ignored.
    heed = partial(signal.signal, signal.SIGQUIT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, preexec_fn=heed) as process:
        child, _ = server.accept()
        process.send_signal(getattr(signal, name))
        assert process.stderr.read() == b""
    number = getattr(signal, name)
    assert process.returncode == (128 + number if name in ("SIGTERM", "SIGQUIT") else -number)
    assert has_ended(child)


@linux_only
@not_under_qemu
def test_a_suspended_stress_can_be_ended(server, tmp_path):
    program = sys.executable, "-c", LEAVES_A_CHILD.format(address=server.getsockname()) + "child.wait()"
    command = [script("herring"), "stress", "ziftawi", "--time-limit", "600", "--", *program]
    with subprocess.Popen(command, cwd=tmp_path) as process, server.accept()[0]:
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        threads = os.listdir(f"/proc/{process.pid}/task")
        process.terminate()
        process.send_signal(signal.SIGCONT)
        assert len(threads) == 1  # another thread takes the signal at times
        assert process.wait(120) == 128 + signal.SIGTERM


KILLS_AN_IDLE_LAUNCHER = """
from herring.cli import _launcher, main
run = _launcher.Launcher.run
def run_too_late(self, streams):
    self._process.kill()
    self._process.wait()
    return run(self, streams)
_launcher.Launcher.run = run_too_late
raise SystemExit(main())
"""


@posix_only
@pytest.mark.parametrize(
    ("command", "program"),
    [(["herring"], "kill -9 $PPID"), (["python", "-c", KILLS_AN_IDLE_LAUNCHER], "true")],
    ids=["during a run", "between runs"],
)
def test_a_launcher_that_is_killed_gets_one_line(command, program, tmp_path):
    call = "stress", "ziftawi", "--time-limit", 120, "--", "sh", "-c", program
    message = "herring stress: the process that launches the program has ended unexpectedly\n"
    assert run(*command, *call, cwd=tmp_path) == (2, "", message)
