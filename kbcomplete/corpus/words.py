"""Provide the English word lists and lemmas that linking phrases to concepts relies on."""

import functools

import simplemma


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


#: These words name no concept by themselves. Words that can (fire, back, move) are left out.
FUNCTION_WORDS = word_set(
    """
    a about above across after again against all almost along already also although always am
    among an and another any anyone anything are around as at be because been before behind being
    below beside between beyond both but by can cannot could do done down during each either else
    even ever every everyone everything few for from had has have he her here hers herself him
    himself his how however i if in into is it its itself less many may me meanwhile might more
    most much must my myself neither never next no none nor not nothing now of off often on once
    one only onto or other others our ours ourselves out over own perhaps rather re same several
    she should since so some someone something sometimes still such than that the their them
    themselves then there these they this those though three through throughout thus to together
    too toward towards two under until up upon us very via was we were what when where whether
    which while who whom whose why will with within without would yet you your yours yourself
    """
)
#: These are skipped inside a phrase: ConceptNet writes "brush teeth" for "brushes her teeth".
DETERMINERS = word_set("a an the his her their its my our your some")
#: The function words that can end a phrase, as in "warm up".
PARTICLES = word_set("up down out off over")


@functools.lru_cache(maxsize=1 << 18)
def lemma(word: str) -> str:
    return simplemma.lemmatize(word, lang="en").lower() if word.isalpha() else word


def is_content_word(token: str) -> bool:
    return len(token) > 1 and token.isalpha() and token not in FUNCTION_WORDS
