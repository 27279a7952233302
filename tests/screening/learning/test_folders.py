import json
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from screening.learning import folders
from screening.learning.models import DataSet


def folder(listing, content):
    return SimpleUploadedFile(
        "corpus", f"{json.dumps(listing)}\n".encode() + content, folders.FOLDER
    )


def test_a_folder_becomes_a_zip_with_its_paths():
    files = {"corpus/niña 1/a.wav": b"\n\1" * 2**20, "corpus/empty": b"", "corpus/a.wav": b"last"}
    sent = folder([[path, len(data)] for path, data in files.items()], b"".join(files.values()))
    with folders.zipped(sent) as file, zipfile.ZipFile(file) as archive:
        assert file.name == "corpus.zip"
        assert {path: archive.read(path) for path in archive.namelist()} == files


@pytest.mark.parametrize(
    ("listing", "reason"),
    [
        ([["a.wav", 5]], "did not arrive whole"),
        ([["a.wav", "4"]], "did not arrive whole"),
        ([["a.wav", 0]] * 10_001, "at most 10,000 files"),
    ],
)
def test_a_folder_that_is_cut_short_or_too_full_is_refused(admin, listing, reason):
    page = admin.post("/admin/data-sets/upload/retell/", {"file": folder(listing, b"RIFF")})
    assert reason in page.text
    assert not DataSet.objects.exists()
