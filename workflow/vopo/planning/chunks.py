"""Numbered tasks, shared among jobs."""


def in_chunks(count: int, size: int) -> list[range]:
    return [range(start, min(start + size, count)) for start in range(0, count, size)]
