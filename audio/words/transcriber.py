"""The words in a recording's speech, and when each was said."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from audio.dsp.events import Spans
from audio.dsp.frames import Samples
from audio.words import packing
from audio.words.heard import Heard
from audio.words.model_files import Progress, fetch_model, model_name
from audio.words.transcript import Word

if TYPE_CHECKING:
    from audio.words.whisper import Recogniser

# Reports record this, and compare only children with the same. Raise it when the words change.
VERSION = "packed-1"
MOST_SKIPPED = 0.15
LOST = 0.5  # a window with more of its speech skipped is heard again in two halves
SHORTEST_HALVED = 10.0  # seconds of speech
LEAST_CONFIDENCE = 0.6  # measured by benchmarks/transcription.py


@dataclass(frozen=True)
class Transcription:
    words: list[Word]
    transcriber: str
    # The mean chance of its words, times the share of speech that got any. None without speech.
    confidence: float | None

    @property
    def hard_to_transcribe(self) -> bool:
        return self.confidence is not None and self.confidence < LEAST_CONFIDENCE


def transcriber_name() -> str:
    return f"{model_name()} {VERSION}"


def transcribe(
    samples: Samples, speech: Spans, language: str, on_progress: Progress | None = None
) -> Transcription:
    """Transcribe any spans of speech. Each word lies within one of them.

    Raises TranscriberUnavailable.
    """
    if not (stretches := packing.find_stretches(samples, speech)):
        return Transcription([], transcriber_name(), None)
    from audio.words.whisper import Recogniser

    recogniser = Recogniser(fetch_model(), language.partition("-")[0].lower())
    words: list[Word] = []
    confidences, seconds, done = [], [], 0
    while done < len(stretches):
        whole = packing.first_window(stretches[done:])
        for window, heard, skipped in _listen(recogniser, samples, whole):
            words += [Word(word.text, *window.locate(word.start, word.end)[1]) for word in heard]
            confidences.append((1 - skipped) * fmean([word.chance for word in heard] or [0]))
            seconds.append(window.speech_seconds)
        done += len(whole.stretches)
        if on_progress:
            on_progress(done / len(stretches))
    return Transcription(words, transcriber_name(), round(fmean(confidences, seconds), 3))


def _listen(
    recogniser: "Recogniser", samples: Samples, whole: packing.Window
) -> list[tuple[packing.Window, list[Heard], float]]:
    """A loop or an early stop loses the rest of a window, so its second half gets a fresh start."""

    def read(window: packing.Window) -> tuple[packing.Window, list[Heard], float]:
        readings = recogniser.readings(window.sound(samples), window.speech_seconds)
        return window, *_fullest(readings, window)

    first = _, _, skipped = read(whole)
    if skipped <= LOST or whole.speech_seconds < SHORTEST_HALVED or len(whole.stretches) < 2:
        return [first]
    return list(map(read, whole.halves()))


def _fullest(readings: Iterable[list[Heard]], window: packing.Window) -> tuple[list[Heard], float]:
    """The first reading that skips little speech or else the one that skips least, and how much."""
    tried = []
    for heard in readings:
        skipped = window.share_without((word.start, word.end) for word in heard)
        tried.append((heard, skipped))
        if skipped <= MOST_SKIPPED:
            break
    return min(tried, key=lambda reading: reading[1])
