"""The filter bank as crops of the images that it came from."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu

from tagseg.arrays import Floats
from tagseg.images import relative_name
from tagseg.project import edits
from tagseg.segmentation import Bank, Example
from tagseg.segmentation.discovery import Spot
from tagseg.segmentation.examples import Ruling
from tagseg.segmentation.settings import Step
from tagseg.workflows.contact_sheets import percent
from tagseg.workflows.inspection import Whereabouts, heaviest_first, locate, response, winner
from tagseg_app.exchange.bank_files import search_order
from tagseg_app.jobs import Task
from tagseg_app.panels.gallery import Tile
from tagseg_app.panels.gallery_panel import GalleryPanel
from tagseg_app.theme import class_color, push_button
from tagseg_app.wording import count

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace


class BankPanel(GalleryPanel):
    def __init__(self, work: "Workspace") -> None:
        super().__init__(work, "filters", "Each class's filters, with the share of it that they stand for")
        self._bank: Bank | None = None
        """The one on show, which lags behind the learner's while its images are looked for."""
        self._where = Whereabouts([], frozenset())
        self.delete = push_button("Delete", "Keep this filter and its near twins out of the bank (Del)")
        self.move_to = push_button("Move to", "Teach that this filter shows another class")
        self.restore = push_button("Restore", "Take back every deletion and move")
        self.learn = push_button("Go back to learning", "Drop the imported bank, and train on this project")
        self.classes = QMenu(self.move_to)
        self.move_to.setMenu(self.classes)
        self.column.addWidget(self.note)
        self.column.addWidget(self.gallery, 1)
        self.add_row(self.delete, self.move_to, self.restore, self.learn)

        self.slider.valueChanged.connect(self._set_penalty)
        self.delete.clicked.connect(lambda: self.rule(None))
        self.gallery.delete_pressed.connect(self.delete.click)
        self.gallery.itemDoubleClicked.connect(lambda item: self._visit(self.gallery.row(item)))
        self.classes.aboutToShow.connect(self._list_classes)
        self.restore.clicked.connect(lambda: self.document.edit(edits.clear_rulings))
        self.learn.clicked.connect(lambda: self.learner.use_bank(None))
        self.learner.trained.connect(self._locate)
        self.document.listed.connect(self._locate)
        work.review.picked.connect(self._find_winner)
        for signal in (self.gallery.chosen, self.document.edited, self.learner.trained):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._locate()
        self._refresh()

    def highlight(self, key: int, example: Example) -> Callable[[Task], Floats]:
        assert self._bank
        work = partial(response, self._bank, key, example.source, weights=self.learner.weights)
        return lambda task: work(progress=task.checkpoint)

    def rule(self, class_id: int | None) -> None:
        """Move the selected filter to a class, or delete it."""
        if spot := self._own_spot():
            name = relative_name(spot.example.path, self.document.root)
            ruling = Ruling(spot.example.slice, spot.row, spot.column, class_id)
            if self.document.edit(lambda now: edits.rule(now, name, ruling)):
                self.gallery.clearSelection()

    def _own_spot(self) -> Spot | None:
        key = self.gallery.key
        if key is None or self.learner.is_from_file or key in self._where.stand_ins:
            return None
        return self._where.spots[key]

    def _set_penalty(self, step: int) -> None:
        self.document.configure(replace(self.document.snapshot.settings, more_filters=cast(Step, step)))

    def _locate(self) -> None:
        bank, weights = self.learner.bank, self.learner.weights
        if bank is None:
            self.jobs.cancel("locate")
            self._show(None, Whereabouts([], frozenset()))
        elif self.isVisible() and self.learner.can_encode:
            paths = search_order(self.document, self.learner)
            self.jobs.start(
                "locate",
                lambda task: locate(bank, paths(), weights=weights, progress=task.progress),
                partial(self._show, bank),
                self.document.refused.emit,
            )

    def _show(self, bank: Bank | None, where: Whereabouts) -> None:
        key, selected = self.gallery.key, None
        if bank and self._bank and key is not None and self._bank.origins[key] in bank.origins:
            selected = bank.origins.index(self._bank.origins[key])
        self._bank, self._where = bank, where
        self.gallery.fill(self._tiles(bank) if bank else [], bank.zoom if bank else "coarse", selected)
        self.gallery.chosen.emit()

    def _tiles(self, bank: Bank) -> list[Tile]:
        labels, tiles = {label.id: label for label in (*bank.classes, *self.document.classes)}, []
        for class_id, filters in heaviest_first(bank).items():
            label = labels[class_id]
            tiles.append(Tile(None, count(len(filters), "filter"), (), label.name, class_color(label)))
            for key in filters:
                share, spot = percent(bank.shares[key]), self._where.spots[key]
                tip = f"Stands for {share} of {label.name}."
                if spot:
                    verb = "Best match:" if key in self._where.stand_ins else "From"
                    tip += f"\n{verb} {spot.example.path.name}. Double-click to go there."
                tiles.append(Tile(key, share, [spot] if spot else [], tip=tip))
        return tiles

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        snapshot, imported = self.document.snapshot, self.learner.is_from_file
        with QSignalBlocker(self.slider):
            self.slider.setValue(self.learner.settings.more_filters)
        self.slider.setEnabled(not imported)
        for button in (self.delete, self.move_to):
            button.setEnabled(self._own_spot() is not None)
        self.restore.setEnabled(any(each.rulings for each in snapshot.images.values()))
        for button in (self.delete, self.move_to, self.restore):
            button.setVisible(not imported)
        self.learn.setVisible(imported)
        self.note.setText(self._explanation())

    def _explanation(self) -> str:
        if self._bank is None:
            if self.learner.bank or self.learner.is_from_file:
                return "Finding what the filters look like…"
            return "There are no filters yet. Tag a few images, or import a bank from the Model menu."
        lines = ["This bank is imported, and doesn't learn."] if self.learner.is_from_file else []
        if lost := len(self._where.stand_ins):
            some = "Its images are not here, so each filter shows its"
            if lost < self._bank.filter_count:
                some = f"For {count(lost, 'filter')} the image is not here, so you see the"
            lines.append(f"{some} best match in this folder.")
        if self.gallery.key is None:
            lines.append("Select a filter to see where it responds, or click a pixel to see which won it.")
        else:
            lines.append("The picture shows where this filter responds. Click it again to see the mask.")
        return " ".join(lines)

    def _list_classes(self) -> None:
        self.classes.clear()
        key, bank = self.gallery.key, self._bank
        for label in self.document.classes:
            if bank and key is not None and label.id != bank.classes[bank.filter_classes[key]].id:
                self.classes.addAction(label.name.replace("&", "&&"), partial(self.rule, label.id))

    def _visit(self, row: int) -> None:
        for spot in self.gallery.tiles[row].spots:
            if (name := relative_name(spot.example.path, self.document.root)) in self.document.rows:
                self.document.go_to(name)

    def _find_winner(self, row: int, column: int) -> None:
        bank, example, review = self._bank, self.on_show, self.work.review
        if bank and example and review.prediction and self.isVisible():
            mask, weights = review.prediction.mask, self.learner.weights
            spot = Spot(example, (row + 0.5) / mask.shape[0], (column + 0.5) / mask.shape[1])
            self.jobs.start(
                "winner",
                lambda _: winner(bank, spot, int(mask[row, column]), weights=weights),
                lambda key: self.gallery.select(key) if bank is self._bank else None,
                self.document.refused.emit,
            )
