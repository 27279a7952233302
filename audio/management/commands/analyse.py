import json
import textwrap
from argparse import ArgumentTypeError
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from audio.dsp.analysis import SEGMENTERS, Analysis, analyse
from audio.dsp.events import Span, merge, parse_span, speech_spans, speech_time
from audio.dsp.features import FEATURES, Feature
from audio.dsp.problems import ADVICE, DetectorsUnavailable
from audio.stories.catalogue import get_story, story_keys
from audio.words.measures import WORD_MEASURES, language_measures
from audio.words.problems import TranscriberUnavailable
from audio.words.transcriber import transcribe

Row = dict[str, Any]


class Command(BaseCommand):
    help = "Find the speech and pauses in recordings, and measure their timing and their words."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE", help="sound, or video with sound")
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        parser.add_argument(
            "--method",
            choices=list(SEGMENTERS),
            default="neural",
            help="neural (the default), or the paper's envelope, which needs no model files",
        )
        parser.add_argument(
            "--adult",
            action="append",
            default=[],
            type=_span,
            metavar="START-END",
            help="seconds in which only the adult speaks; turns in that voice are left out",
        )
        parser.add_argument("--words", action="store_true", help="transcribe the child")
        parser.add_argument(
            "--story", choices=story_keys(), help="with --words, the story that was retold"
        )
        parser.add_argument(
            "--language",
            default="en",
            type=_language,
            help="with --words, the language spoken: en (the default), es, or another of Whisper's",
        )

    def handle(self, *args: str, files: list[str], adult: list[Span], **options: Any) -> None:
        unread = 0
        for file in files:
            try:
                row, table = _describe(file, adult, options)
            except (DetectorsUnavailable, TranscriberUnavailable) as error:
                raise CommandError(str(error)) from error
            except OSError as error:
                unread += 1
                reason = error.strerror or str(error)
                row, table = {"file": file, "error": reason}, f"{file}\n  Error: {reason}\n\n"
            self.stdout.write(json.dumps(row) if options["json"] else table)
        if unread:
            raise CommandError(f"{unread} of {len(files)} files could not be read.")


def _span(text: str) -> Span:
    try:
        return parse_span(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _language(tag: str) -> str:
    return tag.lower().replace("_", "-").partition("-")[0]


def _describe(file: str, adult: list[Span], options: dict[str, Any]) -> tuple[Row, str]:
    analysis = analyse(file, adult=adult, method=options["method"], playback=False)
    row = _row(file, analysis)
    if adult:
        row["excluded"] = merge(adult + analysis.matched)
        row["voices_alike"] = analysis.voices_alike
    if options["words"]:
        row |= _words(analysis, options["language"], options["story"])
    return row, _table(row, analysis)


def _row(file: str, analysis: Analysis) -> Row:
    return {
        "file": file,
        "duration": analysis.duration,
        "usable": analysis.usable,
        "problems": analysis.problems,
        "little_speech": analysis.little_speech,
        "speech": analysis.speech,
        "features": analysis.features,
        "segmenter": analysis.segmenter,
    }


def _words(analysis: Analysis, language: str, story_key: str | None) -> Row:
    heard = transcribe(analysis.samples, speech_spans(analysis.events), language)
    measures = None
    if analysis.usable and not heard.hard_to_transcribe:
        story = get_story(story_key, language) if story_key else None
        measures = language_measures(heard.words, analysis.events, language, story)
    return {
        "words": [asdict(word) for word in heard.words],
        "language_measures": measures,
        "hard_to_transcribe": heard.hard_to_transcribe,
        "transcriber": heard.transcriber,
    }


def _table(row: Row, analysis: Analysis) -> str:
    lines = [f"Not usable ({problem}). {ADVICE[problem]}" for problem in analysis.problems]
    if not lines:
        lines = ["Usable, but with very little speech" if analysis.little_speech else "Usable"]
    if analysis.duration is not None:
        lines.append(_line("Duration", analysis.duration, "seconds"))
        lines.append(_line("Speech", speech_time(analysis.events), "seconds"))
    lines += _lines(analysis.features, FEATURES, missing="too few events")
    lines += _lines(row.get("language_measures"), WORD_MEASURES, missing="not measured")
    if spans := ", ".join(f"{start:.1f}–{end:.1f}" for start, end in row.get("excluded", [])):
        lines += textwrap.wrap(f"Left out as the adult’s, in seconds: {spans}")
    if analysis.voices_alike:
        lines.append("The child’s voice could not be told from the adult’s. Listen to this one.")
    if row.get("hard_to_transcribe"):
        lines.append("Hard to transcribe, so the words are not measured. Listen to this one.")
    if "words" in row:
        said = " ".join(word["text"] for word in row["words"])
        lines += textwrap.wrap(f"Transcript: {said}" if said else "No words were heard.")
    return "\n  ".join([row["file"], *lines]) + "\n\n"


def _lines(
    values: Mapping[str, float | None] | None, kinds: Mapping[str, Feature], missing: str
) -> list[str]:
    return [
        f"{kinds[name].label:<32}{missing}"
        if value is None
        else _line(kinds[name].label, value, kinds[name].unit)
        for name, value in (values or {}).items()
    ]


def _line(label: str, value: float, unit: str) -> str:
    return f"{label:<32}{value:8.2f}  {unit}"
