"""The main window: menus, messages, and one open project at a time."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QFileDialog, QMainWindow, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.project import SUFFIX, Damaged, Project, backups_of, project_file, restore
from tagseg_app import preferences
from tagseg_app.actions import Command, commands
from tagseg_app.dialogs import Buttons, ask, choose_new_file
from tagseg_app.exchange import drops
from tagseg_app.exchange.backup_choice import choose_backup, when
from tagseg_app.jobs import Jobs, Lane
from tagseg_app.keys import menus
from tagseg_app.keys.key_sheet import KeySheet
from tagseg_app.keys.keymap import Keymap
from tagseg_app.panels.banners import Banners
from tagseg_app.panels.welcome import Welcome
from tagseg_app.recents import Recents
from tagseg_app.workspace import Workspace

_PROJECTS = f"TagSeg projects (*{SUFFIX})"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("TagSeg")
        self.resize(self.screen().availableSize() * 0.85)
        self.setAcceptDrops(True)
        self.jobs = Jobs(self)
        self.banners = Banners()
        self.keymap = Keymap(menus.bindings(), self)
        self.recents = Recents(self.open, self)
        self.commands = {command.id: menus.make_action(command, self._run, self) for command in commands()}
        self._workspace: Workspace | None = None
        self.welcome = Welcome(self.commands["open_folder"], self.commands["open_project"], self.recents)
        self.setCentralWidget(centre := QWidget())
        self._column = QVBoxLayout(centre)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addWidget(self.banners)
        self._column.addWidget(self.welcome, 1)
        file_menu = menus.fill_menu_bar(self.menuBar(), self.commands)["&File"]
        file_menu.insertMenu(self.commands["save_as"], self.recents.menu)
        self.keymap.changed.connect(self._apply_keys)
        self._apply_keys()
        self.jobs.changed.connect(self._refresh)
        self._refresh()

    @property
    def has_project(self) -> bool:
        return self._workspace is not None

    @property
    def work(self) -> Workspace:
        assert self._workspace, "commands that need a project are disabled without one"
        return self._workspace

    def open(self, path: Path, image: str | None = None) -> None:
        """If `path` cannot be opened, the project that is open stays open."""
        try:
            # Opening it again looks at the folder afresh. We hold its lock, so it must close first.
            again = self._workspace and project_file(path) == self.work.document.project.path
            if again and not self._close_project():
                return
            project = Project(path)
        except TagSegError as error:
            self._refuse(error)
            return
        if not self._close_project():
            project.close()
            return
        if image:
            preferences.set_last_image(project.path, image)
        self.recents.add(project)
        self._workspace = Workspace(project, self.jobs, self.banners, self.commands, self.keymap)
        self.welcome.hide()
        self._column.addWidget(self.work, 1)
        self.work.setFocus()
        self.work.changed.connect(self._refresh)
        self.work.document.save_changed.connect(self._show_saving)
        self._show_saving()
        self._refresh()

    def choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Open a folder of images"):
            self.open(Path(folder))

    def choose_project(self) -> None:
        if file := QFileDialog.getOpenFileName(self, "Open a project", filter=_PROJECTS)[0]:
            self.open(Path(file))

    def save_as(self) -> bool:
        project = self.work.document.project
        suggestion = project.path.with_name(f"{project.root.name} copy{SUFFIX}")
        if not (path := choose_new_file(self, "Save the project as", suggestion, _PROJECTS)):
            return False
        try:
            project.save_as(path)
        except TagSegError as error:
            self._refuse(error)
            return False
        self.recents.add(project)
        return True

    def restore_backup(self, file: Path) -> None:
        try:
            backup = choose_backup(self, file)
        except TagSegError as error:
            self._refuse(error)
            return
        if not (backup and self._close_project()):
            return

        def reopen(message: str, *, alarm: bool) -> None:
            self.setEnabled(True)
            self.banners.dismiss("refusal")
            self.open(file)
            self.banners.post("restoring", message, alarm=alarm)

        def done(aside: Path | None) -> None:
            kept = (
                f"The damaged file is kept as {aside.name}." if aside else "What it replaced is now a backup."
            )
            reopen(f"Restored the backup of {when(backup)}. {kept}", alarm=False)

        self.setEnabled(False)  # opening a folder would retire the job
        self.banners.post("restoring", "Restoring the backup…", alarm=False)
        self.jobs.start(
            Lane.FOLDER, lambda _: restore(file, backup), done, lambda error: reopen(str(error), alarm=True)
        )

    def show_as_before(self) -> None:
        """Qt brings a window back on to a screen that is still there."""
        if self.restoreGeometry(QByteArray.fromHex(preferences.get("layout/window", "").encode())):
            self.show()
        else:
            self.showMaximized()

    def show_keys(self) -> None:
        sheet = KeySheet(self.keymap, self)
        sheet.finished.connect(sheet.deleteLater)
        sheet.open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self._accept_files(event)

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := self._accept_files(event):
            try:
                drops.take(self, paths)
            except TagSegError as error:
                self._refuse(error)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._close_project():
            preferences.put("layout/window", bytes(self.saveGeometry().data()).hex())
            self.hide()
            self.jobs.shut_down()
        else:
            event.ignore()

    def _refuse(self, error: TagSegError) -> None:
        offers = {}
        if isinstance(error, Damaged) and backups_of(error.path):
            offers["Restore from a backup…"] = partial(self.restore_backup, error.path)
        self.banners.post("refusal", str(error), offers)

    def _close_project(self) -> bool:
        """False if there is unsaved work that the user wants to keep."""
        if self._workspace:
            if not self._secure_work():
                return False
            workspace, self._workspace = self._workspace, None
            workspace.shut_down()
            self.banners.dismiss(*self.banners.messages)
            self.welcome.show()
            self.setWindowTitle("TagSeg")
            self._refresh()
        return True

    def _secure_work(self) -> bool:
        self.work.review.finish_edits()
        project = self.work.document.project
        try:
            if not project.is_saved:
                project.retry_save()
                project.flush()
        except TagSegError as error:
            question = f"{error}\n\nSave your latest work somewhere else?"
            answer = ask(self, question, Buttons.Save | Buttons.Discard)
            return answer == Buttons.Discard or (answer == Buttons.Save and self.save_as())
        return True

    def _show_saving(self) -> None:
        if not self._workspace:
            return
        project = self.work.document.project
        self.setWindowTitle(f"{project.root.name} - TagSeg")
        if project.read_only:
            message = "This project is open in another TagSeg window, so it is read-only here."
            self.banners.post("saving", message, {"Save a copy…": self.save_as}, closable=False)
        elif project.save_error and not project.is_saved:
            message = f"{project.save_error} Your latest work is only in this window."
            offers = {"Try again": project.retry_save, "Save as…": self.save_as}
            self.banners.post("saving", message, offers, closable=False)
        else:
            self.banners.dismiss("saving")

    def _accept_files(self, event: QDropEvent) -> list[Path]:
        """Always as a copy: after a move, the file manager would delete them."""
        if paths := drops.local_paths(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
        return paths

    def _run(self, command: Command) -> None:
        command.run(self)
        self._refresh()

    def _apply_keys(self) -> None:
        menus.apply_keys(self.keymap, self.commands)

    def _refresh(self) -> None:
        menus.refresh(self.commands, self._workspace)
