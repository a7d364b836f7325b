"""Which encoding a user's text was saved in."""

import chardet

# What spreadsheets and editors save. With every encoding allowed, a sheet's few accents often fit a wrong one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1251", "cp932", "gb18030", "big5", "cp949"),
)


def text_encoding(content: bytes) -> str | None:
    """The codec for these bytes, which may be just the start of a file; None if they are not text."""
    return chardet.detect(
        content,
        include_encodings=_ENCODINGS,
        max_bytes=len(content) + 1,
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
