"""Write an evaluation's table and plots as one self-contained HTML file."""

import base64
import html
import io
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

from matplotlib.figure import Figure

from kbcomplete.evaluation.metrics import Ranking
from kbcomplete.evaluation.results import Evaluation

_HEADINGS = ("pool", "relations", "facts", "AP", "P@100", "P@1000", "calibration error")
#: The area of a point in the reliability plot for a bin of one triple. Fuller bins are larger.
_DOT = 6
_PAGE = """<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<style>
body {{ font: 16px system-ui, sans-serif; max-width: 60em; margin: 2em auto; padding: 0 1em }}
img {{ width: 100% }} table {{ border-collapse: collapse }}
th, td {{ padding: .2em .8em; text-align: right; border-bottom: 1px solid #ddd }}
tr > :nth-child(-n+2) {{ text-align: left }}
</style>
<h1>{title}</h1>
<p>The pool <q>{pool}</q>, with a line for each salt. A true fact that the graph never
listed counts as wrong, so every precision is a lower bound.</p>
<img alt="Precision against recall, and confidence against the share listed" src="{plots}">
<p>Means over the salts {salts}. The queue is the typed relations after the default filters.</p>
<table>{rows}</table></html>
"""


def write_report(
    file: Path,
    title: str,
    pool: str,
    evaluation: Evaluation,
    rankings: Mapping[str, Mapping[str, Ranking]],
) -> None:
    """Write the report to `file`.

    `rankings` holds the rankings of `pool` to plot, by salt and then by name (all or typed).
    """
    rows = [[f"<th>{heading}" for heading in _HEADINGS]]
    for its_pool, relations, facts, *figures in map(astuple, evaluation.rows):
        numbers = ("" if figure is None else f"{figure:.3f}" for figure in figures)
        rows.append([f"<td>{cell}" for cell in (its_pool, relations, f"{facts:,.0f}", *numbers)])
    page = _PAGE.format(
        title=html.escape(title),
        pool=pool,
        salts=html.escape(", ".join(rankings)),
        plots=f"data:image/svg+xml;base64,{base64.b64encode(_plots(rankings)).decode()}",
        rows="\n".join("<tr>" + "".join(row) for row in rows),
    )
    file.write_text(page, encoding="utf-8", errors="replace")


def _plots(rankings: Mapping[str, Mapping[str, Ranking]]) -> bytes:
    """Return an SVG image of the precision-recall curves and the reliability diagram."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    curves, reliability = figure.subplots(1, 2)
    reliability.plot([0, 1], [0, 1], color="grey", linestyle=":")
    for number, of_salt in enumerate(rankings.values()):
        for colour, (name, ranking) in enumerate(of_salt.items()):
            label = None if number else f"{name} relations"
            curves.plot(*ranking.curve(), color=f"C{colour}", linewidth=1, label=label)
            sizes, confidence, right = ranking.reliability()
            reliability.scatter(confidence, right, _DOT * sizes**0.35, f"C{colour}", alpha=0.7)
    limits = {"xlim": (0, 1), "ylim": (0, 1.02)}
    curves.set(title="Precision and recall", xlabel="recall", ylabel="precision", **limits)
    reliability.set(title="Reliability", xlabel="confidence", ylabel="share listed", **limits)
    curves.legend()
    image = io.BytesIO()
    figure.savefig(image, format="svg")
    return image.getvalue()
