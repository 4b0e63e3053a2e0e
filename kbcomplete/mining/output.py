"""Where a run on a corpus may write."""

from pathlib import Path

from kbcomplete.errors import InputError
from kbcomplete.files import writable_file
from kbcomplete.places import StrPath
from kbcomplete.text.corpus import Corpus


def output_file(output: StrPath, corpus: Corpus) -> Path:
    if Path(output).resolve() in corpus.files:
        raise InputError(f"The output {output} is part of the corpus. Choose another name.")
    return writable_file(output)
