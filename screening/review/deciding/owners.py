"""Who answers for a case or a referral."""

from django.db import transaction
from django.db.models import Count, Q

from screening.children import screenings
from screening.clinics.actors import Actor, Permission, staff_at, staff_who_may
from screening.clinics.models import Clinic, Membership, Role, Site, User
from screening.clinics.scoping import across_sites
from screening.errors import Refused
from screening.jobs.isolation import each_step, for_each
from screening.review.models import UNFINISHED, Case, Referral
from screening.webhooks import events


@across_sites()
def choose(
    clinic: Clinic, case: Case, *preferred: User | None, may: Permission = Permission.REVIEW
) -> User | None:
    """Someone who sees this child, and may do the work.

    The first of these, then the child's usual clinician, the site's choice, the clinic's choice,
    and last the least busy.
    """
    site_id, usual = case.childs_place()
    reviewers = {user.pk: user for user in staff_at(site_id, may)}
    sites_choice = Site.objects.filter(pk=site_id or 0).values_list("default_owner", flat=True)
    asked = (user.pk for user in preferred if user)
    for user_id in (*asked, usual, *sites_choice, clinic.default_owner_id):
        if user_id in reviewers:
            return reviewers[user_id]
    clinicians = set(Membership.objects.filter(role=Role.CLINICIAN).values_list("user", flat=True))
    load = dict(Case.objects.filter(UNFINISHED).values_list("owner").annotate(Count("pk")))
    return min(
        reviewers.values(),
        key=lambda user: (user.pk not in clinicians, load.get(user.pk, 0), user.pk),
        default=None,
    )


def check(owner: User, case: Case, may: Permission = Permission.REVIEW) -> None:
    if not staff_who_may(may).filter(pk=owner.pk).exists():
        roles = "clinicians" if may is Permission.REVIEW else "coordinators, clinicians"
        raise Refused(f"The owner must be one of this clinic’s active {roles} or admins.")
    if owner not in staff_at(case.site_id, may):
        raise Refused(f"{owner} does not see the children of this child’s site.")


def reassign_orphans(*, actor: Actor) -> None:
    """Give all unfinished work an owner who can still sign in and do it for that child."""
    actor.require(Permission.REVIEW)
    cases = Case.objects.filter(_orphaned("site", Permission.REVIEW)).select_related("screening")
    referrals = Referral.objects.filter(_orphaned("case__site", Permission.FOLLOW))
    referrals = referrals.select_related("case__screening")
    each_step(
        lambda: for_each(cases, lambda case: _reassign(actor, case, case)),
        lambda: for_each(referrals, lambda referral: _reassign(actor, referral, referral.case)),
    )


def _orphaned(site: str, may: Permission) -> Q:
    able = list(staff_who_may(may))
    lost = ~Q(owner__in=able)
    for member in Membership.objects.filter(user__in=able, site_ids__isnull=False):
        lost |= Q(owner=member.user_id) & ~Q(**{f"{site}__in": member.site_ids})
    return UNFINISHED & lost


@transaction.atomic
def _reassign(actor: Actor, work: Case | Referral, case: Case) -> None:
    screening = screenings.lock(case.screening)
    work.refresh_from_db()
    may = Permission.REVIEW if isinstance(work, Case) else Permission.FOLLOW
    owner = choose(actor.clinic, case, work.owner, case.owner, may=may)
    if owner != work.owner:
        work.owner = owner
        work.save_new_version()
        action = f"{work._meta.model_name}.reassigned"
        screenings.audit(actor, screening, action, owner=owner.pk if owner else "")
        if isinstance(work, Referral):
            events.about(actor, screening, events.REFERRAL_UPDATED, referral=work.public_id)
