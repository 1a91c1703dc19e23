"""From pixels to the patch features that filters are matched against."""

from tagseg.features.encoder import Encoder, FeatureKind, Grid, open_encoder
from tagseg.features.weights import WeightsUnavailable, fetch_weights

__all__ = ["Encoder", "FeatureKind", "Grid", "WeightsUnavailable", "fetch_weights", "open_encoder"]
