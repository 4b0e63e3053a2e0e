"""Write synthetic graphs and corpora of realistic shape, for measuring time and memory only."""

import itertools
import json
import re

import numpy as np
import pyarrow
from pyarrow import compute
from xopen import xopen

import kbcomplete
from kbcomplete.corpus.words import is_content_word
from kbcomplete.graph.importing.conceptnet import read_assertions

#: The size of the synthetic ConceptNet file: all rows, English rows, and distinct terms.
ROWS, ENGLISH_ROWS, TERMS = 34_074_917, 3_423_004, 1_200_000
#: Each relation's share of the invented English rows that are not RelatedTo.
_OTHERS = {"FormOf": 0.3, "DerivedFrom": 0.25, "HasContext": 0.18, "Synonym": 0.15, "IsA": 0.12}
_FOREIGN = {"ExternalURL": 0.31, "RelatedTo": 0.25, "Synonym": 0.21, "FormOf": 0.15, "IsA": 0.08}
_LANGUAGES = ["de", "es", "fr", "it", "ja", "nl", "pt", "ru"]
_SYLLABLES = np.array(
    [a + b for a in "bdfgklmnprstvz" for b in ("a", "e", "i", "o", "u", "an", "er")]
)
_AT_ONCE = 500_000
#: The chance that a content word of a repeated caption is replaced.
_REPLACED = 0.15


def invented_words(count, random):
    parts = _SYLLABLES[random.integers(len(_SYLLABLES), size=(4, 2 * count))]
    return list(dict.fromkeys(map("".join, zip(*parts.tolist(), strict=True))))[:count]


def write_conceptnet(extract, file, foreign_rows=ROWS - ENGLISH_ROWS):
    """Write a file of ConceptNet's full size: the extract's facts, then invented ones.

    Half of the English rows are RelatedTo. An invented row's head is drawn uniformly and its tail
    by Zipf's law, with the extract's best connected terms as the most frequent.
    """
    random, real = np.random.default_rng(0), read_assertions(extract, str(extract), ("en",))
    by_degree = np.argsort(-np.bincount(real.columns[1:3].ravel()), kind="stable")
    words = [real.uris[index].removeprefix("/c/en/") for index in by_degree]
    terms = pyarrow.array(words + invented_words(TERMS - len(words), random))
    chances = np.cumsum(1 / (np.arange(TERMS) + 12))

    def lines(relation, heads, tails, languages):
        start = compute.binary_join_element_wise(f"/c/{languages[0]}/", terms.take(heads), "/n", "")
        prefix = "http://example.org/" if relation == "ExternalURL" else f"/c/{languages[1]}/"
        end = compute.binary_join_element_wise(prefix, terms.take(tails), "")
        details = {
            "dataset": f"/d/wiktionary/{languages[0]}",
            "license": "cc:by-sa/4.0",
            "sources": [
                {"contributor": "/s/resource/wiktionary/en", "process": "/s/process/wikiparsec/2"}
            ],
            "weight": 1.0,
        }
        # As in the real file, the typed rows each have a text of their own.
        text = ['"surfaceText": "[[', start, "]] is [[", end, ']]", '] if relation == "IsA" else []
        uri = f"/r/{relation}"
        parts = [f"/a/[{uri}/,", start, "/,", end, f"/]\t{uri}\t", start, "\t", end, "\t{"]
        joined = compute.binary_join_element_wise(*parts, *text, json.dumps(details)[1:] + "\n", "")
        return joined.buffers()[2][: compute.sum(compute.binary_length(joined)).as_py()]

    def invented(relation, count, english):
        for done in range(0, count, _AT_ONCE):
            size = min(_AT_ONCE, count - done)
            heads = np.sort(random.integers(TERMS, size=size))
            tails = np.searchsorted(chances, random.random(size) * chances[-1])
            languages = ("en", "en") if english else (random.choice(_LANGUAGES), "en")
            output.write(lines(relation, heads, tails, languages))

    related = ENGLISH_ROWS // 2 - sum(
        c.shape[1] for name, c in real.by_relation() if name == "RelatedTo"
    )
    rest = ENGLISH_ROWS - real.rows - related
    with xopen(file, "wb", format="gz") as output, xopen(extract, "rb") as original:
        output.write(original.read())
        invented("RelatedTo", related, english=True)
        for shares, total, english in (
            (_OTHERS, rest, True),
            (_FOREIGN, foreign_rows, False),
        ):
            for relation, share in shares.items():
                invented(relation, round(share * total), english)


def write_captions(corpus, extract, count, file):
    """Write `count` captions: a real corpus, then its documents repeated with some words replaced.

    The replacements are the graph's words, drawn by Zipf's law, so the vocabulary and the pairs
    grow about as they do within the real corpus.
    """
    random, real = np.random.default_rng(0), read_assertions(extract, str(extract), ("en",))
    by_degree = np.argsort(-np.bincount(real.columns[1:3].ravel()), kind="stable")
    words = [word for index in by_degree if (word := real.uris[index][6:]).isalpha()]
    documents = [one.sentences for one in kbcomplete.Corpus(corpus)]
    chances = np.cumsum(1 / (np.arange(len(words)) + 100) ** 1.5)

    def varied(word):
        if random.random() > _REPLACED or not is_content_word(word[0].lower()):
            return word[0]
        return words[np.searchsorted(chances, random.random() * chances[-1])]

    with xopen(file, "wt", format="gz") as output:
        for number, sentences in enumerate(itertools.cycle(documents)):
            if number >= len(documents):
                sentences = [re.sub(r"\w+", varied, one) for one in sentences]
            print(json.dumps({"sentences": sentences[:count]}), file=output)
            if (count := count - len(sentences)) <= 0:
                return
