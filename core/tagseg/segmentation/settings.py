"""The few choices that a bank is trained with."""

from dataclasses import asdict, dataclass
from typing import Literal, get_args, get_type_hints

from tagseg.errors import TagSegError
from tagseg.features import Detail, FeatureKind
from tagseg.solvers.prototypes import Solver

Method = Literal["default", "paper"]
Kernel = Literal["linear", "rbf"]


@dataclass(frozen=True)
class Settings:
    features: FeatureKind = "deep"
    method: Method = "default"
    kernel: Kernel = "linear"
    """The similarity that the paper's method selects and prunes by."""
    solver: Solver = "fast"
    detail: Detail = "normal"

    def __post_init__(self) -> None:
        kinds = get_type_hints(Settings)
        for name, value in asdict(self).items():
            if value not in get_args(kinds[name]):
                raise TagSegError(
                    f"{name} cannot be {value!r}. Choose from {', '.join(get_args(kinds[name]))}."
                )
