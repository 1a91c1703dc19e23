"""Loading a bank, and the banner in which imports and exports report."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from tagseg.errors import TagSegError
from tagseg.segmentation import Bank
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane
from tagseg_app.learning.learner import Learner
from tagseg_app.panels.banners import Banners
from tagseg_app.wording import count


class Transfers(QObject):
    def __init__(self, document: Document, learner: Learner, banners: Banners, parent: QWidget) -> None:
        super().__init__(parent)
        self._jobs, self._learner, self._banners = document.jobs, learner, banners

    def load_bank(self, file: Path) -> None:
        def adopt(bank: Bank) -> None:
            if self._learner.use_bank(bank):
                self.report(
                    f"Masks now come from the {count(bank.filter_count, 'filter')} of {file.name}. To train "
                    "on this project instead, choose Model > Filter bank > Learn from tags and strokes."
                )

        self._jobs.start(Lane.IMPORT, lambda _: Bank.load(file), adopt, self.fail, title="Importing")

    def cancel_export(self) -> None:
        self._jobs.cancel(Lane.EXPORT)
        self.report("The export was cancelled, so it is incomplete. Export again to finish it.", alarm=True)

    def report(self, message: str, *, alarm: bool = False) -> None:
        self._banners.post("transfer", message, alarm=alarm)

    def fail(self, error: TagSegError) -> None:
        self.report(str(error), alarm=True)
