"""The words in a header or a label, by which vopo judges what a column holds."""

import re


def words_of(text: str) -> list[str]:
    """In lower case and without digits: `daysToRelapse_2` gives days, to, relapse."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return re.findall(r"[^\W\d_]+", spaced.casefold())


def phrase_of(text: str) -> str:
    """Those words with spaces between, for patterns to search."""
    return " ".join(words_of(text))
