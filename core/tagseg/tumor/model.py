"""The tumor model: training it, and its file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from tagseg.archive import Archive
from tagseg.arrays import Arrays
from tagseg.classes import BACKGROUND, LabelClass
from tagseg.errors import TagSegError, stop
from tagseg.features import FeatureKind, open_encoder
from tagseg.features.encoder import IDENTITIES, check_identity
from tagseg.files import replacing
from tagseg.parallel import MEMORY, each
from tagseg.progress import Progress, silent
from tagseg.tumor.scan import Case

TumorMethod = Literal["default", "ksca", "spectral", "kscsa"]
Loader = Callable[[], Case]

_ARCHIVE = Archive("tumor model", version=1)


@dataclass(frozen=True, eq=False)
class TumorModel:
    """Holds only numbers and class names: nothing that says whose scans it came from."""

    classes: tuple[LabelClass, ...]
    """The background comes first."""
    method: TumorMethod
    features: FeatureKind
    """The encoder of the default method. The others use none."""
    arrays: Arrays

    def to_bytes(self) -> bytes:
        header = {"method": self.method, "features": self.features, "encoder": IDENTITIES[self.features]}
        return _ARCHIVE.write(self.classes, header, self.arrays)

    def save(self, path: str | Path) -> None:
        with replacing(Path(path)) as file:
            file.write(self.to_bytes())

    @staticmethod
    def load(source: str | Path | bytes) -> "TumorModel":
        """From a file, or from what `to_bytes` gave."""
        return _ARCHIVE.read(source, _checked)


def train_model(
    cases: Sequence[Loader],
    classes: Sequence[LabelClass],
    *,
    method: TumorMethod = "default",
    features: FeatureKind = "deep",
    weights: Path | None = None,
    progress: Progress = silent,
    failed: Callable[[Loader, TagSegError], None] = stop,
) -> TumorModel:
    """`classes` leaves out the background. `failed` hears of the cases that can't be loaded."""
    from tagseg.tumor import learning, published

    if method not in get_args(TumorMethod):
        raise TagSegError(f"method cannot be {method!r}. Choose from {', '.join(get_args(TumorMethod))}.")
    if not classes:
        raise TagSegError("There is no tumor class to learn. Name at least one besides the background.")
    known = (BACKGROUND, *classes)
    ids = [label.id for label in known]

    def read(work: Callable[[Loader], Any]) -> list[Any]:
        results = each(
            work,
            cases,
            stage="Reading scans",
            progress=progress,
            failed=failed,
            memory=lambda case: MEMORY // 2,
        )
        return [found for _, found in results]

    if method != "default":
        tables = published.fit(read(lambda load: load()), ids, method, progress)
        return TumorModel(known, method, features, tables)
    encoder = open_encoder(features, weights=weights, progress=progress)
    studies = read(lambda load: learning.study(load(), ids, encoder, len(cases)))
    return TumorModel(known, method, features, vars(learning.learn(studies, progress)))


def _checked(classes: tuple[LabelClass, ...], header: dict[str, Any], arrays: Arrays) -> TumorModel:
    from tagseg.tumor import published
    from tagseg.tumor.learned import Learned
    from tagseg.tumor.probe import WIDTHS

    model = TumorModel(classes, header["method"], header["features"], arrays)
    check_identity(model.features, header["encoder"])
    if model.method not in get_args(TumorMethod) or len(classes) < 2:
        raise ValueError("no such method")
    if model.method == "default":
        Learned(**arrays).check(len(classes), WIDTHS[model.features])
    else:
        published.check(arrays, len(classes), model.method)
    return model
