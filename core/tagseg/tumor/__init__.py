"""Tumor masks on MR scans, from kernel sparse codes."""

from tagseg.tumor.model import TumorMethod, TumorModel, train_model
from tagseg.tumor.outlining import PARTS, outline

__all__ = ["PARTS", "TumorMethod", "TumorModel", "outline", "train_model"]
