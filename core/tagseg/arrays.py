"""Names for the kinds of array that pass between layers."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

Rgb = NDArray[np.uint8]
"""(H, W, 3), as shown on screen."""

Labels = NDArray[np.uint16]
"""(H, W) class ids. In the user's own labels, `UNLABELLED` marks the pixels they haven't touched."""

UNLABELLED = 65535
