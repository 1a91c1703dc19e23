"""The side panel that looks into the model and its results."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QTabWidget, QVBoxLayout, QWidget

from tagseg_app.panels.bank_jobs import BankJobs

if TYPE_CHECKING:
    from tagseg_app.workspace import Workspace

_TABS = {
    "Filters": ("bank:BankPanel", "The prototypes that the masks are made from"),
    "Discover": ("discovery:DiscoveryPanel", "Groups of like patches, found without any tags"),
    "Quality": ("quality:QualityPanel", "How good the masks are, and what would improve them"),
    "Measure": ("measures:MeasuresPanel", "Areas, counts and intensities"),
}


class Inspector(QTabWidget):
    """A panel is made when it is first shown, so that one never opened costs nothing."""

    def __init__(self, work: "Workspace") -> None:
        super().__init__(documentMode=True)
        self._work = work
        self.jobs = BankJobs(work.document.jobs)
        self._panels: dict[str, QWidget] = {}
        self.setAccessibleName("Inspector")
        self.setMinimumWidth(280)
        self.tabBar().setExpanding(True)
        self.tabBar().setDrawBase(False)
        for title, (_, tip) in _TABS.items():
            page = QWidget()
            QVBoxLayout(page).setContentsMargins(0, 0, 0, 0)
            self.setTabToolTip(self.addTab(page, title), tip)
        self.currentChanged.connect(self._fill)

    def reveal(self, title: str) -> QWidget:
        """Bring a tab to the front, and return its panel."""
        self.setCurrentIndex(list(_TABS).index(title))
        self.show()
        return self._fill()

    def showEvent(self, event: QShowEvent) -> None:
        self._fill()

    def _fill(self) -> QWidget:
        title, layout = list(_TABS)[self.currentIndex()], self.currentWidget().layout()
        assert layout is not None
        if title not in self._panels:
            self._panels[title] = resolve_name(f"tagseg_app.panels.{_TABS[title][0]}")(self._work)
            layout.addWidget(self._panels[title])
            self._panels[title].show()
        return self._panels[title]
