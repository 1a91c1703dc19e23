"""Supervision as people really give it: one class, few images, forgotten tags, a little more each day."""

import sys
from dataclasses import replace

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.segmentation import predict_many
from tests.benchmarks.cases import load_case
from tests.benchmarks.report import CASES, print_table

SEEDS = (0, 1)


def one_class():
    def iou(case, examples, class_id, shown):
        hits = union = 0
        for truth, prediction in case.results(case.train(examples), shown):
            true, found = truth == class_id, (prediction.mask == class_id) & (truth != UNLABELLED)
            hits, union = hits + (true & found).sum(), union + (true | found).sum()
        return f"{100 * hits / union:.0f}"

    def rows():
        for name, label in [
            ("things", "cow"),
            ("things", "car"),
            ("things", "chair"),
            ("photos", "sky"),
            ("steel", "scratch"),
        ]:
            case = load_case(name)
            class_id = case.id_of(label)
            tagged = [
                replace(each, tags=frozenset({class_id})) for each in case.tagged if class_id in each.tags
            ]
            others = [replace(each, tags=frozenset({0})) for each in case.tagged if class_id not in each.tags]
            showing = [each for each in case.test if class_id in case.masks[each.path].load()]
            runs = (tagged, tagged + others[:: len(others) // 20][:20])
            yield label, *(iou(case, run, class_id, shown) for shown in (showing, case.test) for run in runs)

    header = ["Class", "Images that show it", 'with 20 "none"', "All test images", 'with 20 "none"']
    print_table("One class only: its IoU", header, rows())


def _mean_miou(pick):
    return [
        f"{np.mean([case.miou(case.train(pick(case, seed))) for seed in SEEDS]):.1f}"
        for case in map(load_case, CASES)
    ]


def few_images():
    rows = (
        [count, *_mean_miou(lambda case, seed, n=count: case.few_per_class(n, seed))]
        for count in (1, 2, 3, 5, 10)
    )
    print_table("Tagged images per class: mIoU", ["Images", *CASES], rows)


def changes():
    def forgetting(case, seed):
        rng = np.random.default_rng(seed)
        return [
            replace(each, tags=frozenset(tag for tag in sorted(each.tags) if rng.random() > 0.2))
            for each in case.tagged
        ]

    def adding(labels, share):
        def pick(case, seed):
            rng = np.random.default_rng(seed)
            given = getattr(case, labels)
            return [
                replace(each, labels=given[each.path] if rng.random() < share else None)
                for each in case.tagged
            ]

        return pick

    picks = {
        "All tags": lambda case, seed: case.tagged,
        "A fifth of the tags forgotten": forgetting,
        "Tags, and a third of the strokes": adding("strokes", 1 / 3),
        "Tags, and a tenth of the masks": adding("masks", 0.1),
        "Tags, and half of the masks": adding("masks", 0.5),
    }
    print_table(
        "Less and more: mIoU", ["Given", *CASES], ([name, *_mean_miou(pick)] for name, pick in picks.items())
    )


def strangers():
    def confident(bank, examples):
        found = [
            ((each.mask > 0) & (each.confidence > 0.7)).mean()
            for _, each in predict_many(bank, examples[:30])
        ]
        return f"{100 * np.mean(found):.1f}"

    def rows():
        for name in CASES:
            bank = load_case(name).train(load_case(name).tagged)
            yield name, *(confident(bank, load_case(shown).test) for shown in ("photos", "steel", "aerial"))

    header = ["Bank", "photos", "steel", "aerial"]
    print_table("Pixels given a class with confidence above 0.7, % of each case's pictures", header, rows())


def main():
    for table in (one_class, few_images, changes, strangers):
        if table.__name__ in sys.argv or len(sys.argv) == 1:
            table()


if __name__ == "__main__":
    main()
