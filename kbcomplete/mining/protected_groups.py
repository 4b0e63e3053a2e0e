"""Recognises protected groups of people and slurs, about which nothing is proposed by default."""

import codecs
import re

from kbcomplete.corpus.words import FUNCTION_WORDS, lemma, word_set
from kbcomplete.facts import Triple

#: Words for protected groups. Captions often name who is on screen, and ConceptNet holds
#: stereotypes that a model would imitate.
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
    syrian thai turk turkish ukrainian vietnamese blacks whites
    albanian algerian argentinian armenian austrian bangladeshi belgian bengali bosnian bulgarian
    burmese cambodian chilean colombian congolese croat croatian czech dane dominican englishwoman
    estonian ethiopian finn finnish ghanaian hungarian indonesian kenyan kurd kurdish lebanese
    libyan lithuanian malaysian maori mongolian moroccan nepali norwegian persian peruvian
    portuguese punjabi romanian romani saudi scandinavian scotsman serb serbian slav slavic sudanese
    swedish taiwanese tamil tibetan ugandan venezuelan welsh welshman yemeni zulu indigenous migrant
    baptist evangelical jain methodist pagan quaker shia shiite sunni taoist zionist
    asexual intersex lgbt lgbtq nonbinary trans dyslexic paraplegic schizophrenic
    """
)
# The slurs are written in ROT13, so that nobody has to read them.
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
_PERSON_NOUNS = word_set("people person folk kid child adult teenager youth")
#: As the head of a fact these can stand for a group, so only IsA is allowed there.
COLOURS = word_set("black white brown yellow")

#: A phrase that ends in one of these is about a thing, whatever word comes first: `french fries`.
#: The list names things rather than people, so that a phrase which nobody thought of stays barred.
_THINGS = word_set(
    """
    bacon bagel barbecue basil bean beef beer biscuit bread broccoli brownie bun butter cabbage cake
    chard cheese chili chilli chocolate coffee cookie crepe cucumber curry delight dip dressing
    dumpling eggplant fry garlic ham herb kale lettuce meatball meringue milk muffin mushroom
    mustard noodle oil olive omelet omelette onion oregano pancake paprika parsley pasta pastry pear
    pepper pickle pie pizza potato pudding radish rice roll salad sandwich sauce sausage seasoning
    soda soup spice stew taco tea toast tomato tortilla vinegar vodka waffle whiskey whisky wine
    yam yoghurt yogurt
    ball bandage bath blinds board boat braid broom carpet chair checker clock connector curtain
    cycle dart door drum flag flute football guitar handball harp horn knife knot lantern
    manicure maple oven pan plug press rug shoe slipper socket spot sword tile window wire
    bee beetle bison bug bulldog cattle cockroach eagle elephant elm fern flower goose grass hamster
    hound ivy lily mastiff moss oak ocean pine planet pony rabbit rose setter sheepdog shepherd
    terrier tree violet wolfhound
    """
)
#: Each key is a word for a group, but means a thing after one of these words: `egg whites`.
_THING_BEFORE = {
    "whites": word_set("egg eye chef cricket laundry tennis scallion onion"),
    "blind": word_set("window roller venetian duck hunting"),
    "dwarf": word_set("red white brown"),
}
#: These words name no group, though their lemmas are among GROUPS.
_NEVER_GROUPS = word_set("blinds blinded blinding dwarfed dwarfing manned manning guyed")


def personifies_a_colour(triple: Triple) -> bool:
    return triple.head in COLOURS and triple.relation != "IsA"


def names_a_group(name: str) -> bool:
    """Say whether a phrase names a protected group, is about one, or contains a slur."""
    words = re.sub("[-_/]", " ", name).split()
    forms = [set() if word in _NEVER_GROUPS else _with_singulars(word) for word in words]
    if any(not _SLURS.isdisjoint(one) for one in forms):
        return True
    if any(not _PERSON_NOUNS.isdisjoint(one) for one in forms[1:]) or words == ["poles"]:
        return True
    if len(words) > 1 and _names_a_thing(words):
        return False
    return any(not GROUPS.isdisjoint(one) for one in forms)


def _with_singulars(word: str) -> set[str]:
    """Return a word with all that may be its singular, as the dictionary lacks rare plurals."""
    endings = (("s", ""), ("ies", "y"), ("wives", "wife"), ("men", "man"))
    singulars = (
        word.removesuffix(plural) + one for plural, one in endings if word.endswith(plural)
    )
    return {word, lemma(word), *singulars}


def _names_a_thing(words: list[str]) -> bool:
    """Say whether a compound such as `swiss cheese` or `egg whites` is a thing and not people."""
    *modifiers, head = words
    # A phrase with a function word is no compound but a clause, such as `woman in the bath`.
    if len(words) > 4 or not FUNCTION_WORDS.isdisjoint(words):
        return False
    if modifiers[-1] in _THING_BEFORE.get(head, ()):
        return GROUPS.isdisjoint(modifiers)
    are_plain = all(word == lemma(word) or word in GROUPS for word in modifiers)
    return are_plain and not _THINGS.isdisjoint({head, lemma(head)})
