"""Text that came from students, made safe to store and to print."""

import re
from collections.abc import Sequence

import chardet
from rich.console import Console
from rich.text import Text

_CONTROL = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


def printable(text: str) -> str:
    """Without terminal codes, and without the halves of characters that cannot be saved."""
    return _CONTROL.sub("", text)


def say(console: Console, text: str, style: str = "") -> None:
    """Names come from students, so they are neither markup nor terminal codes."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    shown = text.encode(console.encoding, "backslashreplace").decode(console.encoding)
    console.print(Text(shown, style=style), soft_wrap=True)


def print_list(console: Console, title: str, lines: Sequence[str], style: str = "bold") -> None:
    if lines:
        say(console, f"{title} ({len(lines)})", style)
        for line in lines:
            say(console, f"  {line}")


def label(student: str, name: str) -> str:
    return f"{student} ({name})" if name and name != student else student


def likeliest_encoding(content: bytes, among: list[str]) -> str | None:
    """None if the bytes are no text in any of these encodings."""
    return chardet.detect(content, max_bytes=len(content), include_encodings=among)["encoding"]
