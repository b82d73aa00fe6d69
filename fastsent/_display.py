"""Users' text on a terminal."""


def printable(text: str, keep: str = "") -> str:
    """With control characters, other than those to `keep`, as escapes that a terminal will not obey."""
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)
