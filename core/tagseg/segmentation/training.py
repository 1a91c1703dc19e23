"""From examples to a filter bank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from tagseg.arrays import Floats, Indices, unit
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import Skip, TagSegError, stop
from tagseg.features import Encoder
from tagseg.features.tiling import Zoom, patch_side
from tagseg.images import fingerprint
from tagseg.parallel import each
from tagseg.progress import Progress, silent
from tagseg.segmentation.bank import Bank
from tagseg.segmentation.examples import Example
from tagseg.segmentation.origins import Origin
from tagseg.segmentation.settings import Settings
from tagseg.segmentation.volumes import sampled, spread

T = TypeVar("T")

MOST_EXAMPLES = 1500
"""More would cost memory and teach little, so a balanced sample is taken."""
_ENOUGH_EXAMPLES = 250
_TAG_OR_PAINT = "Tag a few images with the classes that they show, or paint a stroke on each class."
_NOTHING_LEFT = f"No readable image has a class's tag or stroke. {_TAG_OR_PAINT}"
_ALL_DELETED = "Every filter has been deleted. Undo that, or restore the filters."


class TooFewLabels(TagSegError):
    """Its message is the user's next step."""


def missing_supervision(examples: Sequence[Example], classes: Sequence[LabelClass]) -> str | None:
    """The user's next step, if there is too little to train on."""
    if not classes:
        return "Name a class: something that you want masks of."
    if not any(example.labels or example.tags - {BACKGROUND.id} for example in examples):
        return _TAG_OR_PAINT
    return None


