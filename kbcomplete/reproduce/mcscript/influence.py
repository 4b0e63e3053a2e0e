"""Rebuild the paper's tables 2 and 3, which rank the regression's features by influence.

A feature's influence is its standard deviation times the absolute value of its weight.
"""

from dataclasses import dataclass

from kbcomplete.qa.regression import COUNTS, Regression

#: The published influence and weight of each count feature, in the order of COUNTS.
_TABLE_2 = [
    *[(1.99, 1.2814), (1.18, -0.5591), (0.49, 0.0394), (0.15, -0.1728), (0.11, -0.0005)],
    *[(0.09, 0.0026), (0.04, 0.0041), (0.03, -0.0219), (0.02, 0.0114)],
]
#: The published word features: the label (see `_label`), the influence and the weight.
_TABLE_3 = """
    A:ye .61 1.85, SA:it .50 -1.89, SA:they .45 -2.22, A:they .35 1.00, SA:wa .34 -1.64,
    SA:in .33 -1.42, SA:at .28 -2.25, A:friend .27 -1.97, A:narrat .26 1.98, SA:for .24 -1.66,
    SA:of .22 -1.60, SA:friend .22 2.03, SA:on .21 -1.39, SA:with .20 -1.90, Q:did/A:no .20 0.82,
    A:no .19 -0.57, SA:were .19 -1.78, SA:them .19 -1.88, A:author .18 1.84,
    Q:who/A:author .17 1.86, SA:one .16 -1.75, SA:had .16 -1.85, A:hour .15 -1.09,
    A:neighbor .14 -1.82, Q:who/A:narrat .14 1.12, Q:long/A:not .13 2.10, SA:out .13 -1.73,
    A:home .13 1.20, Q:mani/A:one .13 1.50, SA:minut .13 -1.22, SA:after .13 -1.49,
    Q:did/A:it .13 0.57, SA:morn .12 1.80, Q:who/A:they .12 1.76, Q:they/A:their .12 0.74,
    A:speaker .12 2.00
"""
# We use Porter's original algorithm, which stems "they" as "thei".
_WORD_ROWS = map(str.split, _TABLE_3.replace("they", "thei").split(","))
_WORDS = {name: (float(influence), float(weight)) for name, influence, weight in _WORD_ROWS}
_PUBLISHED = dict(zip(COUNTS, _TABLE_2, strict=True)) | _WORDS


@dataclass(frozen=True)
class Influence:
    """One feature's influence and weight, beside the paper's if it lists the feature."""

    feature: str
    influence: float
    weight: float
    paper_influence: float | None
    paper_weight: float | None


def influence_tables(regression: Regression) -> tuple[list[Influence], list[Influence]]:
    """Return the count features and the strongest word features, as many as the paper lists."""
    sizes = {name: abs(w) * regression.deviations[name] for name, w in regression.weights.items()}
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)

    def row(name: str) -> Influence:
        published = _PUBLISHED.get(_label(name), (None, None))
        return Influence(_label(name), sizes[name], regression.weights[name], *published)

    words = [name for name in ranked if name not in COUNTS][: len(_WORDS)]
    return [row(name) for name in ranked if name in COUNTS], list(map(row, words))


def _label(name: str) -> str:
    """Return a feature's label in the tables.

    `A:` marks a stem of the answer, `SA:` one that the story has too, and `Q:` one of the question.
    """
    if name in COUNTS:
        return name
    story, question, answer = name.split("\t")
    return f"SA:{answer}" if story else f"Q:{question}/A:{answer}" if question else f"A:{answer}"
