"""A request whose child is merged or erased under it starts again, and finds things as they are.

Its failed transaction has been undone. So an answer goes to the record that was kept, and a page
about an erased child is not found.
"""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import DatabaseError
from django.http import HttpRequest
from django.utils import timezone
from django.utils.deprecation import MiddlewareMixin

from screening.clinics.audit_actions import REMOVALS
from screening.clinics.models import AuditEvent, Clinic
from screening.clinics.scoping import unscoped

# A removal is dated before it commits, and a request may have waited long for its lock.
LATELY = timedelta(minutes=1)
DEADLOCK = "40P01"  # PostgreSQL's code. The other party has yet to commit.


def may_explain(error: Exception) -> bool:
    if getattr(error.__cause__, "sqlstate", None) == DEADLOCK:
        return True
    with suppress(DatabaseError):
        # Naming the clinics lets an index find the rows.
        return (
            unscoped(AuditEvent)
            .filter(
                clinic__in=Clinic.objects.values("pk"),
                action__in=REMOVALS,
                created_at__gt=timezone.now() - LATELY,
            )
            .exists()
        )
    return False


class StartAgain(MiddlewareMixin):
    """Middleware. It comes last, so that it is the first to see a view's exception."""

    def process_exception(self, request: HttpRequest, error: Exception) -> Any:
        if not (request.resolver_match and may_explain(error)):
            return None
        view = request.resolver_match
        return view.func(request, *view.args, **view.kwargs)
