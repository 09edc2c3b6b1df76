"""`python -m herring` is the `herring` command."""

import sys

from herring.cli import main

if __name__ == "__main__":
    sys.exit(main())
