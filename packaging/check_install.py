"""Check that TagSeg installs into a new environment and does its main job: from a wheel, and from git.

python3 packaging/check_install.py [--python PYTHON] [--sizes]

Nothing is pinned, as nothing is for a user. The git install takes the last commit.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

MAKE_SAMPLE = """
import sys
from importlib.metadata import entry_points
from pathlib import Path
from tagseg.workflows.demo import make_demo
from tagseg.workflows.projects import create_project
import tagseg_app.window

create_project(Path("images"), make_demo(Path()))
[window] = entry_points(group="tagseg.app")
window.load()
for package in ("tagseg", "tagseg_app", "tagseg_resources"):
    assert Path(sys.modules[package].__file__).is_relative_to(sys.prefix), f"{package} was not installed"
"""

PRINT_SIZES = """
from importlib.metadata import distributions

sizes = {each.name: sum(file.size or 0 for file in each.files) / 1e6 for each in distributions()}
for name in sorted(sizes, key=sizes.get, reverse=True):
    print(f"{sizes[name]:7.1f} MB  {name}")
print(f"{sum(sizes.values()):7.1f} MB  in all, before Python compiles its bytecode")
"""


def check(python: str, kind: str, folder: Path, *, sizes: bool) -> None:
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    environment = os.environ | {"TAGSEG_CACHE": str(folder / "cache"), "TAGSEG_LOGS": str(folder / "logs")}

    def run(program: str, *arguments: str | Path) -> None:
        subprocess.run([programs / program, *arguments], cwd=folder, env=environment, check=True)

    subprocess.run([python, "-m", "venv", programs.parent], check=True)
    pip = ("python", "-m", "pip", "--quiet", "--disable-pip-version-check")
    source = f"git+{ROOT.as_uri()}"
    if kind == "wheel":
        run(*pip, "wheel", "--no-deps", ROOT)
        [source] = map(str, folder.glob("*.whl"))
    run(*pip, "install", "--no-compile", source)
    run("python", "-c", MAKE_SAMPLE)
    run("tagseg", "train", "images", "--tags", "tags.csv", "--features", "dct", "-o", "bank.npz")
    run("tagseg", "segment", "bank.npz", "images", "-o", "masks")
    if {path.stem for path in folder.glob("masks/*.png")} != {
        path.stem for path in folder.glob("images/*.jpg")
    }:
        sys.exit(f"Installed from {source}, TagSeg did not write a mask for each image.")
    version = subprocess.check_output([python, "--version"], text=True).strip()
    print(f"Installed from {source} on {version}: train and segment work.", flush=True)
    if sizes:
        run("python", "-c", PRINT_SIZES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--python", default=sys.executable, help="the one to install for")
    parser.add_argument("--sizes", action="store_true", help="list the installed packages by size")
    options = parser.parse_args()
    for kind in ("wheel", "git"):
        with tempfile.TemporaryDirectory() as folder:
            check(options.python, kind, Path(folder), sizes=options.sizes and kind == "wheel")


if __name__ == "__main__":
    main()
