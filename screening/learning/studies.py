"""Start, run and stop a study."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.jobs import kinds
from screening.jobs import services as jobs
from screening.jobs.registry import Postpone
from screening.learning import own_children
from screening.learning.models import DataSet, Participation, Study
from screening.model_versions.models import ModelVersion
from screening.statistics.findings import Findings, OnProgress, Options, Section
from screening.trainers import Example, Trainer, Unusable
from screening.web.components import plot_source

STUDYING = 0.95  # of the progress bar; the rest is for drawing
CHANGED = "A child’s consent or record changed while it ran, so it will start again."


@transaction.atomic
def start(*, actor: Actor, trainer: Trainer, dataset: DataSet | None, options: Options) -> Study:
    """Without a data set it studies the clinic's own children. A second press starts no other."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    if dataset:
        ready = DataSet.objects.filter(pk=dataset.pk, state=DataSet.State.READY)
        if not (dataset := ready.defer(*DataSet.BULKY).first()):
            raise Conflict("This data set has not been imported, or has been deleted.")
        if dataset.refusal:
            raise Refused(dataset.refusal)
    study, created = Study.objects.get_or_create(
        clinic=actor.clinic,
        instrument=trainer.instrument,
        state=Study.State.RUNNING,
        dataset=dataset,
        of_own_children=dataset is None,
        target_sensitivity=options.target_sensitivity,
        prevalence=options.prevalence,
        quick=options.quick,
        defaults={
            "name": dataset.name if dataset else own_children.NAME,
            # Every child in the demo is fictional.
            "simulated": dataset.simulated if dataset else settings.DEMO,
            **actor.attribution,
        },
    )
    if created:
        job = jobs.enqueue(kinds.RunStudy(study=study.pk), clinic_id=actor.clinic.pk)
        study.job_key = job.key
        study.save(update_fields=["job_key"])
        _audit(actor, study, "started")
    return study


@transaction.atomic
def cancel(*, actor: Actor, study: Study) -> None:
    if not _end(actor, study, Study.State.CANCELLED):
        raise Conflict("This study has already ended.")
    if job := study.job:
        jobs.cancel(job)


@transaction.atomic
def fail(*, actor: Actor, study: Study, reason: str) -> None:
    _end(actor, study, Study.State.FAILED, failure=reason)


def run(*, actor: Actor, study: Study, on_progress: OnProgress) -> None:
    """Nothing is stored until the end, so a run that is cut short leaves nothing behind."""
    trainer = study.trainer
    options = Options(study.target_sensitivity, study.prevalence, study.quick, study.simulated)
    on_progress(0, "Gathering the children")
    examples = _examples(study)
    findings = trainer.study(
        examples, options, lambda fraction, step: on_progress(fraction * STUDYING, step)
    )
    sections = []
    for done, section in enumerate(findings.sections):
        fraction = STUDYING + (1 - STUDYING) * done / len(findings.sections)
        on_progress(fraction, "Drawing the plots")
        sections.append(_drawn(section))
    used = trainer.usable(examples)
    _finish(actor, study, used, _participants(study, used), findings, sections)


def rows_still_held(study: Study) -> list[Example]:
    """Those that it used, less any that have since been deleted, corrected or withdrawn."""
    used = set(study.rows)
    held = _examples(study) if study.of_own_children or study.dataset else []
    return [example for example in held if example.id in used]


def _examples(study: Study) -> list[Example]:
    if study.of_own_children:
        return own_children.gather(study.trainer).examples
    if study.dataset is None:
        raise Unusable("Its data set has been deleted.")
    return [Example(**example) for example in study.dataset.examples]


def _drawn(section: Section) -> dict[str, Any]:
    """Drawing takes seconds, so the worker does it once and no page ever does."""
    plots = [asdict(plot) | {"picture": plot_source(plot)} for plot in section.plots]
    return asdict(section) | {"plots": plots}


def _participants(study: Study, used: list[Example]) -> set[int]:
    """The clinic's own children in it. Gathering them again is too slow to do under a lock."""
    if not study.of_own_children:
        return set()
    cohort = own_children.gather(study.trainer)
    standing = {example.id: example for example in cohort.examples}
    if any(standing.get(example.id) != example for example in used):
        raise Postpone(CHANGED, wait=timedelta(0))
    return {cohort.child_ids[example.child] for example in used}


@transaction.atomic
def _finish(
    actor: Actor,
    study: Study,
    used: list[Example],
    participants: set[int],
    findings: Findings,
    sections: list[dict[str, Any]],
) -> None:
    children = {example.child for example in used}
    rows = [example.id for example in used]
    if not _end(
        actor, study, Study.State.DONE, rows=rows, n_children=len(children), sections=sections
    ):
        return
    if participants:
        # An erasure or a withdrawal in the last moments must still keep a child out of the models.
        willing = own_children.with_consent().filter(pk__in=participants, consents_now=True)
        if willing.count() < len(participants):
            raise Postpone(CHANGED, wait=timedelta(0))
        Participation.objects.bulk_create(
            Participation(study=study, child_id=child) for child in participants
        )
    study.refresh_from_db(fields=["simulated"])
    for candidate in findings.candidates:
        ModelVersion.objects.create(
            clinic=actor.clinic,
            instrument=study.instrument,
            study_id=study.public_id,
            simulated=study.simulated,
            **asdict(candidate),
        )


def _end(actor: Actor, study: Study, state: Study.State, **fields: Any) -> bool:
    """False if it had ended already."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    running = Study.objects.filter(pk=study.pk, state=Study.State.RUNNING)
    if ended := running.update(state=state, finished_at=timezone.now(), **fields):
        _audit(actor, study, state.label.lower())
    return bool(ended)


def _audit(actor: Actor, study: Study, action: str) -> None:
    actor.audit(f"study.{action}", study=str(study.public_id))
