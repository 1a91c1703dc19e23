"""The dialog's settings. Only those of the chosen job are on show."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFormLayout, QSpinBox, QWidget

from tagseg.restoration.recipe import BEST_METHOD, Job, Recipe
from tagseg_app.restoring.bench import Request
from tagseg_app.theme import described

_JOBS = {"denoise": "Denoise", "fill": "Fill in missing pixels", "recover": "Recover from measurements"}
_METHODS = {"robust": "Robust multilevel", "multilevel": "Multilevel", "ksvd": "K-SVD"}
_PROJECTIONS = {"random": "Random", "optimised": "Optimised"}


class PathChoice(QComboBox):
    """The usual source, or a file or folder that the user picks."""

    chosen = Signal()

    def __init__(self, usual: str, start: Path, *, folder: bool) -> None:
        super().__init__()
        self._start, self._folder = str(start), folder
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.addItems([usual, "A folder…" if folder else "A mask image…"])
        self.activated.connect(self._choose)

    @property
    def path(self) -> Path | None:
        return Path(name) if (name := self.currentData()) else None

    def _choose(self, index: int) -> None:
        if index == self.count() - 1:
            if self._folder:
                name = QFileDialog.getExistingDirectory(self, "Choose pictures to learn from", self._start)
            else:
                name = QFileDialog.getOpenFileName(self, "Choose a mask", self._start)[0]
            if name:
                self.insertItem(index, Path(name).name, name)
            self.setCurrentIndex(index if name else 0)
        self.chosen.emit()


class Controls(QWidget):
    changed = Signal()
    retargeted = Signal()
    """The job or the mask changed, and with it the part that is worth looking at."""

    def __init__(self, job: Job, start: Path) -> None:
        super().__init__()
        self._form = QFormLayout(self)
        self._form.setContentsMargins(0, 0, 0, 0)
        self._form.setLabelAlignment(Qt.AlignmentFlag.AlignLeft)
        self._only: dict[QWidget, Job] = {}
        usual = Recipe()
        self.job, self.method, self.projection = map(_choice, (_JOBS, _METHODS, _PROJECTIONS))
        self.strength = _number(0, 1000, 100 * usual.strength, " %", step=10)
        self.share = _number(4, 100, 100 * usual.share, " %", step=5)
        self.snr = _number(0, 100, usual.snr, " dB", step=5)
        self.mask_file = PathChoice("Transparent or NaN", start, folder=False)
        self.learn_from = PathChoice("", start, folder=True)
        self._add("Job", self.job, "What to do with this image")
        self._add("Method", self.method, "The kind of dictionary. Each job starts with its best one")
        self._add("Strength", self.strength, "Of the noise level that was estimated", "denoise")
        self._add("Missing", self.mask_file, "A mask is black, but for the pixels to fill in", "fill")
        self._add("Measurements", self.share, "As a share of the pixels", "recover")
        self._add("Signal to noise", self.snr, "Of the measurements. Higher is cleaner", "recover")
        self._add("Projection", self.projection, "Optimised ones are made to suit the dictionary", "recover")
        self._add("Learn from", self.learn_from, "Recovery never learns from the image that it recovers")
        self.job.setCurrentIndex(self.job.findData(job))
        self._follow_job()

        self.job.currentIndexChanged.connect(self._follow_job)
        for signal in (self.job.currentIndexChanged, self.mask_file.chosen):
            signal.connect(self.retargeted)
        for signal in (
            self.method.currentIndexChanged,
            self.projection.currentIndexChanged,
            self.learn_from.chosen,
            *(field.valueChanged for field in (self.strength, self.share, self.snr)),
        ):
            signal.connect(self.changed)

    @property
    def request(self) -> Request:
        job, method, projection = (each.currentData() for each in (self.job, self.method, self.projection))
        strength, share = self.strength.value() / 100, self.share.value() / 100
        recipe = Recipe(job, method, None, strength, share, float(self.snr.value()), projection)
        return Request(recipe, self.mask_file.path if job == "fill" else None, self.learn_from.path)

    def _add(self, name: str, control: QWidget, tip: str, job: Job | None = None) -> None:
        self._form.addRow(name, described(control, name, tip))
        if job:
            self._only[control] = job

    def _follow_job(self) -> None:
        job = self.job.currentData()
        for control, own in self._only.items():
            self._form.setRowVisible(control, own == job)
        self.learn_from.setItemText(0, "Generated pictures" if job == "recover" else "This image")
        self.method.setCurrentIndex(self.method.findData(BEST_METHOD[job]))


def _choice(titles: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for key, title in titles.items():
        box.addItem(title, key)
    return box


def _number(least: int, most: int, value: float, unit: str, *, step: int) -> QSpinBox:
    field = QSpinBox(minimum=least, maximum=most, singleStep=step, suffix=unit)
    field.setValue(round(value))
    field.setKeyboardTracking(False)
    return field
