"""From pixels to the patch features that filters are matched against."""

from tagseg.features.grid import Detail, FeatureKind
from tagseg.features.weights import WeightsUnavailable, fetch_weights

__all__ = ["Detail", "FeatureKind", "WeightsUnavailable", "fetch_weights"]
