"""The log: what went wrong through no fault of the user's, kept where they can find it and send it."""

import faulthandler
import logging
import os
import platform
import sys
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

import platformdirs

LIBRARIES = ("tagseg", "numpy", "scipy", "numba", "onnxruntime", "pillow", "PySide6_Essentials")
"""Those whose versions the log gives."""

_MAX_BYTES = 1 << 20
_OLD_FILES = 2


def log_folder() -> Path:
    return Path(os.environ.get("TAGSEG_LOGS") or platformdirs.user_log_path("tagseg"))


def summary(error: BaseException) -> str:
    """One short line."""
    line = traceback.format_exception_only(error)[0].splitlines()[0]
    return line if len(line) <= 200 else f"{line[:200]}…"


def record(error: BaseException) -> str:
    """Log `error` with its traceback, and return a sentence that says where."""
    path = log_folder() / "tagseg.log"
    system = f"Python {platform.python_version()} on {platform.platform()}"
    details = "".join(traceback.format_exception(error))
    try:
        _append(path, f"Unexpected error\n{', '.join(_versions())}\n{system}\n{details}")
    except OSError as refusal:
        print(details, file=sys.stderr)
        return f"The log {path} cannot be written ({refusal.strerror})."
    return f"The details are in {path}"


@contextmanager
def tracing_crashes() -> Iterator[None]:
    """If native code kills the process, each thread's stack goes to crash.log."""
    with ExitStack() as undo:
        with suppress(OSError):  # no reason not to start
            _append(path := log_folder() / "crash.log", "Started. A crash, if there was one, follows.")
            file = undo.enter_context(path.open("a"))
            undo.callback(faulthandler.disable)
            faulthandler.enable(file)
        yield


def _versions() -> Iterator[str]:
    for name in LIBRARIES:
        with suppress(PackageNotFoundError):  # which may be the very fault
            yield f"{name} {version(name)}"


def _append(path: Path, text: str) -> None:
    """The file is open only meanwhile, as several windows and commands may share it."""
    from logging.handlers import RotatingFileHandler

    path.parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(path, "a", _MAX_BYTES, _OLD_FILES, "utf-8", errors="backslashreplace")
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    handler.emit(logging.makeLogRecord({"msg": text}))
    handler.close()
