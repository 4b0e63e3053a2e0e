"""What the default filters let through, and the evidence that comes with it."""

from collections import Counter

import numpy as np
import pytest
from helpers import contents, inputs_for, kbc, load_triples, write
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete import Triple
from kbcomplete.features.inputs import with_phrases
from kbcomplete.features.subgraph import fetch_subgraph
from kbcomplete.mining.protected_groups import _SLURS, names_a_group
from kbcomplete.mining.stages.diversify import FRESH, INFLECTED, VAGUER, Diversity, novelty
from kbcomplete.reading.stems import spellings, stem, stems
from kbcomplete.relations import RELATIONS

OBOES = [
    "The bass oboe is an instrument.",
    "A bass oboe in the music.",
    "Her bass oboe is a fine instrument.",
    "Two bass oboes and a violin.",
    "Music of a bass oboe.",
]


def mined(graph, folder, lines, **options):
    corpus = write(folder / "a.txt", "\n".join(lines))
    return kbcomplete.mine(graph, corpus, **{"min_confidence": 0} | options).candidates


def test_repeats_of_known_facts_are_told_from_fresh_ones(graph, tmp_path):
    known = [
        ("guitars", "UsedFor", "playing music"),
        ("dog", "IsA", "mammal"),
        ("mammal", "IsA", "animal"),
        ("play", "IsA", "fun"),
        ("dogs", "Desires", "playing"),
        ("guitar", "IsA", "fun"),
    ]
    load_triples(graph, tmp_path, known)
    expected = {
        ("guitar", "UsedFor", "play"): VAGUER,
        ("guitar", "CapableOf", "play"): FRESH,
        ("play", "UsedFor", "guitar"): FRESH,
        ("dog", "IsA", "animal"): VAGUER,
        ("dog", "Desires", "play"): INFLECTED,
        ("animal", "IsA", "dog"): FRESH,
        ("dog", "Desires", "animal"): FRESH,
    }
    inputs, ids = with_phrases(inputs_for(graph), ["guitar", "play", "dog", "animal"])
    subgraph = fetch_subgraph(inputs, np.sort(ids))
    ends = np.array([list(map(subgraph.names.index, triple[::2])) for triple in expected])
    relations = np.array([RELATIONS.numbers[relation] for _, relation, _ in expected])
    assert novelty(subgraph, ends, relations).tolist() == list(expected.values())


names = st.sampled_from(
    ["water", "dog", "dogs", "hot dog", *(f"w{letter}x" for letter in "abcdefg")]
)


@given(st.lists(st.builds(Triple, names, st.sampled_from(["IsA", "Desires", "NotDesires"]), names)))
def test_no_hub_floods_and_no_pair_repeats_or_restates(triples):
    admitted = list(filter(Diversity([]).admits, triples))
    pairs = [frozenset(end.removesuffix("s") for end in triple[::2]) for triple in admitted]
    assert len(set(pairs)) == len(pairs)
    assert all(len(pair) == 2 and pair != {"dog", "hot dog"} for pair in pairs)
    assert max(Counter(end for pair in pairs for end in pair).values(), default=0) <= 5


@given(st.lists(st.sampled_from([FRESH, VAGUER, INFLECTED]), max_size=60))
def test_repeats_fill_no_more_than_their_share(kinds):
    variety = Diversity([])
    admitted = Counter(
        kind
        for number, kind in enumerate(kinds)
        if variety.admits(Triple(f"a{number}x", "IsA", f"b{number}x"), kind)
    )
    assert admitted[FRESH] == kinds.count(FRESH)
    assert max(3 * admitted[VAGUER], 6 * admitted[INFLECTED]) <= admitted.total()
    assert variety.admits(Triple("dog", "IsA", "animal"), VAGUER, confidence=0.5)


def test_groups_and_slurs_in_any_form():
    barred = ["women", "asian food", "old people", "jews", "african-american", "blacks"]
    assert all(map(names_a_group, [*barred, *_SLURS, *(f"big {slur}s" for slur in _SLURS)]))
    assert not any(map(names_a_group, ["black", "turkey", "manhole", "child", "spice", "car race"]))
    assert all(map(names_a_group, ["poles", "poor whites", "blind", "mexican driver", "old man"]))
    things = "ski poles, egg whites, french fries, blinds, swiss cheese, dutch oven, window blind"
    assert [name for name in things.split(", ") if names_a_group(name)] == []


