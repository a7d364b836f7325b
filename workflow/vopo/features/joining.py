"""The sources of an analysis side by side, with a row per specimen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vopo.features.blocks import Block


def in_rows(block: Block, row_of: Mapping[str, str]) -> Block:
    """These samples alone, each under the name of its row."""
    return replace(block.rows(list(row_of)), samples=list(row_of.values()))


def join_sources(blocks: Mapping[str, Block], rows: Sequence[str]) -> Block:
    """Each block's columns get its label as their source. A row that a block lacks has gaps in all of them."""
    labelled = [replace(block, sources=np.full(len(block.names), label)) for label, block in blocks.items()]
    no_columns = Block.of(np.empty((len(rows), 0), np.float32), rows, [], source="")
    return Block.joined([no_columns, *labelled]).rows(rows)


def join_parts(blocks: Sequence[Block], places: Mapping[str, Mapping[str, str]], rows: Sequence[str]) -> Block:
    """`places` has, for each block's label in turn, the row of each of its samples."""
    placed = {label: in_rows(block, row_of) for block, (label, row_of) in zip(blocks, places.items(), strict=True)}
    return join_sources(placed, rows)
