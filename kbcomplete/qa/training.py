"""Train an ensemble on a user's questions and store it."""

from collections.abc import Mapping, Sequence

import numpy as np

from kbcomplete.errors import InputError
from kbcomplete.graph.connection import Graph
from kbcomplete.graph.schema import is_loaded
from kbcomplete.qa.ensemble import cross_validated, fit_weights, story_folds
from kbcomplete.qa.knowledge import Knowledge
from kbcomplete.qa.members import Member, Recipe, train_member
from kbcomplete.qa.question_files import QuestionSource, as_questions
from kbcomplete.qa.questions import Question, answer_key, are_right, by_story
from kbcomplete.qa.settings import DEFAULT_MEMBERS, MEMBERS
from kbcomplete.qa.store import QA_FORMAT, READING_MODELS, QaCard, QaModel
from kbcomplete.settings import checked_seeds
from kbcomplete.training.store import checkpoint_folder, name_for
from kbcomplete.util.folders import StrPath
from kbcomplete.util.progress import log
from kbcomplete.util.sequences import select_names


def qa_train(
    graph: Graph,
    questions: QuestionSource,
    *,
    dev: QuestionSource | None = None,
    members: Sequence[str] = (),
    encoder: StrPath | None = None,
    vectors: StrPath | None = None,
    seed: int = 0,
    device: str = "auto",
) -> QaModel:
    """Train and store an ensemble of `members`. `graph` need not be loaded.

    The `dev` questions choose each member's best epoch and the members' weights. By default a tenth
    of the stories is held out for that.
    """
    kinds = set(select_names(MEMBERS, members or DEFAULT_MEMBERS, "member"))
    sources = {"encoder": encoder, "attention": vectors}
    kinds |= {kind for kind, source in sources.items() if source is not None}
    checked_seeds([seed])
    train = as_questions(questions)
    if dev is None:
        is_held_out = story_folds(train, seed) < 1 + (len(by_story(train)) <= 10)
        train, held_out = (
            [train[one] for one in np.flatnonzero(mask)] for mask in (~is_held_out, is_held_out)
        )
    else:
        held_out = as_questions(dev)
    answer_key(train + held_out)
    if not train or len(by_story(held_out)) < 2:
        raise InputError("There are too few stories: give one to train on, and two more for dev.")
    if not members and is_loaded(graph):
        kinds.add("knowledge")
    knowledge = Knowledge(graph, train + held_out) if "knowledge" in kinds else None
    if knowledge:
        kinds.add("lr")  # It replaces `knowledge` when the model is used with no graph.

    recipes = [
        Recipe(kind, None if sources.get(kind) is None else str(sources[kind]), seed)
        for kind in select_names(MEMBERS, list(kinds), "member")
    ]
    # Checkpoints are kept until the whole ensemble is stored, so no member is trained twice.
    with checkpoint_folder(
        READING_MODELS.root(graph.home), name_for([train, held_out, seed])
    ) as folder:
        trained = {}
        for recipe in recipes:
            log.info("Training the member %s on %s questions.", recipe.kind, f"{len(train):,}")
            trained[recipe.kind] = train_member(recipe, train, held_out, knowledge, device, folder)
        return QaModel.save(graph.home, _weigh(trained, len(train), held_out, seed), trained)


def _weigh(
    members: Mapping[str, Member], trained_on: int, held_out: Sequence[Question], seed: int
) -> QaCard:
    """Fit the members' weights on the held-out questions, and return the ensemble's card."""
    scores = {kind: member.read(held_out).scores for kind, member in members.items()}

    def weights_of(names: list[str]) -> dict[str, float]:
        weights = fit_weights(np.stack([scores[name] for name in names]), held_out)
        return dict(zip(names, weights.tolist(), strict=True))

    without_graph = [kind for kind in scores if kind != "knowledge"]
    with_graph = [kind for kind in scores if kind != "lr" or "knowledge" not in scores]
    together = cross_validated(np.stack([scores[name] for name in with_graph]), held_out)
    accuracy = 100 * float(are_right(together, held_out).mean())
    log.info("Together they get %.2f%% of %s dev questions right.", accuracy, f"{len(held_out):,}")
    weights = (weights_of(with_graph), weights_of(without_graph))
    return QaCard(QA_FORMAT, *weights, trained_on, len(held_out), accuracy, seed)
