import numpy as np


def rings(height=48, width=56):
    rows, columns = np.indices((height, width))
    return np.rint(128 + 70 * np.sin(np.hypot(rows, columns) / 2.5)).astype(np.uint8)


def noisy(pixels, level=15):
    values = pixels + np.random.default_rng(0).normal(0, level, pixels.shape)
    return np.rint(values).clip(0, np.iinfo(pixels.dtype).max).astype(pixels.dtype)


def rms(left, right):
    return np.sqrt(np.mean((left.astype(float) - right) ** 2))
