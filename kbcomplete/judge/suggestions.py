"""Lets a language model suggest the open end of a triple, by beam search."""

import re

import torch

from kbcomplete.facts import Triple
from kbcomplete.judge.language_model import LanguageModel
from kbcomplete.judge.statements import statement
from kbcomplete.relations import RelationSet

PROMPT = """Give a short, typical answer.

- kettle is used for what? boiling water
- what is a kind of tree? oak
- rope is made of what? fibre
- goat can what? climb rocks
-"""
_BEAMS, _MOST_TOKENS = 10, 4
#: Each token of an answer earns this much log probability, or no answer would have two words.
_LENGTH_BONUS = 0.5
_WORDS = re.compile(r" [a-z]+(?: [a-z]+)*")


def question(given: str, relation: str, relations: RelationSet, *, for_tail: bool) -> str:
    """Return the text that asks for an open end, to follow PROMPT."""
    head, tail = (given, "what") if for_tail else ("what", given)
    return f" {statement(Triple(head, relation, tail), relations)}?"


def likeliest_answers(model: LanguageModel, asked: str) -> list[str]:
    """Return the likeliest answers that are a few lower-case words and then end the line."""
    (start,) = model.encode([asked])
    beams: list[tuple[float, list[int]]] = [(0.0, [])]
    finished: dict[str, float] = {}
    for _ in range(_MOST_TOKENS + 1):
        following = model.next_tokens(PROMPT, [[*start, *tokens] for _, tokens in beams])
        longer = []
        for (total, tokens), chances in zip(beams, following, strict=True):
            for chance, token in zip(
                *(one.tolist() for one in torch.topk(chances, 3 * _BEAMS)), strict=True
            ):
                # Some tokenizers drop the space at the start of what they decode.
                text = model.tokenizer.decode([*start, *tokens, token])
                text = text.removeprefix(model.tokenizer.decode(list(start)))
                answer, line_break, _ = text.partition("\n")
                if not _WORDS.fullmatch(answer):
                    continue
                if line_break:
                    finished.setdefault(answer.strip(), total + chance)
                else:
                    longer.append((total + chance + _LENGTH_BONUS, [*tokens, token]))
        if not (beams := sorted(longer, reverse=True)[:_BEAMS]):
            break
    return sorted(finished, key=finished.__getitem__, reverse=True)[:_BEAMS]
