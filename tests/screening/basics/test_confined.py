import os
import signal
from functools import partial

import pytest

from screening.basics import confined

call = partial(confined.call, refusal=ValueError, seconds=5, memory=2**27)


def test_a_result_and_a_refusal_come_back_from_another_process():
    assert call(os.getppid) == os.getpid()
    with pytest.raises(ValueError, match="invalid literal"):
        call(int, "many")


def test_memory_is_limited():
    with pytest.raises(confined.Exhausted):
        call(bytearray, 2**28)


def test_a_process_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(confined, "PATIENCE", 0.05)
    with pytest.raises(confined.Exhausted):
        call(signal.pause)


@pytest.mark.parametrize("fault", [(divmod, 1, 0), (signal.raise_signal, signal.SIGSEGV)])
def test_a_crash_is_not_taken_for_too_much(fault):
    with pytest.raises(confined.Failed) as caught:
        call(*fault)
    assert caught.type is confined.Failed
