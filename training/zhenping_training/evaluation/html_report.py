"""An evaluation as one HTML file, with its plots inside it."""

import io
from collections.abc import Iterator
from pathlib import Path

import jinja2
import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from zhenping_training.evaluation.figures import CategoryFigures, Evaluation, SentimentFigures
from zhenping_training.evaluation.report import Team, remarks, sections


def html_report(result: Evaluation, team: Team) -> str:
    template = (Path(__file__).parent / "report.html").read_text("utf-8")
    # Text stays text, so the browser's fonts draw Chinese names, and no $ starts a formula.
    with matplotlib.rc_context({"svg.fonttype": "none", "text.parse_math": False}):
        plots = [_svg(axes) for axes in _plots(result)]
    return (
        jinja2.Environment(autoescape=True)
        .from_string(template)
        .render(
            result=result,
            sections=sections(result, team),
            remarks=remarks(result, team),
            plots=plots,
        )
    )


def _plots(result: Evaluation) -> Iterator[Axes]:
    if result.levels:
        yield _alerts(result)
    if result.sentiment:
        yield _calibration(result.sentiment)
    if result.category:
        yield _categories(result.category)


def _axes(title: str, x: str, y: str) -> Axes:
    return Figure((4.6, 4.2), layout="constrained").add_subplot(title=title, xlabel=x, ylabel=y)


def _svg(axes: Axes) -> str:
    out = io.StringIO()
    assert isinstance(axes.figure, Figure)
    axes.figure.savefig(out, format="svg")
    return out.getvalue()[out.getvalue().index("<svg") :]


def _alerts(result: Evaluation) -> Axes:
    axes = _axes("Alerts (dot: the threshold in use)", "Recall", "Precision")
    thresholds = (result.threshold, *np.linspace(0.01, 1, 100).tolist())
    points = np.array([(p.recall, p.precision) for p in map(result.workload.at, thresholds)], float)
    [line] = axes.plot(*points[1:].T)
    axes.plot(*points[0], "o", color=line.get_color())
    axes.set(xlim=(0, 1.02), ylim=(0, 1.02))
    axes.grid(alpha=0.3)
    return axes


def _calibration(sentiment: SentimentFigures) -> Axes:
    axes = _axes("Calibration", "Mean p_negative", "Share labelled negative")
    axes.plot([0, 1], [0, 1], ":", color="grey")
    bins = sentiment.bins
    axes.plot([b.mean_p_negative for b in bins], [b.share_negative for b in bins], "o-")
    return axes


def _categories(category: CategoryFigures) -> Axes:
    axes = _axes("Category confusion", "Verdict", "Label")
    names = [row.name for row in category.rows]
    counts = np.array(category.confusion)
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names) + 1), [*names, "none"], rotation=60, ha="right")
    axes.set_yticks(range(len(names)), names)
    for row, column in np.argwhere(counts).tolist():
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=6, c=colour)
    return axes
