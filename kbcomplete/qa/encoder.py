"""Score choices with a fine-tuned transformer, and pack stories and choices into its input."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Self

import torch
from torch import nn

from kbcomplete.embeddings.encoder_names import READING_ENCODER
from kbcomplete.embeddings.transformer import FILES, Transformer
from kbcomplete.errors import InputError, ModelError
from kbcomplete.qa.neural import Batch, NeuralReader
from kbcomplete.qa.packed_network import PackedReader, Packs
from kbcomplete.qa.questions import Question, Reading, by_story, score_table, shares
from kbcomplete.training.classifier import Schedule
from kbcomplete.training.tensor_files import read_tensors, write_tensors
from kbcomplete.util.sequences import batches

#: These model types accept the position ids and the attention mask that `PackedReader` passes.
_KINDS = ("bert", "electra", "roberta", "xlm-roberta")
#: Lengths in the encoder's tokens. One part of a story, a question and a choice must together fit
#: into 512 positions.
_PART, _LONGEST_QUESTION, _LONGEST_CHOICE, _LONGEST_STORY = 380, 60, 60, 3000
_CHOICES_A_PACK, _PACKS_A_BATCH, _TOKENS_A_BATCH = 32, 3, 2000
_OUTPUT_FILE = "output.safetensors"

#: A token, and its values in `Packs`: position, segment and sentence.
Slot = tuple[int, int, int, int]


class Encoder(NeuralReader):
    """The `encoder` member: a pretrained transformer, fine-tuned as a `PackedReader`."""

    default_source, schedule = READING_ENCODER, Schedule(epochs=2, rate=4e-5)

    def __init__(self, source: str, device: torch.device) -> None:
        transformer = Transformer(source, device, nullcontext)
        self.device, self._folder = device, transformer.folder
        self.identity = transformer.identity
        tokenizer, encoder = transformer.loaded
        if encoder.config.model_type not in _KINDS:
            raise ModelError(
                f"{source} is of the kind {encoder.config.model_type}. Name an encoder of one of "
                f"these: {', '.join(_KINDS)}."
            )
        tokenizer.no_truncation()
        self._start, self._end = tokenizer.encode("").ids

        @cache
        def ids(text: str) -> list[int]:
            spaced = " " + text.replace("\N{NO-BREAK SPACE}", " ")
            return list(tokenizer.encode(spaced, add_special_tokens=False).ids)

        self._ids = ids
        self._is_word = cache(lambda token: any(map(str.isalnum, tokenizer.decode([token]))))
        self.network: PackedReader = PackedReader(encoder).to(device)

    @classmethod
    def open(cls, folder: Path, device: torch.device) -> Self:
        reader = cls(str(folder), device)
        reader.network.output.load_state_dict(read_tensors(folder / _OUTPUT_FILE)[0])
        return reader

    def save(self, folder: Path) -> None:
        *settings, weights = FILES
        for name in settings:
            shutil.copyfile(self._folder / name, folder / name)
        write_tensors(folder / weights, self.network.encoder.state_dict())
        write_tensors(folder / _OUTPUT_FILE, self.network.output.state_dict())

    def read(self, questions: Sequence[Question]) -> Reading:
        """Score the choices, and report each one's attention relative to a blank choice's.

        Every choice attends most to the story's end. Subtracting the blank's attention removes
        that.
        """
        scores, attention = super().read(
            [replace(one, choices=[*one.choices, "."]) for one in questions]
        )
        return Reading(
            score_table(
                row[: len(one.choices)] for row, one in zip(scores, questions, strict=True)
            ),
            [(rows[:-1] - rows[-1]).clip(min=0) for rows in map(shares, attention)],
        )

    def batches(self, questions: Sequence[Question]) -> Iterator[Batch]:
        packs = [
            (indices, self._pack([questions[index] for index in indices]))
            for story in by_story(questions)
            for indices in batches(
                story, max(1, _CHOICES_A_PACK // max(len(questions[one].choices) for one in story))
            )
        ]
        packs.sort(key=lambda pack: len(pack[1]))
        while packs:
            count = min(_PACKS_A_BATCH, max(1, _TOKENS_A_BATCH // len(packs[-1][1])))
            packs, chosen = packs[:-count], packs[-count:]
            rows, choices_before = [torch.tensor(slots) for _, slots in chosen], 0
            # Each pack numbers its choices from 1, but they must be distinct across the batch.
            for row in rows:
                row[row[:, 2] > 0, 2] += choices_before
                choices_before = int(row[-1, 2])
            columns = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(self.device).unbind(2)
            yield [index for indices, _ in chosen for index in indices], Packs(*columns)

    def _pack(self, questions: list[Question]) -> list[Slot]:
        """Return the tokens of one story and of all its questions' choices, as one pack.

        Each part of a long story starts at position 0. Each choice is preceded by its question, and
        starts at the position where the story's first part ends.
        """
        # Heads with nothing to attend to rest on punctuation, so it counts for no sentence.
        story = [
            (token, number * self._is_word(token))
            for number, sentence in enumerate(questions[0].sentences, 1)
            for token in self._ids(sentence)
        ]
        if len(story) > _LONGEST_STORY:
            raise InputError(
                f"The story of {questions[0].id or questions[0].question!r} has {len(story):,} "
                f"tokens, and the encoder reads up to {_LONGEST_STORY:,}. Shorten it."
            )
        slots = [
            (token, position, -number, sentence)
            for number, part in enumerate(batches(story, _PART), 1)
            for position, (token, sentence) in enumerate([(self._start, 0), *part, (self._end, 0)])
        ]
        choices = [
            self._ids(one.question)[-_LONGEST_QUESTION:] + self._ids(choice)[:_LONGEST_CHOICE]
            for one in questions
            for choice in one.choices
        ]
        first = min(len(story), _PART) + 2
        return slots + [
            (token, position, number, 0)
            for number, tokens in enumerate(choices, 1)
            for position, token in enumerate([self._end, *tokens], first)
        ]
