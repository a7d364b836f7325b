"""The inner loops of k-means. Points and centers are C-ordered float32, and labels are int32.

Distances are sums of squared differences and not matrix products, so they hold at any offset, are exactly 0 between
duplicates, and owe nothing to BLAS or its threads. Arrays are made outside the kernels, where they cost no time to
compile.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from vopo.arrays import Indices, Mask, Matrix, Vector
from vopo.compiled import has_avx512, intrinsic, kernel, subroutine

LANES = 64  # centers in a tile, all compared with a point at once
_CACHE_LINE = 64  # bytes
_FLOAT = ir.FloatType()
_INT32 = ir.IntType(32)


def nearest_allowed(points: Matrix, centers: Matrix, groups: Indices, allowed: Mask) -> tuple[Indices, Vector]:
    """Each point's nearest among the centers that `allowed[its group]` marks, and its squared distance."""
    rows = np.empty(len(points), np.uint32)
    starts = np.zeros(len(allowed) + 2, np.int64)
    _group_rows(groups, rows, starts)
    return _search(points, centers, rows, starts, allowed)


def nearest(points: Matrix, centers: Matrix) -> tuple[Indices, Vector]:
    """Each point's nearest center, or the first of several as near, and its squared distance."""
    rows = np.arange(len(points), dtype=np.uint32)
    return _search(points, centers, rows, np.array([0, len(points)]), np.ones((1, len(centers)), bool))


def sum_by_label(points: Matrix, labels: Indices, groups: int) -> tuple[Matrix, Vector]:
    """Each group's sum of points, and its count."""
    sums = np.zeros((groups, points.shape[1]))
    counts = np.zeros(groups, np.int64)
    _add_by_label(_read_only(points), labels, sums, counts)
    return sums, counts


def squared_distances(points: Matrix, columns: Matrix) -> Matrix:
    """From each row of `points` to each column of `columns`."""
    distances = np.zeros((len(points), columns.shape[1]), np.float32)
    _add_squared_gaps(_read_only(points), columns, distances)
    return distances


def _search(points: Matrix, centers: Matrix, rows: Indices, starts: Indices, allowed: Mask) -> tuple[Indices, Vector]:
    labels = np.zeros(len(points), np.int32)
    distances = np.full(len(points), np.inf, np.float32)
    tile = _empty_tile(points.shape[1])
    choices = np.empty(len(centers), np.uint32)
    _search_groups(_read_only(points), _read_only(centers), rows, starts, allowed, tile, choices, labels, distances)
    return labels, distances


def _read_only(array: Matrix) -> Matrix:
    """Users' arrays may be so, and Numba would compile a kernel once for each kind."""
    view = array.view()
    view.flags.writeable = False
    return view


def _empty_tile(markers: int) -> Matrix:
    """Aligned to a cache line, since a vector that straddles two takes twice as long to load."""
    room = np.empty((markers + 1) * LANES, np.float32)
    skip = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[skip : skip + markers * LANES].reshape(markers, LANES)


@kernel
def _group_rows(labels: Indices, rows: Indices, starts: Indices) -> None:
    """A counting sort, after which the rows labelled g are `rows[starts[g] : starts[g + 1]]`."""
    for row in range(len(labels)):
        starts[labels[row] + 2] += 1
    for group in range(2, len(starts)):
        starts[group] += starts[group - 1]
    for row in range(len(labels)):
        rows[starts[labels[row] + 1]] = row
        starts[labels[row] + 1] += 1


@kernel
def _add_by_label(points: Matrix, labels: Indices, sums: Matrix, counts: Vector) -> None:
    for row in range(len(labels)):
        label = labels[row]
        counts[label] += 1
        for marker in range(points.shape[1]):
            sums[label, marker] += points[row, marker]


@kernel
def _add_squared_gaps(points: Matrix, columns: Matrix, distances: Matrix) -> None:
    """Four markers at a time, which loads and stores each sum a quarter as often."""
    in_fours = len(columns) // 4 * 4
    for row in range(len(points)):
        for marker in range(0, in_fours, 4):
            values = (points[row, marker], points[row, marker + 1], points[row, marker + 2], points[row, marker + 3])
            for column in range(columns.shape[1]):
                total = distances[row, column]
                for step in range(4):
                    gap = columns[marker + step, column] - values[step]
                    total += gap * gap
                distances[row, column] = total
        for marker in range(in_fours, len(columns)):
            value = points[row, marker]
            for column in range(columns.shape[1]):
                gap = columns[marker, column] - value
                distances[row, column] += gap * gap


@kernel
def _search_groups(
    points: Matrix,
    centers: Matrix,
    rows: Indices,
    starts: Indices,
    allowed: Mask,
    tile: Matrix,
    choices: Indices,
    labels: Indices,
    distances: Vector,
) -> None:
    for group in range(len(allowed)):
        count = 0
        for center in range(len(centers)):
            choices[count] = center
            count += allowed[group, center]
        for first in range(0, count, LANES):
            for lane in range(LANES):
                chosen = choices[min(first + lane, count - 1)]  # spare lanes repeat the last center, and lose the tie
                for marker in range(len(tile)):
                    tile[marker, lane] = centers[chosen, marker]
            _search_tile(points, rows[starts[group] : starts[group + 1]], tile, choices[first:], labels, distances)


