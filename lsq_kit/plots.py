"""One look for every figure in the course.

Matplotlib is slow to import and the checks do not need it, so each function imports it itself.
"""

import base64
import io

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
# After `use_style()`, "C0" is blue, "C1" vermilion, "C2" green, and so on.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000"]


def use_style() -> None:
    """Give the figures that follow the course's colours and sizes."""
    import matplotlib.pyplot as plt

    plt.rcParams.update(
        {
            "axes.prop_cycle": plt.cycler(color=COLOURS),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": "medium",
            "figure.constrained_layout.use": True,
            "figure.dpi": 100,
            "figure.figsize": (6.4, 3.8),
            "font.size": 11,
            "legend.frameon": False,
            "lines.markersize": 4.5,
        }
    )


def show(description: str) -> None:
    """Display the current figure, with a description for readers who cannot see it."""
    import matplotlib.pyplot as plt
    from IPython.display import display

    figure = plt.gcf()
    image = io.BytesIO()
    try:
        figure.savefig(image, format="png", metadata={"Software": None})
    finally:
        plt.close(figure)
    display(
        {"image/png": base64.b64encode(image.getvalue()).decode(), "text/plain": description},
        metadata={"image/png": {"alt": description}},
        raw=True,
    )
