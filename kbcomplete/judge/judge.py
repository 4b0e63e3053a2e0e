"""Defines the judge: a language model whose verdicts on triples are cached."""

import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from kbcomplete.embeddings.encoder_names import DEFAULT_JUDGE, PINNED, QUICK_JUDGE
from kbcomplete.errors import ModelError
from kbcomplete.facts import Triple
from kbcomplete.judge import statements, suggestions
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.model_files import ModelFiles
from kbcomplete.judge.probe import (
    EXAMPLES_FILE,
    SHIPPED_PROBES,
    STATEMENT_PROBE,
    Probe,
    fit_probe,
    labelled_examples,
)
from kbcomplete.judge.verdict_cache import cached_answers
from kbcomplete.relations import RelationSet
from kbcomplete.settings import NO_JUDGE
from kbcomplete.training.store import name_for
from kbcomplete.util.files import digest, locked
from kbcomplete.util.folders import StrPath, cache_folder
from kbcomplete.util.hub import loading
from kbcomplete.util.progress import log, progress_bar

#: Another model's probe reads at this share of its layers, where truth is usually clearest, and is
#: fitted on about this many of the labelled examples.
_DEPTH_SHARE, _EXAMPLES_FITTED = 2 / 3, 1500
_WORTH_A_NOTE = 1000


class Judge:
    """Says how likely triples are to be true. `name` is a model on the hub, or a folder.

    The model is in memory only while it answers, and is not loaded at all for cached answers.
    """

    def __init__(self, name: str, device: torch.device, probe: Path | None = None) -> None:
        self._files, self._device = ModelFiles(name), device
        self.name = name
        self._shipped_probe = probe or SHIPPED_PROBES.get(self._files.identity)
        taught_by = digest(self._shipped_probe or EXAMPLES_FILE)
        #: It changes with the model, the prompt and the probe, as the verdicts do.
        self.identity = name_for([self._files.identity, statements.PROMPT, taught_by])

    @cached_property
    def screener(self) -> "Judge | None":
        """The quick judge, which spares the default one the triples that are clearly false."""
        is_default = self._files.identity == PINNED[DEFAULT_JUDGE]
        return Judge(QUICK_JUDGE, self._device) if is_default else None

    @cached_property
    def statement_screener(self) -> "Judge | None":
        """The quick judge with its probe for stated triples, unless another model is the judge."""
        is_shipped = self._files.identity in SHIPPED_PROBES
        return Judge(QUICK_JUDGE, self._device, STATEMENT_PROBE) if is_shipped else None

    def verdicts(self, triples: Sequence[Triple], relations: RelationSet) -> list[float]:
        """Return the log odds that each triple is true."""
        claims = [statements.claim(triple, relations) for triple in triples]
        found = cached_answers(self._cached("sqlite"), (one.text for one in claims), self._read)
        return [one.sign * found[one.text] for one in claims]

    def suggestions(
        self, given: str, relation: str, relations: RelationSet, *, for_tail: bool
    ) -> list[str]:
        """Return the phrases that the model offers as the other end of a triple about `given`.

        Writing needs every layer several times over, so the default judge asks the quick one.
        """
        if self.screener:
            return self.screener.suggestions(given, relation, relations, for_tail=for_tail)

        def answer(questions: list[str]) -> Iterator[dict[str, list[str]]]:
            model = LanguageModel(self._files, self._device)
            return ({one: suggestions.likeliest_answers(model, one)} for one in questions)

        asked = suggestions.question(given, relation, relations, for_tail=for_tail)
        return list(cached_answers(self._cached("sqlite"), [asked], answer)[asked])

    def _read(self, texts: list[str]) -> Iterator[dict[str, float]]:
        """Yield verdicts on the texts of claims, a pack at a time."""
        probe, model = self._probe, LanguageModel(self._files, self._device)
        if len(texts) >= _WORTH_A_NOTE:
            log.info("%s reads %s triples. Its verdicts are cached.", self.name, f"{len(texts):,}")
        with progress_bar("Judging", len(texts), " triples") as bar:
            for rows, states in model.states(statements.PROMPT, model.encode(texts), [probe.depth]):
                verdicts = probe(states[:, 0]).tolist()
                yield {texts[row]: one for row, one in zip(rows, verdicts, strict=True)}
                bar.update(len(rows))

    @cached_property
    def _probe(self) -> Probe:
        """The model's shipped probe. If it has none, one is fitted and cached."""
        if self._shipped_probe:
            return Probe.load(self._shipped_probe)
        file = self._cached("safetensors")
        with locked(self._cached("lock"), "preparing this judge"):
            if not file.is_file():
                log.info("Teaching %s to judge, on kbc's labelled examples.", self.name)
                _fitted_probe(LanguageModel(self._files, self._device), self.name).save(file)
        return Probe.load(file)

    def _cached(self, ending: str) -> Path:
        return cache_folder("judge") / f"{self.identity}.{ending}"


def open_judge(source: StrPath | None, device: torch.device) -> Judge | None:
    """Return the judge that `source` names, or else `KBC_JUDGE`, or else the default one."""
    name = os.fspath(source or os.environ.get("KBC_JUDGE") or DEFAULT_JUDGE)
    if name.lower() != NO_JUDGE:
        return Judge(name, device)
    log.info(
        "Without a judge, a confidence is the graph model's score: the chance that a graph like "
        "this one would list the fact, which is far below the chance that it is true."
    )
    return None


def wording_digest() -> str:
    """Identify the prompt and the wordings, as a probe fits only those that it learned from."""
    claims = [statements.claim(one.triple) for one in labelled_examples()]
    return name_for([statements.PROMPT, claims])


def hidden_states(model: LanguageModel, texts: Sequence[str], depth: int) -> torch.Tensor:
    """Return [texts, features]: what a probe at this depth reads, for the text of each claim."""
    found: dict[int, torch.Tensor] = {}
    with progress_bar("Reading examples", len(texts), " triples") as bar:
        for rows, states in model.states(statements.PROMPT, model.encode(texts), [depth]):
            found |= dict(zip(rows, states[:, 0], strict=True))
            bar.update(len(rows))
    return torch.stack([found[row] for row in range(len(texts))])


def _fitted_probe(model: LanguageModel, name: str) -> Probe:
    """Fit a probe for a model on some of the labelled examples."""
    examples = labelled_examples()
    examples = examples[:: max(1, len(examples) // _EXAMPLES_FITTED)]
    texts = [statements.claim(one.triple).text for one in examples]
    depth = max(1, round(_DEPTH_SHARE * len(model.layers)))
    # A model that ignores the attention mask would let the texts in a pack see one another.
    with loading(f"{name} as a judge"):
        alone, packed = (
            hidden_states(model, [" z z:", *others], depth)[0] for others in ([], texts[:20])
        )
    if not torch.cosine_similarity(alone, packed, dim=0) > 0.99:
        raise ModelError(f"{name} cannot be the judge, as it does not follow an attention mask.")
    targets = np.array([one.target for one in examples])
    return fit_probe(depth, hidden_states(model, texts, depth), targets)[0]
