"""Names the system libraries that Qt lacks on Linux, before Qt aborts and blames the wrong one."""

import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from tagseg.errors import TagSegError

# Debian's names that don't follow from the library's own.
_PACKAGES = {
    "libglib-2.0.so.0": "libglib2.0-0",
    "libgthread-2.0.so.0": "libglib2.0-0",
    "libz.so.1": "zlib1g",
}


def check_system() -> None:
    if sys.platform != "linux":
        return
    platform = re.split("[:;]", os.environ.get("QT_QPA_PLATFORM", ""))[0]
    if not platform:
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise TagSegError(
                "There is no display to open a window on. `tagseg train` and `segment` need none."
            )
        platform = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    if missing := missing_libraries(_loader_report(platform)):
        raise TagSegError(
            f"The window needs {', '.join(missing)}, which this system lacks. On Debian or Ubuntu, run:\n"
            f"  sudo apt install {' '.join(dict.fromkeys(map(debian_package, missing)))}"
        )


def missing_libraries(report: str) -> list[str]:
    return sorted(set(re.findall(r"(\S+) => not found", report)))


def debian_package(library: str) -> str:
    """`libxcb-icccm.so.4` is in `libxcb-icccm4`, and `libxkbcommon-x11.so.0` in `libxkbcommon-x11-0`."""
    stem, _, version = library.lower().partition(".so.")
    return _PACKAGES.get(library, f"{stem}{'-' if stem[-1].isdigit() else ''}{version}")


def _loader_report(platform: str) -> str:
    """`ldd` lists all that is missing; loading a library would name only the first."""
    pyside = find_spec("PySide6")
    if not (pyside and pyside.origin and shutil.which("ldd")):
        return ""
    qt = Path(pyside.origin).parent / "Qt"
    files = [*qt.glob("lib/libQt6Widgets.so.6"), *qt.glob(f"plugins/platforms/libq{platform}.so")]
    bundled = {"LD_LIBRARY_PATH": str(qt.parents[1])} if getattr(sys, "frozen", False) else {}
    return subprocess.run(["ldd", *files], env=os.environ | bundled, capture_output=True, text=True).stdout
