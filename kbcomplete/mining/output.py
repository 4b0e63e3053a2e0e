"""Writing candidates to a JSON Lines file."""

import os
from collections.abc import Sequence
from pathlib import Path

import msgspec

from kbcomplete.errors import InputError
from kbcomplete.facts import Candidate
from kbcomplete.files import replacing
from kbcomplete.places import StrPath
from kbcomplete.sequences import batches
from kbcomplete.text.corpus import Corpus


def output_file(output: StrPath, corpus: Corpus) -> Path:
    """Refuse, before any long work, a place that cannot or must not be written."""
    file = Path(output).resolve()
    if file in corpus.files:
        raise InputError(f"The output {output} is part of the corpus. Choose another name.")
    if output == "-" or (file.exists() and not file.is_file()):
        raise InputError(f"The output {output} must be an ordinary file; see --format jsonl.")
    if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
        raise InputError(f"Cannot write {output}: its folder is missing or read-only.")
    return file


def write_jsonl(file: Path, candidates: Sequence[Candidate]) -> None:
    encoder = msgspec.json.Encoder()
    with replacing(file) as scratch, scratch.open("wb") as lines:
        lines.writelines(map(encoder.encode_lines, batches(candidates)))
