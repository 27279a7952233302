"""Some models keep copies of the rows they learnt from, which must go when those rows do."""

from django.db import transaction
from django.db.models import QuerySet

from screening import trainers
from screening.children.models import Child
from screening.clinics.actors import Actor, Permission
from screening.learning.models import Participation, Study
from screening.learning.own_children import with_consent
from screening.model_versions import services as model_versions
from screening.model_versions.models import ModelVersion


def models_holding_answers(studies: QuerySet[Study]) -> list[ModelVersion]:
    candidates = ModelVersion.objects.filter(study_id__in=studies.values("public_id"))
    return [
        model
        for model in candidates.order_by("pk").iterator(chunk_size=20)
        if trainers.by_instrument(model.instrument).holds_answers(model.parameters)
    ]


def empty_models(*, actor: Actor, studies: QuerySet[Study], held: str) -> None:
    """Each of their models that holds answers is emptied, and rolled back if it is active."""
    for model in models_holding_answers(studies):
        model_versions.empty(
            actor=actor, model=model, reason=f"It was emptied, because it held {held}."
        )


@transaction.atomic
def forget_child(*, actor: Actor, child: Child) -> None:
    """Call this in the transaction that erases a child, before the delete.

    A study that is still running sees that the child has gone, and starts again.
    """
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    studies = Study.objects.filter(participations__child=child)
    held = "the answers of a child who has since been erased"
    empty_models(actor=actor, studies=studies, held=held)


@transaction.atomic
def forget_withdrawn(*, actor: Actor) -> None:
    """The same for each child whose family no longer agrees to training."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    remembered = Participation.objects.filter(forgotten=False)
    children = with_consent().filter(pk__in=remembered.values("child"), consents_now=False)
    withdrawn = list(remembered.filter(child__in=children).values_list("pk", flat=True))
    studies = Study.objects.filter(participations__in=withdrawn)
    held = "the answers of a child whose family has since withdrawn from training"
    empty_models(actor=actor, studies=studies, held=held)
    remembered.filter(pk__in=withdrawn).update(forgotten=True)
