name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { pass: readme, python: "3.11" }
          - { pass: sanitized, python: "3.11" }
          - { pass: oldest, python: "3.11" }
          - { pass: "3.15", python: "3.15" }
          - { pass: "3.14t", python: "3.14t" }
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: sudo apt-get update && sudo apt-get install --yes graphviz
      - run: .ci/run ${{ matrix.pass }}

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.15", "3.14t"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python .ci/requirements.py dependencies test-requires > requirements.txt
      - run: "python -m pip install --only-binary :all: --requirement requirements.txt"
      - run: python -m pip install -e .
      - run: python -m pytest
