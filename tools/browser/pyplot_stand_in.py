"""Takes the place of `matplotlib.pyplot`. It accepts any call, and saves a real but blank PNG."""

import base64
from typing import Any, BinaryIO

_GREY_4_BY_3 = (
    "iVBORw0KGgoAAAANSUhEUgAAAAQAAAADCAAAAACRn/EaAAAAEElEQVR42mNs"
    "YGBgYGKAEQAHPACG9o1HSgAAAABJRU5ErkJggg=="
)


class Anything:
    def __getattr__(self, name: str) -> "Anything":
        if name.startswith("_"):  # or IPython and NumPy would take it to have their protocols
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> "Anything":
        return self

    def __getitem__(self, key: Any) -> "Anything":
        return self

    def savefig(self, file: BinaryIO, **options: Any) -> None:
        file.write(base64.b64decode(_GREY_4_BY_3))


def subplots(nrows: int = 1, ncols: int = 1, **options: Any) -> tuple[Anything, Any]:
    import numpy as np

    axes = np.empty((nrows, ncols), dtype=object)
    axes.fill(Anything())
    return Anything(), axes.item() if axes.size == 1 else axes.squeeze()


def __getattr__(name: str) -> Anything:
    return getattr(Anything(), name)
