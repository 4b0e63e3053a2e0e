"""Every source of a fact, and the model behind a score, keep their credit."""

from helpers import row, write

import kbcomplete


def test_a_second_file_adds_its_source_to_a_shared_fact(graph, tmp_path):
    def load(**details):
        file = write(tmp_path / "a.csv", row("IsA", "/c/en/dog", "/c/en/pet", **details))
        kbcomplete.load_conceptnet(graph, file)
        return graph.read("MATCH ()-[fact:IsA]->() RETURN properties(fact)")[0][0]

    theirs = {"weight": 4.0, "dataset": "/d/cn", "license": "by-sa", "sources": ["/s/a"]}
    assert load(**theirs) == load(**theirs) == theirs
    both = load(weight=0.5, dataset="/d/own", sources=["/s/b"])
    assert both == theirs | {
        "sources": ["/s/a", "/s/b"],
        "weights": [4.0, 0.5],
        "datasets": ["/d/cn", "/d/own"],
        "licenses": ["by-sa", ""],
    }
    assert load(**theirs) == both
    assert load(**theirs | {"weight": 5.0})["weight"] == 5.0
