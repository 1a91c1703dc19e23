"""Every way to suggest tags and to search, as one row of a table. Nothing here loads a method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, Literal

from tagseg.errors import TagSegError
from tagseg.features.descriptors import CLASSIC, DESCRIPTORS

_DEEP, _ALL = ("deep",), ("deep", *CLASSIC)
_PATCHES = ("small-blur", "large-blur", "colour-patches")


@dataclass(frozen=True)
class Method:
    title: str
    home: str
    """`module:name`, imported on first use."""
    descriptors: tuple[str, ...]
    """Those that it reads unless told otherwise."""
    options: Mapping[str, object] = field(default_factory=dict)
    tags: Literal["needed", "used", "ignored"] = "needed"
    most_images: int | None = None
    """That it can search among."""

    def load(self) -> Any:
        return resolve_name(f"{__package__}.{self.home}")

    @property
    def readable(self) -> dict[str, tuple[str, ...]]:
        """What the user may name as its features, and the descriptors that each stands for.

        `dct` means whatever needs no download. A method with no descriptors reads a bank's patch features.
        """
        if not self.descriptors:
            return {"deep": (), "dct": ()}
        if DESCRIPTORS[self.descriptors[0]].is_set:
            return {name: (name,) for name in self.descriptors} | {"dct": self.descriptors}
        return {name: (name,) for name in _ALL} | {"dct": CLASSIC}

    def reading(self, features: Sequence[str]) -> tuple[str, ...]:
        known = self.readable
        if unknown := [name for name in features if name not in known]:
            raise TagSegError(f'"{self.title}" cannot read {unknown[0]!r}. Choose from {", ".join(known)}.')
        return tuple(dict.fromkeys(each for name in features for each in known[name])) or self.descriptors


def _kernels(title: str, combination: str) -> Method:
    return Method(title, "kernel_learning:KernelLearningClassifier", _ALL, {"combination": combination})


SUGGESTERS = {
    "default": Method("Kernel ridge regression", "ridge:KernelRidgeClassifier", _DEEP),
    "votes": Method("Filter-bank votes", "bank_votes:BankVoteClassifier", ()),
    "local": Method("Local distances", "local_distances:LocalDistanceClassifier", _PATCHES),
    "average": _kernels("Average kernel", "average"),
    "product": _kernels("Product kernel", "product"),
    "simple-mkl": _kernels("SimpleMKL", "simple"),
    "lp-mkl": _kernels("lp-norm MKL", "lp"),
    "hybrid-mkl": _kernels("Hybrid MKL", "hybrid"),
    "pkl": _kernels("Product kernel learning", "pkl"),
    "mksr-1": Method(
        "MKSR, a dictionary a descriptor",
        "kernel_codes:KernelCodeClassifier",
        _ALL,
        {"approach": 1, "atoms": 750},
    ),
    "mksr-2": Method("MKSR, one dictionary", "kernel_codes:KernelCodeClassifier", _ALL, {"approach": 2}),
    "svm": Method("Linear SVM", "baselines:LinearClassifier", _DEEP),
    "nearest": Method("Nearest neighbour", "baselines:NearestClassifier", _DEEP),
}

_SUB_IMAGES = ("sub-images",)

SEARCHES = {
    "default": Method("Cosine and tags", "indexes:TagIndex", _DEEP, tags="used"),
    "cosine": Method("Cosine", "indexes:CosineIndex", _DEEP, tags="ignored"),
    "local": Method("Local distances", "local_index:LocalIndex", _PATCHES, tags="used", most_images=3000),
    "sparse-atom": Method(
        "Local sparse codes, by atom",
        "code_indexes:LocalCodeIndex",
        _SUB_IMAGES,
        {"weighting": "atom"},
        "ignored",
    ),
    "sparse-line": Method(
        "Local sparse codes, by line",
        "code_indexes:LocalCodeIndex",
        _SUB_IMAGES,
        {"weighting": "line"},
        "ignored",
    ),
    "supervised": Method("Supervised sparse codes", "code_indexes:SupervisedCodeIndex", _SUB_IMAGES),
    "evolved": Method("Evolved binary codes", "code_indexes:HammingIndex", _DEEP),
}


def chosen(methods: Mapping[str, Method], name: str) -> Method:
    if name not in methods:
        raise TagSegError(f"There is no method {name!r}. Choose from {', '.join(methods)}.")
    return methods[name]
