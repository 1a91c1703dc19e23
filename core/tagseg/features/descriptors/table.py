"""Every descriptor, as one row."""

from dataclasses import dataclass
from pkgutil import resolve_name

from tagseg.arrays import Floats, Rgb

SIDE = 320
"""A picture is scaled down to fit a square of this size before it is described."""


@dataclass(frozen=True)
class Descriptor:
    home: str
    """`module:function`, imported on first use."""
    is_set: bool = False
    """A set is (patches, width). Otherwise it is one vector, fit for Euclidean distance."""
    version: int = 1
    """Raised when its numbers change, which retires the cached ones."""

    def __call__(self, rgb: Rgb) -> Floats:
        described: Floats = resolve_name(f"{__package__}.{self.home}")(rgb)
        return described


DESCRIPTORS = {
    "deep": Descriptor("deep:summary"),
    "colour": Descriptor("colours:histogram", version=2),
    "sift": Descriptor("sift:words", version=2),
    "lbp": Descriptor("textures:binary_patterns", version=2),
    "phog": Descriptor("edges:phog", version=2),
    "gist": Descriptor("textures:gist", version=2),
    "self-similarity": Descriptor("self_similarity:words", version=2),
    "blur": Descriptor("blur:words", version=2),
    "layout": Descriptor("layout:frequencies"),
    "small-blur": Descriptor("blur:small_patches", is_set=True),
    "large-blur": Descriptor("blur:large_patches", is_set=True),
    "colour-patches": Descriptor("colours:patches", is_set=True, version=2),
    "sub-images": Descriptor("sub_images:mixed", is_set=True),
}

CLASSIC = ("colour", "sift", "lbp", "phog", "gist", "self-similarity", "blur")
"""The vectors that tell classes apart with no download."""
