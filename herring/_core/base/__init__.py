"""What every family uses: arguments, memory, times and keys."""
