"""What goes into the bundle. packaging/build_bundle.py gives this to PyInstaller."""

import re
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

sys.path.insert(0, SPECPATH)
import notices

from tagseg.log import LIBRARIES
from tagseg_resources.demo import PHOTOS

HERE, BESIDE = Path(SPECPATH), Path(workpath, "beside")
OURS = ("tagseg", "tagseg_app", "tagseg_resources")

UNUSED_MODULES = [
    *("readline", "curses", "_curses", "dbm", "tkinter"),  # the first and libgdbm are under the GPL
    *("setuptools", "pkg_resources", "pip", "PyInstaller"),
    *("scs", "osqp", "clarabel"),  # cvxpy's solvers, but for HiGHS
    *("hf_xet", "jpeg_ls", "networkx", "imageio", "skimage.io", "qtpy", "qtawesome.iconic_font"),
    *(f"PySide6.Qt{name}" for name in ("Network", "DBus", "Test", "Qml", "Quick", "PrintSupport")),
]
UNUSED_FILES = re.compile(
    r"libonnxruntime\.|^PySide6/(Qt/)?translations/|^(nibabel|pydicom)/.*(tests|test_files|charset_files)/"
    r"|^sklearn/datasets/|^skimage/data/.*\.(png|jpg|tif|gif|np[yz]|xml)$|^qtawesome/fonts/|direct_url\.json$"
    r"|^pyqtgraph/examples/|\.(pyx|pxd|pxi|tp|h|hpp|c|cpp|lib|a)$"
)
# Qt's virtual keyboard, for one, is under the GPL alone.
QT_PLUGINS = re.compile(
    r"q(xcb|wayland|offscreen|windows|cocoa|svg|svgicon|xdgdesktopportal|modernwindowsstyle|macstyle)\."
    r"|(compose|ibus)platforminputcontext|xdg-shell|bradient|adwaita"
)
QT_LIBRARIES = re.compile(
    r"Qt6?(Core|Gui|Widgets|DBus|Svg|SvgWidgets|OpenGL|OpenGLWidgets|XcbQpa|WaylandClient)\b"
)
# What Python needs, and what Qt needs but a desktop may lack. Graphics and fonts must be the system's own.
SYSTEM_LIBRARIES = re.compile(
    r"lib(ssl|crypto|sqlite3|ffi|bz2|lzma|zstd|expat|uuid|mpdec|python[\d.]+"
    r"|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so"
)


def is_needed(entry):
    name, source = Path(entry[0]).as_posix(), Path(entry[1])
    if UNUSED_FILES.search(name):
        return False
    if re.match(r"PySide6/(Qt/)?plugins/", name):
        return bool(QT_PLUGINS.search(name))
    if re.search(r"(libQt6|/Qt6)\w+\.(so|dll)|Qt\w+\.framework", name):
        return bool(QT_LIBRARIES.search(name))
    if sys.platform == "linux" and entry[2] == "BINARY" and not source.is_relative_to(sys.prefix):
        return bool(SYSTEM_LIBRARIES.match(source.name))
    return True


def data(package, *patterns):
    found = collect_data_files(package, includes=list(patterns))
    return [(str(Path(folder, Path(file).name)), file, "DATA") for file, folder in found]


def draw_icon():
    """PyInstaller turns it into what Windows and macOS want."""
    reader = QImageReader(str(BESIDE / "tagseg.svg"))
    reader.setScaledSize(QSize(512, 512))
    reader.read().save(icon := str(Path(workpath, "tagseg.png")))
    return icon


analysis = Analysis(
    [str(HERE / "start.py")],
    # Many of our modules, and all of these libraries', are imported by name.
    hiddenimports=[
        *(
            name
            for package in (*OURS, "imagecodecs", "pydicom.pixels")
            for name in collect_submodules(package)
        ),
        "highspy",
        "qtawesome",
    ],
    datas=[
        *(file for package in (*OURS, "highdicom") for file in collect_data_files(package)),
        # The window is found through our entry point, and the log names versions.
        *(folder for name in LIBRARIES for folder in copy_metadata(name)),
    ],
    excludes=UNUSED_MODULES,
)
binaries = [entry for entry in analysis.binaries if is_needed(entry)]
datas = [entry for entry in analysis.datas if is_needed(entry)]
datas += data("skimage", *(f"data/{name}" for name in PHOTOS))
datas += data("qtawesome", "fonts/materialdesignicons6-*")
kept = {Path(name) for name, _, _ in (*binaries, *datas)}
datas = [
    entry
    for entry in datas
    if entry[2] != "SYMLINK" or Path(entry[0]).parent / entry[1] in kept or sys.platform == "darwin"
]

BESIDE.mkdir(exist_ok=True)
shutil.copy(files("tagseg_resources") / "icon.svg", BESIDE / "tagseg.svg")
if sys.platform == "linux":
    for name in ("tagseg.desktop", "add-to-menu.sh"):
        shutil.copy(HERE / name, BESIDE)
sources = [Path(source) for _, source, kind in (*analysis.pure, *binaries, *datas) if kind != "SYMLINK"]
(BESIDE / notices.NAME).write_text(notices.compose(sources), encoding="utf-8")

icon = draw_icon()
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="tagseg",
    icon=None if sys.platform == "linux" else icon,
    console=sys.platform != "darwin",
    hide_console="hide-early" if sys.platform == "win32" else None,  # unless it was started from one
    upx=False,
)
folder = COLLECT(program, binaries, datas, name="TagSeg", upx=False)
if sys.platform == "darwin":
    BUNDLE(folder, [(notices.NAME, str(BESIDE / notices.NAME), "DATA")], name="TagSeg.app", icon=icon)
