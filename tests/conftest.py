"""Fixtures that every part of the suite shares."""

import os
import uuid
from dataclasses import dataclass
from pathlib import Path

# Before numpy loads. Tests run side by side, and BLAS's spinning threads would stall each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pytest
from PIL import Image

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
# The layer that aborts when two threads enter numba's pool; OpenMP would hide such a fault.
os.environ["NUMBA_THREADING_LAYER"] = "workqueue"

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """Each test starts with an empty cache, and none touches the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("TAGSEG_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def logs(tmp_path_factory, monkeypatch):
    """Nor does any write to the user's log. The folder is made when something is logged."""
    folder = tmp_path_factory.getbasetemp() / f"logs-{uuid.uuid4()}"
    monkeypatch.setenv("TAGSEG_LOGS", str(folder))
    return folder


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the benchmark data in ../shared/data, which may not be redistributed")
    return DATA


@pytest.fixture(scope="session")
def weights():
    """The folder of the deep encoder's weights."""
    from tagseg.features import WeightsUnavailable, fetch_weights
    from tagseg.progress import silent

    try:
        return fetch_weights(None, silent).parent
    except WeightsUnavailable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"needs the encoder's weights: {error}")


@dataclass(frozen=True)
class TaggedFolder:
    images: Path
    tags_csv: Path
    tags: dict[str, list[str]]
    """By file name; an untagged image has an empty list."""
    truth: dict[str, np.ndarray]
    """By file name, indices into `names`."""
    names: tuple[str, ...] = ("background", "stripes", "dots")


@pytest.fixture
def tagged_folder(tmp_path):
    """Twelve small pictures of red stripes and blue dots on noisy green; the last two are untagged."""
    rng = np.random.default_rng(0)
    rows, columns = np.mgrid[:96, :128]
    textures = {
        1: np.where((columns // 3 % 2)[..., None], (220, 60, 50), (120, 20, 20)),
        2: np.where(((rows % 8 < 4) & (columns % 8 < 4))[..., None], (210, 220, 255), (30, 60, 190)),
    }
    folder = TaggedFolder(tmp_path / "images", tmp_path / "tags.csv", {}, {})
    folder.images.mkdir()
    for number, shown in enumerate([(1,), (2,), (1, 2), ()] * 2 + [(1,), (2,), (1, 2), (1,)]):
        pixels = np.full((96, 128, 3), (90, 140, 80))
        truth = np.zeros((96, 128), np.uint8)
        for value, centre in zip(shown, rng.permutation([32, 96]), strict=False):
            disc = np.hypot(rows - rng.integers(32, 64), columns - centre) < rng.integers(24, 31)
            pixels[disc], truth[disc] = textures[value][disc], value
        name = f"{number:02}.png"
        noisy = np.clip(pixels + rng.normal(0, 6, pixels.shape), 0, 255).astype(np.uint8)
        Image.fromarray(noisy).save(folder.images / name)
        folder.truth[name] = truth
        folder.tags[name] = [folder.names[value] for value in shown or (0,)] if number < 10 else []
    lines = [f"{name},{';'.join(tags)}\n" for name, tags in folder.tags.items()]
    folder.tags_csv.write_text("image,tags\n" + "".join(lines))
    return folder
