"""The light copies of figures that the report shows."""

from dataclasses import dataclass
from io import BytesIO
from typing import Self

from PIL.Image import Image, Resampling

_CSS_PIXELS_PER_INCH = 125
_DPI = 200
_MOST_PIXELS = 2.5e6
_LONGEST_SIDE = 16_000  # WebP's limit


@dataclass(frozen=True)
class Preview:
    webp: bytes
    width: int
    """With `height`, the size on a page at which the figure's text reads like the page's."""
    height: int

    @classmethod
    def of(cls, image: Image, dpi: float) -> Self:
        width, height = (round(side * _CSS_PIXELS_PER_INCH / dpi) for side in image.size)
        shrink = min(_DPI / dpi, (_MOST_PIXELS / (image.width * image.height)) ** 0.5, _LONGEST_SIDE / max(image.size))
        if shrink < 1:
            image = image.resize((round(shrink * image.width), round(shrink * image.height)), Resampling.BOX)
        stream = BytesIO()
        image.save(stream, "webp", quality=72, method=0)
        return cls(stream.getvalue(), width, height)


@dataclass(frozen=True)
class Previews:
    """Those of one folder."""

    by_name: dict[str, Preview]
