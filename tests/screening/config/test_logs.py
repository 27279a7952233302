import logging
from io import StringIO

import pytest
from django.db import IntegrityError, transaction
from waitress.task import ThreadedTaskDispatcher

from screening.clinics.models import User
from screening.config.logs import PrivateFormatter
from tests import factories

# Put together here, so that no source line in a traceback holds it.
NAME = "".join(["Wilhel", "mina"])


@pytest.fixture
def logged(monkeypatch):
    """What the site's own handler prints."""
    handlers = logging.getLogger().handlers
    (handler,) = (each for each in handlers if isinstance(each.formatter, PrivateFormatter))
    monkeypatch.setattr(handler, "stream", StringIO())
    return handler.stream.getvalue


def test_a_failed_request_logs_its_route_and_code_but_no_token(clinic, logged, monkeypatch):
    _, token = factories.as_parent(factories.invited(clinic))
    browser = factories.Browser(enforce_csrf_checks=True, raise_request_exception=False)
    browser.post(f"/p/{token}/unlock/")
    browser.get(f"/p/{token}/no-such-page/")
    browser.get(f"/p/{token}/", headers={"Host": f"{NAME}.example.org"})
    monkeypatch.setattr("screening.children.links.find", lambda token: int(token + NAME))
    assert browser.get(f"/p/{token}/?name={NAME}").status_code == 500

    for line in ("403 POST /p/<", "404 GET (no route)", "DisallowedHost 400", "500 GET /p/<"):
        assert line in logged()
    assert 'visits.py", line' in logged()
    assert logged().endswith("ValueError\n")
    assert token not in logged()
    assert NAME.lower() not in logged().lower()


def test_a_request_that_waits_for_a_thread_is_not_logged(logged):
    ThreadedTaskDispatcher().add_task(object())  # It has no thread.
    assert logged() == ""


def test_a_refusal_is_one_line(front_desk, logged):
    factories.signed_in(front_desk).get("/admin/")
    assert logged().endswith("403 GET /admin/\n")


def test_chained_and_grouped_errors_keep_their_types_and_lose_their_words(db, logged):
    User.objects.create(email=NAME)
    try:
        try:
            with transaction.atomic():
                User.objects.create(email=NAME)
        except IntegrityError as error:
            members = [KeyError(NAME), FileNotFoundError(2, "Not there", f"{NAME}.m4a")]
            raise ExceptionGroup(NAME, members) from error
    except ExceptionGroup as group:
        logging.getLogger("screening.jobs").exception("Job %s (%s): %s", 7, "some.kind", group)
    for kept in ("Job 7 (some.kind)", "IntegrityError", "KeyError", "No such file or directory"):
        assert kept in logged()
    assert "SQLITE_CONSTRAINT_UNIQUE" in logged() or "23505" in logged()
    assert NAME not in logged()


@pytest.mark.parametrize(
    ("logger", "message", "arguments", "kept"),
    [
        ("celery.app.trace", "Task raised: %(exc)s", [{"exc": NAME}], "Task raised"),
        ("celery.task", "Lost: %r", [ValueError(NAME)], "ValueError"),
        ("gunicorn.error", "Error handling request %s", [f"/p/{NAME}/"], "Error handling"),
        (
            "gunicorn.error",
            "Worker %s was sent %s! %s",
            [12, "SIGKILL", NAME],
            "12 was sent SIGKILL",
        ),
        ("pypdf", f"Odd object b'Pip {NAME}' here", [], "Odd object"),
        ("any", f"Could not reach {NAME}@example.org\nERROR", [], "Could not reach … ERROR"),
    ],
)
def test_libraries_log_no_data(logged, logger, message, arguments, kept):
    logging.getLogger(logger).error(message, *arguments)
    assert kept in logged()
    assert NAME not in logged()


def test_a_message_that_does_not_fit_its_arguments_shows_none_of_them():
    record = logging.makeLogRecord({"name": "screening", "msg": "Child %d", "args": (NAME,)})
    assert PrivateFormatter().format(record).endswith("Child %d")
