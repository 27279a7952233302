from uuid import UUID

from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from screening.children import cookies, links
from screening.children.models import Child, Screening
from screening.children.selection import SelectionForm
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.outreach.inviting import invitations, printing
from screening.outreach.models import Channel, Message
from screening.outreach.sending import messaging
from screening.outreach.texts import by_hand
from screening.outreach.views import stale_page
from screening.web import refusals


@staff_view(Permission.INVITE)
@require_POST
@stale_page.refused
def by_message(request: HttpRequest, actor: Actor, child: Child) -> HttpResponse:
    channel = Channel.TEXT if "by_text" in request.POST else Channel.EMAIL
    with refusals.as_message(request, done="The invitation is waiting to be sent."):
        invitations.invite_by_message(
            actor=actor, child=child, channel=channel, family_asked="family_asked" in request.POST
        )
    return redirect("register:child", child.public_id)


@staff_view(Permission.INVITE)
@require_POST
@stale_page.refused
def by_link(request: HttpRequest, actor: Actor, child: Child) -> HttpResponse:
    """The link is shown in the answer to the POST, as it cannot be had again."""
    on_tablet = "on_tablet" in request.POST
    context = printing.slip(actor, child, on_tablet)
    context |= {"on_tablet": on_tablet, "tablet_minutes": links.IDLE.seconds // 60}
    if not on_tablet:
        context |= by_hand.buttons(child, context)
    return render(request, "clinician/invitations/link.html", context)


@staff_view(Permission.INVITE)
@require_POST
@stale_page.refused
def hand_over(request: HttpRequest, actor: Actor, child: Child) -> HttpResponse:
    """This browser becomes the parent's, and stops being the member of staff's."""
    _, token = invitations.invite_by_link(actor=actor, child=child, on_tablet=True)
    logout(request)
    response = redirect("children:resume", token)
    response["Clear-Site-Data"] = '"cache"'  # which includes the pages kept for the Back button
    cookies.unlock_tablet(response, token)
    return response


@staff_view(Permission.INVITE)
@require_POST
def revoke(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = get_object_or_404(Screening, public_id=screening_id)
    with refusals.as_message(request, done="The links no longer work. No reminder will be sent."):
        invitations.revoke_links(actor=actor, screening=screening)
    return redirect("register:child", screening.child.public_id)


@staff_view(Permission.INVITE)
@require_POST
def cancel(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = get_object_or_404(Screening, public_id=screening_id)
    with refusals.as_message(request, done="The screening has been cancelled."):
        invitations.cancel(actor=actor, screening=screening)
    return redirect("register:child", screening.child.public_id)


@staff_view(Permission.INVITE)
@require_POST
def retry_mail(request: HttpRequest, actor: Actor, mail_id: UUID) -> HttpResponse:
    mail = get_object_or_404(Message, public_id=mail_id)
    with refusals.as_message(request, done="The message is waiting to be sent."):
        messaging.retry(actor=actor, message=mail)
    return redirect("register:child", mail.screening.child.public_id)


@staff_view(Permission.INVITE)
@require_POST
def retry_all_mail(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = SelectionForm(request.POST)
    if form.is_valid():
        messaging.retry_all(actor=actor, among=form.selection)
        text = "They are being queued. Any that cannot be sent will be listed here."
        messages.success(request, text)
    else:
        messages.error(request, "That page was out of date, and nothing was done. Try again.")
    return redirect(reverse("register:list", query=form.selection.query | {"show": "failed"}))


@staff_view(Permission.INVITE)
@require_POST
def email_wishes(request: HttpRequest, actor: Actor, child_id: UUID) -> HttpResponse:
    child = get_object_or_404(Child, public_id=child_id)
    if "stop" in request.POST and child.email:
        messaging.opt_out(actor=actor, child=child, address=child.email)
    else:
        messaging.opt_in(actor=actor, child=child)
    return redirect("register:child", child_id)
