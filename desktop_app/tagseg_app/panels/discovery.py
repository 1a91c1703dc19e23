"""Groups of like patches, found without tags, for the user to name."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QComboBox, QSizePolicy

from tagseg.arrays import Floats, Labels
from tagseg.errors import TagSegError
from tagseg.images import content_key, relative_name
from tagseg.project import Edit, Snapshot
from tagseg.segmentation import Bank, Example, predict
from tagseg.segmentation.discovery import MOST_PICTURES, Discovery, find_groups
from tagseg.segmentation.settings import Step
from tagseg.segmentation.volumes import spread
from tagseg.workflows.contact_sheets import percent
from tagseg.workflows.discovering import name_group
from tagseg_app.jobs import Task
from tagseg_app.panels.gallery import Tile
from tagseg_app.panels.gallery_panel import GalleryPanel
from tagseg_app.theme import class_color, described, push_button
from tagseg_app.wording import count

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_MAP_SIDE = 2048


class DiscoveryPanel(GalleryPanel):
    def __init__(self, work: "Workspace") -> None:
        super().__init__(work, "groups", "Typical crops of each group, and its share of the area")
        self.found: Discovery | None = None
        self._examples: list[Example] = []
        self.in_image = push_button("In this image", "Find groups of like patches in the image on show")
        self.in_folder = push_button("In the folder", f"Find groups in up to {MOST_PICTURES} of the images")
        self.stop = push_button("Stop", "Stop looking for groups")
        self.name = described(QComboBox(editable=True), "Class name", "A new class, or one that you have")
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.name.setInsertPolicy(QComboBox.InsertPolicy.NoInsert)
        self.name.setCompleter(None)  # type: ignore[arg-type]  # it would turn a new "car" into "carpet"
        self.name.installEventFilter(self)
        if field := self.name.lineEdit():
            field.setPlaceholderText("Class name")
        self.paint = push_button("Name it", "Paint this group as that class, in one undo step")
        self.paint.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.add_row(self.in_image, self.in_folder, self.stop)
        self.column.addWidget(self.note)
        self.column.addWidget(self.gallery, 1)
        self.add_row(self.name, self.paint)

        self.in_image.clicked.connect(lambda: self._discover([self.on_show] if self.on_show else []))
        self.in_folder.clicked.connect(self._discover_in_folder)
        self.slider.valueChanged.connect(lambda: self._discover(self._examples))
        self.stop.clicked.connect(self._stop)
        self.paint.clicked.connect(self._name_group)
        self.document.edited.connect(self._list_classes)
        for signal in (self.gallery.chosen, self.name.editTextChanged):
            signal.connect(self._refresh)
        self._list_classes()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def highlight(self, key: int, example: Example) -> Callable[[Task], Floats]:
        assert self.found
        bank, weights, class_id = self.found.bank, self.learner.weights, self.found.groups[key].label.id
        return lambda _: (_groups_in(bank, example, content_key(example.source), weights) == class_id).astype(
            np.float32
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Enter names the group, and must not accept the mask."""
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.KeyPress:
                self.paint.click()
            event.accept()
            return True
        return False

    def _discover_in_folder(self) -> None:
        names = list(filter(self.document.is_readable, self.document.names))
        self._discover([Example(self.document.root / name) for name in spread(names, MOST_PICTURES)])

    def _discover(self, examples: list[Example]) -> None:
        if examples:
            self._examples, step = examples, cast(Step, self.slider.value())
            settings = replace(self.document.snapshot.settings, method="default", more_filters=step)
            work = partial(find_groups, examples, settings, weights=self.learner.weights)
            self.jobs.start(
                "discover",
                lambda task: work(progress=task.progress, skip=task.skip),
                self._show,
                self._fail,
                "Discovering",
            )
            self._refresh()

    def _stop(self) -> None:
        self.jobs.cancel("discover")
        self._refresh()

    def _show(self, found: Discovery) -> None:
        self.found = found
        tiles = [
            Tile(key, percent(each.share), each.exemplars, each.label.name.title(), class_color(each.label))
            for key, each in enumerate(found.groups)
        ]
        self.gallery.fill(tiles, found.bank.zoom)
        self.gallery.chosen.emit()

    def _fail(self, error: TagSegError) -> None:
        self.document.refused.emit(error)
        self._refresh()

    def _name_group(self) -> None:
        if self.found and (key := self.gallery.key) is not None:
            self._paint(self.found, key, self.name.currentText().strip())

    def _paint(self, found: Discovery, key: int, name: str) -> None:
        root, snapshot, weights = self.document.root, self.document.snapshot, self.learner.weights
        work = partial(name_group, root, snapshot, found, found.groups[key], name, weights=weights)
        done = partial(self._apply, snapshot, found, key, name)
        self.jobs.start("name", lambda task: work(progress=task.progress), done, self._fail, "Painting")
        self._refresh()

    def _apply(self, before: Snapshot, found: Discovery, key: int, name: str, edit: Edit) -> None:
        now = self.document.snapshot
        if (now.images, now.classes, now.last_class_id) != (
            before.images,
            before.classes,
            before.last_class_id,
        ):
            self._paint(found, key, name)  # or it would overwrite what was done meanwhile
            return
        if self.document.edit(lambda _: edit):
            self.work.transfers.report(f"Painted “{name}” in {count(len(edit.images), 'image')}.")
            self.name.clearEditText()
            if found is self.found:
                tiles = list(self.gallery.tiles)
                tiles[key] = replace(tiles[key], title=f"{found.groups[key].label.name.title()}: {name}")
                self.gallery.fill(tiles, found.bank.zoom)
            self.work.setFocus()
        self.gallery.chosen.emit()

    def _list_classes(self) -> None:
        typed = self.name.currentText()
        self.name.clear()
        self.name.addItems([label.name for label in self.document.classes])
        self.name.setEditText(typed)

    def _refresh(self) -> None:
        busy, selected = self.jobs.has("discover"), self.gallery.key is not None
        for button in (self.in_image, self.in_folder):
            button.setVisible(not busy)
        self.stop.setVisible(busy)
        self.name.setEnabled(selected)
        self.paint.setEnabled(
            selected and bool(self.name.currentText().strip()) and not self.jobs.has("name")
        )
        if busy:
            self.note.setText("Looking for groups…")
        elif self.found is None:
            self.note.setText("Find what is in your images, with no tags. Then name the groups that matter.")
        else:
            paths = {each.path for group in self.found.groups for each in group.pictures}
            scope = (
                count(len(paths), "image")
                if len(paths) > 1
                else relative_name(min(paths), self.document.root)
            )
            self.note.setText(
                f"{count(len(self.found.groups), 'group')} in {scope}. Select one to see and name it."
            )


@lru_cache(maxsize=1)
def _groups_in(bank: Bank, example: Example, content: str, weights: Path | None) -> Labels:
    """Kept, since the user goes through one picture's groups in turn."""
    mask = predict(bank, example, weights=weights).mask
    step = math.ceil(max(mask.shape) / _MAP_SIDE)
    return mask[step // 2 :: step, step // 2 :: step].copy()
