"""Build the Linux bundle from a clean clone of the last commit, and work it as a new user would.

python3 packaging/check_bundle.py [--bundle FOLDER] [--user NAME] [--screenshot PNG]

It runs read-only, with an empty home folder and no Python on the path. The encoder's weights are downloaded,
unless TAGSEG_WEIGHTS names them. Needs git, Xvfb, xdotool and, for the screenshot, ImageMagick.
"""

import argparse
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PATIENCE = 600  # seconds; the first training waits for numba's compiler
PICTURE = "demo/images/composed-31.jpg"
MAIN = " - TagSeg$"  # the window's title

# Each command, and a file that it must write.
JOBS = {
    "demo -o demo": "demo/tumor/phantom.nii.gz",
    "train few --tags few.csv --features dct -o few.npz": "few.npz",
    "train few --tags few.csv --features dct --method paper --solver cvxpy -o lp.npz": "lp.npz",
    f"segment demo/bank.npz {PICTURE} --format coco -o coco": "coco/*.json",
    f"segment demo/bank.npz {PICTURE} --format labelme -o labelme": "labelme/*.json",
    "import demo/tags.csv demo/images": "demo/images/tagseg.project",
    "export demo/images --format tags -o tags": "tags/*.csv",
    f"suggest demo/images {PICTURE} -o suggested.csv": "suggested.csv",
    f"search {PICTURE} demo/images -o found.csv": "found.csv",
    f"restore {PICTURE} -o restored": "restored/composed-31.*",
    "tumor segment demo/images/phantom.nii.gz --boxes demo/boxes.csv -o tumor": "tumor/phantom.nii.gz",
}


class Newcomer:
    """A user with nothing but the bundle."""

    def __init__(self, name: str, scratch: Path, bundle: Path) -> None:
        self.account, self.bundle, self.home = pwd.getpwnam(name), bundle, scratch / "home"
        self.home.mkdir()
        os.chown(self.home, self.account.pw_uid, self.account.pw_gid)
        (path := scratch / "path").mkdir()
        for program in ("ldd", "dirname", "readlink", "mkdir", "cat", "sed", "grep", "ln"):
            (path / program).symlink_to(shutil.which(program) or program)
        passed = ("HF_HUB_D", "HF_HUB_E", "SSL_CERT", "HTTPS_PROXY", "NO_PROXY", "TAGSEG_WEIGHTS")
        self.environment = {key: value for key, value in os.environ.items() if key.upper().startswith(passed)}
        self.environment |= {"HOME": str(self.home), "PATH": str(path), "LANG": "C.UTF-8"}

    def start(self, command: str, folder: str = "", program: str = "tagseg") -> "subprocess.Popen[bytes]":
        print(f"$ {program} {command}", flush=True)
        return subprocess.Popen(
            [self.bundle / program, *command.split()],
            cwd=self.home / folder,
            env=self.environment,
            user=self.account.pw_uid,
            group=self.account.pw_gid,
            extra_groups=[] if os.geteuid() == 0 else None,
        )

    def run(self, command: str, result: str, folder: str = "", program: str = "tagseg") -> None:
        require(self.start(command, folder, program).wait() == 0, "it failed")
        require(self.find(result), f"it wrote no {result}")

    def find(self, pattern: str) -> list[Path]:
        return list(self.home.glob(pattern))


def require(condition: object, complaint: str) -> None:
    if not condition:
        sys.exit(f"The bundle is broken: {complaint}.")


def check_commands(user: Newcomer) -> None:
    user.run("", ".local/share/applications/tagseg.desktop", program="add-to-menu.sh")
    for command, result in JOBS.items():
        user.run(command, result)
        if command.startswith("demo"):
            take_few(user.home)

    def kernels() -> dict[Path, int]:
        return {file: file.stat().st_mtime_ns for file in user.find(".cache/numba/**/*.nbc")}

    before = kernels()
    user.run("train ../few --tags ../few.csv --features dct -o again.npz", "demo/again.npz", folder="demo")
    require(before and kernels() == before, "compiled code is not kept in the user's cache and reused")


def take_few(home: Path) -> None:
    """Enough for the slow solver."""
    header, *rows = (home / "demo/tags.csv").read_text().splitlines()
    (home / "few.csv").write_text("\n".join([header, *rows[:3]]))
    (home / "few").mkdir()
    for row in rows[:3]:
        shutil.copy(home / "demo/images" / row.partition(",")[0], home / "few")


@contextmanager
def display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def check_window(user: Newcomer, screen: str, screenshot: Path | None) -> None:
    def tool(*command: str | Path) -> str:
        shown = os.environ | {"DISPLAY": screen}
        return subprocess.run(command, env=shown, capture_output=True, text=True, check=False).stdout.strip()

    def wait(until: Callable[[], object], complaint: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while not until():
            require(time.monotonic() < deadline and window.poll() is None, complaint)
            require(not user.find("**/tagseg.log"), "the window met an unexpected error")
            time.sleep(1)

    def press(key: str, title: str) -> bool:
        if found := tool("xdotool", "search", "--onlyvisible", "--name", title):
            tool("xdotool", "windowfocus", "--sync", found.split()[0], "sleep", "0.5", "key", key)
        return bool(found)

    user.environment["DISPLAY"] = screen
    window = user.start("demo")
    try:
        wait(lambda: press("F8", MAIN), "no window opened")
        # A window that is still starting may miss a key.
        wait(lambda: press("Return", "^Export$") or not press("ctrl+e", MAIN), "no export dialog opened")
        wait(lambda: len(user.find(".local/share/tagseg/demo/images-png/*.png")) >= 36, "no masks came")
        press("Return", MAIN)  # accepting a mask loads the charts
        time.sleep(10)
        if screenshot:
            tool("import", "-window", "root", screenshot)
        press("ctrl+q", MAIN)
        require(window.wait(PATIENCE) == 0, "the window did not close cleanly")
    finally:
        window.kill()
        for log in user.find("**/tagseg.log"):
            print(log.read_text(), file=sys.stderr)
    require(not user.find("**/tagseg.log"), "the window met an unexpected error")


def build(clone: Path) -> Path:
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run([sys.executable, clone / "packaging/build_bundle.py"], check=True)
    return clone / "dist/TagSeg"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--bundle", type=Path, help="one that is built already")
    parser.add_argument("--user", default="nobody", help="whom root runs it as; others run it as themselves")
    parser.add_argument("--screenshot", type=Path, help="where to save a picture of the window")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        (scratch := Path(name)).chmod(0o755)
        bundle = scratch / "Tag Seg"
        shutil.copytree(options.bundle or build(scratch / "clone"), bundle, symlinks=True)
        subprocess.run(["chmod", "-R", "a+rX,a-w", bundle], check=True)
        user = Newcomer(pwd.getpwuid(os.geteuid()).pw_name if os.geteuid() else options.user, scratch, bundle)
        check_commands(user)
        with display() as screen:
            check_window(user, screen, options.screenshot)
    print("The bundle works.")


if __name__ == "__main__":
    main()
