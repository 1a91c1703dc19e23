"""Pure maths: arrays in, arrays out."""

from typing import Literal

Solver = Literal["fast", "cvxpy"]
"""For the prototype program. It is named here so that choosing one imports no compiler."""
