"""List the systems that can be run on MCScript, and the accuracies that the paper reports."""

_MITRE = ("nn-t", "nn-gn", "lr")
#: For each ensemble: its members, and whether it combines their votes instead of their scores.
ENSEMBLES = {
    "ensemble": (_MITRE, True),
    **{f"without-{left}": (tuple(one for one in _MITRE if one != left), True) for left in _MITRE},
    "encoder-lr": (("encoder", "lr"), False),
    "encoder-knowledge": (("encoder", "knowledge"), False),
    "encoder-mitre": (("encoder", *_MITRE), False),
}
#: For each system with negative sampling: the base system, the number of answers per question, and
#: whether a question always keeps its own wrong answer.
SAMPLED = {
    f"{system}-{'kept' if kept else 'drawn'}-{count}": (system, count, kept)
    for system, count, kept in [
        *[("lr", count, False) for count in (2, 5, 10)],
        ("lr", 5, True),
        ("nn-t", 5, False),
        ("nn-t", 5, True),
    ]
}
#: The knowledge study runs the regression over several seeds under these conditions: with no facts,
#: with the graph's, and with the graph's and the mined ones.
CONDITIONS = ("no-graph", "conceptnet", "conceptnet-mined")
NEED_A_GRAPH = ("knowledge", "encoder-knowledge", *CONDITIONS[1:])
SYSTEMS = (*_MITRE, "a-only", "qa-only", "encoder", "knowledge", *ENSEMBLES, *SAMPLED, *CONDITIONS)
TABLES = ("systems", "types", "counts", "words", "knowledge")

#: The accuracy on dev and on test, from the paper's table 4 and section 4.
PUBLISHED = {
    "nn-t": (81.93, 80.23),
    "nn-gn": (81.01, 80.12),
    "lr": (81.36, 79.66),
    "ensemble": (85.12, 82.27),
    "without-nn-t": (81.72, 79.76),
    "without-nn-gn": (83.06, 79.51),
    "without-lr": (81.64, 79.87),
    "a-only": (71.9, None),
    "qa-only": (73.2, None),
}
