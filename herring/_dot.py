"""Text for Graphviz."""

from collections.abc import Sequence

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


def digraph(parents: Sequence[int], labels: Sequence[object] | None) -> str:
    """Nodes are places in `parents`. A root's parent is negative, or itself."""
    lines = [f"{node}" for node in range(len(parents))]
    if labels is not None:
        lines = [f"{node} [label={quoted(label)}]" for node, label in enumerate(labels)]
    lines += [f"{parent} -> {node}" for node, parent in enumerate(parents) if 0 <= parent != node]
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


def quoted(label: object) -> str:
    """A DOT string that shows `str(label)` as it is, except that very long lines are broken."""
    text = "\n".join(piece for line in str(label).split("\n") for piece in _pieces(line))
    return " + ".join(f'"{piece.translate(_ESCAPES)}"' for piece in _pieces(text))


def _pieces(text: str) -> list[str]:
    return [text[start : start + _LONGEST] for start in range(0, len(text) or 1, _LONGEST)]
