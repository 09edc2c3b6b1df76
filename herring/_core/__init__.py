"""The compiled structures. Private: import the classes from `herring`."""

try:
    import herring._core.base.arguments  # noqa: F401
except ModuleNotFoundError:
    raise ImportError(
        "herring's compiled modules are not built for this Python. "
        "In the checkout, run: python -m pip install -e .\n"
        "If you have installed a wheel, start Python outside the checkout."
    ) from None
