"""The pictures of a Markdown cell or an output, as data URLs that need no other file."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

# In an <img>, even an SVG runs no script and loads nothing.
IMAGE_URL = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")


def output_image(output: Mapping[str, Any]) -> str:
    """Empty if the output is no picture."""
    for kind, data in output.get("data", {}).items():
        if kind.startswith("image/"):
            text = "".join(data)
            encoded = base64.b64encode(text.encode()).decode() if kind == "image/svg+xml" else text
            if IMAGE_URL.fullmatch(url := f"data:{kind};base64,{encoded}"):
                return url
    return ""


def pictures(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name: content for name, content in files.items() if _kind(name).startswith("image/")}


def image_urls(
    source: str, attachments: Mapping[str, Any], files: Mapping[str, bytes]
) -> dict[str, str]:
    """Pictures pasted into the cell or kept beside it, such as a photograph of a proof."""
    urls = {
        f"attachment:{name}": f"data:{kind};base64,"
        + ("".join(map(str, data)) if isinstance(data, list) else str(data))
        for name, bundle in attachments.items()
        if isinstance(bundle, dict)
        for kind, data in bundle.items()
    }
    for name, content in pictures(files).items():
        if name in unquote(source):
            url = f"data:{_kind(name)};base64,{base64.b64encode(content).decode()}"
            urls[name] = urls[f"./{name}"] = url
    return urls


def _kind(name: str) -> str:
    return mimetypes.guess_type(name)[0] or ""
