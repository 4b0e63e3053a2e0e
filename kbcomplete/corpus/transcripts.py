"""Reduce subtitles and transcripts to what is spoken: no markup, sound cues or speakers' names."""

import html
import re
from collections import Counter
from collections.abc import Sequence

#: This stands, as a word of its own, where another speaker begins.
NEW_SPEAKER = "\0"

#: Most cues are like this, and need no cleaning.
_ONLY_WORDS = re.compile(r"[\w ,.!?'\"]*+")
_LINE_BREAK = re.compile(r"<br\s*/?>|</p>|\[br\]|\\N|\\n", re.IGNORECASE)
#: This matches tags, WebVTT's word timings, and the overrides of SubStation and MicroDVD.
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{(\\|[a-zA-Z]:)[^{}]*\}")
#: WebVTT names the speaker in a tag, which is rewritten as an ordinary label.
_VOICE = re.compile(r"<v[\w.]* ([^<>]*)>")
_NO_LETTER = re.compile(r"\W")
_SPACE_BEFORE_MARK = re.compile(r" (?=[,!?]|\.(?!\.))")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202e\ufeff]")
#: Sounds are described in brackets or between asterisks, and songs stand between notes.
_SOUND = re.compile(
    r"\[[^\[\]]*\]|\([^()]*\)|^\*[\w ]{1,30}\*|[\u266a\u266b][^\u266a\u266b]*([\u266a\u266b]|\Z)",
    re.MULTILINE,
)
#: A colon at the start of a line is what remains of a label such as `[SPEAKER_00]:`.
_DASH = re.compile(r"^[ \t]*[-\u2013\u2014:](?![\d-])|>>+|(?<=[.!?] )-(?= ?[A-Z])", re.MULTILINE)
_NAME = r"[A-Za-z][\w.'\u2019-]{0,30}(?: (?:[A-Z][\w.'\u2019-]{0,30}|#?\d+)){0,2}"
#: The groups are the speaker's name and the first character spoken.
_LABEL = re.compile(rf"(?:^|(?<={NEW_SPEAKER}))[ \t]*({_NAME}) *:(?:\s+(?=(.))|\s*$)", re.MULTILINE)
_SIGN_OF_TRANSCRIPT = re.compile(
    r"^[\[(][\w -]{1,30}[\])]$|^>>|^[A-Z]{2}[A-Z\d_. ]{0,30}: |<br\s*/?>|</i>|&#\d+;|\u266a"
)


def looks_transcribed(texts: Sequence[str]) -> bool:
    """Say whether a fifth of the texts have a sound cue, a speaker's name or subtitles' markup."""
    labels = Counter(found[1] for found in map(_LABEL.match, texts) if found)
    signs = sum(count for count in labels.values() if count > 1)
    signs += sum(_SIGN_OF_TRANSCRIPT.search(text.strip()) is not None for text in texts)
    return 5 * signs >= len(texts)


def spoken(texts: Sequence[str]) -> list[str]:
    """Return what is spoken in each of a document's texts, keeping their line breaks."""
    texts = list(map(_without_markup_and_sounds, texts))
    labels = Counter(found[1] for text in texts if ":" in text for found in _LABEL.finditer(text))
    speaker = None

    def without_label(found: re.Match[str]) -> str:
        nonlocal speaker
        name, following = found.groups("")
        # In "Remember: salt comes last", the word before the colon is spoken.
        is_name = name.isupper() or name[-1].isdigit() or labels[name] > 1
        if not is_name and (following.islower() or name.islower()):
            return found[0]
        is_same, speaker = name == speaker, name
        return " " if is_same else f" {NEW_SPEAKER} "

    return [_LABEL.sub(without_label, text) if ":" in text else text for text in texts]


def _without_markup_and_sounds(text: str) -> str:
    if _ONLY_WORDS.fullmatch(text):
        return text
    text = _VOICE.sub(lambda voice: f"\nV{_NO_LETTER.sub('', voice[1]).upper()[:20]}: ", text)
    text = _MARKUP.sub("", _LINE_BREAK.sub("\n", text)).replace("\\h", " ")
    text, sounds = _SOUND.subn("", _INVISIBLE.sub("", html.unescape(text)))
    text = _SPACE_BEFORE_MARK.sub("", text) if sounds else text
    return _DASH.sub(f" {NEW_SPEAKER} ", text)
