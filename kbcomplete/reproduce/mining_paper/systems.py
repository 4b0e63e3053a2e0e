"""List the systems that can be run, and the figures that the paper reports for them."""

from dataclasses import dataclass, replace

SPLITS = ("random", "unseen")
#: The share of instances with no relation in each of the paper's data sets.
NEGATIVE_SHARES = {"swag": 0.5423, "story": 0.17}
#: From tables 2 and 3: the numbers of relations and of train, dev and test instances.
PUBLISHED_SIZES = {"swag": (33, 152_758, 19_096, 19_093), "story": (34, 195_891, 24_486, 24_480)}
#: The number of neighbours at which F1 peaks in the paper's figure 2.
NEIGHBOURS = {"swag": 200, "story": 300}
TRANSLATIONS = {name.lower(): name for name in ("TransE", "TransH", "TransD", "TransR")}
FIGURE_2 = {count: f"gcn-{count}" for count in (50, 100, 150, 200, 300, 400)}
LEARNING_CURVE = {25: "full-25", 50: "full-50", 100: "full"}


@dataclass(frozen=True)
class Network:
    """The architecture and training data of one neural system."""

    #: The fields of `PaperLayers` that differ from the full model's. None means kbc's architecture.
    layers: dict[str, object] | None
    neighbours: int | None = None
    training_share: float = 1.0
    #: The splits on which it learns from about one instance a pair, as mining does.
    thinned_on: tuple[str, ...] = ()


_PLAIN_GCN: dict[str, object] = {"importance": False, "highway": None}
_GCN = Network(_PLAIN_GCN | {"text": None})
NETWORKS = {
    "gcn": _GCN,
    "cnn": Network({"text": "words", "hops": 0}),
    "cnn-gcn": Network(_PLAIN_GCN | {"text": "words"}),
    "rnn": Network({"text": "states", "hops": 0, "hidden": 256}),
    "full": Network({}),
    "kbc": Network(None, thinned_on=("unseen",)),
    "full-thinned": Network({}, thinned_on=SPLITS),
    "no-cnn": Network({"text": "states"}),
    "no-importance": Network({"importance": False}),
    "no-highway": Network({"highway": None}),
    "no-gcn": Network({"hops": 0}),
    "highway-apart": Network({"highway": "apart"}),
    **{name: replace(_GCN, neighbours=count) for count, name in FIGURE_2.items()},
    **{name: Network({}, training_share=share / 100) for share, name in LEARNING_CURVE.items()},
}
SYSTEMS = ("lookup", *NETWORKS, *TRANSLATIONS)

#: Tables 4 and 5, on the random split: precision, recall and F1 on dev, if given, and on test.
_PUBLISHED = {
    "story": {
        "gcn": [(73.03, 67.31, 70.05), (72.65, 67.22, 69.83)],
        "cnn": [(71.02, 65.14, 67.96), (70.94, 65.31, 68.01)],
        "cnn-gcn": [(70.65, 67.11, 68.84), (70.65, 67.48, 69.03)],
        "rnn": [(72.51, 69.14, 70.78), (72.20, 69.05, 70.59)],
        "full": [(90.52, 89.04, 89.78), (89.97, 88.90, 89.43)],
        "no-cnn": [(85.02, 84.39, 84.71)],
        "no-importance": [(84.24, 81.73, 82.97)],
        "no-highway": [(73.59, 70.51, 72.02)],
        "no-gcn": [(72.06, 68.81, 70.40)],
    },
    "swag": {
        "gcn": [(61.31, 61.98, 61.64), (60.69, 61.68, 61.18)],
        "cnn": [(55.23, 64.31, 59.44), (55.25, 65.03, 59.74)],
        "cnn-gcn": [(61.77, 65.87, 63.75), (61.30, 67.65, 64.32)],
        "rnn": [(64.32, 65.52, 64.91), (64.42, 65.85, 65.13)],
        "full": [(86.32, 85.48, 85.90), (86.38, 85.37, 85.88)],
        "no-cnn": [(83.51, 82.46, 82.98)],
        "no-importance": [(76.13, 81.18, 78.58)],
        "no-highway": [(65.67, 66.25, 65.96)],
    },
}


def published(like: str, system: str, split: str, part: str) -> tuple[float | None, ...]:
    """Return the paper's precision, recall and F1, or three Nones if it reports none."""
    rows = _PUBLISHED[like].get(system, []) if split == "random" else []
    return dict(zip(("test", "dev"), reversed(rows), strict=False)).get(part, (None,) * 3)
