"""Text for Graphviz."""

_ESCAPES = {
    **{code: f"\\\\x{code:02x}" for code in (*range(32), 127)},
    **{code: f"\\\\u{code:04x}" for code in range(0xD800, 0xE000)},
    ord("\\"): "\\\\",
    ord('"'): '\\"',
    ord("\n"): "\\n",
    ord("&"): "&amp;",  # Graphviz reads entities in plain labels too
}
# Graphviz refuses a string of over 16,384 bytes, and cannot lay out nodes thousands of letters wide.
_LONGEST = 1000


def quoted(label: object) -> str:
    """A DOT string that shows `str(label)` as it is, except that very long lines are broken."""
    text = "\n".join(piece for line in str(label).split("\n") for piece in _pieces(line))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in _pieces(text))


def _pieces(text: str) -> list[str]:
    return [text[start : start + _LONGEST] for start in range(0, len(text) or 1, _LONGEST)]
