from django.urls import path

from screening.outreach.views import family, gateway, inviting, paper, poster, releasing, roster

app_name = "outreach"
urlpatterns = [
    path("children/import/", roster.roster, name="roster"),
    path("children/import/blank/", roster.blank_roster, name="blank_roster"),
    path("children/poster/", poster.poster, name="poster"),
    path("children/<uuid:child_id>/email/", inviting.by_message, name="invite_by_message"),
    path("children/<uuid:child_id>/email-wishes/", inviting.email_wishes, name="email_wishes"),
    path("children/<uuid:child_id>/link/", inviting.by_link, name="invite_by_link"),
    path("children/<uuid:child_id>/tablet/", inviting.hand_over, name="hand_over"),
    path("children/<uuid:child_id>/paper/", paper.enter, name="paper"),
    path("paper/<uuid:screening_id>/", paper.correct, name="correct_paper"),
    path("paper/<uuid:screening_id>/in-error/", paper.in_error, name="paper_in_error"),
    path("invitations/<uuid:screening_id>/revoke/", inviting.revoke, name="revoke"),
    path("invitations/<uuid:screening_id>/cancel/", inviting.cancel, name="cancel"),
    path("screenings/<uuid:screening_id>/release/", releasing.release, name="release"),
    path("screenings/<uuid:screening_id>/take-back/", releasing.take_back, name="take_back"),
    path("queue/release/", releasing.release_in_bulk, name="release_in_bulk"),
    path("mail/retry/", inviting.retry_all_mail, name="retry_all_mail"),
    path("mail/<uuid:mail_id>/retry/", inviting.retry_mail, name="retry_mail"),
    path("c/<slug:slug>/link/", family.lost_link, name="lost_link"),
    path("stop/<token>/", family.stop, name="stop"),
    path("texts/incoming/", gateway.incoming, name="incoming_text"),
    path("texts/<uuid:message_id>/<int:attempt>/", gateway.status, name="text_status"),
]
