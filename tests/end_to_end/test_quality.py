"""A guard on how well mining works, on a slice of the real data."""

import gzip
import itertools
from collections import Counter

from helpers import write

import kbcomplete
from kbcomplete.embeddings.encoder_names import SMALL_ENCODER
from kbcomplete.evaluation.splits import words_of


def test_hidden_facts_among_common_words_are_found_again(
    real_data, graph, tmp_path, evaluating_in_place, monkeypatch
):
    monkeypatch.setattr("kbcomplete.training.graph_model.trainer._MOST_EPOCHS", 3)
    with gzip.open(real_data / "corpora" / "vist.jsonl.gz") as stories:
        corpus = write(tmp_path / "stories.jsonl", b"".join(itertools.islice(stories, 1000)))
    sentences = [text for story in kbcomplete.Corpus(corpus) for text in story.sentences]
    words = Counter(word for text in sentences for word in sorted(words_of(text)))
    common = {f"/c/en/{word}".encode() for word, _ in words.most_common(700)}
    with gzip.open(real_data / "conceptnet" / "english-extract.csv.gz") as rows:
        among = [row for row in rows if common.issuperset(row.split(b"\t", 4)[2:4])]
    kbcomplete.load_conceptnet(graph, write(tmp_path / "among.csv", b"".join(among)))

    found = kbcomplete.evaluate(graph, corpus, salts="1", vectors=SMALL_ENCODER, device="cpu").rows
    ap = {row.relations: row.ap for row in found if row.pool == "consecutive"}
    # It reaches 0.36 and 0.13. Without the graph's features it reaches 0.31 and 0.095.
    assert ap["all"] > 0.33 and ap["typed"] > 0.1
