def test_the_code_that_mypy_checks_also_runs():
    import typical_use

    assert (typical_use.line, typical_use.payroll, typical_use.name) == (3, 12, "a")
