"""The HEADER and TEXT of an FCS file, and where its DATA really is."""

from dataclasses import dataclass
from io import SEEK_END
from typing import BinaryIO

from vopo.cells.header import check_limit
from vopo.cells.keywords import parse_keywords, whole_number
from vopo.errors import InputError

MOST_TEXT_BYTES = 50_000_000
EXPORT_AGAIN = "Copy or export the file again."
_HEADER_BYTES = 58
_STRAY_BYTES_AS_LATIN_1 = {0xDC00 + byte: byte for byte in range(128, 256)}


@dataclass(frozen=True)
class DataSet:
    """One data set. Its offsets count from `origin`."""

    version: str
    origin: int
    length: int
    """The bytes from the origin to the end of the file."""
    text_end: int
    data_ranges: list[tuple[int, int]]
    """The first and last byte of DATA according to the HEADER, then according to TEXT."""
    keywords: dict[str, str]
    next_origin: int | None
    """Where in the file the next data set starts, if there is one."""

    def required(self, keyword: str) -> str:
        if keyword not in self.keywords:
            raise InputError(f"it lacks the keyword ${keyword.upper()}. {EXPORT_AGAIN}")
        return self.keywords[keyword]

    def count(self, keyword: str) -> int:
        text = self.required(keyword)
        count = whole_number(text)
        if count is None:
            raise InputError(f'its header is damaged: ${keyword.upper()} is "{text[:20]}", not a count. {EXPORT_AGAIN}')
        return count

    def locate_data(self, event_bytes: int) -> tuple[int, int]:
        """Where in the file the events start, and how many there are: by the first range that fits."""
        first, last = self.data_ranges[0]
        events = self.count("tot") if "tot" in self.keywords else (last - first + 1) // event_bytes
        if events == 0:
            return self.origin, 0
        size = events * event_bytes
        # Many writers put the end of a segment one byte out, and some put it at the start.
        fitting = [
            start
            for start, end in self.data_ranges
            if size > 0 and start >= self.text_end and (abs(start + size - 1 - end) <= 1 or end == start)
        ]
        for start in sorted(fitting, key=lambda start: start == self.text_end):
            if start + size <= self.length:
                return self.origin + start, events
        if fitting or self.text_end + size > self.length:
            raise InputError(f"it is truncated: it ends before the last of the events that it claims. {EXPORT_AGAIN}")
        raise InputError(f"the offsets of its DATA do not fit its number of events ($TOT). {EXPORT_AGAIN}")


def read_data_set(stream: BinaryIO, number: int) -> DataSet:
    data_set = _data_set_at(stream, 0)
    for count in range(1, number + 1):
        if data_set.next_origin is None:
            raise InputError(f"it has no data set {number}. They are numbered from 0 to {count - 1}.")
        data_set = _data_set_at(stream, data_set.next_origin)
    return data_set


def _data_set_at(stream: BinaryIO, origin: int) -> DataSet:
    length = stream.seek(0, SEEK_END) - origin
    header = _read(stream, origin, _HEADER_BYTES)
    if not header.startswith(b"FCS"):
        raise InputError(f"it is {'not an FCS file' if header else 'empty'}. {EXPORT_AGAIN}")
    text_start, text_end, data_start, data_end = (_offset(header[at : at + 8]) for at in (10, 18, 26, 34))
    if len(header) < _HEADER_BYTES or text_end > length:
        raise InputError(f"it is truncated: it ends within its keywords. {EXPORT_AGAIN}")
    if not 0 < text_start < text_end:
        raise InputError(f"its HEADER does not say where its keywords are. {EXPORT_AGAIN}")
    check_limit(text_end - text_start, MOST_TEXT_BYTES, "bytes of keywords")
    text = _read(stream, origin + text_start, text_end - text_start + (text_end != data_start))
    keywords = _keywords(text)

    start, end = _text_range(keywords, "stext")
    if start != text_start and 0 < start < end < min(length, start + MOST_TEXT_BYTES):
        supplement = _read(stream, origin + start, end - start + 1)
        if supplement[:1] == text[:1]:  # some vendors keep an archive there
            keywords = _keywords(supplement) | keywords

    step = whole_number(keywords.get("nextdata", "")) or 0
    # Software that saves one data set of several may leave $NEXTDATA as it was.
    has_next = 0 < step < length and _read(stream, origin + step, 3) == b"FCS"
    return DataSet(
        version=header[3:6].decode("latin-1"),
        origin=origin,
        length=length,
        text_end=text_end,
        data_ranges=[(data_start, data_end), _text_range(keywords, "data")],
        keywords=keywords,
        next_origin=origin + step if has_next else None,
    )


def _keywords(segment: bytes) -> dict[str, str]:
    """FCS 3.1 prescribes UTF-8. Nothing is guessed for older files, since a wrong guess could swallow delimiters."""
    return parse_keywords(segment.decode(errors="surrogateescape").translate(_STRAY_BYTES_AS_LATIN_1))


def _offset(field: bytes) -> int:
    return whole_number(field.decode("latin-1")) or 0


def _text_range(keywords: dict[str, str], segment: str) -> tuple[int, int]:
    start = whole_number(keywords.get(f"begin{segment}", ""))
    end = whole_number(keywords.get(f"end{segment}", ""))
    return (0, 0) if start is None or end is None else (start, end)


def _read(stream: BinaryIO, start: int, size: int) -> bytes:
    stream.seek(start)
    return stream.read(size)
