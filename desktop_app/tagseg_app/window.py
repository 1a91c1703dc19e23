"""The main window: menus, messages, and one open project at a time."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import QFileDialog, QMainWindow, QMenu, QVBoxLayout, QWidget

from tagseg.errors import TagSegError
from tagseg.project import SUFFIX, Project, project_file
from tagseg_app.actions import MENUS, Command, commands
from tagseg_app.dialogs import Buttons, ask, choose_new_file
from tagseg_app.jobs import Jobs
from tagseg_app.panels.banners import Banners
from tagseg_app.panels.welcome import Welcome
from tagseg_app.theme import icon
from tagseg_app.workspace import Workspace

_PROJECTS = f"TagSeg projects (*{SUFFIX})"


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("TagSeg")
        self.resize(self.screen().availableSize() * 0.85)
        self.jobs = Jobs(self)
        self.banners = Banners()
        self.commands = {command.id: self._action(command) for command in commands()}
        self._workspace: Workspace | None = None
        self._welcome = Welcome(self.commands["open_folder"], self.commands["open_project"])
        self.setCentralWidget(centre := QWidget())
        self._column = QVBoxLayout(centre)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        self._column.addWidget(self.banners)
        self._column.addWidget(self._welcome, 1)
        self._build_menus()
        self.jobs.changed.connect(self._refresh)
        self._refresh()

    @property
    def work(self) -> Workspace:
        assert self._workspace, "commands that need a project are disabled without one"
        return self._workspace

    def open(self, path: Path) -> None:
        """If `path` cannot be opened, the project that is open stays open."""
        try:
            # Opening it again looks at the folder afresh. We hold its lock, so it must close first.
            again = self._workspace and project_file(path) == self.work.document.project.path
            if again and not self._close_project():
                return
            project = Project(path)
        except TagSegError as error:
            self.banners.post("refusal", str(error))
            return
        if not self._close_project():
            project.close()
            return
        self._workspace = Workspace(project, self.jobs, self.banners, self.commands)
        self._welcome.hide()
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
            self.banners.post("refusal", str(error))
            return False
        return True

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._close_project():
            self.hide()
            self.jobs.shut_down()
        else:
            event.ignore()

    def _close_project(self) -> bool:
        """False if there is unsaved work that the user wants to keep."""
        if self._workspace:
            if not self._secure_work():
                return False
            workspace, self._workspace = self._workspace, None
            workspace.shut_down()
            self.banners.dismiss(*self.banners.messages)
            self._welcome.show()
            self.setWindowTitle("TagSeg")
            self._refresh()
        return True

    def _secure_work(self) -> bool:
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

    def _action(self, command: Command) -> QAction:
        action = QAction(command.title, self, checkable=command.checked is not None)
        action.setShortcuts([QKeySequence(key) for key in command.keys])
        action.setAutoRepeat(command.repeats)
        action.setIconText(command.short or command.title)
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{command.title}  ({keys})" if keys else command.title)
        action.setIconVisibleInMenu(False)
        if command.icon:
            action.setIcon(icon(command.icon))
        action.triggered.connect(partial(self._run, command))
        return action

    def _run(self, command: Command, checked: bool = False) -> None:
        command.run(self)
        self._refresh()

    def _build_menus(self) -> None:
        menus: dict[str, QMenu] = {}
        for place, groups in MENUS.items():
            top, _, sub = place.partition(" > ")
            if top not in menus:
                menus[top] = self.menuBar().addMenu(top)
            menu = menus[top].addMenu(sub) if sub else menus[top]
            for group in groups:
                menu.addSeparator()
                menu.addActions([self.commands[command.id] for command in group])

    def _refresh(self) -> None:
        work = self._workspace
        for command in commands():
            action = self.commands[command.id]
            action.setEnabled(command.enabled is None or bool(work and command.enabled(work)))
            action.setChecked(bool(work and command.checked and command.checked(work)))
        histories = (work.document.project.done, work.document.project.undone) if work else ([], [])
        for verb, history in zip(("Undo", "Redo"), histories, strict=True):
            self.commands[verb.lower()].setText(f"{verb} {history[-1].title}" if history else verb)
