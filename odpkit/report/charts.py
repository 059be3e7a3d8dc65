"""The geometry of line charts, in percent of the drawing, so that text keeps its size on any screen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from classify import Evaluation, Plot

Point = tuple[float, float]
Tick = tuple[float, str]
MOST_TICKS = 6  # that fit beside each other on a phone


@dataclass(frozen=True)
class Chart:
    """Positions count from the left and from the top. The `levels` are the series that are one number."""

    x_label: str
    y_label: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: dict[str, list[Point]]
    levels: Sequence[str] = ()


def chart_of(plot: Plot) -> Chart:
    places = [(at + 0.5) / len(plot.points) for at in range(len(plot.points))]
    levels = [name for name, values in plot.series.items() if not isinstance(values, Sequence)]
    series = {
        name: [*zip(places, values, strict=True)]
        if isinstance(values, Sequence)
        else [(0, values), (1, values)]
        for name, values in plot.series.items()
    }
    ticks = [*zip(places, plot.points, strict=True)][:: math.ceil(len(places) / (MOST_TICKS + 2)) or 1]
    return _chart(plot.x_label, plot.y_label, ticks, series, "{:.2f}", levels)


def coverage_chart(evaluation: Evaluation) -> Chart:
    series = {
        each.name: sorted((coverage, precision) for _, coverage, precision in each.coverage)
        for each in evaluation.results
    }
    return _chart("coverage", "precision", [(n / 4, f"{n / 4:.0%}") for n in range(5)], series, "{:.0%}")


def _chart(
    x_label: str,
    y_label: str,
    x_ticks: list[Tick],
    series: Mapping[str, Sequence[Point]],
    y_format: str,
    levels: Sequence[str] = (),
) -> Chart:
    """Scale points whose x is from 0 to 1. A y that is NaN was not measured."""
    series = {name: [(x, y) for x, y in points if not math.isnan(y)] for name, points in series.items()}
    ticks = _round_numbers([y for points in series.values() for _, y in points] or [0, 1])

    def top(y: float) -> float:
        return round(100 * (ticks[-1] - y) / (ticks[-1] - ticks[0]), 2)

    return Chart(
        x_label,
        y_label,
        [(round(100 * x, 2), name) for x, name in x_ticks],
        [(top(y), y_format.format(y)) for y in ticks],
        {name: [(round(100 * x, 2), top(y)) for x, y in points] for name, points in series.items()},
        levels,
    )


def _round_numbers(values: Sequence[float]) -> list[float]:
    """At least two evenly spaced round numbers, 0.01 or more apart, that enclose the values."""
    low, high = min(values), max(values)
    least = max((high - low) / (MOST_TICKS - 1), 0.01)
    power = 10 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    return [round(n * step, 6) for n in range(min(first, last - 1), last + 1)]
