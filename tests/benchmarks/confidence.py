"""Whether confidence means what it says, and whether the least certain images are the ones to correct."""

from dataclasses import replace

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.segmentation import uncertainty
from tests.benchmarks.cases import load_case
from tests.benchmarks.report import CASES, print_table

BATCH, BATCHES = 10, 2


def calibration_error(case, examples):
    """The gap between confidence and accuracy, averaged over ten bins of pixels."""
    gaps, count = np.zeros(10), 0
    for truth, prediction in case.results(case.train(examples)):
        known = truth != UNLABELLED
        confidence = prediction.confidence[known]
        bins = np.minimum(confidence * 10, 9).astype(int)
        gaps += np.bincount(bins, confidence - (prediction.mask == truth)[known], minlength=10)
        count += known.sum()
    return f"{100 * np.abs(gaps).sum() / count:.1f}"


def calibration():
    for name, labels in [("tags", None), ("tags + strokes", "strokes"), ("tags + full masks", "masks")]:
        yield (
            name,
            *(
                calibration_error(
                    case,
                    [
                        replace(each, labels=labels and getattr(case, labels)[each.path])
                        for each in case.tagged
                    ],
                )
                for case in map(load_case, CASES)
            ),
        )


def after_correcting(case, doubt, batches):
    """The folder's mIoU once its most doubted images are corrected, with a retraining after each batch."""
    examples = case.tagged[::2]
    bank = case.train(examples)
    for _ in range(batches):
        chosen = sorted((each for each in examples if not each.labels), key=lambda each: -doubt(bank, each))[
            :BATCH
        ]
        examples = [
            replace(each, labels=case.masks[each.path]) if each in chosen else each for each in examples
        ]
        bank = case.train(examples)
    return case.miou(bank, examples)


def review_order():
    rng = np.random.default_rng(0)
    for name in CASES:
        case = load_case(name)
        at_random = np.mean([after_correcting(case, lambda *_: rng.random(), BATCHES) for _ in range(3)])
        figures = after_correcting(case, None, 0), at_random, after_correcting(case, uncertainty, BATCHES)
        yield name, *(f"{figure:.1f}" for figure in figures)


def main():
    print_table("Expected calibration error, % of pixels", ["Given", *CASES], calibration())
    header = ["Case", "Before", "In random order", "Least certain first"]
    print_table(f"A tagged folder's mIoU after {BATCH * BATCHES} corrections", header, review_order())


if __name__ == "__main__":
    main()
