from kbcomplete import Triple


def test_a_symmetric_triple_has_one_key():
    assert Triple("b", "Antonym", "a").key == Triple("a", "Antonym", "b").key
    assert Triple("b", "IsA", "a").key != Triple("a", "IsA", "b").key
