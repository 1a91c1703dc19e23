"""The demo's pictures: cut-outs laid on textures, all from the public-domain photos inside scikit-image."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

WIDTH, HEIGHT = 448, 336
CLASSES = ("astronaut", "cat", "coffee", "coin", "brick", "grass", "gravel")

# Each ground's shadow, middle and highlight.
_TINTS = {
    "brick": ("#4a1d16", "#a8553c", "#f2e2cf"),
    "grass": ("#0f2a0c", "#5a9434", "#dcefa0"),
    "gravel": ("#22252b", "#8f939a", "#f4f2ec"),
}
# The photo, and x y pairs round the subject.
_OUTLINES = {
    "astronaut": (
        "astronaut.png",
        "225 17 262 22 286 40 302 80 290 112 274 134 256 178 290 212 308 242 352 274 364 348 420 343 474 378 "
        "502 450 504 530 40 530 25 445 26 340 55 262 114 222 123 177 150 156 181 149 175 124 154 92 170 42",
    ),
    "cat": (
        "chelsea.png",
        "60 22 130 4 210 2 300 4 355 25 366 110 350 190 325 260 270 296 190 285 110 248 50 190 28 100",
    ),
    "coffee": (
        "coffee.png",
        "290 16 345 25 390 55 410 95 440 125 470 175 480 230 465 295 420 350 350 382 280 390 200 375 135 335 "
        "90 280 76 220 90 165 125 122 170 97 185 62 230 28",
    ),
}
PHOTOS = (*(f"{ground}.png" for ground in _TINTS), *(file for file, _ in _OUTLINES.values()), "coins.png")
"""All that the demo reads of scikit-image's."""
_COINS = ((335, 44, 28), (347, 186, 30), (46, 260, 26), (212, 194, 23), (172, 261, 24))  # x, y, radius
_WIDTHS = {"astronaut": (215, 260), "cat": (150, 200), "coffee": (145, 200), "coin": (90, 125)}


@dataclass(frozen=True)
class Scene:
    picture: Image.Image
    truth: NDArray[np.uint8]
    """Indices into `CLASSES`."""

    @property
    def tags(self) -> list[str]:
        return [CLASSES[index] for index in np.unique(self.truth)]


def scenes(count: int, *, seed: int = 0) -> Iterator[Scene]:
    """Every thing appears on every ground and with every other thing, so tags can tell them apart."""
    rng = np.random.default_rng(seed)
    casts = [cast for size in (1, 2) for cast in itertools.combinations(_WIDTHS, size)]
    settings = [grounds for size in (1, 2) for grounds in itertools.combinations(_TINTS, size)]
    for number in range(count):
        cast = casts[(3 * number - 2) % len(casts)]
        yield _compose(cast, settings[(number + number // len(casts) + 3) % len(settings)], rng)


def _compose(cast: tuple[str, ...], grounds: tuple[str, ...], rng: Generator) -> Scene:
    picture = _ground(grounds[0], rng)
    truth = Image.new("L", picture.size, CLASSES.index(grounds[0]))

    def lay(name: str, layer: Image.Image, corner: tuple[int, int]) -> None:
        alpha = Image.new("L", picture.size)
        alpha.paste(layer.getchannel("A"), corner)
        shadow = alpha.filter(ImageFilter.GaussianBlur(6)).point(lambda level: level // 2)
        picture.paste("black", (3, 4), shadow)
        picture.paste(layer, corner, layer)
        truth.paste(CLASSES.index(name), mask=alpha.point(lambda level: 255 * (level > 127)))

    for name in grounds[1:]:
        lay(name, _below_a_curve(_ground(name, rng), rng), (0, 0))
    places = rng.permutation([0.25, 0.75]) if len(cast) > 1 else [rng.uniform(0.3, 0.7)]
    for name, place in zip(cast, places, strict=True):
        thing = _thing(name, rng)
        # The portrait ends at the waist, so it stands on the picture's lower edge.
        top = HEIGHT - thing.height if name == "astronaut" else rng.uniform(0, HEIGHT - thing.height)
        lay(name, thing, (int(place * WIDTH - thing.width / 2), int(top)))
    return Scene(picture, np.array(truth))


def _ground(name: str, rng: Generator) -> Image.Image:
    texture = ImageOps.autocontrast(_photo(f"{name}.png").convert("L"), cutoff=0.2).rotate(90)
    width = rng.uniform(360, texture.width)
    height = width * HEIGHT / WIDTH
    left, top = rng.uniform(0, texture.width - width), rng.uniform(0, texture.height - height)
    view = texture.resize((WIDTH, HEIGHT), box=(left, top, left + width, top + height))
    dark, middle, light = _TINTS[name]
    tinted = ImageOps.colorize(view, dark, light, middle, midpoint=int(np.median(np.array(view))))
    return ImageEnhance.Brightness(tinted).enhance(rng.uniform(0.9, 1.1))


def _below_a_curve(ground: Image.Image, rng: Generator) -> Image.Image:
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    edge = rng.uniform(0.4, 0.6) * HEIGHT + 25 * np.sin(columns / rng.uniform(70, 140) + rng.uniform(0, 6))
    ground.putalpha(Image.fromarray((255 * np.clip(rows - edge, 0, 1)).astype(np.uint8)))
    return ground


def _thing(name: str, rng: Generator) -> Image.Image:
    thing = _coin(rng) if name == "coin" else _cut_out(name)
    width = int(rng.integers(*_WIDTHS[name]))
    thing = thing.resize((width, width * thing.height // thing.width), Image.Resampling.LANCZOS)
    if rng.random() < 0.5:
        thing = ImageOps.mirror(thing)
    if name != "astronaut":
        thing = thing.rotate(rng.uniform(-20, 20), Image.Resampling.BICUBIC, expand=True)
    return thing.crop(thing.getbbox())


@cache
def _cut_out(name: str) -> Image.Image:
    file, outline = _OUTLINES[name]
    photo = _photo(file).convert("RGB")
    alpha = Image.new("L", photo.size)
    ImageDraw.Draw(alpha).polygon([int(number) for number in outline.split()], fill=255)
    # Blurring rounds the corners; steepening the result brings back a narrow, soft edge.
    photo.putalpha(alpha.filter(ImageFilter.GaussianBlur(7)).point(lambda level: 5 * (level - 120)))
    return photo.crop(photo.getbbox())


def _coin(rng: Generator) -> Image.Image:
    x, y, radius = _COINS[rng.integers(len(_COINS))]
    face = _photo("coins.png").crop((x - radius, y - radius, x + radius, y + radius)).resize((256, 256))
    coin = ImageOps.colorize(ImageOps.autocontrast(face), "#4a3005", "#fff3b8", "#d0a030")
    alpha = Image.new("L", coin.size)
    ImageDraw.Draw(alpha).ellipse((2, 2, 253, 253), fill=255)
    coin.putalpha(alpha)
    return coin


def _photo(name: str) -> Image.Image:
    """Read from the package itself: scikit-image's own loaders may go to the network."""
    with (files("skimage") / "data" / name).open("rb") as file:
        return Image.open(file).copy()
