"""Set TagSeg up in .venv, if that isn't done yet, and run it. Needs only Python 3.11 to 3.14.

python3 packaging/run.py demo          or any other arguments of the tagseg command
python3 packaging/run.py test [...]    the tests, on every core; further arguments go to pytest
python3 packaging/run.py setup         only install, with the developers' tools
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "packaging" / "constraints.txt"


def set_up(*, tools: bool) -> None:
    recipe = b"".join([bytes(ROOT), PINS.read_bytes(), (ROOT / "pyproject.toml").read_bytes()])
    digest = hashlib.sha256(recipe).hexdigest()
    enough = [f"{digest} tools"] if tools else [digest, f"{digest} tools"]
    stamp = VENV / "tagseg-installed"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() in enough:
        return

    print(f"Installing TagSeg in {VENV}. This takes a few minutes, once.", file=sys.stderr, flush=True)
    if not (PYTHON.exists() and stamp.exists()) and subprocess.call(
        [sys.executable, "-m", "venv", str(VENV)]
    ):
        sys.exit("The environment could not be made. On Debian or Ubuntu: sudo apt install python3-venv")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check"]
    # Relative paths, because pip splits some of its arguments at spaces.
    target = ["--constraint", "packaging/constraints.txt", "--editable", ".[dev]" if tools else "."]
    if subprocess.call([*pip, *target], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The installation failed; pip gives the reason above. Run this again to retry.")
    stamp.write_text(enough[0])


def main(arguments: "list[str]") -> int:
    if not (3, 11) <= sys.version_info < (3, 15):  # the pinned libraries are built for no other
        sys.exit(f"TagSeg needs Python 3.11 to 3.14, and this is {sys.version.split()[0]}.")
    verb = arguments[0] if arguments else None
    set_up(tools=verb in ("setup", "test"))
    if verb == "setup":
        return 0
    if verb == "test":
        os.chdir(ROOT)
        command = [
            str(PYTHON),
            "-m",
            "pytest",
            "--numprocesses=auto",
            "--maxprocesses=4",
            "--dist=loadfile",
            *arguments[1:],
        ]
    else:
        command = [str(PYTHON), "-P", "-m", "tagseg", *arguments]
    if os.name != "nt":  # on Windows, exec would return to the shell at once
        os.execv(PYTHON, command)
    return subprocess.call(command)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