def prepare(
    images: Sequence[Path | Example],
    settings: Settings,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> None:
    """Fill the feature cache, in the order given."""
    from tagseg.segmentation.regions import regions_of

    encoder = settings.encoder(settings.first_zoom, weights, progress)
    work = encoder.grid if settings.method == "paper" else partial(regions_of, encoder=encoder)
    examples = (image if isinstance(image, Example) else Example(image) for image in images)
    for _ in each(
        lambda example: work(example.source),
        sampled(examples, skip),
        stage="Computing features",
        progress=progress,
        failed=lambda example, error: skip(example.path, error),
        memory=lambda example: encoder.memory(example.source),
    ):
        pass


def train_bank(
    examples: Sequence[Example],
    classes: Sequence[LabelClass],
    settings: Settings,
    *,
    weights: Path | None = None,
    progress: Progress = silent,
    skip: Skip = stop,
) -> Bank:
    """Select each class's prototypes and fit their readout. `classes` leaves out the background."""
    if next_step := missing_supervision(examples, classes):
        raise TooFewLabels(next_step)
    job = _Training(
        _worth_reading(sampled(examples, skip)), (BACKGROUND, *classes), settings, weights, progress, skip
    )
    return job.as_published() if settings.method == "paper" else job.by_default(settings.first_zoom)


def _worth_reading(examples: Sequence[Example]) -> list[Example]:
    """The labelled examples and, where strokes have no tags to lean on, some unlabelled ones to spread to."""
    from tagseg.segmentation.tags import tagged_in_turn

    painted = spread([example for example in examples if example.labels], MOST_EXAMPLES)
    tagged = [example for example in examples if example.tags and not example.labels]
    ids = sorted({class_id for example in tagged for class_id in example.tags})
    if tagged:
        order = tagged_in_turn(
            np.array([[class_id in example.tags for class_id in ids] for example in tagged])
        )
        tagged = [
            tagged[index] for index in sorted(order[: max(MOST_EXAMPLES - len(painted), _ENOUGH_EXAMPLES)])
        ]
    room = (
        _ENOUGH_EXAMPLES - len(painted) - len(tagged) if any(not example.tags for example in painted) else 0
    )
    chosen = (
        painted
        + tagged
        + spread([example for example in examples if not (example.tags or example.labels)], room)
    )
    taken = set(chosen)
    return chosen + [example for example in examples if example.rulings and example not in taken]


def _summary(
    summarise: Callable[[Example, Encoder], T],
    settings: Settings,
    zoom: Zoom,
    weights: Path | None,
    example: Example,
) -> T:
    """The encoder is opened where this runs, which may be another machine."""
    return summarise(example, settings.encoder(zoom, weights, silent))


@dataclass
class _Training:
    examples: list[Example]
    classes: tuple[LabelClass, ...]
    settings: Settings
    weights: Path | None
    progress: Progress
    skip: Skip

    @property
    def ids(self) -> list[int]:
        return [label.id for label in self.classes]

    def by_default(self, zoom: Zoom) -> Bank:
        from tagseg.segmentation import filters, rulings
        from tagseg.segmentation.collection import collect, summarise
        from tagseg.segmentation.detail import needs_fine_detail
        from tagseg.segmentation.labelling import label_regions

        summaries = self._read(summarise, zoom)
        collection = collect(summaries, self.ids)
        if not (collection.tags[:, 1:].any() or collection.cover[:, 1:].any()):
            raise TooFewLabels(_NOTHING_LEFT)
        verdicts = rulings.find_verdicts(self.examples, summaries, self.ids, collection)
        collection, verdicts = rulings.paint_moves(collection, verdicts)
        labels = label_regions(collection, self.progress)
        may_zoom = (self.settings.detail, zoom) == ("auto", "coarse")
        if may_zoom and needs_fine_detail(summaries, self.ids, collection, labels):
            return self.by_default("fine")
        samples, barred, pinned = rulings.obey(
            filters.weighted_samples(collection, labels), verdicts, len(labels)
        )
        chosen = filters.select_filters(samples, barred, self.settings, self.progress)
        chosen = np.concatenate([chosen, np.setdiff1d(pinned, chosen)])
        if not len(chosen):
            raise TooFewLabels(_ALL_DELETED)
        prototypes, owners = unit(samples.vectors[chosen]), samples.targets[chosen].argmax(axis=1)
        readout, bias = filters.fit_readout(samples, prototypes)
        familiar = filters.familiarity(collection, prototypes, samples.images[chosen])
        shares = filters.shares_of(samples, chosen)
        side = patch_side((each.regions.shape, each.regions.members.size) for each in summaries)
        origins = self._origins(samples.images[chosen], samples.places[chosen])
        return Bank(
            self.classes,
            self.settings,
            zoom,
            prototypes,
            owners,
            readout,
            bias,
            familiar,
            shares,
            origins,
            side,
        )

    def as_published(self) -> Bank:
        from tagseg.segmentation.paper import paper_filters, survivors_of

        zoom = self.settings.first_zoom
        survivors = self._read(partial(survivors_of, settings=self.settings, ids=self.ids), zoom)
        if not any(image.classes.any() for image in survivors):
            raise TooFewLabels(_NOTHING_LEFT)
        found, images = paper_filters(survivors, self.settings, self.progress)
        if not len(images):
            raise TooFewLabels(_ALL_DELETED)
        encoder = self.settings.encoder(zoom, self.weights, self.progress)
        grids = (encoder.grid(example.source) for example in spread(self.examples, 5))
        owners = found.classes
        shares = found.counts / np.bincount(owners, found.counts)[owners]
        identity = np.eye(len(self.classes), dtype=np.float32)
        return Bank(
            self.classes,
            self.settings,
            zoom,
            found.vectors,
            owners,
            identity[owners],
            0 * identity[0],
            -1.0,
            shares,
            self._origins(images, found.places),
            patch_side((grid.shape, len(grid.patches)) for grid in grids),
        )

    def _origins(self, images: Indices, places: Floats) -> tuple[Origin, ...]:
        sources = [self.examples[image] for image in images]
        prints = {path: fingerprint(path) for path in {each.path for each in sources}}
        return tuple(
            Origin(prints[each.path], each.slice, *each.in_picture(*place))
            for each, place in zip(sources, places.tolist(), strict=True)
        )

    def _read(self, summarise: Callable[[Example, Encoder], T], zoom: Zoom) -> list[T]:
        """Examples that fail are reported once, and dropped."""
        encoder = self.settings.encoder(zoom, self.weights, self.progress)
        read = list(
            each(
                partial(_summary, summarise, self.settings, zoom, self.weights),
                self.examples,
                stage="Computing features",
                progress=self.progress,
                failed=lambda example, error: self.skip(example.path, error),
                memory=lambda example: encoder.memory(example.source),
                portable=True,
            )
        )
        if not read:
            raise TooFewLabels(_NOTHING_LEFT)
        self.examples = [example for example, _ in read]
        return [summary for _, summary in read]
