"""The sources of an analysis side by side, with a row per specimen."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from vopo.arrays import Mask, Matrix
from vopo.features.blocks import Block


def in_rows(block: Block, row_of: Mapping[str, str]) -> Block:
    """These samples alone, each under the name of its row."""
    return replace(block.rows(list(row_of)), samples=list(row_of.values()))


def join_sources(blocks: Mapping[str, Block], rows: Sequence[str]) -> Block:
    """Each block's columns get its label as their source. A row that a block lacks has gaps in all of them."""
    labelled = [replace(block, sources=np.full(len(block.names), label)) for label, block in blocks.items()]
    no_columns = Block.of(np.empty((len(rows), 0), np.float32), rows, [], source="")
    return Block.joined([no_columns, *labelled]).rows(rows)


def parts_in_rows(blocks: Sequence[Block], places: Mapping[str, Mapping[str, str]]) -> dict[str, Block]:
    """`places` has, for each block's label in turn, the row of each of its samples."""
    return {label: in_rows(block, row_of) for block, (label, row_of) in zip(blocks, places.items(), strict=True)}


def is_joined(variables: Block) -> bool:
    return bool((variables.sources != variables.sources[0]).any())


def split_sources(variables: Block) -> dict[str, Block]:
    labels = dict.fromkeys(variables.sources.tolist())
    return {label: variables.columns(variables.sources == label) for label in labels}


def is_present(values: Matrix) -> Mask:
    """From one source's columns: which rows have it."""
    return np.asarray(~np.isnan(values).all(axis=1))


def with_absences_of(variables: Block, filled: Block) -> Block:
    """A source that a row lacks is no gap to be filled, so it is taken out again."""
    if not is_joined(variables):
        return filled
    values = filled.values.copy()
    for label, block in split_sources(variables).items():
        values[np.ix_(~is_present(block.values), variables.sources == label)] = np.nan
    return replace(filled, values=values)
