"""What a sentence states, what it mentions, and what the order of sentences shows."""

import json
import os
from collections import Counter

import numpy as np
import pytest
from helpers import lines, write
from hypothesis import given
from hypothesis import strategies as st
from joblib import cpu_count

import kbcomplete
from kbcomplete import RELATIONS, EvidenceSource
from kbcomplete.corpus.documents import Document, Passage
from kbcomplete.corpus.sentences import tokenise
from kbcomplete.graph.fact_index import FactIndex
from kbcomplete.judge.judge import wording_digest
from kbcomplete.judge.probe import STATEMENT_PROBE
from kbcomplete.mining.statement_odds import WEIGHTS_FILE
from kbcomplete.reading import parser
from kbcomplete.reading.cluster import locally, on_all_cores
from kbcomplete.reading.event_order import events_in_order
from kbcomplete.reading.inflection import participle
from kbcomplete.reading.learned_wordings import in_learned_wordings
from kbcomplete.reading.lexicon import Lexicon
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.meetings import Meetings
from kbcomplete.reading.new_phrases import count_phrases
from kbcomplete.reading.phrases import Kind
from kbcomplete.reading.shard_reading import read_shard
from kbcomplete.reading.wordings import wordings
from kbcomplete.training.tensor_files import read_tensors


def documents(texts):
    """Each text is a document, with ` / ` between its sentences."""
    first = 0
    for number, text in enumerate(texts):
        yield Document(str(number), text.split(" / "), first)
        first += text.count(" / ") + 1


def linker_of(concepts, texts):
    linker = Linker()
    linker.add({name: number for number, name in enumerate(concepts)})
    linker.learn(token for text in texts for token in tokenise(text))
    return linker


def lexicon_of(concepts, texts):
    return Lexicon(linker_of(concepts, texts), count_phrases(documents(texts)))


def read(*texts, concepts=()):
    return read_shard(list(documents(texts)), lexicon_of(concepts, texts))


def as_text(link):
    return f"{link.head.name} {link.relation} {link.tail.name}"


def stated(*texts, concepts=()):
    return set(map(as_text, read(*texts, concepts=concepts).stated))


def mentioned(text, concepts):
    rows = read(text, concepts=concepts).mentions[0]
    return {(concepts[concept], Kind(kinds)) for _, concept, kinds, _ in rows.tolist()}


@pytest.mark.parametrize("wording", wordings(), ids=lambda wording: wording.name)
def test_each_wording_reads_its_example(wording):
    sentence, ends = wording.example.split(" => ")
    found = {
        f"{link.head.name}, {link.tail.name}"
        for link, places in read(sentence).stated.items()
        if wording.name in [one.wording for one in places]
    }
    assert ends in found


def test_every_typed_relation_has_a_wording_and_each_wording_its_own_name():
    assert {one.relation for one in wordings()} == {one.name for one in RELATIONS if one.typed}
    assert max(Counter(one.name for one in wordings()).values()) == 1


def test_the_fitted_parameters_belong_to_these_wordings():
    assert read_tensors(STATEMENT_PROBE)[1] == wording_digest()
    fitted = [name for name in json.loads(WEIGHTS_FILE.read_text())["text"] if " at " not in name]
    names = {name.removeprefix("wording ") for name in fitted if name.startswith("wording ")}
    by_order = {name for name in names if name.endswith((" order", " object"))}
    assert names - by_order - {"learned"} <= {one.name for one in wordings()}


@pytest.mark.parametrize(
    ("text", "fact"),
    [
        ("tofu is made from soybeans", "tofu MadeOf soybean"),
        ("TOFU IS MADE FROM SOYBEANS", "tofu MadeOf soybean"),
        ("They make tofu out of soybeans.", "tofu MadeOf soybean"),
        ("Tofu, which is made of soybeans, is cheap.", "tofu MadeOf soybean"),
        ("Tofu is a food. / It is made of soybeans.", "tofu MadeOf soybean"),
        ("An awl is a tool that is used to punch holes.", "awl UsedFor punch hole"),
        ("A mandoline slices vegetables.", "mandoline CapableOf slice vegetable"),
        ("Owls hunt mice at night.", "owl CapableOf hunt mouse"),
        ("season the fish with salt", "fish ReceivesAction season"),
        ("heat oil in a wok and add onions", "wok UsedFor heat oil"),
        ("peel and chop the carrots", "carrot ReceivesAction peel"),
        ("wash the leeks and slice them", "leek ReceivesAction slice"),
        ("chop onions carrots and celery", "onion ReceivesAction chop"),
        ("toast two slices of bread", "bread ReceivesAction toast"),
        ("The barber is seen trimming a beard.", "barber CapableOf trim beard"),
        ("[male] rakes the leaves .", "leaf ReceivesAction rake"),
    ],
)
def test_a_fact_is_found_however_the_sentence_is_built(text, fact):
    assert fact in stated(text)


