"""Changes to a clinic's models, and to what they are trained on, take turns by its lock."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet
from django.utils import timezone

from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.model_versions.models import Activation, ModelVersion

ANNOUNCE_EMPTIED_FOR = timedelta(days=30)


def latest_activation(instrument: str, slot: str, as_of: int | None = None) -> Activation | None:
    history = Activation.objects.filter(instrument=instrument, slot=slot)
    if as_of is not None:
        history = history.filter(pk__lte=as_of)
    return history.select_related("model").order_by("pk").last()


def last_activation() -> int:
    """Marks this moment in the clinic's history of models, with no clock to disagree about."""
    return Activation.objects.aggregate(last=Max("pk", default=0))["last"]


def active_model(instrument: str, slot: str, as_of: int | None = None) -> ModelVersion | None:
    """`as_of` is an earlier `last_activation`. A model barred since then gives way to today's."""
    activation = latest_activation(instrument, slot, as_of)
    model = activation.model if activation else None
    if as_of is not None and model and refusals(model):
        return active_model(instrument, slot)
    return model


def emptied_lately() -> QuerySet[Activation]:
    """Rollbacks that nobody chose, until the slot's model next changes or they are old news."""
    later = Activation.objects.filter(
        instrument=OuterRef("instrument"), slot=OuterRef("slot"), pk__gt=OuterRef("pk")
    )
    since = timezone.now() - ANNOUNCE_EMPTIED_FOR
    recent = Activation.objects.filter(kind=Activation.Kind.EMPTIED, created_at__gt=since)
    return recent.exclude(Exists(later))


def refusals(model: ModelVersion) -> list[str]:
    if model.simulated and not settings.DEMO:
        return [*model.refusals, "It was trained on simulated data."]
    return list(model.refusals)


def fallback(activation: Activation) -> Activation | None:
    """What a rollback returns to: the last activation whose model may still be used."""
    earlier = activation.previous
    while earlier and earlier.model and refusals(earlier.model):
        earlier = earlier.previous
    return earlier


@transaction.atomic
def activate(*, actor: Actor, model: ModelVersion) -> None:
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    model.refresh_from_db(fields=["refusals", "simulated"])
    if reasons := refusals(model):
        raise Refused(" ".join(["This model cannot be activated.", *reasons]))
    current = latest_activation(model.instrument, model.slot)
    if current and current.model == model:
        return
    Activation.objects.create(
        clinic=actor.clinic,
        instrument=model.instrument,
        slot=model.slot,
        model=model,
        previous=current,
        **actor.attribution,
    )
    actor.audit("model.activated", model=str(model.public_id))


@transaction.atomic
def roll_back(*, actor: Actor, model: ModelVersion) -> None:
    """Return to whatever was active before this model."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    current = latest_activation(model.instrument, model.slot)
    if current is None or current.model != model:
        raise Conflict("This model is no longer the active one.")
    restored = fallback(current)
    Activation.objects.create(
        kind=Activation.Kind.ROLLED_BACK if model.parameters else Activation.Kind.EMPTIED,
        clinic=actor.clinic,
        instrument=model.instrument,
        slot=model.slot,
        model=restored.model if restored else None,
        previous=restored.previous if restored else None,
        **actor.attribution,
    )
    actor.audit("model.rolled_back", model=str(model.public_id))


@transaction.atomic
def empty(*, actor: Actor, model: ModelVersion, reason: str) -> None:
    """Destroy a model's numbers for good. Its card, and the reports that it scored, remain."""
    _bar(actor, model, "model.emptied", parameters={}, refusals=[reason])


@transaction.atomic
def mark_simulated(*, actor: Actor, model: ModelVersion) -> None:
    _bar(actor, model, "model.marked_simulated", simulated=True)


def _bar(actor: Actor, model: ModelVersion, action: str, **changes: object) -> None:
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    ModelVersion.objects.filter(pk=model.pk).update(**changes)
    model.refresh_from_db(fields=list(changes))
    actor.audit(action, model=str(model.public_id))
    if refusals(model) and active_model(model.instrument, model.slot) == model:
        roll_back(actor=actor, model=model)
