"""Read the files of CN-100K (Li, Taheri, Tu and Gimpel 2016)."""

import math
from pathlib import Path
from typing import NamedTuple

from kbcomplete.errors import InputError
from kbcomplete.facts import Triple
from kbcomplete.util.files import read_lines
from kbcomplete.util.folders import StrPath

#: Triples, each with a number: its score in the training set, or its label (0 is false) elsewhere.
Part = list[tuple[Triple, float]]


class Cn100k(NamedTuple):
    """The benchmark's three parts. `dev` joins its two development sets."""

    train: Part
    dev: Part
    test: Part


def read_cn100k(folder: StrPath) -> Cn100k:
    train, dev1, dev2, test = (
        _read(Path(folder), name) for name in ("train100k", "dev1", "dev2", "test")
    )
    return Cn100k(train, dev1 + dev2, test)


def _read(folder: Path, name: str) -> Part:
    files = [file for end in (".txt", ".txt.gz") if (file := folder / (name + end)).is_file()]
    if not files:
        raise InputError(f"The folder {folder} has neither {name}.txt nor {name}.txt.gz.")
    part = []
    for number, line in enumerate(read_lines(files[0], str(files[0])), 1):
        try:
            if text := line.decode("utf-8-sig").strip():
                relation, head, tail, value = text.split("\t")
                if not math.isfinite(float(value)):
                    raise ValueError("the number is not finite")
                part.append((Triple(_name(head), relation.strip(), _name(tail)), float(value)))
        except ValueError as error:
            raise InputError(
                f"{files[0]}, line {number}: expected a relation, a head, a tail and a number, "
                "in UTF-8 and with tabs between them."
            ) from error
    if not any(value for _, value in part):
        raise InputError(f"{files[0]} has no true triple.")
    return part


def _name(phrase: str) -> str:
    """Normalise a phrase to a concept name: lower case, with single spaces between its words."""
    if not (words := phrase.lower().replace("/", " ").replace("_", " ").split()):
        raise ValueError("a phrase is empty")
    return " ".join(words)
