"""What to do to a picture. Light enough for the window to import."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from tagseg.errors import TagSegError

Job = Literal["denoise", "fill", "recover"]
Method = Literal["robust", "multilevel", "ksvd"]
Projection = Literal["random", "optimised"]

SIDE = 8
SIZE = SIDE * SIDE
BEST_METHOD: dict[Job, Method] = {"denoise": "ksvd", "fill": "ksvd", "recover": "robust"}


@dataclass(frozen=True)
class Recipe:
    job: Job = "denoise"
    method: Method = "robust"
    noise: float | None = None
    """Denoising: its standard deviation, in the picture's own values. None estimates it."""
    strength: float = 1.0
    """Denoising: multiplies the noise level."""
    share: float = 0.25
    """Recovery: measurements to a pixel."""
    snr: float = 15.0
    """Recovery: the measurements' power over that of their noise, in decibels. Infinity adds no noise."""
    projection: Projection = "random"

    def __post_init__(self) -> None:
        for name, kind in (("job", Job), ("method", Method), ("projection", Projection)):
            if (value := getattr(self, name)) not in get_args(kind):
                raise TagSegError(f'"{value}" is not a {name}. Choose from: {", ".join(get_args(kind))}.')
        for name, amount in (("noise level", self.noise or 0), ("strength", self.strength)):
            if not 0 <= amount < math.inf:
                raise TagSegError(f"The {name} must be a number of 0 or more, not {amount:g}.")
        if not 2 / SIZE <= self.share <= 1:
            raise TagSegError(f"The share of measurements goes from {2 / SIZE:g} to 1, not {self.share:g}.")
        if not self.snr >= -20:
            raise TagSegError(f"The signal-to-noise ratio must be -20 dB or more, not {self.snr:g}.")

    @property
    def measurements(self) -> int:
        """For each patch, besides its mean, which counts as one."""
        return round(self.share * SIZE) - 1
