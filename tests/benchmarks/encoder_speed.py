"""Our encoder against transformers on torch: the same weights, pictures and number of threads."""

import functools
import statistics

import numpy as np

from tagseg.features.deep import open_deep
from tagseg.images import read_image, to_rgb
from tests.benchmarks.peers import in_patches, torch_tokens
from tests.benchmarks.report import CASES, images, print_table, timed

GRID = (20, 30)


def ours(**options):
    encoder = open_deep(**options)
    return lambda rgb: encoder.tokens(rgb)[1]


def rows(pictures, threads):
    encoders = {
        "transformers": functools.partial(torch_tokens, threads=threads),
        "ours, float32": ours(int8=False, threads=threads),
        "ours, int8": ours(int8=True, threads=threads),
    }
    tokens, seconds = {}, {}
    for name, encode in encoders.items():
        encode(pictures[0])
        runs = [timed(functools.partial(encode, rgb)) for rgb in pictures]
        patches = np.array([patches for patches, _ in runs])
        tokens[name] = patches / np.linalg.norm(patches, axis=-1, keepdims=True)
        seconds[name] = statistics.median(taken for _, taken in runs)
        cosines = (tokens[name] * tokens["transformers"]).sum(axis=-1)
        yield (
            threads,
            name,
            f"{1000 * seconds[name]:.0f}",
            f"{seconds['transformers'] / seconds[name]:.2f}",
            f"{cosines.mean():.4f}",
            f"{cosines.min():.4f}",
        )


def main(per_case=4, thread_counts=(1, 2)):
    # Two cases share their photos, so each takes a different stretch of its folder.
    paths = [
        path for n, case in enumerate(CASES) for path in images(case, "train", "images")[n::40][:per_case]
    ]
    pictures = [in_patches(to_rgb(read_image(path)), *GRID) for path in paths]
    print_table(
        f"Encoding {GRID[0] * GRID[1]} patches: the median of {len(pictures)} pictures",
        ["Threads", "Encoder", "ms", "Times as fast", "Mean cosine", "Lowest cosine"],
        (row for threads in thread_counts for row in rows(pictures, threads)),
    )


if __name__ == "__main__":
    main()
