"""Users' names, cut to fit a figure."""


def shorten(text: str, most: int = 32) -> str:
    """A label that fits. Its middle goes, because names tend to differ at their ends."""
    line = " ".join(text.split())
    if len(line) <= most:
        return line
    return f"{line[: most // 2]}…{line[-((most - 1) // 2) :]}"
