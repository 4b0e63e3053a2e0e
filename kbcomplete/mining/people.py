"""Concepts about which no general claim is proposed by default."""

import codecs

from kbcomplete.text.words import lemma, word_set

#: Captions name who is on screen, and ConceptNet holds stereotypes for a model to imitate.
GROUPS = word_set(
    """
    man woman boy girl lady guy male female gentleman wife husband girlfriend boyfriend housewife
    blonde blond brunette redhead feminist virgin elderly
    gay lesbian homosexual heterosexual bisexual transgender transsexual transvestite queer
    disabled handicapped autistic blind deaf dwarf obese homeless immigrant refugee foreigner
    jew jewish muslim moslem islam islamic christian catholic protestant mormon hindu buddhist sikh
    atheist amish judaism christianity hinduism buddhism
    african afghan american arab arabic asian australian aborigine aboriginal brazilian british
    canadian caucasian chinese cuban dutch egyptian englishman eskimo european filipino french
    frenchman german greek gypsy haitian hawaiian hispanic indian inuit iranian iraqi irish
    irishman israeli italian jamaican japanese korean latina latino mexican native nigerian
    oriental pakistani palestinian roma russian scot scottish somali spaniard spanish swede swiss
    syrian thai turk turkish ukrainian vietnamese blacks whites poles
    """
)
# In ROT13, so that nobody has to read them.
_SLURS = word_set(
    codecs.decode(
        """
        avttre avttn arteb arterff pbba qnexvr qnexl fnzob wvtnobb cvpxnavaal xnssve zhynggb jbt
        tbyyvjbt puvax puvanzna tbbx wnc pbbyvr cnxv enturnq gbjryurnq xvxr lvq urro fcvp fcvpx
        jrgonpx ornare tevatb qntb jbc xenhg cbynpx ubaxl juvgrl erqarpx uvyyovyyl erqfxva fdhnj
        vawha nob tlcb cvxrl snt snttbg qlxr ubzb yrfob cbbs cbbsgre genaal furznyr fvffl ergneq
        ergneqrq fcnfgvp fcnm pevccyr zvqtrg zbatbybvq ovgpu juber fyhg fxnax phag gjng ovzob
        """,
        "rot13",
    )
)
#: With any word before them, these name a group: `black people`, `old person`.
_PEOPLE = word_set("people person folk kid child adult teenager youth")
#: These name a group where they do or want something.
COLOURS = word_set("black white brown yellow")

_BARRED = GROUPS | _SLURS


def names_a_group(name: str) -> bool:
    """Or is a slur."""
    words = name.replace("-", " ").split()
    forms = [{word, lemma(word), word.removesuffix("s")} for word in words]
    return any(not _BARRED.isdisjoint(one) for one in forms) or any(
        not _PEOPLE.isdisjoint(one) for one in forms[1:]
    )
