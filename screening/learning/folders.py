"""A folder that `upload.js` sent as one file: a line of JSON with each path and size, then the
files end to end. As parts of a form they would lose their paths, and each hold a file open."""

import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

from django.core.files import File
from django.core.files.uploadedfile import UploadedFile

from screening.errors import Refused

FOLDER = "application/x-folder"
MAX_FILES = 10_000
MAX_LISTING_BYTES = 1000 * MAX_FILES


@contextmanager
def zipped(upload: UploadedFile) -> Iterator[File]:
    """A folder as a zip, and any other upload as it is."""
    if upload.content_type != FOLDER:
        yield upload
        return
    with TemporaryFile() as packed:
        try:
            with upload, zipfile.ZipFile(packed, "w") as archive:
                _pack(upload, archive)
        except (ValueError, TypeError, EOFError) as error:
            raise Refused("The folder did not arrive whole. Choose it again.") from error
        packed.seek(0)
        yield File(packed, f"{upload.name}.zip")


def _pack(upload: UploadedFile, archive: zipfile.ZipFile) -> None:
    listing = json.loads(upload.readline(MAX_LISTING_BYTES))
    if len(listing) > MAX_FILES:
        raise Refused(f"A data set may hold at most {MAX_FILES:,} files.")
    for path, left in listing:
        with archive.open(str(path), "w", force_zip64=True) as member:
            while left > 0:
                if not (chunk := upload.read(min(left, 2**20))):
                    raise EOFError
                left -= member.write(chunk)
