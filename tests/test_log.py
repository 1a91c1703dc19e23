import os
import subprocess
import sys

import numpy as np
import pytest

from tagseg import cli, log


def fail(**options):
    raise KeyError("lost")


def test_a_commands_fault_prints_one_line_and_the_logs_path(logs, monkeypatch):
    monkeypatch.setattr(cli, "app", fail)
    monkeypatch.setattr("faulthandler.enable", lambda file: None)
    with pytest.raises(SystemExit) as ended:
        cli.main()
    line, place = ended.value.code.splitlines()
    assert "KeyError: 'lost'" in line
    assert place.endswith(str(logs / "tagseg.log"))
    written = (logs / "tagseg.log").read_text()
    assert all(part in written for part in ("in fail", f"numpy {np.__version__}", "tagseg 0.", "Python 3."))


def test_the_log_is_rotated(logs):
    for number in range(8):
        log.record(ValueError(f"fault {number}" + " " * 600_000))
    assert sorted(file.name for file in logs.iterdir()) == ["tagseg.log", "tagseg.log.1", "tagseg.log.2"]
    assert "fault 7" in (logs / "tagseg.log").read_text()


def test_any_message_is_logged_and_summed_up_in_a_short_line(logs):
    error = ValueError("100%s of \udcff " * 99 + "\nand more")
    log.record(error)
    assert "100%s of \\udcff" in (logs / "tagseg.log").read_text()
    assert len(log.summary(error)) < 210


def test_a_log_that_cannot_be_written_hides_nothing(logs, capsys):
    logs.touch()
    with log.tracing_crashes():
        assert "cannot be written" in log.record(ValueError("the first fault"))
    assert "the first fault" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="Windows would show a dialog of its own")
def test_a_hard_crash_leaves_a_trace(logs):
    code = "import os, resource, tagseg.log\nresource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
    code += "def doomed(): os.abort()\nwith tagseg.log.tracing_crashes(): doomed()"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode
    assert "in doomed" in (logs / "crash.log").read_text()


def test_help_does_not_load_the_log():
    command = [sys.executable, "-X", "importtime", "-m", "tagseg", "--help"]
    assert "tagseg.log" not in subprocess.run(command, capture_output=True, text=True, check=True).stderr
