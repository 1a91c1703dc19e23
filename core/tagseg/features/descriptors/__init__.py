"""Whole pictures as vectors, or as sets of patch vectors: what recognition compares."""

from tagseg.features.descriptors.describing import Described, describe, describe_all, describe_pixels
from tagseg.features.descriptors.table import CLASSIC, DESCRIPTORS

__all__ = ["CLASSIC", "DESCRIPTORS", "Described", "describe", "describe_all", "describe_pixels"]
