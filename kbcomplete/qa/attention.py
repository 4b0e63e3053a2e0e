"""Run MITRE's attention network as a reader: batch its texts, and save and open its weights."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Self

import torch
from torch import Tensor, nn

from kbcomplete.corpus.sentences import tokenise
from kbcomplete.embeddings.encoder_names import SMALL_ENCODER
from kbcomplete.embeddings.phrase_vectors import PhraseVectors
from kbcomplete.errors import ModelError
from kbcomplete.model.device import mixed_precision
from kbcomplete.qa.attention_network import CHANNELS, AttentionReader, ReaderBatch, Texts
from kbcomplete.qa.neural import Batch, NeuralReader
from kbcomplete.qa.questions import Question, by_story
from kbcomplete.training.classifier import Schedule
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.arrays import Array
from kbcomplete.util.sequences import batches

#: A file of word vectors must know some of the words in this many stories.
_STORIES_CHECKED = 20
_STORIES_A_BATCH = 5
_WEIGHTS_FILE = "weights.safetensors"


class AttentionNetwork(NeuralReader):
    """The `attention` member: an `AttentionReader` over frozen word vectors."""

    architecture: type[nn.Module] = AttentionReader
    default_source, schedule = SMALL_ENCODER, Schedule(epochs=12, rate=2e-3, patience=12)

    def __init__(self, vectors: str, device: torch.device) -> None:
        self.device, self._source = device, vectors
        self._vectors = PhraseVectors(vectors, device, partial(mixed_precision, device))
        self.identity = self._vectors.identity
        self.network = self.architecture(self._vectors.size).to(device)

    @classmethod
    def open(cls, folder: Path, device: torch.device) -> Self:
        weights, about = read_tensors(folder / _WEIGHTS_FILE)
        reader = cls(about["vectors"], device)
        if reader._vectors.identity != about["identity"]:
            raise ModelError(f"{about['vectors']} has changed since {folder} was trained on it.")
        reader.network.load_state_dict(weights)
        return reader

    def save(self, folder: Path) -> None:
        file = Path(self._source).expanduser()
        source = str(file.resolve()) if file.exists() else self._source
        about = {"vectors": source, "identity": self._vectors.identity}
        write_tensors(folder / _WEIGHTS_FILE, self.network.state_dict(), about)

    def fit(
        self,
        train: Sequence[Question],
        dev: Sequence[Question],
        schedule: Schedule,
        checkpoints: Path,
    ) -> None:
        stories = [train[indices[0]].story for indices in by_story(train)[:_STORIES_CHECKED]]
        self._vectors.require_coverage(
            lambda: [word for story in stories for word in tokenise(story) if word.isalpha()]
        )
        super().fit(train, dev, schedule, checkpoints)

    def vectors_of(self, words: Sequence[str]) -> Array:
        return self._vectors(words)

    def texts_of(self, question: Question) -> tuple[Sequence[str], Sequence[str]]:
        """Return the sentences and the choices that the network sees. Baselines override this."""
        return question.sentences, question.choices

    def batches(self, questions: Sequence[Question]) -> Iterator[Batch]:
        texts = {
            text
            for one in questions
            for part in ([one.question], *self.texts_of(one))
            for text in part
        }
        tokens = {text: tokenise(text) or [text] for text in texts}
        words = sorted({word for split in tokens.values() for word in split})
        table, rows = torch.from_numpy(self.vectors_of(words)), {w: n for n, w in enumerate(words)}
        numbered = {
            text: torch.tensor([rows[word] for word in split]) for text, split in tokens.items()
        }

        def longest_sentence(indices: list[int]) -> int:
            return max(len(tokens[text]) for text in self.texts_of(questions[indices[0]])[0])

        for stories in batches(sorted(by_story(questions), key=longest_sentence), _STORIES_A_BATCH):
            asked = [[questions[index] for index in indices] for indices in stories]
            yield (
                [index for indices in stories for index in indices],
                self._batch(asked, numbered, table),
            )

    def _batch(
        self, stories: list[list[Question]], tokens: dict[str, Tensor], table: Tensor
    ) -> ReaderBatch:
        """Build the network's input for some stories, each given as the list of its questions.

        `tokens` maps a text to its words' rows in `table`, which is [words, vector size].
        """
        # These lists hold the tokens and the channels of each text.
        sentences: list[tuple[Tensor, Tensor]] = []
        questions: list[tuple[Tensor, Tensor]] = []
        choices: list[tuple[Tensor, Tensor]] = []
        question_of, sentences_of = [], []
        for asked in stories:
            story_sentences = [tokens[text] for text in self.texts_of(asked[0])[0]]
            rows, story = (
                torch.arange(len(story_sentences)) + len(sentences),
                torch.cat(story_sentences).unique(),
            )
            sentences += [(one, torch.zeros(len(one), CHANNELS)) for one in story_sentences]
            for question in asked:
                texts = [tokens[text] for text in (question.question, *self.texts_of(question)[1])]
                channels = overlap_channels(torch.cat(texts), story, texts[0], table)
                first, *others = zip(texts, channels.split(list(map(len, texts))), strict=True)
                question_of += [len(questions)] * len(others)
                sentences_of += [rows] * len(others)
                questions.append(first)
                choices += others
        words = torch.cat([one for one, _ in sentences + questions + choices]).unique()
        pad = partial(nn.utils.rnn.pad_sequence, batch_first=True)

        def padded(texts: list[tuple[Tensor, Tensor]]) -> Texts:
            numbers, channels = map(list, zip(*texts, strict=True))
            lengths = torch.tensor(list(map(len, numbers)))
            parts = (torch.searchsorted(words, pad(numbers)), lengths, pad(channels))
            return Texts(*(part.to(self.device) for part in parts))

        return ReaderBatch(
            table[words].float().to(self.device),
            padded(sentences),
            padded(questions),
            padded(choices),
            torch.tensor(question_of, device=self.device),
            pad(sentences_of, padding_value=-1).to(self.device),
        )


def overlap_channels(words: Tensor, story: Tensor, question: Tensor, table: Tensor) -> Tensor:
    """Return [words, CHANNELS]: how each word overlaps with the story and with the question.

    `words`, `story` and `question` are row indices into `table`, which holds unit vectors.
    `Texts.channels` lists the columns.
    """
    vectors = table[words].float()
    present = [torch.isin(words, other).float() for other in (story, question)]
    closest = [(vectors @ table[other].float().T).amax(1) for other in (story, question)]
    return torch.stack([*present, *closest], dim=1)
