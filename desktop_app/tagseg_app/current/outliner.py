"""The tumor mask of the image under review, and the boxes that it comes from."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from tagseg.arrays import Labels
from tagseg.classes import LabelClass
from tagseg.errors import TagSegError
from tagseg.images import read_image
from tagseg.project import Edit, Snapshot, edits
from tagseg.tumor.scan import Box, Scan
from tagseg.workflows.project_tumors import add_tumor_classes, fitting, tumor_edit, tumor_mask
from tagseg.workflows.tumors import scan_of
from tagseg_app.current.subject import Subject
from tagseg_app.folder.document import Document
from tagseg_app.jobs import Lane, Task
from tagseg_app.learning.tumor_learner import TumorLearner


class Outliner(QObject):
    changed = Signal()
    boxes_changed = Signal()

    def __init__(self, document: Document, learner: TumorLearner) -> None:
        super().__init__(document)
        self._document, self._learner, self._jobs = document, learner, document.jobs
        self.mask: Labels | None = None
        self.problem = ""
        """Why there is no mask, if one was tried for."""
        self._name = ""
        self._subject: Subject | None = None
        self._scan: Scan | None = None
        self._dragged: tuple[Box, ...] | None = None
        self._asked: object = None
        learner.trained.connect(self.refresh)

    @property
    def in_charge(self) -> bool:
        """Whether the image's mask comes from here rather than from the filter bank."""
        chosen = self._dragged is not None or self._document.sources.of(self._name) == "tumor"
        return self._subject is not None and chosen

    @property
    def is_current(self) -> bool:
        """Whether the mask on show answers all that the user has said."""
        return self._dragged is None and not self._jobs.task(Lane.OUTLINE)

    @property
    def boxes(self) -> tuple[Box, ...]:
        if self._dragged is not None or not self._subject:
            return self._dragged or ()
        return fitting(self._document.snapshot.annotation(self._name).boxes, self._subject.shape)

    @property
    def classes(self) -> list[LabelClass]:
        return list(self.snapshot.all_classes)

    @property
    def snapshot(self) -> Snapshot:
        """The project's, with any classes that the mask's first edit will add."""
        snapshot = self._document.snapshot
        if not self.in_charge:
            return snapshot
        return add_tumor_classes(snapshot, self._learner.model).applied_to(snapshot)

    def open(self, name: str, subject: Subject | None) -> None:
        self._jobs.cancel(Lane.OUTLINE)
        self._name, self._subject, self._scan = name, subject, subject.scan if subject else None
        self.mask, self.problem, self._dragged, self._asked = None, "", None, None

    def edit(self, make: Callable[[Snapshot], Edit], name: str = "") -> bool:
        """Of the image under review, unless another is named."""
        tied = partial(tumor_edit, name=name or self._name, model=self._learner.model, make=make)
        return self._document.edit(tied)

    def rename_class(self, now: Snapshot, class_id: int, name: str) -> Edit:
        """Only a model that is learnt here follows a new name; any other would bring the old one back."""
        edit, model = edits.rename_class(now, class_id, name), self._learner.model
        in_use = any(each.source == "tumor" for each in now.images.values())
        follows = model is not None and not self._learner.is_from_file
        after = edit.applied_to(now)
        if in_use and not follows and add_tumor_classes(after, model) and not add_tumor_classes(now, model):
            raise TagSegError(
                f"Tumor masks find {now.classes[class_id].name} by its name. "
                "It can be renamed once the tumor model has learnt from an accepted mask."
            )
        return edit

    def add_classes(self) -> None:
        self._document.edit(partial(add_tumor_classes, model=self._learner.model))

    def preview(self, boxes: Sequence[Box]) -> None:
        """A job that is under way is left to finish, or a steady drag would never show a mask."""
        self._dragged = tuple(boxes)
        self.boxes_changed.emit()
        if not self._jobs.task(Lane.OUTLINE):
            self.refresh()

    def set_boxes(self, boxes: Sequence[Box]) -> None:
        """A change asks for a new mask, so it withdraws an accepted one."""
        name, self._dragged = self._name, None
        if tuple(boxes) != self.boxes:
            steps = (partial(edits.set_boxes, name=name, boxes=boxes), partial(edits.withdraw, names=[name]))
            self.edit(lambda now: edits.together(now, "box", *steps))
        self.refresh()

    def refresh(self) -> None:
        name, boxes, model, snapshot = self._name, self.boxes, self._learner.model, self._document.snapshot
        said = snapshot.annotation(name)
        frozen = self._subject and said.accepted and said.accepted.shape == self._subject.shape
        wanted = self.in_charge and (model or boxes or said.strokes) and (self._dragged or not frozen)
        asked = (boxes, said.strokes, model, self._learner.weights, self.snapshot.classes) if wanted else None
        if asked != self._asked:
            self._asked = asked
            path, known, weights = self._document.root / name, self._scan, self._learner.weights

            def work(task: Task) -> tuple[Scan, Labels | None]:
                scan = known or scan_of(read_image(path))
                return scan, tumor_mask(
                    scan, snapshot, name, model, boxes=boxes, weights=weights, progress=task.checkpoint
                )

            if wanted:
                self._jobs.start(Lane.OUTLINE, work, self._show, self._fail, title="Outlining")
            else:
                self._jobs.cancel(Lane.OUTLINE)
                self.mask, self.problem = None, ""
        self.changed.emit()

    def _show(self, result: tuple[Scan, Labels | None]) -> None:
        scan, mask = result
        if self._subject and scan.voxels.shape != self._subject.shape:
            self._fail(TagSegError("This file was replaced while it was on screen. Open the folder again."))
        else:
            self._scan, self.mask, self.problem = scan, mask, ""
            self.refresh()

    def _fail(self, error: TagSegError) -> None:
        self.mask, self.problem = None, str(error)
        self.refresh()
