"""A case of the data as examples in memory, for benchmarks that train many times."""

import functools
from dataclasses import dataclass, replace

import numpy as np

from tagseg.arrays import UNLABELLED
from tagseg.errors import stop
from tagseg.progress import silent
from tagseg.segmentation import Example, Settings, predict_many, train_bank
from tagseg.workflows.inputs import read_examples
from tests.benchmarks.report import DATA


@dataclass(frozen=True)
class Case:
    classes: list
    tagged: list
    """The training images with their tags alone."""
    strokes: dict
    masks: dict
    """By path, for training and test images alike."""
    test: list

    def train(self, examples):
        return train_bank(examples, self.classes, Settings())

    def id_of(self, name):
        return next(label.id for label in self.classes if label.name == name)

    def results(self, bank, examples=None):
        """(truth, prediction) for each example; by default, for the test images."""
        for example, prediction in predict_many(bank, examples or self.test):
            yield self.masks[example.path].load(), prediction

    def miou(self, bank, examples=None):
        size = len(self.classes) + 1
        confusion = np.zeros(size * size)
        for truth, prediction in self.results(bank, examples):
            known = truth != UNLABELLED
            confusion += np.bincount(
                truth[known].astype(int) * size + prediction.mask[known], minlength=size**2
            )
        confusion = confusion.reshape(size, size)
        hits, actual = np.diag(confusion), confusion.sum(axis=1)
        return 100 * np.mean(hits[actual > 0] / (actual + confusion.sum(axis=0) - hits)[actual > 0])

    def few_per_class(self, count, seed):
        """Random images, each kept if it shows a class that has fewer than `count` so far."""
        chosen = []
        for index in np.random.default_rng(seed).permutation(len(self.tagged)):
            example = self.tagged[index]
            if any(sum(tag in each.tags for each in chosen) < count for tag in example.tags):
                chosen.append(example)
        return chosen


@functools.cache
def load_case(name):
    def read(part, labels, tags=None):
        folder, names = DATA / name / part, DATA / name / "classes.txt"
        return read_examples(
            folder / "images", tags=tags, labels=folder / labels, classes=names, progress=silent, skip=stop
        )

    tags = DATA / name / "train" / "tags.csv"
    stroked, classes = read("train", "strokes", tags)
    masks = {}
    for part in ("train", "test"):
        examples, found = read(part, "masks")
        assert found == classes
        masks |= {example.path: example.labels for example in examples}
    strokes = {example.path: example.labels for example in stroked}
    tagged = [replace(example, labels=None) for example in stroked]
    return Case(classes, tagged, strokes, masks, [Example(example.path) for example in examples])
