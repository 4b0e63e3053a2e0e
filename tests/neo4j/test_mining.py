import pytest
from helpers import write

import kbcomplete


def test_the_output_never_replaces_the_corpus(graph, tmp_path):
    corpus = write(tmp_path / "a.jsonl", '{"text": "A dog."}')
    for output, message in [(corpus, "part of the corpus"), (tmp_path / "no" / "b", "is missing")]:
        with pytest.raises(kbcomplete.InputError, match=message):
            kbcomplete.mine(graph, corpus, output=output)