@subroutine
def _search_tile(
    points: Matrix, rows: Indices, tile: Matrix, names: Indices, labels: Indices, distances: Vector
) -> None:
    """Give each of the rows the name of the tile's nearest center, if that beats its distance so far."""
    origin = np.int64(points.ctypes.data)
    row_bytes = len(tile) * points.itemsize
    last = len(rows) - 1
    for at in range(0, len(rows), 4):
        for ahead in range(at + 8, min(at + 12, len(rows))):
            for offset in range(0, row_bytes + _CACHE_LINE - 1, _CACHE_LINE):
                _prefetch(origin + rows[ahead] * row_bytes + min(offset, row_bytes - 1))
        batch = (rows[at], rows[min(at + 1, last)], rows[min(at + 2, last)], rows[min(at + 3, last)])
        addresses = (
            origin + batch[0] * row_bytes,
            origin + batch[1] * row_bytes,
            origin + batch[2] * row_bytes,
            origin + batch[3] * row_bytes,
        )
        found = _nearest_lanes(tile.ctypes.data, len(tile), addresses)
        for position in range(4):
            row = batch[position]
            lane, distance = found[position]
            if distance < distances[row]:
                labels[row] = names[lane]
                distances[row] = distance


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    """Ask for what is at this address to be brought from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.inttoptr(arguments[0], _FLOAT.as_pointer())
        options = [_INT32(option) for option in (0, 3, 1)]  # to read, soon, as data
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, _INT32, _INT32, _INT32])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch.p0", fnty=kind), [pointer, *options])

    return types.void(address), generate


@intrinsic
def _nearest_lanes(_: Any, tile: Any, markers: Any, points: Any) -> Any:
    """The argmin and min of `((tile.T - point) ** 2).sum(axis=1)` for each of a tuple of points, all by address.

    Written as LLVM vectors, which suit any processor, because Numba's own loops keep the sums in memory rather than
    in registers. Several points at once keep the processor from waiting on each sum.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        tile_address, marker_count, point_addresses = arguments
        addresses = [builder.extract_value(point_addresses, index) for index in range(len(points))]
        width = LANES if has_avx512(context) else LANES // 4  # as many as leave all the sums in registers
        parts = [
            _sum_squared_gaps(builder, tile_address, range(first, first + width), marker_count, addresses)
            for first in range(0, LANES, width)
        ]
        found = [_argmin_and_min(builder, _concatenate(builder, sums)) for sums in zip(*parts, strict=True)]
        return context.make_tuple(builder, signature.return_type, [context.make_tuple(builder, pair, f) for f in found])

    pair = types.Tuple([types.int64, types.float32])
    return types.UniTuple(pair, len(points))(tile, markers, points), generate


def _sum_squared_gaps(builder: Any, tile_address: Any, lanes: range, markers: Any, addresses: list[Any]) -> list[Any]:
    """Write a loop over the markers, and give each point's vector of squared distances from these lanes."""
    floats = ir.VectorType(_FLOAT, len(lanes))
    index = markers.type
    tile = builder.inttoptr(tile_address, _FLOAT.as_pointer())
    points = [builder.inttoptr(address, _FLOAT.as_pointer()) for address in addresses]
    before = builder.block
    loop = builder.append_basic_block("loop")
    after = builder.append_basic_block("after")

    builder.branch(loop)
    builder.position_at_end(loop)
    marker = builder.phi(index)
    sums = [builder.phi(floats) for _ in points]
    offset = builder.add(builder.mul(marker, index(LANES)), index(lanes.start))
    centers = builder.load(builder.bitcast(builder.gep(tile, [offset]), floats.as_pointer()), align=4)
    new_sums = []
    for point, total in zip(points, sums, strict=True):
        gaps = builder.fsub(centers, _in_every_lane(builder, builder.load(builder.gep(point, [marker])), floats))
        new_sums.append(builder.fadd(total, builder.fmul(gaps, gaps, flags=["contract"]), flags=["contract"]))
        total.add_incoming(floats(None), before)
        total.add_incoming(new_sums[-1], loop)
    next_marker = builder.add(marker, index(1))
    marker.add_incoming(index(0), before)
    marker.add_incoming(next_marker, loop)
    builder.cbranch(builder.icmp_signed("<", next_marker, markers), loop, after)
    builder.position_at_end(after)
    return new_sums


def _in_every_lane(builder: Any, value: Any, floats: Any) -> Any:
    vector = builder.insert_element(floats(None), value, _INT32(0))
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, floats.count)(None))


def _concatenate(builder: Any, vectors: Any) -> Any:
    if len(vectors) == 1:
        return vectors[0]
    half = len(vectors) // 2
    first = _concatenate(builder, vectors[:half])
    second = _concatenate(builder, vectors[half:])
    lanes = 2 * first.type.count
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, lanes)(list(range(lanes))))


def _argmin_and_min(builder: Any, vector: Any) -> list[Any]:
    kind = ir.FunctionType(_FLOAT, [vector.type])
    minimum = builder.module.declare_intrinsic(f"llvm.vector.reduce.fmin.v{LANES}f32", fnty=kind)
    least = builder.call(minimum, [vector], fastmath=["nnan"])
    winners = builder.fcmp_ordered("==", vector, _in_every_lane(builder, least, vector.type))
    return [builder.cttz(builder.bitcast(winners, ir.IntType(LANES)), ir.IntType(1)(False)), least]
