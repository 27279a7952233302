import numpy as np
import pytest

from audio.dsp.frames import RATE
from audio.stories.catalogue import get_story
from audio.words import lexicon, whisper
from audio.words.heard import Heard
from audio.words.model_files import MODEL_VARIABLE
from audio.words.problems import TranscriberUnavailable
from audio.words.transcriber import transcribe
from tests.audio.dsp.signals import hiss, narration


def test_words_lie_in_the_turn_in_which_they_were_said(whisper_model):
    parts, turns = [], []
    for page in 1, 2, 3:
        start = sum(map(len, parts)) / RATE + 20
        parts += [hiss(20), narration(page)]
        turns.append((start, start + len(parts[-1]) / RATE))
    progress = []
    found = transcribe(np.concatenate(parts), turns[::2], "en-GB", progress.append)
    heard = [[w.text for w in found.words if a <= w.start < w.end <= b] for a, b in turns]
    assert (heard[1], sum(map(len, heard))) == ([], len(found.words))
    for page, words in list(zip(get_story("red-hat", "en").pages, heard, strict=False))[::2]:
        written = set(lexicon.words_in(page.text))
        assert len(written & set(lexicon.words_in(" ".join(words)))) >= 0.75 * len(written)
    assert found.transcriber.startswith("openai/whisper-tiny ")
    assert (found.hard_to_transcribe, progress[-1]) == (False, 1)


@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_noise_give_no_words_even_when_called_speech(whisper_model, level):
    assert transcribe(hiss(4, level), [(1, 3)], "en").words == []


def test_no_digit_can_be_written(whisper_model):
    tokenizer = whisper.load(whisper_model).hf_tokenizer
    for number in " 3", " 12", "100":
        assert set(tokenizer.encode(number).ids) & set(whisper._numerals(whisper_model))


def test_an_unknown_language_is_refused(whisper_model):
    with pytest.raises(TranscriberUnavailable, match="'xx'"):
        transcribe(hiss(4), [(1, 3)], "xx")


def test_no_speech_needs_no_model(monkeypatch, tmp_path):
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path))
    found = transcribe(hiss(4), [], "en")
    assert (found.words, found.hard_to_transcribe) == ([], False)


BOTH = [Heard("it", 0.2, 1, 0.9), Heard("fell", 1.5, 2.2, 0.9)]


@pytest.mark.parametrize(
    ("readings", "words", "hard"),
    [
        ([BOTH, []], ["it", "fell"], False),
        ([BOTH[:1], BOTH], ["it", "fell"], False),
        ([BOTH[:1], []], ["it"], True),
        ([[Heard(w.text, w.start, w.end, 0.4) for w in BOTH]], ["it", "fell"], True),
        ([[], []], [], True),
    ],
)
def test_skipped_speech_is_tried_again_and_doubt_is_marked(
    whisper_model, monkeypatch, readings, words, hard
):
    monkeypatch.setattr(whisper.Recogniser, "readings", lambda *_: iter(readings))
    found = transcribe(hiss(9), [(1, 2), (6, 7)], "en")
    assert ([word.text for word in found.words], found.hard_to_transcribe) == (words, hard)


def test_a_window_that_is_mostly_lost_is_heard_again_in_halves(whisper_model, monkeypatch):
    def readings(self, sound, speech_seconds):
        starts = [1] if speech_seconds > 10 else [1, 5]
        return iter([[Heard("word", start, start + 1, 0.9) for start in starts]])

    monkeypatch.setattr(whisper.Recogniser, "readings", readings)
    turns = [(1, 4), (5, 8), (12, 15), (16, 19)]
    found = transcribe(hiss(20), turns, "en")
    assert [sum(a <= word.start < b for word in found.words) for a, b in turns] == [1, 1, 1, 1]
    assert not found.hard_to_transcribe


def test_tokens_are_capped_by_the_seconds_of_speech(whisper_model):
    readings = whisper.Recogniser(whisper_model, "en").readings(narration(1), speech_seconds=0)
    assert 3 <= len(next(readings)) <= whisper.SPARE_TOKENS
