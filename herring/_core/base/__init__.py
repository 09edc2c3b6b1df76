"""What every family uses: arguments, arrays, memory, the lock, and the GIL."""


def run_bytecode() -> None:
    """For compiled loops. The interpreter hands the GIL over here, if another thread has asked for it."""
