"""Plot the paper's figure 2 and the learning curve, from whichever of their systems were run."""

from collections.abc import Mapping
from itertools import product

from kbcomplete.reproduce.mining_paper.dataset import DEV, TEST
from kbcomplete.reproduce.mining_paper.systems import FIGURE_2, LEARNING_CURVE, SPLITS
from kbcomplete.util.outputs import Output

PLOTS = {
    "neighbours.png": (FIGURE_2, "neighbours that the GCN baseline reads"),
    "learning-curve.png": (LEARNING_CURVE, "percent of the training instances, full model"),
}


def write_figures(files: Mapping[str, Output], f1: Mapping[tuple[str, str, str], float]) -> None:
    """Write each plot that has a line of two or more points.

    `f1` maps a system, a split and a part to the F1 score.
    """
    from matplotlib.figure import Figure

    for name, (systems, label) in PLOTS.items():
        figure = Figure(figsize=(5, 3), layout="constrained")
        axes = figure.subplots(subplot_kw={"xlabel": label, "ylabel": "F1"})
        for split, part in product(SPLITS, (DEV, TEST)):
            run = {
                x: f1[one, split, part] for x, one in systems.items() if (one, split, part) in f1
            }
            if len(run) > 1:
                axes.plot(list(run), list(run.values()), marker="o", label=f"{split}, {part}")
        if axes.lines:
            axes.legend()
            with files[name].writing() as scratch:
                figure.savefig(scratch, format="png", dpi=100)
