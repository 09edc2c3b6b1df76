"""Runs the installed commands."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

SAMPLES = Path(__file__).with_name("samples")
PROBLEMS = ["fallacy", "osama", "ziftawi"]
SEARCH_PATH = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")


def script(name):
    return Path(sysconfig.get_path("scripts"), name + (".exe" if sys.platform == "win32" else ""))


def run(name, *arguments, data=b"", cwd=None):
    """The status, the output and the errors."""
    program = sys.executable if name == "python" else script(name)
    command, environment = [program, *map(str, arguments)], {**os.environ, "PATH": SEARCH_PATH}
    done = subprocess.run(command, input=data, capture_output=True, cwd=cwd, env=environment, timeout=600)
    return done.returncode, done.stdout.decode(), done.stderr.decode().replace("\r\n", "\n")


def sample(problem):
    return (SAMPLES / f"{problem}-1.in").read_bytes(), (SAMPLES / f"{problem}-1.out").read_text()
