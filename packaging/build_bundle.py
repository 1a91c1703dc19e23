"""Build the desktop bundle, a folder that runs without Python, in dist/. Needs Python 3.11 to 3.14.

python3 packaging/build_bundle.py

It has an environment of its own in build/, so that no developer's tool can be swept in.
"""

import os
import shutil
import subprocess
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD, BUNDLE = ROOT / "build", ROOT / "dist" / "TagSeg"
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main() -> None:
    def run(*arguments: str | Path) -> None:
        subprocess.run([PYTHON, "-m", *arguments], cwd=ROOT, check=True)

    venv.create(BUILD / "venv", clear=True, with_pip=True)
    pins = ("--constraint", "packaging/constraints.txt")
    run("pip", "install", "--quiet", "--no-compile", *pins, ".[bundle]")
    run("PyInstaller", "--noconfirm", "--clean", "--log-level", "WARN", "packaging/bundle/tagseg.spec")
    for file in (BUILD / "tagseg" / "beside").iterdir():  # PyInstaller would bury them in _internal
        shutil.copy(file, BUNDLE)
    size = sum(file.lstat().st_size for file in BUNDLE.rglob("*"))
    print(f"Built {BUNDLE}: {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
