"""What accepted masks add to the sketch: a readout of deep features, and a classifier of kernel codes."""

from dataclasses import dataclass

import numpy as np

from tagseg.arrays import Floats
from tagseg.features import Encoder
from tagseg.progress import Progress
from tagseg.solvers.softmax import softmax
from tagseg.tumor.dictionary import Dictionary
from tagseg.tumor.frame import Frame, blur, grown
from tagseg.tumor.probe import read_out, slice_tokens
from tagseg.tumor.scan import Scan
from tagseg.tumor.sketch import Sketch
from tagseg.tumor.voxels import FEATURE_COUNT, CloseUp

DOUBTFUL = 4.6
"""Voxels whose log odds are further below zero than this, by the sketch and the probe alike, stay out."""


@dataclass(frozen=True, eq=False)
class Learned:
    finder: Floats
    """From a whole slice's patches to (background, tumor)."""
    probe: Floats
    """From the patches of a sketch's cube to the classes."""
    standardiser: Floats
    """From a voxel's features to the kernel's space."""
    samples: Floats
    atoms: Floats
    classifier: Floats
    """From a voxel's code and features to the classes."""
    trust: Floats
    """From 0 to 1, by the number of scans: how far this overrules the sketch."""
    exclusive: Floats
    """1 if the classes are kinds of tumor, which never share a scan; 0 if they are its parts."""

    def check(self, class_count: int, width: int) -> None:
        features, (samples, atoms) = FEATURE_COUNT + class_count, self.atoms.shape
        probes = [(width + 1, 2), (width + 1, class_count)]
        codes = [(features + 1, features), (samples, features), (samples, atoms)]
        expected = [*probes, *codes, (atoms + features + 1, class_count), (), ()]
        if [array.shape for array in vars(self).values()] != expected:
            raise ValueError("its parts don't fit together")

    def judge(
        self, scan: Scan, found: Sketch, view: CloseUp, encoder: Encoder, progress: Progress
    ) -> tuple[Floats, Floats]:
        """On the view's frame: the log odds of tumor, and the chance of each of its classes."""
        frame, tokens = cube_tokens(scan, found, encoder, progress)
        opinions = probe_opinions(self.probe, tokens, frame, view.frame)
        where = np.maximum(view.odds, opinions[..., 0]) > -DOUBTFUL
        features = np.hstack([view.features(found, where), opinions[where]])
        inputs = classifier_inputs(
            read_out(self.standardiser, features), Dictionary(self.samples, self.atoms)
        )
        odds, parts = np.minimum(view.odds, -DOUBTFUL), opinions[..., 1:]
        verdicts = _split(read_out(self.classifier, inputs))
        odds[where], parts[where] = np.clip(verdicts[:, 0], -6, 6), verdicts[:, 1:]
        odds = blur(self.trust * odds + (1 - self.trust) * view.odds, 1)
        if self.exclusive and (odds > 0).any():
            parts[...] = parts[odds > 0].mean(axis=0)
        return odds, parts


def cube_tokens(scan: Scan, found: Sketch, encoder: Encoder, progress: Progress) -> tuple[Frame, Floats]:
    white = float(np.percentile(found.intensities, 99.7))
    side = 16 if scan.voxels.ndim == 2 else 12
    return slice_tokens(
        scan, grown(found.box, 1.2), encoder, side=side, slices=side, white=white, progress=progress
    )


def probe_opinions(probe: Floats, tokens: Floats, source: Frame, target: Frame) -> Floats:
    """On `target`: the log odds of tumor, then the chance of each of its classes."""
    planes = np.moveaxis(_split(read_out(probe, tokens)), -1, 0)
    return np.stack([target.take(plane, source) for plane in planes], axis=-1)


def classifier_inputs(standardised: Floats, dictionary: Dictionary) -> Floats:
    return np.hstack([dictionary.codes(standardised), standardised])


def _split(scores: Floats) -> Floats:
    odds = np.logaddexp.reduce(scores[..., 1:], axis=-1, keepdims=True) - scores[..., :1]
    return np.concatenate([odds, softmax(scores[..., 1:])], axis=-1)
