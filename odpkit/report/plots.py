"""Plots as SVG images, small enough to live inside the page."""

import base64
import io
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from cycler import cycler
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from classify import Evaluation, Plot, Result

NAMED = 8  # labels, of those that changed most
COLOURS = ["#8a94a0", "#1f63b5", "#d9730d", "#2a9068", "#a8478f", "#b59a12", "#49a5c4", "#b2382f"]
STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.edgecolor": "#8a94a0",
    "grid.color": "#e6e9ed",
    "font.size": 9.5,
    "legend.frameon": False,
    "svg.fonttype": "none",  # the browser's fonts draw the text, in any script
    "svg.hashsalt": "odpkit",
    "text.parse_math": False,  # a label's "$" is text
}


@matplotlib.rc_context(STYLE)
def draw_plot(plot: Plot) -> str:
    figure, axes = _canvas(plot.x_label, plot.y_label)
    places, width = np.arange(len(plot.points)), 0.8 / len(plot.series)
    for at, (name, values) in enumerate(plot.series.items()):
        if not isinstance(values, Sequence):
            axes.axhline(values, color=f"C{at}", linestyle="--", label=name)
        elif plot.bars:
            axes.bar(places - 0.4 + width * (at + 0.5), values, width, color=f"C{at + 1}", label=name)
            axes.axhline(0, color="C0", linewidth=0.8)
        else:
            axes.plot(places, values, "o-", color=f"C{at}", label=name)
    axes.set_xticks(places, plot.points)
    if len(plot.series) > 1:
        figure.legend(loc="outside upper center", ncols=min(len(plot.series), 4))
    return _data_url(figure)


@matplotlib.rc_context(STYLE)
def draw_gains(evaluation: Evaluation, result: Result) -> str:
    """Each label's change in break-even point against its number of training documents."""
    assert result.comparison
    baseline = evaluation[result.comparison.baseline]
    figure, axes = _canvas("training documents of the label", "change in break-even point", height=2.8)
    gains = np.array([each.bep - baseline.labels[name].bep for name, each in result.labels.items()])
    names, sizes = list(result.labels), [max(each.examples, 1) for each in result.labels.values()]
    colours = np.where(gains > 0, COLOURS[1], np.where(gains < 0, COLOURS[2], COLOURS[0]))
    axes.axhline(0, color="C0", linewidth=0.8)
    axes.margins(0.1)
    axes.scatter(sizes, gains, s=26, c=colours, alpha=0.75, linewidths=0)
    for at in np.argsort(-abs(gains), kind="stable")[:NAMED].tolist():
        name = "".join(filter(str.isprintable, names[at][:30]))
        axes.annotate(name, (sizes[at], gains[at]), (4, 3), textcoords="offset points", fontsize=8)
    if max(sizes) > 20 * min(sizes):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
    return _data_url(figure)


def _canvas(x_label: str, y_label: str, height: float = 3.6) -> tuple[Figure, Axes]:
    figure = Figure((7.5, height), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.grid(axis="y")
    return figure, axes


def _data_url(figure: Figure) -> str:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # matplotlib's own font only measures the text
        figure.savefig(image, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()
