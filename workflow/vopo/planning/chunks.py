"""Numbered tasks, shared among jobs."""

CENSUS_FILES = 32


def in_chunks(count: int, size: int) -> list[range]:
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
