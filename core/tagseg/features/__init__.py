"""From pixels to the patch features that filters are matched against."""

import os

from tagseg.features.encoder import Encoder, FeatureKind, Grid, open_encoder
from tagseg.features.weights import WeightsUnavailable, fetch_weights

__all__ = ["Encoder", "FeatureKind", "Grid", "WeightsUnavailable", "fetch_weights", "open_encoder"]

# ONNX Runtime reports to Microsoft as it loads, before any call could stop it. Only this comes in time.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
