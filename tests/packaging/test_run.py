import importlib.util
import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """The launcher, with pip's target recorded instead of installed."""
    spec = importlib.util.spec_from_file_location("run", ROOT / "packaging/run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.VENV, module.PYTHON, module.PINS = tmp_path, tmp_path / "python", tmp_path / "pins"
    module.PYTHON.touch()
    module.PINS.touch()
    module.installed = []

    def call(command, **options):
        if "pip" in command:
            module.installed.append(command[-1])
        return 0

    monkeypatch.setattr("subprocess.call", call)
    return module


def test_it_installs_again_only_for_more_tools_or_new_pins(launcher):
    for tools in (False, False, True, True, False):
        launcher.set_up(tools=tools)
    assert launcher.installed == [".", ".[dev]"]
    launcher.PINS.write_text("numpy==3")
    launcher.set_up(tools=False)
    assert launcher.installed == [".", ".[dev]", "."]


def test_every_dependency_is_pinned():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["dev"]
    pinned = re.findall(r"^([\w-]+)==", (ROOT / "packaging/constraints.txt").read_text(), re.M)
    assert {re.match(r"[\w-]+", line)[0].lower().replace("_", "-") for line in needed} <= set(pinned)
