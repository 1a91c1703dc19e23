"""The deep encoder's weights: the only thing that TagSeg ever downloads."""

import hashlib
import io
import os
from pathlib import Path
from typing import Any

from tagseg.errors import BatchError
from tagseg.progress import Cancelled, Progress, silent

REPOSITORY = "facebook/dinov2-with-registers-small"
REVISION = "0d9846e56b43a21fa46d7f3f5070f0506a5795a9"
FILE_NAME = "model.safetensors"
SHA256 = "78e7f952c5af83cf6da38f08ff52b062bbe00c1adf39c4c7e0361969f27abae7"

_REMEDY = (
    f"Put {FILE_NAME} from https://huggingface.co/{REPOSITORY} in a folder and name it as the "
    "weights folder (--weights), or train with the built-in dct features (--features dct)."
)


class WeightsUnavailable(BatchError):
    """The download failed, or the named folder doesn't hold the weights."""


def named_folder(folder: Path | None) -> Path | None:
    """The folder that the user named, in an option or in the environment."""
    named = folder or os.environ.get("TAGSEG_WEIGHTS")
    return Path(named).expanduser() if named else None


def fetch_weights(folder: Path | None = None, progress: Progress = silent) -> Path:
    """The verified weights file, from the named folder or else from Hugging Face's hub and its cache."""
    folder = named_folder(folder)
    path = folder / FILE_NAME if folder else _download(progress)
    try:
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise WeightsUnavailable(f"{path}: cannot be read ({error.strerror}). {_REMEDY}") from error
    if digest != SHA256:
        raise WeightsUnavailable(f"{path}: is damaged, or is another model. Delete it. {_REMEDY}")
    return path


def _download(progress: Progress) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO()
            )

        def update(self, n: int = 1) -> None:
            super().update(n)
            progress("Downloading the encoder (MiB)", int(self.n) >> 20, int(self.total or 0) >> 20)

    try:
        # The model is public, so the user's token stays at home.
        return Path(
            hf_hub_download(REPOSITORY, FILE_NAME, revision=REVISION, token=False, tqdm_class=Reporter)
        )
    except Cancelled:
        raise
    except Exception as error:  # The hub's client passes on the errors of several libraries.
        raise WeightsUnavailable(
            f"The deep features' weights (84 MiB) could not be downloaded ({type(error).__name__}). "
            f"Check the connection and try again. {_REMEDY}"
        ) from error
