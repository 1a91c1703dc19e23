import shutil
import signal
import subprocess
import sys
import time

import pytest

import tagseg
from tagseg.cli import terminal


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_stops_a_real_process_and_resume_finishes_its_work(tagged_folder, tmp_path):
    images, bank, masks = tagged_folder.images, tmp_path / "bank.npz", tmp_path / "masks"
    tagseg.train(images, bank, tags=tagged_folder.tags_csv, features="dct")
    for copy in "ab":
        shutil.copytree(images, images / copy)
    with subprocess.Popen(
        [sys.executable, "-m", "tagseg", "segment", bank, images, "-o", masks],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while process.poll() is None and not any(masks.glob("*.png")):
            time.sleep(0.002)
        process.send_signal(signal.SIGINT)
        [message] = process.communicate(timeout=60)[1].splitlines()
    assert (process.returncode, "--resume" in message) == (130, True)
    assert not any(masks.rglob("*.part"))
    written = len(list(masks.rglob("*.png")))
    assert 0 < written < 48
    assert len(tagseg.segment(bank, images, masks, resume=True)) == 48 - written
    tagseg.segment(bank, images, tmp_path / "whole")
    assert contents(masks) == contents(tmp_path / "whole")


def test_a_log_gets_an_occasional_line(capsys, monkeypatch):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    log = terminal.Terminal()
    for now in range(71):
        log.progress("Segmenting", 100 * now, 7000)
    assert capsys.readouterr().err.splitlines() == [
        "Segmenting: 3,000 of 7,000, 40 s left.",
        "Segmenting: 6,000 of 7,000, 10 s left.",
    ]
