"""The `herring-fallacy` command."""

import sys

from herring.problems._entry import Solver, exit_at_once
from herring.problems.fallacy._loop import solve

_DESCRIPTION = """\
Solves The Red Herring Fallacy: edits to ranges of a tree's parents, and lowest common ancestors.

Input: the number of cases; then for each case
  n q
  a[1] ... a[n]   the parents: a[1] = -1, and 1 <= a[i] < i otherwise
and q queries, each one of
  1 l r           hoist: a[i] = max(1, a[a[i]]) for i = l..r, ascending and in place
  2 l r x         shift: a[i] = max(1, a[i] - x) for i = l..r
  3 u v           print the lowest common ancestor of u and v
with 2 <= l <= r <= n.
"""
_FLAGS = {"simultaneous": "in a hoist, every node takes its old grandparent"}
_SOLVER = Solver("fallacy", _DESCRIPTION, solve, _FLAGS)


def main() -> int:
    return _SOLVER.run(sys.argv[1:], "herring-fallacy")


def _script() -> None:
    exit_at_once(main())


if __name__ == "__main__":
    sys.exit(main())
