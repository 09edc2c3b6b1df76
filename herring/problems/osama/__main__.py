"""The `herring-osama` command."""

import sys

from herring.problems._entry import Solver, exit_at_once
from herring.problems.osama._loop import solve

_DESCRIPTION = """\
Solves Osama-utiful Components: the runs of consecutive values in a component, at a past time.

Input:
  n q
  a[1] ... a[n]   the vertices' values
and q queries, each one of
  1 u' v' x       add the edge between u = u' * k mod n + 1 and v = v' * k mod n + 1
  2 u' t' x       print the runs of u's component after the first t = t' * k mod i + 1 queries
where i is the query's number, 0 <= x < i, and k is the answer to query x, or 1 if it has none.
"""

_SOLVER = Solver("osama", _DESCRIPTION, solve, {})


def main() -> int:
    return _SOLVER.run(sys.argv[1:], "herring-osama")


def _script() -> None:
    exit_at_once(main())


if __name__ == "__main__":
    sys.exit(main())