@pytest.mark.parametrize(
    "text",
    [
        "Never keep bread in the fridge.",
        "do not put bread in the fridge",
        "dont keep the bread in the fridge",
        "Bread is not kept in the fridge.",
        "There is no bread in the fridge.",
        "Nobody keeps bread in the fridge.",
        "Is there bread in the fridge?",
        "do you keep bread in the fridge",
        "why is the bread in the fridge",
        "I wish we had bread in the fridge.",
        "She wants to put bread in the fridge.",
        "Avoid keeping bread in the fridge.",
        "Stop putting bread in the fridge.",
        "If you keep bread in the fridge, it dries out.",
        "It is a myth that bread belongs in the fridge.",
        "Keep bread in a box instead of the fridge.",
        "Keep bread in a box, not in the fridge.",
    ],
)
def test_what_is_denied_asked_or_wished_is_no_evidence(text):
    assert "bread AtLocation fridge" not in stated(text)
    assert len(mentioned(text, ["bread", "fridge"])) < 2


def test_a_participle_has_its_usual_spelling():
    assert list(map(participle, ["blend", "ski", "light", "ride"])) == [
        "blended",
        "skied",
        "lit",
        "ridden",
    ]


def test_a_denial_covers_only_its_own_clause():
    found = stated("The bread is not in the fridge, but the milk is in the fridge.")
    assert found == {"milk AtLocation fridge"}
    assert "glove UsedFor burn hand" not in stated("She uses gloves to not burn her hands.")
    assert "tofu MadeOf milk" not in stated("Tofu is made of soybeans, not milk.")


def test_only_whole_phrases_are_mentioned_and_in_their_part_of_speech():
    concepts = ["monkey", "jungle", "fish", "sea", "food", "store", "dog", "hot dog", "pan"]
    for text in [
        "monkey bars on a jungle gym",
        "fish sauce, sea salt",
        "add fish sauce and sea salt",
        "She turns on the food processor.",
    ]:
        assert mentioned(text, concepts) == set()
    assert mentioned("They store food.", concepts) == {("store", Kind.ACTION), ("food", Kind.THING)}
    found = mentioned("He puts a hot dog in a hot pan.", concepts)
    assert found == {("hot dog", Kind.THING), ("pan", Kind.THING)}


def test_a_corpus_shows_which_words_are_one_name():
    texts = ["add the miso base", "add salt and pepper", "mix the salt pepper and miso base"] * 4
    assert {one for one in stated(*texts) if one.endswith(" ReceivesAction mix")} == {
        f"{one} ReceivesAction mix" for one in ("salt", "pepper", "miso base")
    }


def test_meetings_need_the_kinds_of_the_relation_and_stay_within_a_document():
    concepts = ["food", "store", "shelf"]
    found = read(
        "They store food.",
        "A shelf is full. / The food is in a big old store. / Food fills the store.",
        concepts=concepts,
    )
    meetings = Meetings(found.mentions[0], np.array([0, 1, 1, 0], bool), np.array(found.lengths))
    assert meetings.passages(0, "ReceivesAction", 1) == [Passage(0, 1)]
    assert meetings.passages(0, "AtLocation", 1)[:3] == [(3, 1), (2, 1), (2, 2)]
    relations = np.array([RELATIONS.numbers[one] for one in ("AtLocation", "UsedFor", "CapableOf")])
    suit = meetings.suit(np.array([2, 2, 2]), relations, np.array([1, 1, 1]), RELATIONS)
    assert suit.tolist() == [True, True, False]


def in_order(*texts):
    found = read(*texts)
    document_of = np.array([n for n, one in enumerate(documents(texts)) for _ in one.sentences])
    events = events_in_order(found.steps, document_of, np.array(found.lengths))
    return {as_text(link): [one.passage for one in places] for link, places in events}


def test_an_order_that_documents_agree_on_is_a_prerequisite():
    forward, backward = "crack the eggs / beat the eggs", "beat the eggs / crack the eggs"
    assert in_order(forward, "crack an egg and beat it") == {
        "beat egg HasPrerequisite crack egg": [(0, 2), (2, 1)]
    }
    assert in_order(forward) == in_order(forward, forward, backward) == {}
    assert in_order(*["crack the eggs", "beat the eggs"] * 3) == {}
    assert in_order("Nothing.") == {}