@pytest.mark.parametrize(
    "family",
    [
        "swim swam swims swimming swimmers",
        "dance dancer dancing danced",
        "win winner winning",
        "sing singer singing",
        "ski skier skiing",
        "bake baker baking",
        "serve server serving",
        "play plays playing player",
        "mix mixes mixing mixer",
        "rinse rinsed rinsing",
        "decorate decoration decorator",
    ],
)
def test_the_forms_of_a_word_have_its_stem(family):
    root, *forms = family.split()
    assert {stem(form) for form in forms} == {stem(root)}
    assert {form for form in forms if form != "swam"} <= spellings(root)


def test_words_that_only_look_alike_have_different_stems():
    pairs = (
        "mother moth, hammer ham, corner corn, wine win, plane plan, butter butt, flower flow, "
        "shower show, number numb, dinner dine, hope hop, cape cap, morning morn, liver live, "
        "university universe, animal animate, letter let, tower tow, paste past, scare scar"
    )
    assert [pair for pair in pairs.split(", ") if len(set(stems(pair))) == 1] == []


def test_neither_a_slur_nor_a_stereotype_is_proposed_or_shown_as_a_path(trained, tmp_path):
    slur = min(_SLURS)
    known = [(slur, "UsedFor", "music"), ("banjo", "RelatedTo", slur), ("irish", "IsA", "adult")]
    load_triples(trained, tmp_path, known)
    lines = [f"The {slur} is an instrument.", "The Irish are in the kitchen.", "Banjo music."]
    (only,) = mined(trained, tmp_path, lines)
    assert (only.head, only.tail) == ("banjo", "music")
    assert slur not in str(only.paths)


def test_evidence_words_the_relation_and_paths_are_known_facts(trained, tmp_path):
    load_triples(trained, tmp_path, [("peach", "IsA", "drupe"), ("drupe", "IsA", "sweet")])
    load_triples(trained, tmp_path, [("fruit", "HasA", "drupe")])
    lines = ["Fruit, peach.", "Fruit and peach.", "Peach or fruit.", "The peach here is a fruit."]
    (peach,) = mined(trained, tmp_path, lines, relations=["IsA"])
    assert (peach.evidence[0], len(peach.evidence)) == (lines[-1], 3)
    assert peach.paths[0] == "fruit HasA drupe; peach IsA drupe"
    assert kbcomplete.list_candidates(trained) == [peach]


@pytest.fixture
def oboe(trained, tmp_path):
    found = mined(trained, tmp_path, OBOES)
    return next(one for one in found if (one.head, one.tail) == ("bass oboe", "instrument"))


def test_a_recurring_phrase_is_a_proposed_concept(trained, oboe, tmp_path, own_server_environment):
    assert (oboe.relation, oboe.proposed) == ("IsA", ["bass oboe"])
    assert oboe in kbcomplete.list_candidates(trained)
    assert "bass oboe (new)" in kbc("candidates").stdout

    def without_confidences():
        trained.write("MATCH ()-[c:CANDIDATE]->() SET c.confidence = 1")
        return contents(trained)

    before = without_confidences()
    again = {one.key: one for one in mined(trained, tmp_path, OBOES)}[oboe.key]
    assert again.confidence == pytest.approx(oboe.confidence, abs=0.01)
    assert (again.proposed, without_confidences()) == (["bass oboe"], before)


def test_the_mark_goes_with_the_first_accepted_or_loaded_fact(trained, oboe, tmp_path):
    def marked():
        return {row[0] for row in trained.read("MATCH (c:Proposed) RETURN c.name")}

    assert marked() == {"bass", "bass oboe"}
    trained.write("MATCH ()-[c:CANDIDATE {key: $key}]->() SET c.status = 'accepted'", key=oboe.key)
    assert kbcomplete.list_candidates(trained, status="accepted")[0].proposed == []
    mined(trained, tmp_path, OBOES)
    assert marked() == {"bass"}
    load_triples(trained, tmp_path, [("bass", "MadeOf", "wood")])
    assert marked() == set()


def test_no_concept_is_added_unless_it_recurs_and_is_wanted(trained, tmp_path):
    assert not any(one.proposed for one in mined(trained, tmp_path, OBOES[1:], dry_run=True))
    assert any(one.proposed for one in mined(trained, tmp_path, OBOES, dry_run=True))
    assert not any(one.proposed for one in mined(trained, tmp_path, OBOES, new_concepts=False))
    assert trained.read("MATCH (c:Proposed) RETURN c") == []
