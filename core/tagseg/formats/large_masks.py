"""A large picture's mask, written a band at a time. Each pixel's value is its class id."""

import struct
import zlib
from collections.abc import Sequence
from typing import BinaryIO

import numpy as np

from tagseg.classes import LabelClass
from tagseg.formats.png import narrowed
from tagseg.images import MASK_MARK, palette
from tagseg.tiles import TILE, TiledLabels

_BIG = 1 << 32  # pixels, past which even a deflated mask might outgrow a classic TIFF


def write_tiled_tiff(file: BinaryIO, labels: TiledLabels, classes: Sequence[LabelClass]) -> None:
    """In the classes' colours, or else 16-bit grey."""
    import tifffile

    (height, width), kind = labels.shape, narrowed(np.zeros(0, np.uint16), classes).dtype
    bands = (narrowed(band, classes) for band in labels.bands())
    tifffile.imwrite(
        file,
        (band[:, left : left + TILE] for band in bands for left in range(0, width, TILE)),
        shape=labels.shape,
        dtype=kind,
        tile=(TILE, TILE),
        compression="zlib",
        colormap=palette(classes)[:256].T * np.uint16(257) if kind == np.uint8 else None,
        bigtiff=height * width > _BIG,
        description=MASK_MARK,
        metadata=None,
        buffersize=1 << 24,
    )


def write_png_by_rows(file: BinaryIO, labels: TiledLabels, classes: Sequence[LabelClass]) -> None:
    """What `write_png` would write. Pillow needs the whole picture."""

    def chunk(name: bytes, content: bytes) -> None:
        file.write(
            struct.pack(">I", len(content)) + name + content + struct.pack(">I", zlib.crc32(name + content))
        )

    (height, width), kind = labels.shape, narrowed(np.zeros(0, np.uint16), classes).dtype
    is_indexed, packer = kind == np.uint8, zlib.compressobj(3)
    file.write(b"\x89PNG\r\n\x1a\n")
    chunk(b"IHDR", struct.pack(">II5B", width, height, 8 * kind.itemsize, 3 if is_indexed else 0, 0, 0, 0))
    chunk(b"tEXt", b"Software\0" + MASK_MARK.encode())
    if is_indexed:
        chunk(b"PLTE", palette(classes)[:256].tobytes())
    for band in labels.bands():
        rows = narrowed(band, classes).astype(kind.newbyteorder(">")).view(np.uint8)
        chunk(b"IDAT", packer.compress(np.pad(rows, ((0, 0), (1, 0))).tobytes()))  # 0: the row has no filter
    chunk(b"IDAT", packer.flush())
    chunk(b"IEND", b"")
