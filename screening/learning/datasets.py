"""From an upload, through its preview, to the rows of a data set."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.jobs import kinds
from screening.jobs import services as jobs
from screening.learning import erasure, studies
from screening.learning.models import DataSet, Study
from screening.ledger import entries as ledger
from screening.ledger.models import Topic
from screening.model_versions import services as model_versions
from screening.previews import steps
from screening.statistics.findings import OnProgress
from screening.storage import files
from screening.tables.questions import Choices, Remembered
from screening.trainers import Account, Example, Preview, Trainer, Unusable, Upload

# An upload may name children, so one that nobody imports is not kept.
KEEP_DRAFTS = timedelta(days=7)


def upload(*, actor: Actor, trainer: Trainer, file: File, name: str, simulated: bool) -> DataSet:
    actor.require(Permission.MANAGE)
    if (file.size or 0) > trainer.max_upload_bytes:
        raise Refused(f"The file is over {trainer.max_upload_bytes // 2**20:,} MB.")
    file_name = (file.name or "")[-255:]
    dataset = DataSet(
        clinic=actor.clinic,
        instrument=trainer.instrument,
        # The file's name may be a child's, and this one outlives the data set, in its studies.
        name=name or f"Upload of {timezone.localtime():%-d %b %Y, %H:%M}",
        file_name=file_name,
        simulated=simulated,
        preview={"remembered": steps.remembered(trainer.instrument)},
        is_large=(file.size or 0) > (trainer.max_quick_bytes or trainer.max_upload_bytes),
        **actor.attribution,
    )
    if not dataset.is_large:
        try:
            first = trainer.preview(_as_upload(dataset, file))
        except Unusable as error:
            raise Refused(str(error)) from error
        dataset.preview = _to_keep(dataset, first)
    # Before the transaction: on SQLite, parents' answers would wait for the copy.
    file.seek(0)
    stored = files.store(file, folder="datasets", clinic_id=actor.clinic.pk)
    with stored, transaction.atomic():
        dataset.file = stored.claim()
        dataset.save()
        _audit(actor, dataset, "uploaded")
    return dataset


def preview(*, actor: Actor, dataset: DataSet) -> Preview | None:
    """The upload is read once for each set of choices. None while a worker is reading it."""
    if dataset.preview.get("basis") == _basis(dataset):
        return Preview.from_json(dataset.preview)
    if not dataset.is_large:
        return make_preview(dataset)
    with transaction.atomic():
        _lock(actor, dataset, DataSet.State.DRAFT)
        if not is_being_read(dataset):
            job = jobs.enqueue(kinds.PreviewDataSet(dataset=dataset.pk), clinic_id=actor.clinic.pk)
            dataset.job_key = job.key
            dataset.save(update_fields=["job_key"])
    return None


def is_being_read(dataset: DataSet) -> bool:
    job = dataset.job
    return job is not None and job.state in job.UNFINISHED


def make_preview(dataset: DataSet) -> Preview:
    try:
        with _opened(dataset) as opened:
            made = dataset.trainer.preview(opened)
    except Unusable as error:
        made = Preview([], obstacle=str(error))
    keep_preview(dataset, made)
    return made


def keep_preview(dataset: DataSet, made: Preview) -> None:
    """It may name children, so it is not kept for an upload that was imported meanwhile."""
    still_draft = DataSet.objects.filter(pk=dataset.pk, state=DataSet.State.DRAFT)
    still_draft.update(preview=_to_keep(dataset, made))


@transaction.atomic
def choose(*, actor: Actor, dataset: DataSet, choices: Choices) -> None:
    _lock(actor, dataset, DataSet.State.DRAFT)
    dataset.choices, dataset.failure = choices, ""
    dataset.save(update_fields=["choices", "failure"])
    _audit(actor, dataset, "corrected")


def start_import(*, actor: Actor, dataset: DataSet) -> None:
    """Import the upload as its choices stand: now, or by a worker if reading it is slow."""
    actor.require(Permission.MANAGE)
    if dataset.state != DataSet.State.DRAFT:
        raise Conflict("This data set has been imported already.")
    if not (dataset.trainer.reads_slowly or dataset.is_large):
        try:
            examples, account = read(dataset, lambda fraction, step: None)
        except Unusable as error:
            raise Refused(str(error)) from error
        store(actor=actor, dataset=dataset, examples=examples, account=account)
        return
    with transaction.atomic():
        _lock(actor, dataset, DataSet.State.DRAFT)
        job = jobs.enqueue(kinds.ImportDataSet(dataset=dataset.pk), clinic_id=actor.clinic.pk)
        dataset.state, dataset.job_key, dataset.failure = DataSet.State.IMPORTING, job.key, ""
        dataset.save(update_fields=["state", "job_key", "failure"])
        _audit(actor, dataset, "import_started")


def read(dataset: DataSet, on_progress: OnProgress) -> tuple[list[Example], Account]:
    with _opened(dataset) as opened:
        examples, account = dataset.trainer.read(opened, on_progress)
    if not examples:
        raise Unusable(" ".join(["Nothing in it can be used.", *account.problems[:3]]))
    return examples, account


@transaction.atomic
def store(*, actor: Actor, dataset: DataSet, examples: list[Example], account: Account) -> None:
    """Every row at once, unless the data set has changed since it was read."""
    as_read = dataset.choices
    _lock(actor, dataset, DataSet.State(dataset.state))
    if dataset.choices != as_read:
        raise Conflict("Someone has just corrected this preview. Look again before you import.")
    chosen = dataset.preview.get("to_remember", {})
    steps.remember(actor=actor, purpose=dataset.instrument, chosen=chosen)
    _discard_file(dataset)
    dataset.state, dataset.failure = DataSet.State.READY, ""
    dataset.examples = [vars(example) for example in examples]
    dataset.n_children = len({example.child for example in examples})
    dataset.account, dataset.refusal = asdict(account), account.refusal
    dataset.save()
    _audit(actor, dataset, "imported", rows=len(examples))


@transaction.atomic
def stop_import(*, actor: Actor, dataset: DataSet, failure: str = "") -> None:
    """Back to the preview, with the upload kept."""
    _lock(actor, dataset, DataSet.State.IMPORTING)
    if not failure and (job := dataset.job):
        jobs.cancel(job)
    dataset.state, dataset.failure = DataSet.State.DRAFT, failure
    dataset.save(update_fields=["state", "failure"])
    _audit(actor, dataset, "import_failed" if failure else "import_cancelled")


def simulate(*, actor: Actor, trainer: Trainer) -> DataSet:
    actor.require(Permission.MANAGE)
    # This is slow, and so comes before the transaction.
    examples = trainer.simulate(actor.clinic.main_site.name)
    sizes = [len({e.child for e in examples if e.positive == side}) for side in (True, False)]
    account = Account(list(zip(trainer.group_names, sizes, strict=True)))
    with transaction.atomic():
        dataset = DataSet.objects.create(
            clinic=actor.clinic,
            instrument=trainer.instrument,
            name="Simulated children",
            simulated=True,
            **actor.attribution,
        )
        store(actor=actor, dataset=dataset, examples=examples, account=account)
    return dataset


@transaction.atomic
def mark_simulated(*, actor: Actor, dataset: DataSet) -> None:
    """The mark follows the data into every study and model, and cannot be taken off."""
    _lock(actor, dataset)
    dataset.simulated = True
    dataset.save(update_fields=["simulated"])
    dataset.studies.update(simulated=True)
    for study in dataset.studies.defer(*Study.BULKY):
        for model in study.candidates.defer("parameters"):
            model_versions.mark_simulated(actor=actor, model=model)
    _audit(actor, dataset, "marked_simulated")


@transaction.atomic
def delete(*, actor: Actor, dataset: DataSet) -> None:
    """Its finished studies stay, but no copy of its rows does."""
    _lock(actor, dataset)
    if job := dataset.job:
        jobs.cancel(job)
    for study in dataset.studies.filter(state=Study.State.RUNNING):
        studies.cancel(actor=actor, study=study)
    held = "rows of a data set that has since been deleted"
    erasure.empty_models(actor=actor, studies=dataset.studies.all(), held=held)
    _discard_file(dataset)
    _audit(actor, dataset, "deleted")
    ledger.note(Topic.DATA_SET, [dataset.public_id])
    dataset.delete()


@contextmanager
def _opened(dataset: DataSet) -> Iterator[Upload]:
    try:
        file = files.opened(dataset.file.name or "")
    except files.FileMissing as error:
        raise Unusable("The uploaded file is no longer there. Upload it again.") from error
    with file:
        yield _as_upload(dataset, file)


def _as_upload(dataset: DataSet, file: File) -> Upload:
    sites = dataset.clinic.site_names
    return Upload(file, dataset.file_name, dataset.choices, sites, _remembered(dataset))


def _remembered(dataset: DataSet) -> Remembered:
    """As at the upload, so that another import cannot change what a preview has shown."""
    return dataset.preview.get("remembered", {})


def _basis(dataset: DataSet) -> list[Any]:
    return [dataset.choices, list(dataset.clinic.site_names)]


def _to_keep(dataset: DataSet, made: Preview) -> dict[str, Any]:
    return asdict(made) | {"basis": _basis(dataset), "remembered": _remembered(dataset)}


def _lock(actor: Actor, dataset: DataSet, expected: DataSet.State | None = None) -> None:
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    try:
        dataset.refresh_from_db(fields=["state", "choices", "simulated", "file", "job_key"])
    except DataSet.DoesNotExist as error:
        raise Conflict("This data set has just been deleted.") from error
    if expected not in (None, dataset.state):
        raise Conflict("This data set has changed since you last saw it.")


def _discard_file(dataset: DataSet) -> None:
    if dataset.file.name:
        files.discard(dataset.file.name, clinic_id=dataset.clinic_id)
    dataset.file = dataset.file_name = ""
    dataset.preview = {}


def _audit(actor: Actor, dataset: DataSet, action: str, **detail: int) -> None:
    actor.audit(f"dataset.{action}", None, dataset=str(dataset.public_id), **detail)
