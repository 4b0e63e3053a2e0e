import pytest

import kbcomplete


@pytest.mark.parametrize("fact", [(None,), (" ",), ("dog", "IsA", "Dog"), ("dog", "Eats")])
def test_bad_questions(graph, fact):
    with pytest.raises(kbcomplete.InputError):
        kbcomplete.predict(graph, *fact)
