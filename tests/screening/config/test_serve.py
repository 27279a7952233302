"""`earlyscreen serve` and its neighbours, as real processes."""

import os
import re
import signal
import socket
from importlib.metadata import version
from itertools import chain

import pytest

from screening.jobs.queues import WORKERS
from tests.programs import eventually, free_port
from tests.screening.config.first_admin import FirstAdmin
from tests.services import Site, earlyscreen, still_running


def test_a_clinic_from_its_first_start_to_its_second():
    """One test, as each start takes seconds."""
    with Site() as site, FirstAdmin(site.url) as admin:
        link = eventually(lambda: re.search(r"first admin and clinic at (\S+)\n", site.log))[1]
        eventually(lambda: all_have_started(site))
        secret = it_has_a_secret_that_only_its_owner_can_read(site)
        it_has_no_debug_page_and_no_demo(admin)
        the_link_makes_one_admin(admin, link)
        commands_print_links_to_its_own_port(site)
        a_second_site_cannot_share_its_folder(site)
        a_dead_process_is_started_again(site)
        ctrl_c_stops_every_process(site)

        site.start()
        eventually(lambda: site.log.count("Earlyscreen is running at") == 2)
        assert site.log.count("first admin") == 1
        assert (site.data / "secret-key").read_text() == secret
        assert "Meadow Clinic" in admin.get("/admin/").text
        eventually(lambda: admin.get("/admin/status/").text.count(" alive<") == len(WORKERS))
        assert "Traceback" not in site.log

        children = eventually(lambda: all_have_started(site))
        site.stop(signal.SIGKILL)
        eventually(lambda: not still_running(children))


def all_have_started(site):
    """Their ids, once each parent has forked its children. The site answers before that."""
    expected = {"gunicorn": 3, "--scheduler": 1}
    expected |= {f"--queues={queue}": 2 + len(guests) for queue, guests in WORKERS.items()}
    found = {word: site.processes(word) for word in expected}
    return {word: len(ids) for word, ids in found.items()} == expected and [*chain(*found.values())]


def it_has_a_secret_that_only_its_owner_can_read(site):
    for path in (site.data, site.data / "secret-key", site.data / "clinic.sqlite3"):
        assert path.stat().st_mode & 0o077 == 0
    secret = (site.data / "secret-key").read_text()
    assert len(secret) >= 50
    assert secret not in site.log
    return secret


def it_has_no_debug_page_and_no_demo(stranger):
    assert stranger.get("/healthz").text == "ok"
    assert stranger.get("/").url.path == "/accounts/login/"
    for path in ("/nowhere/", "/demo/outbox/", "/demo/staff/clinician/"):
        page = stranger.get(path)
        assert page.status_code == 404
        assert "DEBUG" not in page.text
    stylesheet = re.search(r'href="(/static/[^"]+\.css)"', page.text)[1]
    assert "immutable" in stranger.get(stylesheet).headers["Cache-Control"]


def the_link_makes_one_admin(admin, link):
    assert admin.get(f"{link[:-3]}/").is_client_error
    admin.set_up(link, "Meadow Clinic")
    with FirstAdmin(str(admin.base_url)) as latecomer:
        assert latecomer.get(link).is_client_error


def commands_print_links_to_its_own_port(site):
    assert f"{site.url}/" in site.run("recover_account", "ada@example.org").stdout


def a_second_site_cannot_share_its_folder(site):
    second = site.run("serve", f"--port={free_port()}")
    assert second.returncode == 1
    assert "already runs from" in second.stderr


def a_dead_process_is_started_again(site):
    for word in ("--queues=quick", "gunicorn"):
        parent, *children = site.processes(word)
        os.kill(parent, signal.SIGKILL)
        eventually(lambda: not still_running([parent, *children]))  # noqa: B023
        eventually(lambda: all_have_started(site))
    eventually(site.is_ready)
    assert "quick worker stopped with status -9; starting it again" in site.log


def ctrl_c_stops_every_process(site):
    children = eventually(lambda: all_have_started(site))
    assert site.stop(signal.SIGINT) == 0
    eventually(lambda: not still_running(children))


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    environment = {"EARLYSCREEN_DATA_DIR": tmp_path, "EARLYSCREEN_URL": "https://clinic.example"}
    result = earlyscreen("check", "--deploy", "--fail-level=INFO", environment=environment)
    assert (result.returncode, result.stderr) == (0, "")


def test_a_port_in_use_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = earlyscreen(
            "serve", "--port", port, environment={"EARLYSCREEN_DATA_DIR": tmp_path}
        )
    assert result.returncode == 1
    assert f"Cannot listen on 127.0.0.1 port {port}" in result.stderr


@pytest.mark.parametrize(
    ("command", "name", "value", "message"),
    [
        ("serve", "EARLYSCREEN_URL", "clinic.example", "EARLYSCREEN_URL must be like"),
        ("migrate", "EARLYSCREEN_URL", "https://clinic.example/", "no path or final slash"),
        ("serve", "EARLYSCREEN_DATA_DIR", f"{__file__}/data", "Cannot keep data in"),
        ("serve", "DATABASE_URL", "postgres://a:b@127.0.0.1:{port}/c", "does not answer"),
        ("serve", "EMAIL_URL", "smtp://127.0.0.1:{port}", "EMAIL_FROM must be an address"),
        ("run", "REDIS_URL", "", "Set DATABASE_URL, REDIS_URL"),
    ],
)
def test_a_wrong_variable_is_explained(tmp_path, command, name, value, message):
    arguments = {"serve": [f"--port={free_port()}"], "run": ["web"]}.get(command, [])
    environment = {"EARLYSCREEN_DATA_DIR": tmp_path, name: value.format(port=free_port())}
    result = earlyscreen(command, *arguments, environment=environment)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_version_is_our_own_and_leaves_no_folder(tmp_path):
    result = earlyscreen("--version", environment={"EARLYSCREEN_DATA_DIR": tmp_path / "data"})
    assert result.stdout.strip() == version("earlyscreen")
    assert not (tmp_path / "data").exists()
