"""What a retell's words measure. Fillers are not words."""

from collections.abc import Iterable, Sequence, Set

from audio.dsp.events import Event, Kind, speech_time
from audio.dsp.features import Feature
from audio.stories.catalogue import Story
from audio.words import lexicon
from audio.words.story import key_words
from audio.words.transcript import Word, utterances

WORD_MEASURES: dict[str, Feature] = {
    "story_content": Feature(
        "Story content", "fraction", "The share of the story’s key words that the child used."
    ),
    "words_per_stretch": Feature(
        "Words a stretch", "words", "How many words the child said between one pause and the next."
    ),
    "articulation_rate": Feature(
        "Articulation rate", "per second", "Words a second while speaking, leaving out the pauses."
    ),
    "words": Feature("Words", "words", "How many words the child said."),
    "different_words": Feature(
        "Different words", "words", "The forms of one word, such as “fall” and “fell”, count once."
    ),
    "words_per_minute": Feature(
        "Words a minute", "per minute", "The pace of the whole retell, pauses included."
    ),
    "utterance_length": Feature(
        "Utterance length", "words", "The average number of words in a sentence of the transcript."
    ),
    "subordination": Feature(
        "Joining words",
        "fraction",
        "The share of words such as “because”, “when” and “who”, which join one idea to another.",
    ),
}

Measures = dict[str, float | None]


def language_measures(
    words: Sequence[Word], events: Sequence[Event], language: str, story: Story | None = None
) -> Measures:
    """Of the child's words and events. Story content needs the story's text in this language."""
    said = spoken_utterances(words)
    known = key_words(story) if story and story.language == language else frozenset()
    return measure(said, events, language, known)


def spoken_utterances(words: Iterable[Word]) -> list[list[str]]:
    return [lexicon.words_in(" ".join(word.text for word in each)) for each in utterances(words)]


def measure(
    said: Sequence[Sequence[str]],
    events: Sequence[Event],
    language: str,
    key_lemmas: Set[str] = frozenset(),
    timed_words: float | None = None,
) -> Measures:
    """`said` is each utterance's words. Give `timed_words` if the events cover only some."""
    words = [word for utterance in said for word in utterance]
    used = lexicon.content_lemmas(words, language)
    timed = len(words) if timed_words is None else timed_words
    return {
        "story_content": _per(len(used & key_lemmas), len(key_lemmas)),
        "words_per_stretch": _per(timed, sum(event.kind is Kind.SPEECH for event in events)),
        "articulation_rate": _per(timed, speech_time(events)),
        "words": len(words),
        "different_words": len({lexicon.lemma(word, language) for word in words}),
        "words_per_minute": _per(timed, sum(event.duration for event in events) / 60),
        "utterance_length": _per(len(words), sum(map(bool, said))),
        "subordination": _per(lexicon.count_subordinators(words, language), len(words)),
    }


def _per(count: float | None, whole: float) -> float | None:
    return count / whole if count is not None and whole else None
