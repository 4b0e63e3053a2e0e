"""Fetch and run the dependency parser, and mend its commonest mistakes."""

import functools
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from kbcomplete.errors import InputError, ModelError
from kbcomplete.reading.inflection import (
    is_adjective,
)
from kbcomplete.reading.rewording import Reworded, first_try, second_try, tidied
from kbcomplete.util.files import locked
from kbcomplete.util.folders import cache_folder
from kbcomplete.util.progress import log

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

#: spaCy's English model is on no package index but conda-forge.
_MODEL, _VERSION = "en_core_web_md", "3.8.0"
_PACKAGE = f"noarch/spacy-model-{_MODEL}-{_VERSION}-pyhd8ed1ab_0.conda"
_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"


class Parse(NamedTuple):
    """A parsed sentence. A command has gained the subject `You`."""

    tokens: "Doc"
    is_command: bool


def parse(sentences: Sequence[str]) -> list[Parse]:
    """Parse each sentence. One that comes out without a verb gets a second try, reworded."""
    texts = [tidied(sentence) for sentence in sentences]
    parses = _parsed(list(map(first_try, texts)))
    reworded = {
        row: found
        for row, (text, first) in enumerate(zip(texts, parses, strict=True))
        if not first.is_command and (found := second_try(text, first.tokens))
    }
    for row, second in zip(reworded, _parsed(list(reworded.values())), strict=True):
        parses[row] = second
    return parses


def parser_folder() -> Path:
    """Return the folder of the parser's model, after fetching it if need be."""
    folder = cache_folder("parser") / f"{_MODEL}-{_VERSION}"
    with locked(folder.parent / "fetch.lock", "fetching the parser"):
        if not folder.is_dir():
            _fetch(folder)
    return folder


def _fetch(folder: Path) -> None:
    from rattler import Channel, package_streaming

    from kbcomplete.util.download import download

    channel = os.environ.get("KBC_CONDA_URL") or Channel("conda-forge").base_url
    log.info("Fetching spaCy's English parser (MIT, 31 MB) into %s.", folder.parent)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        package, unpacked = Path(scratch, "model.conda"), Path(scratch, "unpacked")
        try:
            download(f"{channel.rstrip('/')}/{_PACKAGE}", package, _SHA256)
        except InputError as error:
            raise ModelError(f"{error} KBC_CONDA_URL can name a mirror of conda-forge.") from error
        package_streaming.extract(package, unpacked)
        (unpacked / "site-packages" / _MODEL / folder.name).rename(folder)


@functools.cache
def _pipeline() -> "Language":
    import spacy

    folder = parser_folder()
    try:
        return spacy.load(folder, exclude=["ner", "senter", "lemmatizer"])
    except (OSError, ValueError) as error:
        raise ModelError(f"The parser in {folder} is damaged. Delete that folder.") from error


def _parsed(texts: Sequence[Reworded]) -> list[Parse]:
    found = list(_pipeline().pipe(texts, as_tuples=True, batch_size=128))
    # A rare noun, such as `nougat`, is often tagged as an adjective even where it is the subject.
    for token in (one for tokens, _ in found for one in tokens if one.tag_ == "JJ"):
        if token.dep_ in ("nsubj", "nsubjpass", "dobj", "pobj") and not is_adjective(token.lower_):
            token.tag_, token.pos_ = "NN", "NOUN"
    for tokens, _ in found:
        _mend_gerund_subject(tokens)
    return [Parse(tokens, is_command) for tokens, is_command in found]


def _mend_gerund_subject(tokens: "Doc") -> None:
    """In `Making tea involves water`, make `making tea` the subject, where `tea` came out as it."""
    gerund = tokens[0]
    verbs = [one for one in gerund.rights if one.dep_ == "ccomp" and one.tag_ == "VBZ"]
    nouns = [one for verb in verbs[:1] for one in verb.lefts if one.dep_ == "nsubj"]
    if gerund.tag_ == "VBG" and gerund.dep_ == "ROOT" and nouns and nouns[0].pos_ == "NOUN":
        verbs[0].head, verbs[0].dep_ = verbs[0], "ROOT"
        gerund.head, gerund.dep_ = verbs[0], "csubj"
        nouns[0].head, nouns[0].dep_ = gerund, "dobj"
