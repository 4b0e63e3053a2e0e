"""What the default filters let through, and the evidence that comes with it."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbcomplete import Triple
from kbcomplete.mining.choosing_statements import usable_statements
from kbcomplete.mining.protected_groups import _SLURS, names_a_group
from kbcomplete.mining.repeats import Listed, restates
from kbcomplete.mining.stages.diversify import Diversity
from kbcomplete.reading.stems import spellings, stem, stems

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


def test_a_trivial_tail_needs_a_general_statement():
    def is_kept(tail, is_general):
        one = SimpleNamespace(triple=Triple("paper", "ReceivesAction", tail), is_general=is_general)
        return usable_statements([one]) == [one]

    assert is_kept("folded", False) and is_kept("produced", True)
    assert not is_kept("produced", False)


def test_statements_are_not_rationed_and_only_events_may_share_a_word():
    variety = Diversity([])
    assert all(variety.admits(Triple("ghee", "HasA", f"a{n}x"), is_stated=True) for n in range(20))
    assert not variety.admits(Triple("ghee", "IsA", "a1x"))
    assert variety.admits(Triple("beat egg", "HasPrerequisite", "crack egg"))
    assert not variety.admits(Triple("beat egg", "HasPrerequisite", "egg"))
    assert not variety.admits(Triple("ice cream", "IsA", "ice cube"))
    assert restates(Triple("golf balls", "IsA", "ball"))


@pytest.mark.parametrize(
    ("listed", "other", "is_covered"),
    [
        ("banjo|UsedFor|make music", "banjos|UsedFor|making music", True),
        ("banjo|UsedFor|make music", "banjo|CapableOf|make music", True),
        ("car|HasA|wheels", "wheel|PartOf|car", True),
        ("milk|AtLocation|fridge", "milk|AtLocation|refrigerator", True),
        ("fridge|HasA|door", "refrigerator|HasA|door", True),
        ("meatloaf|AtLocation|oven", "meat loaf|AtLocation|oven", True),
        ("potato|ReceivesAction|boiled", "peeled potato|HasProperty|boiled", True),
        ("knife|UsedFor|cutting bread", "knife|UsedFor|cutting", True),
        ("knife|UsedFor|cutting", "knife|UsedFor|cutting bread", False),
        ("red onion|ReceivesAction|chopped", "onion|ReceivesAction|chopped", False),
        ("onion|ReceivesAction|chopped", "onions|ReceivesAction|diced", True),
        ("onion|ReceivesAction|chopped", "onion|ReceivesAction|cut up", True),
        ("onion|ReceivesAction|cut", "onion|ReceivesAction|chopped", False),
        ("onion|ReceivesAction|chopped", "onion|ReceivesAction|sliced", False),
        ("hose|UsedFor|rinsing car", "hose|UsedFor|cleaning car", True),
        ("gymnast|CapableOf|doing flips", "gymnast|CapableOf|perform flip", True),
        ("beer|ReceivesAction|chugged", "beer|ReceivesAction|drunk", True),
        ("fix bike|HasPrerequisite|tool", "repair bike|HasPrerequisite|tool", True),
        ("bike|ReceivesAction|ridden", "bike|UsedFor|riding", True),
        ("knife|UsedFor|cutting", "knife|ReceivesAction|cut", False),
        ("box|AtLocation|store", "box|AtLocation|keep", False),
        ("wheel|AtLocation|car", "wheel|PartOf|car", False),
        ("paint|AtLocation|studio", "painter|AtLocation|studio", False),
    ],
)
def test_rewordings_synonyms_and_vaguer_forms_are_covered(listed, other, is_covered):
    triples, rows = [Triple(*one.split("|")) for one in (listed, other)], {}
    ends = [
        tuple(rows.setdefault(end.replace("refrigerator", "fridge"), len(rows)) for end in one[::2])
        for one in triples
    ]
    facts = Listed(np.eye(4), 0.85)
    facts.add(triples[0], ends[0])
    assert facts.covers(triples[1], ends[1]) == is_covered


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
