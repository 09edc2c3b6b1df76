"""The commands on streams that are endless, slow, full or closed."""

import os
import select
import subprocess
import sys
import time
from contextlib import suppress

import pytest
from commands import PROBLEMS, SAMPLES, limit, needs_dev_full, posix_only, run, sample, script

PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)


def start(line, **options):
    name, *arguments = line.split()
    return subprocess.Popen([script(name), *arguments], bufsize=0, **{**PIPES, **options})


@pytest.mark.parametrize(
    ("line", "repeated", "status", "message"),
    [
        ("herring-fallacy", b"1\n", 2, "<stdin>:4: a[1] is 1, but must be -1"),
        ("herring-osama", b"1\n", 2, "<stdin>:7: query 1: x is 1, but must be 0"),
        ("herring-ziftawi", b"1\n", 2, "<stdin>:6: input is left over"),
        ("herring-osama", b"0", 2, "which is longer than 1000 characters"),
        ("herring-osama", b"1", 2, "which is too long for 64 bits"),
        ("herring-fallacy", "\xe9".encode(), 2, "but must be an integer"),
        ("herring solve osama", b"\xff", 2, "not UTF-8 text (byte 0xff)"),
        ("herring show osama", b"1\n", 2, "<stdin>:7: query 1: x is 1, but must be 0"),
        ("herring show osama", b"99999999\n", 2, "the limit is 5000 integers"),
        ("herring check osama", b"1\n", 1, "<stdin>:7: query 1: x is 1, but must be 0"),
        ("herring check osama", b"\0", 1, "not UTF-8 text (byte 0x00)"),
        ("herring stress osama --input - -- x", b"1\n", 2, "<stdin>:7: query 1: x is 1, but must be 0"),
    ],
)
def test_an_endless_input_is_refused_at_its_first_fault(line, repeated, status, message):
    with start(line) as process:
        with pytest.raises(OSError):  # the pipe closes within its first few megabytes
            for _ in range(100):
                process.stdin.write(repeated * (2**16 // len(repeated)))
        output, errors = process.stdout.read(), process.stderr.read().decode()
    assert (process.returncode, output, errors.count("\n")) == (status, b"", 1) and message in errors


# From a small process, since a child's peak starts at its parent's.
PRINTS_THE_PEAK = """
import os, sys
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss >> 10)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on memory")
def test_an_endless_file_is_refused_in_little_memory():
    call = PRINTS_THE_PEAK, script("herring"), "check", "osama"
    usual = int(run("python", "-c", *call, os.devnull)[1])
    status, megabytes, errors = run(
        "python", "-c", *call, "/dev/zero", before=lambda: (limit("CPU", 120)(), limit("AS", 2**30)())
    )
    assert errors == "herring check: /dev/zero:1: the input is not UTF-8 text (byte 0x00); save it as UTF-8\n"
    assert status == 1 and int(megabytes) < usual + 50


def test_a_wrong_token_is_refused_without_waiting_for_more():
    with start("herring-osama") as process:
        process.stdin.write(b"100000 1\n5 x\n")
        assert process.wait(120) == 2 and b"a[2] is 'x'" in process.stderr.read()


@pytest.mark.parametrize("problem", PROBLEMS)
def test_show_takes_a_small_input_however_it_is_spread_out(problem):
    data = sample(problem)[0]
    spread = b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n" * 20_000).replace(b" ", b"\xc2\xa0")
    assert run("herring", "show", problem, data=spread) == run("herring", "show", problem, data=data)


@posix_only
@pytest.mark.parametrize("line", ["herring-ziftawi", "herring show ziftawi", "herring check ziftawi"])
def test_a_non_blocking_input_is_waited_for(line):
    data = sample("ziftawi")[0]
    theirs, ours = os.pipe()
    os.set_blocking(theirs, False)
    with start(line, stdin=theirs) as process:
        for part in data[:5], data[5:]:
            os.write(ours, part)
            while select.select([theirs], [], [], 0)[0] and process.poll() is None:
                time.sleep(0.01)
            time.sleep(0.05)  # it finds the pipe empty
        os.close(ours)
        output, errors = process.communicate()
    assert not os.get_blocking(theirs)
    os.close(theirs)
    assert (process.returncode, output.decode(), errors) == (0, run(*line.split(), data=data)[1], b"")


@posix_only
@pytest.mark.parametrize("line", ["herring-ziftawi asks.in", "herring gen osama --size 5000"])
def test_a_non_blocking_output_is_written_whole(line, tmp_path):
    (tmp_path / "asks.in").write_text("100000 30000" + " 3 1" * 30_000)
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    with start(line, stdout=theirs, cwd=tmp_path) as process, open(ours, "rb") as pipe:
        while select.select([], [theirs], [], 0)[1] and process.poll() is None:
            time.sleep(0.01)
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)  # it finds the pipe full
        os.close(theirs)
        output = pipe.read().decode()
    assert (process.returncode, output) == run(*line.split(), cwd=tmp_path)[:2] and len(output) > 2**17


@needs_dev_full
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "line", ["herring-osama missing.in", "herring gen", "herring stress osama -- ./none"]
)
def test_a_refusal_that_cannot_be_written_keeps_its_status(line, unbuffered, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    with open("/dev/full", "wb") as full, start(line, stderr=full) as process:
        assert process.wait() == 2


WRITERS = [
    "herring-ziftawi ziftawi-1.in",
    "herring gen --help",
    "herring check ziftawi ziftawi-1.in",
    f"herring stress ziftawi --runs 1 --save {os.devnull} -- herring-ziftawi",
]


@needs_dev_full
@pytest.mark.parametrize("line", WRITERS)
@pytest.mark.parametrize(
    "spoil",
    [lambda: os.dup2(os.open("/dev/full", os.O_WRONLY), 1), lambda: os.close(1)],
    ids=["full", "closed"],
)
def test_an_output_that_cannot_be_written_gets_one_line(line, spoil):
    status, _, errors = run(*line.split(), cwd=SAMPLES, before=spoil)
    assert (status, errors.count("\n")) == (2, 1) and "cannot write the output" in errors


@posix_only
def test_stress_needs_neither_standard_input_nor_standard_error(tmp_path):
    call = "stress", "osama", "--runs", 1, "--time-limit", 120, "--", "herring-osama"
    status, output, _ = run("herring", *call, cwd=tmp_path, before=lambda: (os.close(0), os.close(2)))
    assert status == 0 and output.startswith("the only run passed")
