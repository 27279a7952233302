"""What each release stored opens whole in today's code. `make.py` says how the samples are made."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.audio.dsp.signals import require_detectors
from tests.screening.operations.backup.sites import IdleSite
from tests.services import Postgres

FORMATS = sorted(Path(__file__).parent.glob("format_*"))
pytestmark = pytest.mark.parametrize("release", FORMATS, ids=lambda folder: folder.name)


@pytest.fixture(scope="module")
def postgres():
    with Postgres(options=("-c", "fsync=off")) as server:
        yield server


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def site(request, tmp_path):
    require_detectors()
    variables = {"DJANGO_SETTINGS_MODULE": "tests.releases.settings"}
    if request.param == "PostgreSQL":
        variables["DATABASE_URL"] = request.getfixturevalue("postgres").new_database()
    return IdleSite(tmp_path / "data", **variables)


def check(site, release, restored=False):
    code = f"from tests.releases.in_site import check; check('{release}', {restored})"
    site.must("shell", "--no-imports", "-c", code)


def test_a_site_is_upgraded_in_place(site, release, request):
    shutil.unpack_archive(release / "data.zip", site.data)
    if url := site.environment.get("DATABASE_URL"):
        (site.data / "clinic.sqlite3").unlink()
        load = request.getfixturevalue("postgres").command[0].with_name("pg_restore")
        subprocess.run([load, "--dbname", url, release / "postgres.dump"], check=True)
    site.must("migrate")
    check(site, release)


def test_a_backup_is_restored_into_a_site_that_has_been_started(site, release):
    """Its tables are ahead of the backup's, so every later migration runs back and forth."""
    site.must("migrate")
    site.must("restore", release / "backup.zip")
    check(site, release, restored=True)
