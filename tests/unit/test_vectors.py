import gzip
from functools import partial

import numpy as np
import pytest
from helpers import write
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st

import kbcomplete
from kbcomplete.embeddings.phrase_vectors import phrase_vectors
from kbcomplete.embeddings.word_vectors import WordVectors, read_word_vectors


def read(path):
    return {word.decode(): vector.tolist() for word, vector in read_word_vectors(path)}


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KBC_CACHE", str(tmp_path / "cache"))


words = st.sampled_from(["dog", "é", "a\xa0b", "\x85", "007", "nan", "#", '"', "\u2028"])
vectors = st.lists(st.floats(-9, 9, width=32), min_size=2, max_size=2)


@given(
    table=st.dictionaries(words, vectors, min_size=1),
    form=st.sampled_from(["glove.txt", "fasttext.vec", "word2vec.bin"]),
    end=st.sampled_from(["\n", "\r\n", " \n", "\n\n"]),
    packed=st.booleans(),
)
def test_every_form_reads_back(tmp_path, table, form, end, packed):
    header = f"{len(table)} 2"
    if form.endswith(".bin"):
        rows = (f"{word} ".encode() + np.float32(row).tobytes() for word, row in table.items())
        content = f"{header}\n".encode() + (b"\n" if end == "\n" else b"").join(rows)
    else:
        lines = [" ".join([word, *map(repr, row)]) for word, row in table.items()]
        content = ("\ufeff" + end.join([header] * (form != "glove.txt") + lines)).encode()
    file = tmp_path / (form + ".gz" * packed)
    assert read(write(file, gzip.compress(content) if packed else content)) == table


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("test_glove.txt", (76, 50)),
        ("lee_fasttext.vec", (1762, 10)),
        ("euclidean_vectors.bin", (2747, 10)),
    ],
)
def test_real_files(real_data, name, shape):
    table = read(real_data / "vectors" / name)
    assert (next(iter(table)), np.shape(list(table.values()))) == ("the", shape)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"dog 1 2\ncat 1\n", "line 2: expected a word and 2 numbers"),
        ("a.txt", b"A dog barks.\n", "line 1"),
        ("a.txt", b"dog\n", "line 1"),
        ("a.txt", b"\n", "no word vectors"),
        ("a.txt", b"dog 1 nan\n", "no finite number"),
        ("a.vec", b"3 2\ndog 1 2\n", "has 1 of 3"),
        ("a.bin", b"2 1\ndog \0\0\0\0cat \0", "last 1 vectors"),
        ("a.bin", b"\xba\x16\x4f\x2f\x0c\0\0\0", "Give its .vec file"),
    ],
)
def test_a_bad_file_is_named_and_leaves_nothing(tmp_path, own_cache, name, content, message):
    with pytest.raises(kbcomplete.InputError, match=message):
        phrase_vectors(str(write(tmp_path / name, content)))
    assert not list(tmp_path.glob("cache/vectors/*"))


def test_a_phrase_is_its_own_entry_or_the_mean_of_its_words(tmp_path, own_cache):
    file = write(tmp_path / "a.txt", "hot 1 0\ndog 0 1\nhot_dog 5 5\nParis 2 3\n. . . 7 7\n")
    phrases = ["hot dog", "dogs hot qq", "paris", "qq", "zz"]
    ((_, found),) = WordVectors(file).embed(phrases)
    assert found[:3].tolist() == [[5, 5], [0.5, 0.5], [2, 3]]
    assert found[3].tolist() != found[4].tolist()


def test_conceptnets_own_keys_are_read(tmp_path, own_cache):
    file = write(tmp_path / "a.txt", "/c/fr/chat 9 9\n/c/en/chat 1 0\n/c/en/hot_dog 0 1\n")
    ((_, found),) = WordVectors(file).embed(["chat", "hot dog", "chats"])
    assert found.tolist() == [[1, 0], [0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(403, "GatedRepo", "is gated"), (429, "", "too many requests"), (404, "RepoNotFound", "name")],
)
def test_the_hubs_refusal_is_no_network_fault(site, monkeypatch, status, code, message):
    site.answer = (status, {"X-Error-Code": code})
    monkeypatch.setattr("time.sleep", lambda _: None)
    # Behind a mirror, the environment may set a timeout that is too long for a socket.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(
        "huggingface_hub.hf_hub_download", partial(hf_hub_download, endpoint=site.url)
    )
    with pytest.raises(kbcomplete.ModelError, match=message) as caught:
        phrase_vectors("some/model")
    assert "network" not in str(caught.value)
