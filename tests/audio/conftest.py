import pytest
from django.core.files.storage import default_storage

from audio.words.model_files import fetch_model
from audio.words.problems import TranscriberUnavailable
from tests.audio.dsp.signals import require_detectors


@pytest.fixture(scope="session")
def detectors():
    require_detectors()


@pytest.fixture
def whisper_model():
    try:
        return fetch_model()
    except TranscriberUnavailable as error:
        pytest.skip(str(error))


@pytest.fixture
def storage(settings, tmp_path):
    """A file storage of the test's own."""
    backend = settings.STORAGES["default"] | {"OPTIONS": {"location": tmp_path / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": backend}
    return default_storage
