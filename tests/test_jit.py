import os
import subprocess
import sys
from types import SimpleNamespace

from tagseg.jit import compiled

KERNEL = """
from concurrent.futures import ThreadPoolExecutor
from tagseg.jit import compiled

@compiled
def total(count):
    return sum(range(count))

assert list(ThreadPoolExecutor(4).map(total, [1000] * 40)) == [499_500] * 40
print(total.stats.cache_path)
"""


def test_threads_share_a_kernel_that_cannot_be_cached_beside_its_source(tmp_path):
    (tmp_path / "kernel.py").write_text(KERNEL)
    (tmp_path / "__pycache__").touch()  # stops even root, as a read-only install stops a user
    home = {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(tmp_path / "home"), "NUMBA_CACHE_DIR": ""}
    where = subprocess.check_output(
        [sys.executable, tmp_path / "kernel.py"], env=os.environ | home, text=True
    )
    assert "numba" in where
    assert "__pycache__" not in where


def test_a_bundle_has_one_cache_whatever_the_working_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr("numba.core.caching.AppDirs", lambda **_: SimpleNamespace(user_cache_dir=tmp_path))
    places = set()
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        module = {"__name__": "kernel", "__file__": str(tmp_path / "bundle/kernel.py")}
        exec(compile("def one(): return 1", "kernel.py", "exec"), module)
        places.add(compiled(module["one"]).stats.cache_path)
    assert len(places) == 1
