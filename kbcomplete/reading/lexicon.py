"""Say which words make one name, by the graph's concepts and by how a corpus uses them."""

from collections import Counter
from collections.abc import Sequence

from kbcomplete.corpus.words import lemma
from kbcomplete.reading.linking import Linker
from kbcomplete.reading.new_phrases import COHESION, PhraseCounts
from kbcomplete.reading.word_classes import STATES

_FEWEST_DOCUMENTS = 3
#: Two words are items of a list if they are this often joined by `and`, or in the other order.
_AS_A_LIST = 0.1


class Lexicon:
    """What a corpus and the graph show about words. `linker` must know the corpus's words."""

    def __init__(self, linker: Linker, counts: PhraseCounts) -> None:
        self.linker, named = linker, counts.named
        self._collocations = {
            name
            for name, count in named.items()
            if count >= _FEWEST_DOCUMENTS and len(words := name.split()) == 2
            if not (words[0] in STATES or words[0].endswith("ed"))
            if count >= COHESION * min(named[lemma(word)] for word in words)
            if counts.listed[name] + named[" ".join(words[::-1])] < _AS_A_LIST * count
        }
        listed = Counter[str]()
        for pair, count in counts.listed.items():
            listed[pair.partition(" ")[2]] += count
        self._items = {word for word, count in listed.items() if count >= _FEWEST_DOCUMENTS}

    def is_one_name(self, words: Sequence[str]) -> bool:
        """Say whether some words name one thing, as `hot dog` does and `salt pepper` does not."""
        name = " ".join([*words[:-1], lemma(words[-1])])
        return name in self._collocations or bool(self.linker.named_by(words))

    def is_listed(self, word: str) -> bool:
        """Say whether the corpus often has a word beside `and`, as recipes have `salt`."""
        return lemma(word) in self._items
