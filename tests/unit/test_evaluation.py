import numpy as np
import pytest

from kbcomplete import Triple
from kbcomplete.reproduce.cn100k.files import Cn100k, read_cn100k
from kbcomplete.reproduce.cn100k.tasks import filtered_ranks, measure


def test_ranks_are_filtered_and_go_both_ways():
    asked, other = Triple("dog", "IsA", "pet"), Triple("dog", "IsA", "animal")
    data = Cn100k([(other, 2.0), (Triple("cat", "HasA", "fur"), 1.0)], [], [(asked, 1.0)])
    scores = [{"animal": 3.0, "fur": 2.0, "pet": 1.0}, {"cat": 1.0}]
    # The tail trails `fur` alone. The head trails `cat`, and ties with the three others.
    assert filtered_ranks(data, [asked], lambda _: scores).tolist() == [[2, 3.5]]


def test_a_constant_scorer_gets_chance_on_the_real_cn100k(real_data):
    data = read_cn100k(real_data / "cn100k")
    assert list(map(len, data)) == [100_000, 2400, 2400]
    whole, seen, unseen = measure(
        "constant", data, lambda triples: np.ones(len(triples)), lambda asked: [{}] * len(asked)
    )
    assert (whole.accuracy, whole.hits_at_10) == (0.5, 0)
    assert whole.mrr == pytest.approx(2 / 78_000, rel=0.05)
    assert seen.triples + unseen.triples == whole.triples
