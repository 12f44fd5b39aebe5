"""The one owner of weights and ONNX Runtime sessions."""

import os

# Both libraries report usage over the network unless told not to before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
