"""24-megapixel pictures whose objects are 50 pixels wide: cows and cars cut from photos, laid on gravel."""

import resource
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data

from tagseg.segmentation import Example, Settings, predict, train_bank
from tests.benchmarks.cases import load_case
from tests.benchmarks.report import print_table, timed

WIDTH, HEIGHT, OBJECT, COUNT = 6000, 4000, 50, 40


def cut_outs(case, examples, class_id):
    for example in examples:
        shape = Image.fromarray(case.masks[example.path].load() == class_id)
        if box := shape.getbbox():
            size = (OBJECT, max(1, OBJECT * (box[3] - box[1]) // (box[2] - box[0])))
            yield Image.open(example.path).crop(box).resize(size), shape.crop(box).resize(size)


def compose(path, case, examples, ids, rng):
    """Save a picture, and return its true mask."""
    gravel = np.pad(data.gravel(), ((0, HEIGHT - 512), (0, WIDTH - 512)), mode="symmetric")
    tint = Image.fromarray(rng.integers(110, 170, (4, 6, 3), np.uint8)).resize(
        (WIDTH, HEIGHT), Image.Resampling.BILINEAR
    )
    picture, truth = (
        Image.blend(tint, Image.fromarray(gravel).convert("RGB"), 0.35),
        Image.new("L", (WIDTH, HEIGHT)),
    )
    for class_id in ids:
        pieces = list(cut_outs(case, examples, class_id))
        for _ in range(COUNT):
            piece, shape = pieces[rng.integers(len(pieces))]
            corner = (int(rng.integers(WIDTH - 200)), int(rng.integers(HEIGHT - 200)))
            picture.paste(piece, corner, shape)
            truth.paste(class_id, corner, shape)
    picture.save(path, quality=92)
    return np.asarray(truth)


def rows(scratch):
    case, rng = load_case("things"), np.random.default_rng(0)
    cow, car = ids = case.id_of("cow"), case.id_of("car")
    examples = []
    for number, shown in enumerate([[cow], [cow], [car], [car]]):
        compose(scratch / f"{number}.jpg", case, case.tagged, shown, rng)
        examples.append(Example(scratch / f"{number}.jpg", frozenset(shown)))
    truth = compose(scratch / "test.jpg", case, case.test, ids, rng)
    for detail in ("coarse", "auto"):
        bank = train_bank(examples, case.classes, Settings(detail=detail))
        prediction, seconds = timed(lambda b=bank: predict(b, Example(scratch / "test.jpg")))
        ious = [
            ((prediction.mask == k) & (truth == k)).sum() / ((prediction.mask == k) | (truth == k)).sum()
            for k in ids
        ]
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        yield detail, bank.zoom, *(f"{100 * iou:.0f}" for iou in ious), f"{seconds:.1f} s", f"{peak} MiB"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        header = ["Detail", "Trained at", "Cow IoU", "Car IoU", "To segment one", "Peak memory"]
        print_table("Small objects in 24 megapixels, from four tagged pictures", header, rows(Path(scratch)))


if __name__ == "__main__":
    main()
