name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    name: Lint, types, tests and sanitizers
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: |
            3.14t
            3.11
      - run: sudo apt-get update && sudo apt-get install --yes graphviz
      - run: .ci/run

  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.15", "3.14t"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: "python -m pip install --only-binary :all: pytest hypothesis numpy"
      - run: python -m pip install -e .
      - run: python -m pytest
