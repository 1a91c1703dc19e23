"""Checks on where a result is to go, made before the work that produces it."""

import os
from pathlib import Path

from tagseg.errors import TagSegError


class WouldReplace(TagSegError):
    """Nothing stands in the way but earlier output."""


def check_output(path: Path, *, overwrite: bool, advice: str = "Use --overwrite to replace it") -> None:
    """Raise unless a file can, and may, be written at `path`."""
    try:
        if path.is_dir():
            raise TagSegError(f"{path}: is a folder, where a file is to be written. Choose another name.")
        if path.exists() and not overwrite:
            raise WouldReplace(f"{path}: already exists. {advice}, or choose another place.")
        folder = next(parent for parent in path.absolute().parents if parent.exists())
    except OSError as error:
        raise TagSegError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
    if not folder.is_dir():
        raise TagSegError(f"{folder}: is a file, where a folder is needed. Choose another place.")
    if not os.access(folder, os.W_OK):
        raise TagSegError(f"{folder}: is read-only. Choose another place.")
