import shutil

import numpy as np
import pytest
from helpers import write
from huggingface_hub import hf_hub_download

import kbcomplete
from kbcomplete.demo import CAPTIONS, sample_facts
from kbcomplete.embeddings.encoder_names import PINNED, SMALL_ENCODER
from kbcomplete.embeddings.phrase_vectors import phrase_vectors
from kbcomplete.embeddings.transformer import FILES


def test_a_folder_gives_what_the_hub_gives(tmp_path):
    for name in FILES:
        shutil.copy(hf_hub_download(SMALL_ENCODER, name, revision=PINNED[SMALL_ENCODER]), tmp_path)
    phrases = ["trombone", "trumpet", "wet grass"]
    found = phrase_vectors(str(tmp_path))(phrases)
    np.testing.assert_allclose(found, phrase_vectors(SMALL_ENCODER)(phrases), atol=0.01)
    assert found[0] @ found[1] > 0.4 > 0.2 > found[0] @ found[2]

    config = (tmp_path / "config.json").read_text()
    (tmp_path / "config.json").unlink()
    write(
        tmp_path / "config.json", config.replace('"num_hidden_layers": 6', '"num_hidden_layers": 7')
    )
    with pytest.raises(kbcomplete.ModelError, match=r"lack encoder\.layer\.6"):
        phrase_vectors(str(tmp_path))(phrases)

    (tmp_path / "tokenizer.json").unlink()
    with pytest.raises(kbcomplete.ModelError, match=r"has no tokenizer\.json"):
        phrase_vectors(str(tmp_path))
    with pytest.raises(kbcomplete.ModelError, match="is no file or folder here"):
        phrase_vectors(str(tmp_path / "absent.vec"))


@pytest.mark.long
def test_a_model_belongs_to_the_content_of_its_vectors(trained, tmp_path, short_training):
    def mined(file):
        return kbcomplete.mine(trained, CAPTIONS, vectors=file, dry_run=True)

    file = write(tmp_path / "a.txt", sample_vectors("{}"))
    first = mined(file)
    assert first.trained and first.model.card.architecture.vector_size == 3
    assert not mined(file.rename(tmp_path / "b.txt")).trained
    assert mined(write(file, sample_vectors("/c/en/{}"))).trained


def sample_vectors(key):
    words = sorted({word for fact in sample_facts() for word in fact.head.split()})
    return "".join(f"{key.format(word)} {n % 3} {n % 5} {n % 7}\n" for n, word in enumerate(words))


@pytest.mark.parametrize("key", ["{}_NOUN", "/c/fr/{}"])
def test_a_file_that_covers_almost_nothing_is_refused(sample, tmp_path, key):
    file = write(tmp_path / "a.txt", "violin 1 0 0\n" + sample_vectors(key))
    with pytest.raises(kbcomplete.InputError, match="has vectors for only 1 of"):
        kbcomplete.mine(sample, CAPTIONS, vectors=file)
    asked = [kbcomplete.Question(f"Tea {n}.", "What?", ["tea", "soup"], 0) for n in range(3)]
    with pytest.raises(kbcomplete.InputError, match="has vectors for only 0 of"):
        kbcomplete.qa_train(sample, asked, members="attention", vectors=file)
