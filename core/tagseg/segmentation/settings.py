"""The few choices that a bank is trained with."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, get_args, get_type_hints

from tagseg.errors import TagSegError
from tagseg.features import Encoder, FeatureKind, open_encoder
from tagseg.features.tiling import Zoom
from tagseg.progress import Progress
from tagseg.solvers import Solver

Method = Literal["default", "paper"]
Kernel = Literal["linear", "rbf"]
Detail = Literal["auto", Zoom]
Step = Literal[-3, -2, -1, 0, 1, 2, 3]


@dataclass(frozen=True)
class Settings:
    features: FeatureKind = "deep"
    method: Method = "default"
    kernel: Kernel = "linear"
    """The similarity that the paper's method selects and prunes by."""
    solver: Solver = "fast"
    detail: Detail = "auto"
    """Auto trains coarse, and again finer if large pictures turn out to hold small things."""
    more_filters: Step = 0
    """Each step up halves the price that the LP pays for a filter."""

    def __post_init__(self) -> None:
        kinds = get_type_hints(Settings)
        for name, value in asdict(self).items():
            if value not in get_args(kinds[name]):
                raise TagSegError(
                    f"{name} cannot be {value!r}. Choose from {', '.join(map(str, get_args(kinds[name])))}."
                )

    @property
    def first_zoom(self) -> Zoom:
        return "coarse" if self.detail == "auto" else self.detail

    @property
    def penalty_factor(self) -> float:
        return 2.0**-self.more_filters

    def encoder(self, zoom: Zoom, weights: Path | None, progress: Progress) -> Encoder:
        return open_encoder(
            self.features, zoom, plain=self.method == "paper", weights=weights, progress=progress
        )
