"""ONNX Runtime's own builds report to Microsoft, unless they are told not to."""

import subprocess
import sys

SCRIPT = """
import os, sys
import audio
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1" and "onnxruntime" not in sys.modules
import audio.dsp.detectors
"""


def test_onnx_runtime_keeps_no_device_id_and_no_events_to_send(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT], env={"HOME": str(tmp_path)}, check=True)
    assert list(tmp_path.iterdir()) == []
