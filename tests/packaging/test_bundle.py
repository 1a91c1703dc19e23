"""The parts of the bundle's recipe that need no build. packaging/check_bundle.py tries the whole."""

import importlib.metadata
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import tifffile

RECIPE = Path(__file__).parents[2] / "packaging/bundle"


@pytest.fixture
def notices(monkeypatch):
    """As if tifffile were all that is installed."""
    only = importlib.metadata.distribution("tifffile")
    monkeypatch.setattr("importlib.metadata.distributions", lambda: [only])
    monkeypatch.setattr("importlib.metadata.distribution", lambda name: only)
    return SimpleNamespace(**runpy.run_path(RECIPE / "notices.py"))


def test_the_notices_hold_a_packages_own_licence_and_those_that_qt_lacks(notices):
    text = notices.compose([Path(tifffile.__file__)])
    assert f"tifffile {tifffile.__version__}: BSD" in text
    assert "Christoph Gohlke" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text


def test_a_gpl_library_stops_the_build(notices, tmp_path):
    with pytest.raises(SystemExit, match=r"GPL: libreadline\.so\.8"):
        notices.compose([tmp_path / "libreadline.so.8"])


@pytest.mark.parametrize(
    ("terms", "refused"),
    [
        ("GPL-3.0-only", True),
        ("AGPL-3.0", True),
        ("GNU General Public License v2 (GPLv2)", True),
        ("LGPL-3.0-only OR GPL-2.0-only", False),
        ("GPL-3.0-or-later WITH GCC-exception-3.1", False),
        ("MIT", False),
    ],
)
def test_only_the_gpl_alone_is_refused(notices, terms, refused):
    assert notices.is_gpl(terms) == refused


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are Linux's")
def test_the_menu_entry_quotes_its_path_and_replaces_no_other_program(tmp_path):
    bundle, other = tmp_path / "100% $ure", tmp_path / ".local/bin/tagseg"
    shutil.copytree(RECIPE, bundle)
    (bundle / "tagseg.svg").touch()
    other.parent.mkdir(parents=True)
    other.write_text("from pip")
    subprocess.run([bundle / "add-to-menu.sh"], env={"HOME": str(tmp_path), "PATH": os.defpath}, check=True)
    entry = (tmp_path / ".local/share/applications/tagseg.desktop").read_text()
    assert entry.count("Exec=") == 1
    assert rf'Exec="{tmp_path}/100%% \\$ure/tagseg" open %f' in entry
    assert other.read_text() == "from pip"
