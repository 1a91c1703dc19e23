"""Tag a folder of images, get pixel masks."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tagseg.errors import TagSegError
    from tagseg.images import read_image
    from tagseg.segmentation import Bank
    from tagseg.solvers.prototypes import select_prototypes
    from tagseg.tumor import TumorModel
    from tagseg.workflows.app import open
    from tagseg.workflows.comparing import compare
    from tagseg.workflows.demo import demo
    from tagseg.workflows.discovering import discover
    from tagseg.workflows.exporting import export
    from tagseg.workflows.importing import import_labels
    from tagseg.workflows.restoring import restore
    from tagseg.workflows.searching import duplicates, search
    from tagseg.workflows.segmenting import patch_features, segment
    from tagseg.workflows.suggesting import suggest
    from tagseg.workflows.training import train
    from tagseg.workflows.tumors import segment_tumor, train_tumor

__all__ = [
    "Bank",
    "TagSegError",
    "TumorModel",
    "compare",
    "demo",
    "discover",
    "duplicates",
    "export",
    "import_labels",
    "open",
    "patch_features",
    "read_image",
    "restore",
    "search",
    "segment",
    "segment_tumor",
    "select_prototypes",
    "suggest",
    "train",
    "train_tumor",
]

# Imported on first use, so that `tagseg --help` doesn't wait for numpy.
_HOMES = {
    "Bank": "segmentation",
    "TagSegError": "errors",
    "TumorModel": "tumor",
    "compare": "workflows.comparing",
    "demo": "workflows.demo",
    "discover": "workflows.discovering",
    "duplicates": "workflows.searching",
    "export": "workflows.exporting",
    "import_labels": "workflows.importing",
    "open": "workflows.app",
    "patch_features": "workflows.segmenting",
    "read_image": "images",
    "restore": "workflows.restoring",
    "search": "workflows.searching",
    "segment": "workflows.segmenting",
    "segment_tumor": "workflows.tumors",
    "select_prototypes": "solvers.prototypes",
    "suggest": "workflows.suggesting",
    "train": "workflows.training",
    "train_tumor": "workflows.tumors",
}

if not TYPE_CHECKING:  # a type checker would take any misspelt name to be valid

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tagseg' has no attribute '{name}'")
        return getattr(import_module(f"tagseg.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
