"""From tags and strokes to a filter bank, and from a bank to masks."""

from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example, PixelLabels
from tagseg.segmentation.prediction import Prediction, predict, predict_many, predict_masks, uncertainty
from tagseg.segmentation.settings import Settings
from tagseg.segmentation.training import TooFewLabels, missing_supervision, prepare, train_bank
from tagseg.segmentation.volumes import every_slice

__all__ = [
    "Bank",
    "Example",
    "PixelLabels",
    "Prediction",
    "Settings",
    "TooFewLabels",
    "every_slice",
    "missing_supervision",
    "predict",
    "predict_many",
    "predict_masks",
    "prepare",
    "train_bank",
    "uncertainty",
]
