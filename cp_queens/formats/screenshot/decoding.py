"""Turns the bytes of a PNG, JPEG or WebP file into the picture that a viewer would show."""

import io
import struct
import warnings
from contextlib import suppress

import numpy as np
from PIL import Image, ImageFilter, ImageOps

from cp_queens.errors import InputError

MAX_PIXELS = 40_000_000  # an 8K screen has 33 million

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COMPRESSED_METADATA = (b"iCCP", b"zTXt", b"iTXt")  # a colour profile, and two kinds of text


def decode(content: bytes) -> Image.Image:
    """Return the picture upright, in RGB, and on white where it is transparent."""
    with warnings.catch_warnings(action="ignore"):  # Pillow warns of a large size and of bad EXIF
        image = _open(_without_metadata(content))
        with suppress(Exception):  # viewers pass over EXIF that they cannot parse
            ImageOps.exif_transpose(image, in_place=True)
    if image.mode == "I;16":  # grey from a scanner, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    is_dithered = _is_dithered(image)
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    image = image.convert("RGB")
    if is_dithered:
        return image.filter(ImageFilter.GaussianBlur(0.9))
    return image


def _without_metadata(content: bytes) -> bytes:
    """Drop a PNG's colour profile and text, as Pillow refuses a file in which they are large."""
    if not content.startswith(_PNG_SIGNATURE):
        return content
    kept = bytearray(_PNG_SIGNATURE)
    start = len(_PNG_SIGNATURE)
    while start + 8 <= len(content):
        length, kind = struct.unpack_from(">I4s", content, start)
        end = start + 8 + length + 4  # the length and kind, the data, and a checksum
        if kind not in _COMPRESSED_METADATA:
            kept += content[start:end]
        start = end
    return bytes(kept)


def _open(content: bytes) -> Image.Image:
    """Decode the pixels, unless the header says that there are too many."""
    try:
        image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        image.load()
    except Image.DecompressionBombError:
        raise InputError(
            f"the picture has more than {MAX_PIXELS:,} pixels; crop it to the board"
        ) from None
    except Exception as error:  # Pillow's decoders raise many kinds
        raise InputError("the picture is damaged or incomplete") from error
    return image


def _is_dithered(image: Image.Image) -> bool:
    """Tell whether a picture mixes its colours from specks of those in a palette.

    A speck is a pixel that differs from its four neighbours, which are all alike.
    """
    if image.mode != "P":
        return False
    pixels = np.asarray(image)
    above = pixels[:-2, 1:-1]
    is_speck = pixels[1:-1, 1:-1] != above
    for neighbour in (pixels[2:, 1:-1], pixels[1:-1, :-2], pixels[1:-1, 2:]):
        is_speck &= neighbour == above
    return bool(is_speck.sum() > 0.002 * pixels.size)
