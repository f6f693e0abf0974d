"""Plots, as data URIs."""

import io
from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from salbow.report.parts import data_uri

Curves = Mapping[str, tuple[Any, ...]]  # by label: x, y and, if wanted, the error of y


def lines(*panels: tuple[Curves, str, str], log_x: bool = False, **style: Any) -> str:
    """Side by side: each panel is its curves, and the names of its x and y axes."""
    figure = Figure(figsize=(6.4 if len(panels) == 1 else 3.6 * len(panels), 3.4))
    figure.subplots_adjust(left=0.7 / figure.get_figwidth(), right=0.98, bottom=0.15, top=0.96, wspace=0.25)
    for axes, (curves, x_name, y_name) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        for label, values in curves.items():
            axes.errorbar(*values, label=label.replace("$", r"\$"), capsize=3, **style)
        axes.set(xlabel=x_name, ylabel=y_name, xscale="log" if log_x else "linear")
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        if len(curves) > 1:
            axes.legend(frameon=False, fontsize="small")
    return _svg(figure)


def matrix(shares: np.ndarray, names: list[str]) -> str:
    """A confusion matrix, with every class named."""
    side = 2.5 + 0.13 * len(names)
    figure = Figure(figsize=(side + 0.8, side), layout="constrained")
    axes = figure.subplots()
    image = axes.imshow(100 * shares, cmap="Blues", interpolation="none")
    figure.colorbar(image, label="% of the true class", shrink=4 / max(side, 4))
    names = [name.encode(errors="replace").decode() for name in names]
    names = [name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}" for name in names]
    axes.set_xticks(range(len(names)), names, rotation=90, fontsize=7, parse_math=False)
    axes.set_yticks(range(len(names)), names, fontsize=7, parse_math=False)
    axes.set(xlabel="taken for", ylabel="true class")
    return _svg(figure)


def _svg(figure: Figure) -> str:
    figure.savefig(buffer := io.BytesIO(), format="svg")
    return data_uri("svg+xml", buffer.getvalue())
