import pytest
from helpers import load_triples, write

import kbcomplete

CONCEPTS = [
    *("dog", "dogs", "run", "running", "machine", "gun", "machine gun", "machine gunner", "the"),
    *("brush teeth", "brush", "tooth", "t-shirt", "male", "win", "warm up", "look at", "fire"),
    *("man's best friend", "café", "c++", "child"),
]


@pytest.mark.parametrize(
    ("sentence", "phrases"),
    [
        ("The DOGS are running.", {"dogs", "dog", "running", "run"}),
        ("Two machine guns fire.", {"machine", "gun", "machine gun", "fire"}),
        ("A machine, guns", {"machine", "gun"}),
        ("She brushes her teeth", {"brush", "brush teeth", "tooth"}),
        ("[male] won't look at a T shirt", {"t-shirt"}),
        ("Children warmed up in a café", {"child", "warm up", "café"}),
        ("Man\u2019s best friend knows C", {"man's best friend"}),
    ],
)
def test_phrases_are_linked_through_the_graph(graph, tmp_path, sentence, phrases):
    load_triples(graph, tmp_path, [(name, "IsA", "zzz") for name in CONCEPTS])
    (document,) = kbcomplete.inspect(graph, write(tmp_path / "text.txt", sentence))
    assert set(document.phrases[0]) == phrases
