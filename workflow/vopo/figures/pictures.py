"""A figure's PNG, and the light copy that the report shows.

Both are rendered from its PDF, which is several times as quick as having Matplotlib draw it again.
"""

import struct
import zlib
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Self

import numpy as np
from PIL.PngImagePlugin import putchunk
from pypdfium2 import PdfPage

_POINTS_PER_INCH = 72
_INCHES_PER_METRE = 1 / 0.0254
_CSS_PIXELS_PER_INCH = 125
_PREVIEW_DPI = 200
_MOST_PIXELS = 2.5e6
_LONGEST_SIDE = 16_000  # WebP's limit


@dataclass(frozen=True)
class Preview:
    webp: bytes
    width: int
    """With `height`, the size on a page at which the figure's text reads like the page's."""
    height: int

    @classmethod
    def of(cls, page: PdfPage) -> Self:
        inches = np.divide(page.get_size(), _POINTS_PER_INCH)
        dpi = min(_PREVIEW_DPI, (_MOST_PIXELS / inches.prod()) ** 0.5, _LONGEST_SIDE / inches.max())
        bitmap = page.render(scale=dpi / _POINTS_PER_INCH, rev_byteorder=True, prefer_bgrx=True)
        stream = BytesIO()
        bitmap.to_pil().save(stream, "webp", quality=72, method=0)
        return cls(stream.getvalue(), *(round(side * _CSS_PIXELS_PER_INCH) for side in inches))


@dataclass(frozen=True)
class Previews:
    """Those of one folder."""

    by_name: dict[str, Preview]


def write_png(path: Path, page: PdfPage, dpi: float) -> None:
    """Pillow's own writer tries four filters on every row, and takes three times as long."""
    scale = dpi / _POINTS_PER_INCH - 1e-6  # sizes are rounded up, and a rounding error must not add a pixel
    bitmap = page.render(scale=scale, rev_byteorder=True, no_smoothimage=True)
    # the 0 before each row says that it is not filtered
    rows = np.pad(bitmap.to_numpy().reshape(bitmap.height, -1), [(0, 0), (1, 0)])
    per_metre = round(dpi * _INCHES_PER_METRE)
    with path.open("wb") as stream:
        stream.write(b"\x89PNG\r\n\x1a\n")
        putchunk(stream, b"IHDR", struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2, 0, 0, 0))  # 8-bit RGB
        putchunk(stream, b"pHYs", struct.pack(">IIB", per_metre, per_metre, 1))
        putchunk(stream, b"IDAT", zlib.compress(rows.data, level=1))
        putchunk(stream, b"IEND")