def test_an_activity_has_steps_and_an_action_has_results():
    assert list(in_order(*["They play tennis. / She serves the ball."] * 2)) == [
        "play tennis HasSubevent serve ball"
    ]
    assert list(in_order(*["He scores a goal. / The fans cheer."] * 2)) == [
        "score goal Causes cheer"
    ]


def test_a_wording_is_learned_from_the_facts_that_it_expresses():
    concepts = ["pirate", "sea", "ghost", "castle", "shark", "reef", "thief", "market"]
    pairs = list(zip(concepts[::2], concepts[1::2], strict=True))
    texts = [f"The {one} is lurking around the {other}." for one, other in pairs]
    unexplained, linker = read(*texts, concepts=concepts).unexplained, linker_of(concepts, texts)

    def learned(facts):
        rows = [(2 * n, RELATIONS.numbers["AtLocation"], 2 * n + 1) for n in range(facts)]
        known = FactIndex(np.array(rows), RELATIONS)
        return {
            as_text(one)
            for one, _ in in_learned_wordings(
                unexplained, linker, known, RELATIONS, RELATIONS.typed
            )
        }

    assert "thief AtLocation market" in learned(3)
    assert learned(2) == set()


TOKENS = "a the is are not it them and of to with in cut cutting made part knife bread first step"
WORDS = st.sampled_from([*f"{TOKENS} , . ? - 's [male] 3 é You x_y".split(), "z" * 99])


@given(st.lists(st.lists(WORDS, min_size=1, max_size=12).map(" ".join), min_size=1, max_size=4))
def test_any_words_give_only_plain_names_and_passages_of_their_document(sentences):
    found = read(" / ".join(sentences), concepts=["knife", "bread"])
    for link, places in found.stated.items():
        for end in link[::2]:
            assert end.name.replace(" ", "").replace("_", "").isalpha() and len(end.name) < 99
        assert all(
            0 <= one.passage.first <= len(sentences) - one.passage.sentences for one in places
        )


def test_other_processes_read_what_this_one_does():
    texts = ["chop the onions", "Tofu is made of soybeans.", "Owls hunt mice."]
    arguments = (read_shard, [[one] for one in documents(texts)], lexicon_of([], texts))
    here, there = ([one.stated for one in each(*arguments)] for each in (locally, on_all_cores))
    assert here == there and all(here)


@pytest.mark.skipif(cpu_count() == 1, reason="one core parses in this process")
def test_a_killed_process_is_reported():
    with pytest.raises(kbcomplete.ModelError, match="was killed"):
        list(on_all_cores(os._exit, [1]))


def test_a_passage_knows_its_file_its_document_and_its_times(tmp_path):
    (tmp_path / "videos" / "day1").mkdir(parents=True)
    rows = [
        {"video_id": "v7", "start": 12, "end": 15.5, "caption": "Peel it. Chop it."},
        {"video_id": "v7", "start": 20, "end": 31, "caption": "Fry it."},
    ]
    write(tmp_path / "videos" / "day1" / "a.jsonl", lines(*rows))
    cues = "1\n00:01:00,000 --> 00:01:01,000\nWe walk to\n\n"
    cues += "2\n00:01:01,000 --> 00:01:02,500\nthe sea.\n"
    files = [tmp_path / "videos", write(tmp_path / "b.srt", cues), write(tmp_path / "c.txt", "Hi.")]
    quote = kbcomplete.Corpus(files).quote
    assert quote(Passage(1, 1)) == ("Chop it.", EvidenceSource("day1/a.jsonl", "v7", 12, 15.5))
    assert quote(Passage(1, 2)) == (
        "Chop it. Fry it.",
        EvidenceSource("day1/a.jsonl", "v7", 12, 31),
    )
    assert quote(Passage(3, 1)) == (
        "We walk to the sea.",
        EvidenceSource("b.srt", "b.srt", 60, 62.5),
    )
    assert str(quote(Passage(4, 1))[1]) == "c.txt, 1"
    assert str(quote(Passage(0, 1))[1]) == "day1/a.jsonl, v7 at 12-15.5"


def test_a_parser_that_is_not_the_pinned_one_is_refused(site, tmp_path, monkeypatch):
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("KBC_CONDA_URL", site.url)
    with pytest.raises(kbcomplete.ModelError, match=r"404.*KBC_CONDA_URL"):
        parser.parser_folder()
    (site.folder / "noarch").mkdir()
    write(site.folder / parser._PACKAGE, "something else")
    with pytest.raises(kbcomplete.ModelError, match="checksum"):
        parser.parser_folder()
    assert [one.name for one in (tmp_path / "cache" / "parser").iterdir()] == ["fetch.lock"]
