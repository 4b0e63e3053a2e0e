"""Train and score systems on MCScript, caching each result so that it is computed once."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from kbcomplete.errors import InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import require_loaded
from kbcomplete.qa.ensemble import as_votes, combined, cross_validated, fit_weights, story_folds
from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.members import Recipe, train_member
from kbcomplete.qa.question_files import read_questions
from kbcomplete.qa.questions import Question, answer_key, by_story
from kbcomplete.qa.regression import Regression
from kbcomplete.reproduce.mcscript.negative_sampling import nearest_questions, with_negatives
from kbcomplete.reproduce.mcscript.systems import ENSEMBLES, SAMPLED
from kbcomplete.reproduce.result_cache import cached_result
from kbcomplete.util.arrays import Array
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log

if TYPE_CHECKING:
    from kbcomplete.qa.neural import NeuralReader

#: A system's scores under the keys `dev` and `test`, each shaped like `Reading.scores`.
Scores = dict[str, Array]
_QUICK_STORIES = {"train": 100, "dev": 20, "test": 20}


class Experiments:
    """MCScript's train, dev and test sets, and the systems that run on them.

    `sources` maps `nn-t` and `nn-gn` to their word vectors, and `encoder` to its transformer.
    """

    def __init__(
        self, graph: Graph, data: StrPath, sources: Mapping[str, str], quick: bool, device: str
    ) -> None:
        self._graph, self._sources, self._quick, self._device = graph, sources, quick, device
        self.train, self.dev, self.test = parts = [
            _read(Path(data), name, stories if quick else None)
            for name, stories in _QUICK_STORIES.items()
        ]
        if len(by_story(self.dev)) < 2:
            raise InputError(f"The dev set in {data} needs two stories or more.")
        self._digest = hashlib.sha256(msgspec.json.encode(parts)).hexdigest()

    def scores(self, system: str, seed: int) -> Scores:
        """Return a system's scores on dev and test. An ensemble's on dev are cross-validated."""
        if system in ENSEMBLES:
            members, by_vote = ENSEMBLES[system]
            runs = [self.scores(member, seed) for member in members]
            dev, test = (np.stack([run[part] for run in runs]) for part in ("dev", "test"))
            dev, test = (as_votes(dev), as_votes(test)) if by_vote else (dev, test)
            weights = fit_weights(dev, self.dev)
            return {"dev": cross_validated(dev, self.dev), "test": combined(test, weights)}
        if system == "knowledge":
            return self._run(system, Recipe(system), lambda: self.train, "conceptnet")
        if system in SAMPLED:
            base, count, kept = SAMPLED[system]

            def sampled() -> list[Question]:
                return with_negatives(self.train, self._nearest, count, kept, seed)

            detail = (seed, self._identity_of(self._sources["nn-t"]))
            return self._run(system, self._recipe(base, seed), sampled, detail=detail)
        return self._run(system, self._recipe(system, seed), lambda: self.train)

    def condition_scores(self, condition: str, seed: int) -> Scores:
        """Return the regression's scores under one of the knowledge study's CONDITIONS.

        The regression is deterministic, so the seed chooses a tenth of the training stories to
        leave out.
        """
        kept = [self.train[one] for one in np.flatnonzero(story_folds(self.train, seed))]
        if condition == "no-graph":
            return self._run(condition, Recipe("lr", seed=seed), lambda: kept)
        return self._run(condition, Recipe("knowledge", seed=seed), lambda: kept, condition)

    @cached_property
    def regression(self) -> Regression:
        return Regression.trained(self.train)

    def _recipe(self, system: str, seed: int) -> Recipe:
        if system == "lr":
            return Recipe(system)
        kind = "attention" if system.startswith("nn-") else system
        source = self._sources.get(system, self._sources["nn-t"])
        return Recipe(kind, source, seed, 1 if self._quick else None)

    def _run(
        self,
        name: str,
        recipe: Recipe,
        train: Callable[[], Sequence[Question]],
        facts: str | None = None,
        detail: object = None,
    ) -> Scores:
        """Return one member's scores from the result cache, training it if they are not there.

        `train` returns the training questions. `facts` is the condition whose facts the member
        uses, if any. `detail` is anything else that the result depends on.
        """

        def compute(checkpoints: Path) -> Scores:
            log.info("Training %s, with seed %d.", name, recipe.seed)
            knowledge = facts and (self._knowledge if facts == "conceptnet" else self._with_mined)
            member = (
                self.regression
                if name == "lr"
                else train_member(
                    recipe,
                    train(),
                    self.dev,
                    knowledge or None,
                    self._device,
                    checkpoints,
                    _baseline(name),
                )
            )
            return {"dev": member.read(self.dev).scores, "test": member.read(self.test).scores}

        state = facts and require_loaded(self._graph)
        graph = state and (state.loads, state.facts, state.revision)
        trained = replace(recipe, source=recipe.source and self._identity_of(recipe.source))
        return cached_result(
            self._graph.home, [self._digest, name, trained, graph, detail], compute
        )

    @staticmethod
    def _identity_of(source: str) -> str:
        """Return the fingerprint of word vectors or an encoder, for the result cache's key."""
        from kbcomplete.embeddings.phrase_vectors import phrase_vectors

        return phrase_vectors(source).identity

    @cached_property
    def _nearest(self) -> list[list[int]]:
        from kbcomplete.embeddings.phrase_vectors import phrase_vectors

        return nearest_questions(self.train, phrase_vectors(self._sources["nn-t"]))

    @cached_property
    def _knowledge(self) -> Knowledge:
        return Knowledge(self._graph, self.train + self.dev + self.test)

    @cached_property
    def _with_mined(self) -> Knowledge:
        """The graph's facts together with those mined from the training stories."""
        from kbcomplete.reproduce.mcscript.mined import knowledge_with_mined

        questions = self.train + self.dev + self.test
        return knowledge_with_mined(
            self._graph, self._knowledge, self.train, questions, self._device
        )


def _baseline(name: str) -> "type[NeuralReader] | None":
    """Return the reader of a system that reads no story. Only then is torch imported."""
    if not name.endswith("-only"):
        return None
    from kbcomplete.reproduce.mcscript.story_blind import READERS

    return READERS[name]


def _read(folder: Path, name: str, stories: int | None) -> list[Question]:
    """Read one of MCScript's sets from `folder`. `stories` keeps only that many, from the first."""
    names = (f"{name}-data.xml", f"{name}-data.xml.gz")
    files = [file for one in names if (file := folder / one).is_file()]
    if not files:
        raise InputError(f"The folder {folder} has neither {' nor '.join(names)}.")
    answer_key(questions := read_questions(files[0]))
    return [questions[index] for indices in by_story(questions)[:stories] for index in indices]
