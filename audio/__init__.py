"""The story retell, measured from its speech and pauses."""

import os

# ONNX Runtime would otherwise report each use to Microsoft. It reads this when it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
