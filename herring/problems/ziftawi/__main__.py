"""The `herring-ziftawi` command."""

import sys

from herring.problems._entry import Solver, exit_at_once
from herring.problems.ziftawi._loop import solve

_DESCRIPTION = """\
Solves Ziftawi's Tree: a growing tree whose values are reversed along its depth-first preorder.

Input:
  x q             the value of node 1, which starts alone, and the number of queries
and q queries, each one of
  1 u y           add a node with the next number and the value y as the last child of u
  2 l r           reverse the values at positions l..r of the preorder
  3 u             print the value of node u
"""

_SOLVER = Solver("ziftawi", _DESCRIPTION, solve, {})


def main() -> int:
    return _SOLVER.run(sys.argv[1:], "herring-ziftawi")


def _script() -> None:
    exit_at_once(main())


if __name__ == "__main__":
    sys.exit(main())
