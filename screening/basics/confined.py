"""Calls a function in a process of its own, with limited memory and processor time.

A small upload can make the library that reads it crash, fill the memory or run for minutes.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

Result = TypeVar("Result")

# A process that hangs uses no processor time. By the clock it gets this many times as long.
PATIENCE = 10
ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # NumPy would set memory aside for every core.
    "RUST_BACKTRACE": "0",  # Rust hangs if the memory runs out while it writes one.
}


class Failed(Exception):
    """The function crashed, or raised something other than its refusal."""


class Exhausted(Failed):
    """It ran out of memory or time."""


def call(
    function: Callable[..., Result],
    *arguments: Any,
    refusal: type[Exception],
    seconds: int,
    memory: int,
) -> Result:
    """A `refusal` that the function raises is raised here too."""
    try:
        done = subprocess.run(
            [sys.executable, "-P", __file__, str(seconds), str(memory)],
            input=pickle.dumps((function, arguments, refusal)),
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
            capture_output=True,
            timeout=PATIENCE * seconds,
        )
    except subprocess.TimeoutExpired as error:
        raise Exhausted from error
    # The system kills at the time limit, and Rust aborts when it is refused memory.
    if -done.returncode in (signal.SIGKILL, signal.SIGABRT):
        raise Exhausted
    if done.returncode:
        raise Failed(done.stderr.decode(errors="replace"))
    outcome = pickle.loads(done.stdout)
    if isinstance(outcome, refusal):
        raise outcome
    return outcome


def _serve(seconds: int, memory: int) -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the upload.
    function, arguments, refusal = pickle.load(sys.stdin.buffer)
    try:
        pickle.dump(function(*arguments), sys.stdout.buffer)
    except refusal as error:
        pickle.dump(error, sys.stdout.buffer)
    except MemoryError:
        os.abort()


if __name__ == "__main__":
    _serve(*map(int, sys.argv[1:]))
