"""Shrink the photographs that are pasted into a notebook, so that its pages stay small."""

import base64
import io
from typing import Any

from PIL import Image, ImageOps

from lsq_grader.settings import MEGABYTE

LONGEST_SIDE = 2000  # pixels, at which a page of handwriting is still easy to read
MOST_PIXELS = 80_000_000


def shrunk(attachment: Any) -> Any:
    """One that is small, or is no picture that can be read, stays as it is."""
    try:
        (encoded,) = ("".join(data) for data in attachment.values())
        if len(encoded) < MEGABYTE:
            return attachment
        original = io.BytesIO(base64.b64decode(encoded))
        with Image.open(original, formats=["JPEG", "PNG", "WEBP"]) as image:
            if image.width * image.height > MOST_PIXELS:
                return attachment
            image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = (ImageOps.exif_transpose(image) or image).convert("RGBA")
    except Exception:  # Pillow has an error of its own for each kind of damage
        return attachment
    on_paper = Image.new("RGB", upright.size, "white")
    on_paper.paste(upright, mask=upright)
    smaller = io.BytesIO()
    on_paper.save(smaller, "JPEG", quality=80)
    return {"image/jpeg": base64.b64encode(smaller.getvalue()).decode()}
