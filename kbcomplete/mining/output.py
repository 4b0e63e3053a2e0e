"""Writing candidates to a JSON Lines file."""

from collections.abc import Sequence
from pathlib import Path

import msgspec

from kbcomplete.errors import InputError
from kbcomplete.facts import Candidate
from kbcomplete.files import replacing, writable_file
from kbcomplete.places import StrPath
from kbcomplete.sequences import batches
from kbcomplete.text.corpus import Corpus


def output_file(output: StrPath, corpus: Corpus) -> Path:
    if Path(output).resolve() in corpus.files:
        raise InputError(f"The output {output} is part of the corpus. Choose another name.")
    return writable_file(output)


def write_jsonl(file: Path, candidates: Sequence[Candidate]) -> None:
    encoder = msgspec.json.Encoder()
    with replacing(file) as scratch, scratch.open("wb") as lines:
        lines.writelines(map(encoder.encode_lines, batches(candidates)))
