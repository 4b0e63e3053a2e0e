import itertools
from collections import Counter, defaultdict

from helpers import write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.corpus.documents import Document
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.reading import cooccurrence
from kbcomplete.reading.evidence import Evidence
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.misspellings import misspellings
from kbcomplete.reading.new_phrases import count_phrases

IDS = {"dog": 5, "cat": 0, "ball": 9, "hot dog": 2, "hot": 7}
sentences = st.lists(st.sampled_from([*IDS, "and", "on"]), min_size=1, max_size=7).map(" ".join)


def evidence(corpus, mention_pairs):
    found = Evidence(corpus, mention_pairs)
    passages = (found.of(pair, "RelatedTo") for pair in range(len(mention_pairs)))
    return [list(dict.fromkeys(corpus.quote(one)[0] for one in its))[:3] for its in passages]


def plain_counts(documents, linker):
    """For each pair and document, the nearest class and every text that could be its evidence."""
    met = defaultdict(dict)
    texts = defaultdict(set)
    for number, document in enumerate(documents):
        linked = linker.link([tokenise(text) for text in document])
        places = [(line, mention) for line, found in enumerate(linked) for mention in found]
        for (line, a), (later, b) in itertools.combinations(places, 2):
            gap = b.start - a.start - a.length
            if a.concept == b.concept or later > line + 1 or (line == later and gap < 0):
                continue
            key = min(a.concept, b.concept) << 32 | max(a.concept, b.concept)
            similarity = 2 if later > line else int(gap > cooccurrence.CLOSE_GAP)
            met[key][number] = min(similarity, met[key].get(number, 2))
            texts[key].add(" ".join(document[line : later + 1]))
    return {key: Counter(by_document.values()) for key, by_document in met.items()}, texts


@given(
    documents=st.lists(st.lists(sentences, min_size=1, max_size=4), min_size=1, max_size=8),
    shard=st.sampled_from([1, 3, 100]),
)
def test_counts_and_evidence_equal_a_plain_loop_however_sharded(
    tmp_path, monkeypatch, documents, shard
):
    monkeypatch.setattr(cooccurrence, "_SHARD_SENTENCES", shard)
    text = "\n".join(f'{{"sentences": {document}}}'.replace("'", '"') for document in documents)
    corpus, linker = kbcomplete.Corpus(write(tmp_path / "a.jsonl", text)), Linker(lambda _: IDS)
    counted = cooccurrence.count_pairs(corpus, linker)
    counts, texts = plain_counts(documents, linker)
    assert counted.keys.tolist() == sorted(counts)
    assert counted.counts.tolist() == [[counts[key][n] for n in range(3)] for key in sorted(counts)]
    for key, shown in zip(sorted(counts), evidence(corpus, counted.mention_pairs), strict=True):
        assert shown and set(shown) <= texts[key]
    assert counted.concepts[IDS["cat"]] == sum("cat" in " ".join(one) for one in documents)


def test_the_nearest_meeting_is_the_first_evidence(tmp_path):
    text = "A dog sits. A cat sits.\nA dog sits on a mat all day with a cat.\nA dog and a cat."
    corpus = kbcomplete.Corpus(write(tmp_path / "a.txt", text))
    counted = cooccurrence.count_pairs(corpus, Linker(lambda _: IDS))
    assert evidence(corpus, counted.mention_pairs) == [text.splitlines()[::-1]]


def test_a_word_inside_a_longer_phrase_is_the_poorer_evidence(tmp_path):
    text = "A cat and a hot dog.\nA cat sits on the dog."
    corpus = kbcomplete.Corpus(write(tmp_path / "a.txt", text))
    counted = cooccurrence.count_pairs(corpus, Linker(lambda _: IDS))
    cat_and_dog = counted.mention_pairs[counted.keys == IDS["dog"]]
    assert evidence(corpus, cat_and_dog) == [text.splitlines()[::-1]]


def test_a_typing_error_is_told_from_a_rare_word():
    texts = ["Balloons, scissors, soda and an s."] * 8 + ["Baloons, a scissor and soba."]
    counts = count_phrases(Document("", [text], 0) for text in texts)
    assert misspellings(counts, Linker()) == {"baloons", "baloon"}
