"""Check that TagSeg does its main job once installed outside the checkout: from a wheel, and from git.

Run it with the Python of an environment that already has the dependencies. The git install takes the
last commit.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PIP = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")

MAKE_SAMPLE = """
import sys
from importlib.metadata import entry_points
from pathlib import Path
from tagseg.workflows.demo import make_demo
from tagseg.workflows.projects import create_project

create_project(Path("images"), make_demo(Path()))
[window] = entry_points(group="tagseg.app")
window.load()
for package in ("tagseg", "tagseg_app", "tagseg_resources"):
    assert Path(sys.modules[package].__file__).is_relative_to(sys.argv[1]), f"{package} was not installed"
"""


def check(source: str, folder: Path) -> None:
    site = folder / "site"
    subprocess.run([*PIP, "install", "--no-deps", "--target", site, source], check=True)
    environment = os.environ | {"PYTHONPATH": str(site), "TAGSEG_CACHE": str(folder / "cache")}

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=environment, check=True)

    tagseg = site / "bin" / "tagseg"
    run(sys.executable, "-c", MAKE_SAMPLE, site)
    run(tagseg, "train", "images", "--tags", "tags.csv", "--features", "dct", "-o", "bank.npz")
    run(tagseg, "segment", "bank.npz", "images", "-o", "masks")
    if {path.stem for path in folder.glob("masks/*.png")} != {
        path.stem for path in folder.glob("images/*.jpg")
    }:
        sys.exit(f"Installed from {source}, TagSeg did not write a mask for each image.")
    print(f"Installed from {source}: train and segment work.", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", scratch, ROOT], check=True)
        [wheel] = scratch.glob("*.whl")
        check(str(wheel), scratch / "wheel")
        check(f"git+{ROOT.as_uri()}", scratch / "git")


if __name__ == "__main__":
    main()
