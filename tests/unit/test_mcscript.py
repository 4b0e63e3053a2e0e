"""`kbc reproduce mcscript`."""

import pytest

import kbcomplete
from kbcomplete import Question
from kbcomplete.reproduce.mcscript.negative_sampling import with_negatives


@pytest.mark.parametrize("kept", [False, True])
def test_sampled_negatives_never_repeat_the_right_answer(kept):
    answers = [["no", "Yes."], ["yes", "No!"], ["at home", "at work"], ["one", "two"]]
    data = [Question("A story.", "What?", choices, 1) for choices in answers]
    draws = [with_negatives(data, [[1, 2, 3]] * 4, 3, kept, seed)[0] for seed in range(20)]
    assert {(one.choices[one.correct], len(one.choices)) for one in draws} == {("Yes.", 3)}
    wrong = [{text.lower().strip("!") for text in one.choices[1:]} for one in draws]
    assert set().union(*wrong) == {"no", "at home", "at work", "one", "two"}
    assert all("no" in its for its in wrong) == kept


def test_a_folder_without_the_data(tmp_path):
    with pytest.raises(kbcomplete.InputError, match=r"neither train-data\.xml nor"):
        kbcomplete.reproduce_mcscript(kbcomplete.Graph(tmp_path), tmp_path, systems="lr")
